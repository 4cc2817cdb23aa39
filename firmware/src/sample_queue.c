#include "sample_queue.h"

#if SAMPLE_QUEUE_LENGTH < 4 || SAMPLE_QUEUE_LENGTH > 128 || (SAMPLE_QUEUE_LENGTH & (SAMPLE_QUEUE_LENGTH - 1))
#error "SAMPLE_QUEUE_LENGTH must be a power of two from 4 to 128"
#endif

#define GAP (ECG_SAMPLE_INVALID + 1) /* the next slot holds a count of lost samples */
#define LONGEST_GAP INT16_MAX        /* a longer one is queued in parts */
#define SLOT(index) slots[(index) & (SAMPLE_QUEUE_LENGTH - 1)]

/* An index is one byte, which every chip reads whole. The ordering matters on two cores, as on an ESP32. */
#define OBSERVE(index) __atomic_load_n(&(index), __ATOMIC_ACQUIRE)
#define PUBLISH(index, value) __atomic_store_n(&(index), (value), __ATOMIC_RELEASE)

static ecg_sample slots[SAMPLE_QUEUE_LENGTH];
static uint8_t written, taken; /* slots so far, modulo 256 */
static uint32_t dropped;       /* and not yet queued as a gap; the writer's own */

void sample_queue_put(ecg_sample sample)
{
    uint8_t next = written;
    const uint8_t room = (uint8_t)(SAMPLE_QUEUE_LENGTH - (uint8_t)(next - OBSERVE(taken)));

    if (dropped != 0 && room >= 3) { /* for the gap and this sample */
        const uint32_t part = dropped < LONGEST_GAP ? dropped : LONGEST_GAP;
        SLOT(next++) = GAP;
        SLOT(next++) = (ecg_sample)part;
        dropped -= part;
    }
    if (dropped != 0 || room == 0) {
        dropped++;
    } else {
        SLOT(next++) = sample == GAP ? GAP + 1 : sample;
    }
    PUBLISH(written, next);
}

bool sample_queue_take(queue_entry *entry)
{
    uint8_t next = taken;

    if (next == OBSERVE(written)) {
        return false;
    }
    entry->sample = SLOT(next++);
    entry->lost = 0;
    if (entry->sample == GAP) {
        entry->sample = ECG_SAMPLE_INVALID;
        entry->lost = (uint16_t)SLOT(next++);
    }
    PUBLISH(taken, next);
    return true;
}
