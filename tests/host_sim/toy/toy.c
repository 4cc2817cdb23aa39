#include "toy.h"

/* ==== platform: hooks for a test ==== */

#ifndef TOY_TRACE
#define TOY_TRACE(stage, at, values, count)
#endif

/* ==== arithmetic: shared by the stages ==== */

static __attribute__((noinline)) int32_t weigh(int32_t value, int32_t weight)
{
    return value * weight / 7;
}

/* ==== smooth: a leaky sum ==== */

static void smooth(toy_state *state, toy_sample sample)
{
    state->level = state->level / 2 + (sample == TOY_SAMPLE_INVALID ? -1 : sample);
    TOY_TRACE(smooth, state->sample_count, &state->level, 1);
}

/* ==== judge: an event for each loud window ==== */

static const int16_t weights[8] = {3, -5, 9, 11, -2, 6, 4, 1};

static void judge(toy_state *state, toy_handler on_event, void *user)
{
    state->energy += weigh(state->level, weights[state->steps]);
    if (++state->steps == 8) {
        const int64_t values[2] = {state->energy, (int64_t)state->energy * 1048576};
        TOY_TRACE(judge, state->sample_count, values, 2);
        if (values[0] > 1000) {
            const toy_event event = {state->sample_count - 5, 1, (uint_least8_t)(state->energy % 3), 40000u};
            on_event(&event, user);
        }
        state->energy = 0;
        state->steps = 0;
    }
}

/* ==== api: what firmware calls ==== */

void toy_init(toy_state *state)
{
    state->sample_count = 0;
    state->level = 0;
    state->energy = 0;
    state->steps = 0;
}

void toy_process(toy_state *state, const toy_sample *samples, size_t count, toy_handler on_event, void *user)
{
    for (size_t i = 0; i < count; i++) {
        state->sample_count++;
        smooth(state, samples[i]);
        judge(state, on_event, user);
    }
}

void toy_flush(toy_state *state, toy_handler on_event, void *user)
{
    const toy_event event = {state->sample_count, 3, 5, 0};
    on_event(&event, user);
    toy_init(state);
}

const char *toy_label_name(uint_least8_t label)
{
    return label ? "S" : "N";
}
