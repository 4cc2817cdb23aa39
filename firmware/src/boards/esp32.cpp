// arduino-esp32. Its ADC driver takes a lock, which an interrupt may not, so this samples from esp_timer's task. That
// API is also the same in versions 2 and 3 of the core, unlike timerBegin.
#include <esp_timer.h>

#include "front_end.h"

static void take_sample(void *)
{
    front_end_deliver(analogReadMilliVolts(ECG_PIN)); // calibrated, as the raw scale differs between chips
}

void board_start_sampling()
{
    esp_timer_create_args_t settings = {};
    esp_timer_handle_t timer;

    front_end_start();
    analogReadMilliVolts(ECG_PIN); // the first call sets the ADC up, and is slow
    settings.callback = take_sample;
    settings.dispatch_method = ESP_TIMER_TASK;
    settings.name = "ecg";
    ESP_ERROR_CHECK(esp_timer_create(&settings, &timer));
    ESP_ERROR_CHECK(esp_timer_start_periodic(timer, TICKS_PER_SAMPLE(1000000)));
}

void board_wait()
{
    delay(1);
}
