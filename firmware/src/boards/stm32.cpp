// STM32duino. Its analogRead polls and takes no lock, so the timer's interrupt may call it.
#include "front_end.h"

static void take_sample()
{
    front_end_deliver(analogRead(ECG_PIN));
}

void board_start_sampling()
{
    static HardwareTimer timer(TIM3); // tone() and Servo use others

    front_end_start();
    analogReadResolution(12);
    timer.setOverflow(TICKS_PER_SAMPLE(1000000), MICROSEC_FORMAT);
    timer.attachInterrupt(take_sample);
    timer.refresh(); // loads the prescaler now, not after the first period
    timer.resume();
}

void board_wait()
{
    __WFI();
}
