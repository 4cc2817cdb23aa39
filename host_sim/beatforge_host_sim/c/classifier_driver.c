/* Gives rows of features to a classifier that was exported alone, and writes a byte for each label.
 * classifiers.py defines FEATURES and PREDICT, and OFFSET: the elements by which each row is off a 4-byte boundary. */
#include <stdint.h>

#include "port.h"

uint_least8_t PREDICT(const int16_t *features);

static int16_t buffer[OFFSET + FEATURES] __attribute__((aligned(4)));

void drive_library(void)
{
    uint32_t rows = 0;

    read_from_host(&rows, sizeof rows);
    for (; rows > 0; rows--) {
        read_from_host(&buffer[OFFSET], FEATURES * sizeof buffer[0]);
        const uint8_t label = PREDICT(&buffer[OFFSET]);
        write_to_host(&label, 1);
    }
}
