/* An AVR in libsimavr, stepped one instruction at a time so that each can be charged its cycles. */
#include <stdarg.h>
#include <stdlib.h>

#include <simavr/sim_avr.h>

#define PUSHED_BY_CALL 2
#include "metering.h"

static void stay_quiet(avr_t *avr, const int level, const char *format, va_list arguments)
{
    (void)avr, (void)level, (void)format, (void)arguments;
}

void *open_avr(const char *mcu)
{
    avr_global_logger_set(stay_quiet);
    avr_t *avr = avr_make_mcu_by_name(mcu);
    if (avr) {
        avr_init(avr);
    }
    return avr;
}

void close_avr(void *avr)
{
    avr_terminate(avr);
    free(avr);
}

void load_avr(void *avr, uint32_t address, uint8_t *code, uint32_t bytes)
{
    avr_loadcode(avr, code, bytes, address);
}

uint8_t *avr_memory(void *chip, uint32_t *bytes)
{
    const avr_t *avr = chip;
    *bytes = avr->ramend + 1u;
    return avr->data;
}

/* The stack pointer names the next free byte. */
uint32_t avr_stack_top(void *chip)
{
    const avr_t *avr = chip;
    return (uint32_t)(avr->data[R_SPH] << 8 | avr->data[R_SPL]) + 1 + PUSHED_BY_CALL;
}

/* Runs at least one instruction. Returns 0 if the chip crashes, resets or uses up the cycles. The meter may be NULL. */
int run_avr_to(void *chip, uint32_t stop, uint64_t cycles, cost_meter *meter)
{
    avr_t *avr = chip;
    const avr_cycle_count_t deadline = avr->cycle + cycles;
    do {
        const uint32_t address = avr->pc;
        const avr_cycle_count_t before = avr->cycle;
        const int charged = meter && before_instruction(meter, address);
        if (avr_run(avr) != cpu_Running || avr->pc == 0 || avr->cycle > deadline) {
            return 0;
        }
        if (charged) {
            charge(meter, address, (uint32_t)(avr->cycle - before));
            if (avr->cycle - before > 1) { /* never between the one-cycle writes of the pointer's two halves */
                look_at_stack_pointer(meter);
            }
        }
    } while (avr->pc != stop);
    return 1;
}
