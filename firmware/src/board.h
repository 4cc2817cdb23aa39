/* All that the application needs of a board. To port it, write these functions, call firmware_start once, and then
 * call firmware_step for ever. */
#ifndef BOARD_H
#define BOARD_H

#include <stdbool.h>
#include <stdint.h>

#include "ecg.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The sampling period, to the nearest tick of a timer's clock. A constant, so it costs no floating point. */
#define TICKS_PER_SAMPLE(clock_hz) ((uint32_t)((double)(clock_hz) / ECG_SAMPLE_RATE_HZ + 0.5))

#define BOARD_NO_BYTE (-1)

void firmware_start(void);
void firmware_step(void);

void board_open_serial(void);

/* From now on, a timer passes sample_queue_put an ADC count at ECG_SAMPLE_RATE_HZ, or ECG_SAMPLE_INVALID while a lead
 * is off. */
void board_start_sampling(void);

/* The next byte received, or BOARD_NO_BYTE. Never waits. */
int board_read_byte(void);

/* May wait for room to send. */
void board_write_byte(uint8_t byte);

/* Saves power until there may be a sample or a byte. It may return early, or up to one sample late. */
void board_wait(void);

/* Sends what is left to send, and stops for good. An emulator exits. */
void board_halt(void);

#ifdef __cplusplus
}
#endif

#endif
