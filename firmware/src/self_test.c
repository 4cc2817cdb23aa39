#include "self_test.h"

#include "known_answer.h"
#include "test_signal.h"
#include "wire.h"

typedef struct {
    uint16_t events;
    uint16_t crc;
} answer;

static void add_event(const ecg_event *event, void *user)
{
    answer *found = user;
    uint8_t bytes[WIRE_EVENT_BYTES];

    wire_pack_event(event, bytes);
    for (uint8_t i = 0; i < WIRE_EVENT_BYTES; i++) {
        found->crc = wire_crc(found->crc, bytes[i]);
    }
    found->events++;
}

/* Not inlined, or its variables would stay on the main loop's stack for ever. */
__attribute__((noinline)) bool self_test_passes(ecg_state *analyser)
{
    answer found = {0, WIRE_CRC_START};
    test_signal signal = {{0, 0}, 0, 0};
    ecg_sample sample;

    ecg_init(analyser);
    while (test_signal_next(&signal, &sample)) {
        ecg_process(analyser, &sample, 1, add_event, &found);
    }
    ecg_flush(analyser, add_event, &found);
    return found.events == KNOWN_EVENT_COUNT && found.crc == KNOWN_EVENT_CRC;
}
