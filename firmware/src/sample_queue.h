/* The ring buffer from the sampling interrupt to the main loop. One writer, one reader, and no lock.
 *
 * Samples that find it full are counted, and the count takes their place in the queue. So the reader learns exactly
 * where the gap was and how long, and later beats keep their times. */
#ifndef SAMPLE_QUEUE_H
#define SAMPLE_QUEUE_H

#include <stdbool.h>
#include <stdint.h>

#include "ecg.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A power of two from 4 to 128. It must outlast the slowest pass of the main loop. */
#ifndef SAMPLE_QUEUE_LENGTH
#define SAMPLE_QUEUE_LENGTH 128
#endif

typedef struct {
    uint16_t lost;     /* samples that an overrun dropped here; if 0, this entry is a sample */
    ecg_sample sample;
} queue_entry;

/* For the interrupt. The lowest valid count is reserved, and is raised by one. */
void sample_queue_put(ecg_sample sample);

/* For the main loop. False if the queue is empty. */
bool sample_queue_take(queue_entry *entry);

#ifdef __cplusplus
}
#endif

#endif
