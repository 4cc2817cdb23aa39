/* An ordinary program, which reads the file `input` and writes the file `output`. */
#include <stdio.h>
#include <stdlib.h>

#include "port.h"

static FILE *input, *output;

static void require(int succeeded, const char *file)
{
    if (!succeeded) {
        perror(file);
        exit(EXIT_FAILURE);
    }
}

void read_from_host(void *buffer, size_t bytes)
{
    require(fread(buffer, 1, bytes, input) > 0, "input");
}

void write_to_host(const void *buffer, size_t bytes)
{
    require(fwrite(buffer, 1, bytes, output) == bytes, "output");
}

int main(void)
{
    require((input = fopen("input", "rb")) != NULL, "input");
    require((output = fopen("output", "wb")) != NULL, "output");
    drive_library();
    require(fclose(output) == 0, "output");
    return 0;
}
