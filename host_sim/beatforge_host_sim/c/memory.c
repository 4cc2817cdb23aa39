/* GCC may call these even in freestanding code, and a cross compiler need not come with a C library.
 * Byte loops, as in the small C libraries that firmware uses. */
#include <stddef.h>

void *memset(void *destination, int value, size_t bytes)
{
    unsigned char *to = destination;
    while (bytes--) {
        *to++ = (unsigned char)value;
    }
    return destination;
}

void *memcpy(void *destination, const void *source, size_t bytes)
{
    unsigned char *to = destination;
    const unsigned char *from = source;
    while (bytes--) {
        *to++ = *from++;
    }
    return destination;
}
