/* A tiny library with the API of a real one. conftest.py holds its reference. */
#ifndef TOY_H
#define TOY_H

#include <stddef.h>
#include <stdint.h>

typedef int16_t toy_sample;
#define TOY_SAMPLE_INVALID INT16_MIN

typedef struct {
    uint32_t sample_count;
    int32_t level;
    int32_t energy;
    uint16_t steps;
} toy_state;

typedef struct {
    uint32_t sample;
    uint_least8_t kind, label;
    uint16_t rr_ms;
} toy_event;
typedef void (*toy_handler)(const toy_event *event, void *user);

void toy_init(toy_state *state);
void toy_process(toy_state *state, const toy_sample *samples, size_t count, toy_handler on_event, void *user);
void toy_flush(toy_state *state, toy_handler on_event, void *user);
const char *toy_label_name(uint_least8_t label);

#endif
