/* A bare Cortex-M in QEMU. These boards have no ADC, so SysTick plays the self-test's signal over and over. */
#include "qemu.h"

#include "../console.h"
#include "../sample_queue.h"
#include "../test_signal.h"

#define SYSTICK_CONTROL REGISTER(0xE000E010u)
#define SYSTICK_RELOAD REGISTER(0xE000E014u)
#define SYSTICK_VALUE REGISTER(0xE000E018u)
#define INTERRUPT_ON_CORE_CLOCK 7u

#define SEMIHOSTING_EXIT 0x18u
#define APPLICATION_EXIT 0x20026u

extern uint8_t data_image[], data_start[], data_end[], bss_start[], bss_end[], stack_top[];

/* GCC may call these two even in freestanding code, and no C library is linked. */
void *memset(void *to, int value, size_t bytes)
{
    for (volatile uint8_t *at = to; bytes != 0; bytes--) {
        *at++ = (uint8_t)value;
    }
    return to;
}

void *memcpy(void *to, const void *from, size_t bytes)
{
    for (size_t i = 0; i < bytes; i++) {
        ((volatile uint8_t *)to)[i] = ((const uint8_t *)from)[i];
    }
    return to;
}

static void take_sample(void)
{
    static test_signal signal;
    ecg_sample sample;

    while (!test_signal_next(&signal, &sample)) {
        memset(&signal, 0, sizeof signal);
    }
    sample_queue_put(sample);
}

void board_start_sampling(void)
{
    SYSTICK_RELOAD = TICKS_PER_SAMPLE(F_CPU) - 1;
    SYSTICK_VALUE = 0;
    SYSTICK_CONTROL = INTERRUPT_ON_CORE_CLOCK;
}

/* A masked interrupt still ends the wait, so a byte cannot slip in between the test and the sleep. */
void board_wait(void)
{
    __asm__ volatile("cpsid i" ::: "memory");
    if (!uart_has_byte()) {
        __asm__ volatile("wfi");
    }
    __asm__ volatile("cpsie i" ::: "memory");
}

void board_halt(void)
{
    register uint32_t operation __asm__("r0") = SEMIHOSTING_EXIT;
    register uint32_t reason __asm__("r1") = APPLICATION_EXIT;
    __asm__ volatile("bkpt 0xAB" : : "r"(operation), "r"(reason));
}

static void fault(void)
{
    console_text("fault exception\r\n");
    board_halt();
}

void reset(void)
{
    memcpy(data_start, data_image, (size_t)(data_end - data_start));
    memset(bss_start, 0, (size_t)(bss_end - bss_start));
    firmware_start();
    for (;;) {
        firmware_step();
    }
}

enum { STACK, RESET, NMI, HARD_FAULT, SYSTICK = 15, MPS2_UART, MICROBIT_UART = 18 };

__attribute__((section(".vectors"), used)) static const uintptr_t vectors[] = {
    [STACK] = (uintptr_t)stack_top,
    [RESET] = (uintptr_t)reset,
    [NMI] = (uintptr_t)fault,
    [HARD_FAULT] = (uintptr_t)fault,
    [SYSTICK] = (uintptr_t)take_sample,
    [MPS2_UART] = (uintptr_t)uart_interrupt,
    [MICROBIT_UART] = (uintptr_t)uart_interrupt,
};
