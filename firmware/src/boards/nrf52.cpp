// The arduino-nRF5 core, with no SoftDevice. Its analogRead polls and takes no lock, so an interrupt may call it.
#include "front_end.h"

extern "C" void TIMER2_IRQHandler()
{
    NRF_TIMER2->EVENTS_COMPARE[0] = 0;
    front_end_deliver(analogRead(ECG_PIN));
}

void board_start_sampling()
{
    front_end_start();
    analogReadResolution(12);

    // The core leaves the fast clock on its RC oscillator, whose error would be in every interval.
    NRF_CLOCK->EVENTS_HFCLKSTARTED = 0;
    NRF_CLOCK->TASKS_HFCLKSTART = 1;
    while (!NRF_CLOCK->EVENTS_HFCLKSTARTED) {
    }

    NRF_TIMER2->MODE = TIMER_MODE_MODE_Timer;
    NRF_TIMER2->BITMODE = TIMER_BITMODE_BITMODE_32Bit;
    NRF_TIMER2->PRESCALER = 4; // 16 MHz / 2^4
    NRF_TIMER2->CC[0] = TICKS_PER_SAMPLE(1000000);
    NRF_TIMER2->SHORTS = TIMER_SHORTS_COMPARE0_CLEAR_Msk;
    NRF_TIMER2->INTENSET = TIMER_INTENSET_COMPARE0_Msk;
    NVIC_SetPriority(TIMER2_IRQn, 3);
    NVIC_EnableIRQ(TIMER2_IRQn);
    NRF_TIMER2->TASKS_START = 1;
}

void board_wait()
{
    __WFI();
}
