/* What the library's trace macro becomes in a traced build. Tag 0 is the events; the stages follow from 1. */
#ifndef HARNESS_TRACE_H
#define HARNESS_TRACE_H

#include <stdint.h>

void begin_traced_row(uint32_t tag, uint32_t at);
void put_traced_value(int64_t value);

/* A macro, because the values may be integers of any type. */
#define TRACE_ROW(tag, at, values, count)                                      \
    do {                                                                       \
        int traced_index;                                                      \
        begin_traced_row(tag, at);                                             \
        for (traced_index = 0; traced_index < (int)(count); traced_index++) {  \
            put_traced_value((int64_t)(values)[traced_index]);                 \
        }                                                                      \
    } while (0)

#endif
