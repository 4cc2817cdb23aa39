/* How an AD8232 is wired to an Arduino board. Set other pins in platformio.ini's build_flags. */
#ifndef FRONT_END_H
#define FRONT_END_H

#include <Arduino.h>

#include "../board.h"
#include "../sample_queue.h"

#ifndef ECG_PIN
#define ECG_PIN A0
#endif
#ifndef LEAD_OFF_PLUS_PIN
#define LEAD_OFF_PLUS_PIN 10
#endif
#ifndef LEAD_OFF_MINUS_PIN
#define LEAD_OFF_MINUS_PIN 11
#endif

inline void front_end_start()
{
    pinMode(LEAD_OFF_PLUS_PIN, INPUT);
    pinMode(LEAD_OFF_MINUS_PIN, INPUT);
}

/* Queues an ADC count, unless the AD8232 says that an electrode is off. */
inline void front_end_deliver(ecg_sample count)
{
    const bool lead_off = digitalRead(LEAD_OFF_PLUS_PIN) == HIGH || digitalRead(LEAD_OFF_MINUS_PIN) == HIGH;
    sample_queue_put(lead_off ? ECG_SAMPLE_INVALID : count);
}

#endif
