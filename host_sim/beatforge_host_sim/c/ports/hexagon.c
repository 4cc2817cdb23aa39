/* A Hexagon Linux process with no C library, which reads the file `input` and writes the file `output`. */
#include "port.h"

enum { SYS_OPENAT = 56, SYS_READ = 63, SYS_WRITE = 64, SYS_EXIT = 93 };
enum { CURRENT_FOLDER = -100, READ_ONLY = 0, WRITE_AND_CREATE = 0101, OWNER_ONLY = 0600 };

static long input, output;

static long call_linux(long number, long first, long second, long third, long fourth)
{
    register long r6 __asm__("r6") = number;
    register long r0 __asm__("r0") = first;
    register long r1 __asm__("r1") = second;
    register long r2 __asm__("r2") = third;
    register long r3 __asm__("r3") = fourth;
    __asm__ volatile("trap0(#1)" : "+r"(r0) : "r"(r6), "r"(r1), "r"(r2), "r"(r3) : "memory");
    return r0;
}

void read_from_host(void *buffer, size_t bytes)
{
    call_linux(SYS_READ, input, (long)buffer, (long)bytes, 0);
}

void write_to_host(const void *buffer, size_t bytes)
{
    if (call_linux(SYS_WRITE, output, (long)buffer, (long)bytes, 0) != (long)bytes) {
        call_linux(SYS_EXIT, 1, 0, 0, 0);
    }
}

int main(void)
{
    input = call_linux(SYS_OPENAT, CURRENT_FOLDER, (long)"input", READ_ONLY, 0);
    output = call_linux(SYS_OPENAT, CURRENT_FOLDER, (long)"output", WRITE_AND_CREATE, OWNER_ONLY);
    drive_library();
    return (int)call_linux(SYS_EXIT, 0, 0, 0, 0);
}
