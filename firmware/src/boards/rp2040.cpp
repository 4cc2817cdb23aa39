// The Pico on Arduino's Mbed core. Its analogRead takes a mutex, which is fatal in an interrupt, so this calls the HAL.
#include "front_end.h"

#include <hal/analogin_api.h>
#include <mbed.h>

static analogin_t adc;

static void take_sample()
{
    front_end_deliver(analogin_read_u16(&adc) >> 4); // the HAL scales 12 bits up to 16
}

void board_start_sampling()
{
    static mbed::Ticker ticker;

    front_end_start();
    analogin_init(&adc, digitalPinToPinName(ECG_PIN));
    ticker.attach(take_sample, std::chrono::microseconds(TICKS_PER_SAMPLE(1000000)));
}

void board_wait()
{
    delay(1);
}
