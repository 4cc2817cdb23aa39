/* A chip that is emulated inside Python. Whenever it reaches ring_host, emulators/mailbox.py serves the request. */
#include <stdint.h>

#include "port.h"

enum { READ, WRITE, EXIT };

volatile uint32_t host_request[3]; /* what to do, an address, and a size in bytes */

__attribute__((noinline)) void ring_host(void)
{
    __asm__ volatile("" ::: "memory");
}

static void ask_host(uint32_t operation, const void *buffer, size_t bytes)
{
    host_request[0] = operation;
    host_request[1] = (uintptr_t)buffer;
    host_request[2] = bytes;
    ring_host();
}

void read_from_host(void *buffer, size_t bytes)
{
    ask_host(READ, buffer, bytes);
}

void write_to_host(const void *buffer, size_t bytes)
{
    ask_host(WRITE, buffer, bytes);
}

int main(void)
{
    drive_library();
    ask_host(EXIT, NULL, 0);
    for (;;) {
    }
}
