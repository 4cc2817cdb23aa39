/* An Uno or Mega in libsimavr, with its serial port on standard input and output.
 *
 *     simavr_board MCU FLASH_IMAGE [COUNTS]
 *
 * COUNTS is a file of int16 ADC counts. Each conversion finds the next one's voltage on A0; -1 raises LO+ instead, and
 * -2 LO-. The board then runs flat out, and when they are used up prints its measurements as JSON on standard error.
 * Without COUNTS it keeps to real time, and runs until its input closes. */
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <simavr/avr_adc.h>
#include <simavr/avr_ioport.h>
#include <simavr/avr_uart.h>
#include <simavr/sim_avr.h>

#define CLOCK_HZ 16000000u
#define SUPPLY_MV 5000u
#define FULL_SCALE 1023u
#define CYCLES_PER_BYTE (CLOCK_HZ / 11520u) /* at 115,200 baud */
#define PATIENCE (60ull * CLOCK_HZ)         /* cycles without a conversion, after which the firmware has hung */

static avr_t *avr;
static FILE *counts;
static int lead_off_pin; /* pin 10's bit in port B; pin 11 is the next */
static int finished, uart_is_full;
static unsigned long conversions;
static avr_cycle_count_t first_conversion, last_conversion, asleep;
static unsigned deepest_in_main, deepest_in_interrupt;

static void stay_quiet(avr_t *chip, const int level, const char *format, va_list arguments)
{
    (void)chip, (void)level, (void)format, (void)arguments;
}

/* simavr skips one cycle more than it says. */
static void count_sleep(avr_t *chip, avr_cycle_count_t cycles)
{
    (void)chip;
    asleep += conversions ? cycles + 1 : 0;
}

static void convert(avr_irq_t *irq, uint32_t channel, void *unused)
{
    int16_t count;

    (void)irq, (void)channel, (void)unused;
    last_conversion = avr->cycle;
    if (fread(&count, sizeof count, 1, counts) != 1) {
        finished = 1;
        return;
    }
    if (conversions++ == 0) {
        first_conversion = avr->cycle;
    }
    for (int lead = 0; lead < 2; lead++) {
        avr_raise_irq(avr_io_getirq(avr, AVR_IOCTL_IOPORT_GETIRQ('B'), lead_off_pin + lead), count == -1 - lead);
    }
    if (count >= 0) {
        const uint32_t millivolts = ((uint32_t)count * SUPPLY_MV + FULL_SCALE - 1) / FULL_SCALE;
        avr_raise_irq(avr_io_getirq(avr, AVR_IOCTL_ADC_GETIRQ, ADC_IRQ_ADC0), millivolts);
    }
}

static avr_irq_t *uart(int signal)
{
    return avr_io_getirq(avr, AVR_IOCTL_UART_GETIRQ('0'), signal);
}

static void send_byte(avr_irq_t *irq, uint32_t byte, void *unused)
{
    (void)irq, (void)unused;
    putchar((int)byte);
}

static void note_room(avr_irq_t *irq, uint32_t value, void *unused)
{
    (void)value, (void)unused;
    uart_is_full = irq == uart(UART_IRQ_OUT_XOFF);
}

static avr_cycle_count_t receive_byte(avr_t *chip, avr_cycle_count_t now, void *unused)
{
    struct pollfd input = {STDIN_FILENO, POLLIN, 0};
    uint8_t byte;

    (void)chip, (void)unused;
    if (!uart_is_full && poll(&input, 1, 0) == 1) {
        if (read(STDIN_FILENO, &byte, 1) == 1) {
            avr_raise_irq(uart(UART_IRQ_INPUT), byte);
        } else {
            finished = 1;
        }
    }
    return now + CYCLES_PER_BYTE;
}

/* Interrupts are measured apart from the main loop, since any of them could come at its deepest point. */
static void look_at_stack(void)
{
    static unsigned in_main;
    const unsigned depth = avr->ramend - (unsigned)(avr->data[R_SPH] << 8 | avr->data[R_SPL]);

    if (avr->interrupts.running_ptr == 0) {
        in_main = depth;
        deepest_in_main = depth > deepest_in_main ? depth : deepest_in_main;
    } else if (depth > in_main + deepest_in_interrupt) {
        deepest_in_interrupt = depth - in_main;
    }
}

static void run(void)
{
    while (!finished && !(counts && avr->cycle - last_conversion > PATIENCE)) {
        const int state = avr_run(avr);
        if (state != cpu_Running && state != cpu_Sleeping) {
            return;
        }
        /* The two halves of the stack pointer are written in turn: SPH, then SREG, then SPL. These are the
         * opcodes of the last two. */
        const unsigned next = (unsigned)(avr->flash[avr->pc + 1] << 8 | avr->flash[avr->pc]) & 0xFE0Fu;
        if (next != 0xBE0Fu && next != 0xBE0Du) {
            look_at_stack();
        }
    }
}

static void *require(void *thing, const char *name)
{
    if (!thing) {
        fprintf(stderr, "cannot open %s\n", name);
        exit(EXIT_FAILURE);
    }
    return thing;
}

int main(int argc, char **argv)
{
    uint32_t uart_flags = 0; /* no echo to the console, and no pause when the firmware polls */

    avr_global_logger_set(stay_quiet);
    avr = require(avr_make_mcu_by_name(argv[1]), argv[1]);
    avr_init(avr);
    avr->frequency = CLOCK_HZ;
    avr->vcc = avr->avcc = SUPPLY_MV;
    avr->codeend = (uint32_t)fread(avr->flash, 1, avr->flashend + 1, require(fopen(argv[2], "rb"), argv[2]));
    lead_off_pin = strcmp(argv[1], "atmega2560") == 0 ? 4 : 2;

    avr_ioctl(avr, AVR_IOCTL_UART_SET_FLAGS('0'), &uart_flags);
    avr_irq_register_notify(uart(UART_IRQ_OUTPUT), send_byte, NULL);
    if (argc > 3) {
        counts = require(fopen(argv[3], "rb"), argv[3]);
        avr->sleep = count_sleep;
        avr_irq_register_notify(avr_io_getirq(avr, AVR_IOCTL_ADC_GETIRQ, ADC_IRQ_OUT_TRIGGER), convert, NULL);
    } else {
        setvbuf(stdout, NULL, _IONBF, 0);
        avr_irq_register_notify(uart(UART_IRQ_OUT_XON), note_room, NULL);
        avr_irq_register_notify(uart(UART_IRQ_OUT_XOFF), note_room, NULL);
        avr_cycle_timer_register(avr, CYCLES_PER_BYTE, receive_byte, NULL);
    }
    run();

    const double cycles = (double)(last_conversion - first_conversion);
    if (counts && finished && cycles > 0) {
        fprintf(stderr, "{\"fs\": %.4f, \"busy_percent\": %.2f, \"stack_bytes\": %u, \"chip_ram_bytes\": %d}\n",
                conversions / cycles * CLOCK_HZ, 100 * (1 - asleep / cycles), deepest_in_main + deepest_in_interrupt,
                avr->ramend - avr->ioend);
    }
    return EXIT_SUCCESS;
}
