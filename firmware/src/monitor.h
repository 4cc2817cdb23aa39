/* Analyses the live signal, and prints a line for each event. Your product's behaviour goes in monitor.c. */
#ifndef MONITOR_H
#define MONITOR_H

#include "ecg.h"
#include "sample_queue.h"

/* Starts a recording, whose samples count from 0. */
void monitor_start(ecg_state *analyser);

void monitor_take(ecg_state *analyser, const queue_entry *entry);

#endif
