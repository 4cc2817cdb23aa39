/* Gives beats to an HRV library, and writes pairs of a tag and a value: tag 0 for the fields of each report, and a
 * stage's tag for what it traces. hrv.py writes hrv_names.h, and defines STEPS_PER_BEAT. */
#include <stddef.h>
#include <stdint.h>

#include "hrv_names.h"
#include "port.h"

#define BATCH 32u
#define AFTER_BREAK 0x100u

static API(state) state;
static uint32_t beats[BATCH][2], pairs[BATCH][2];
static size_t waiting;

static void send_pairs(void)
{
    if (waiting > 0) {
        write_to_host(pairs, waiting * sizeof pairs[0]);
    }
    waiting = 0;
}

void put_pair(uint32_t tag, uint32_t value)
{
    pairs[waiting][0] = tag;
    pairs[waiting][1] = value;
    if (++waiting == BATCH) {
        send_pairs();
    }
}

static void take_steps(uint32_t most)
{
    for (; most > 0 && API(busy)(&state); most--) {
        const API(window) *window = API(step)(&state);
        if (window != NULL) {
            put_pair(0, window->number);
            put_pair(0, window->rr_count);
            put_pair(0, window->nn_count);
            put_pair(0, window->label);
            for (size_t i = 0; i < sizeof window->indices / sizeof window->indices[0]; i++) {
                put_pair(0, window->indices[i]);
            }
        }
    }
}

void drive_library(void)
{
    uint32_t left = 0;

    read_from_host(&left, sizeof left);
    API(init)(&state);
    while (left > 0) {
        const size_t count = left < BATCH ? (size_t)left : BATCH;
        read_from_host(beats, count * sizeof beats[0]);
        for (size_t i = 0; i < count; i++) {
            if (beats[i][1] & AFTER_BREAK) {
                API(break)(&state);
            }
            API(beat)(&state, beats[i][0], (uint_least8_t)(beats[i][1] & 0xFFu));
            take_steps(STEPS_PER_BEAT);
        }
        left -= (uint32_t)count;
    }
    take_steps(UINT32_MAX);
    API(flush)(&state);
    take_steps(UINT32_MAX);
    send_pairs();
}
