/* The library under test. names.h is written for each library: API(init) is its ecg_init, and so on. */
#ifndef HARNESS_API_H
#define HARNESS_API_H

#include <stddef.h>
#include <stdint.h>

#include "names.h"

/* Python marks a lost sample with the least int32, and has checked that every other count fits. */
static inline API(sample) narrow_count(int32_t count)
{
    return count == -INT32_MAX - 1 ? API_LOST_SAMPLE : (API(sample))count;
}

#endif
