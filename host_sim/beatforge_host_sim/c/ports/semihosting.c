/* A bare Cortex-M in QEMU, which reaches the files `input` and `output` by Arm semihosting. */
#include <stdint.h>

#include "port.h"

enum { SYS_OPEN = 0x01, SYS_WRITE = 0x05, SYS_READ = 0x06, SYS_EXIT = 0x18 };
enum { MODE_READ_BINARY = 1, MODE_WRITE_BINARY = 5 };
#define EXIT_GOOD 0x20026ul
#define EXIT_BAD 0x20023ul
#define CPACR (*(volatile uint32_t *)0xE000ED88ul)

extern char stack_top[];
static uintptr_t input, output;

static uintptr_t call_host(uintptr_t operation, uintptr_t argument)
{
    register uintptr_t r0 __asm__("r0") = operation;
    register uintptr_t r1 __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xAB" : "+r"(r0) : "r"(r1) : "memory");
    return r0;
}

static uintptr_t call_on_file(uintptr_t operation, uintptr_t first, uintptr_t second, uintptr_t third)
{
    const uintptr_t arguments[3] = {first, second, third};
    return call_host(operation, (uintptr_t)arguments);
}

static void fail(void)
{
    call_host(SYS_EXIT, EXIT_BAD);
}

void read_from_host(void *buffer, size_t bytes)
{
    call_on_file(SYS_READ, input, (uintptr_t)buffer, bytes);
}

void write_to_host(const void *buffer, size_t bytes)
{
    if (call_on_file(SYS_WRITE, output, (uintptr_t)buffer, bytes) != 0) {
        fail();
    }
}

/* QEMU loads the data and zeroes the rest of RAM, so there is nothing to copy. */
int main(void)
{
#ifdef __ARM_FEATURE_MVE
    CPACR |= 0xFul << 20; /* Helium needs coprocessors 10 and 11 */
    __asm__ volatile("dsb\n isb" ::: "memory");
#endif
    input = call_on_file(SYS_OPEN, (uintptr_t) "input", MODE_READ_BINARY, sizeof "input" - 1);
    output = call_on_file(SYS_OPEN, (uintptr_t) "output", MODE_WRITE_BINARY, sizeof "output" - 1);
    drive_library();
    return (int)call_host(SYS_EXIT, EXIT_GOOD);
}

/* The stack, reset, NMI and HardFault, which every other fault becomes. */
__attribute__((section(".vectors"), used)) static const uintptr_t vectors[] = {
    (uintptr_t)stack_top, (uintptr_t)main, (uintptr_t)fail, (uintptr_t)fail};
