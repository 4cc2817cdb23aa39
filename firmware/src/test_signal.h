/* Draws a synthetic ECG from the straight strokes in known_answer.h. */
#ifndef TEST_SIGNAL_H
#define TEST_SIGNAL_H

#include <stdbool.h>
#include <stdint.h>

#include "ecg.h"

typedef struct {
    uint16_t samples;
    int32_t slope; /* counts a sample, with KNOWN_FRACTION_BITS; or KNOWN_LEAD_OFF */
} test_stroke;

/* All zero at the start of the signal. */
typedef struct {
    test_stroke stroke; /* what is left of the current one */
    int32_t level;      /* counts, with KNOWN_FRACTION_BITS */
    uint8_t strokes_begun;
} test_signal;

/* False when the signal has ended. */
bool test_signal_next(test_signal *signal, ecg_sample *sample);

#endif
