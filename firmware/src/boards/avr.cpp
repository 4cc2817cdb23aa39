// Uno and Mega: Timer1 starts each conversion, and the ADC's interrupt collects it. analogRead would spend 104 us of
// every sample waiting.
#include <avr/sleep.h>

#include "../console.h"
#include "front_end.h"

static_assert(ECG_PIN >= A0 && ECG_PIN < A0 + 8, "ECG_PIN must be one of A0 to A7");

static const uint32_t TIMER_HZ = F_CPU / 8;
static const uint16_t CANARY = 0x5AC3;

// The first bytes above the static data, which the stack must never reach. Nothing here uses the heap: if you add
// something that does, remove this check.
extern volatile uint16_t stack_floor __asm__("__heap_start");

__attribute__((constructor)) static void mark_stack_floor()
{
    stack_floor = CANARY;
}

ISR(TIMER1_COMPA_vect)
{
    ADCSRA |= _BV(ADSC);
}

ISR(ADC_vect)
{
    front_end_deliver(ADC);
}

void board_start_sampling()
{
    front_end_start();
    ADMUX = _BV(REFS0) | (ECG_PIN - A0);                                  // against AVcc
    ADCSRA = _BV(ADEN) | _BV(ADIE) | _BV(ADPS2) | _BV(ADPS1) | _BV(ADPS0); // at F_CPU / 128

    TCCR1B = 0; // the core has started it for PWM
    TCCR1A = 0;
    TCNT1 = 0;
    TCCR1B = _BV(WGM12) | _BV(CS11); // clear on compare, at F_CPU / 8
    OCR1A = TICKS_PER_SAMPLE(TIMER_HZ) - 1;
    TIFR1 = _BV(OCF1A);
    TIMSK1 = _BV(OCIE1A);
}

void board_wait()
{
    if (stack_floor != CANARY) {
        mark_stack_floor();
        console_text(FLASH_TEXT("fault stack overflow\r\n"));
        board_halt();
    }
    set_sleep_mode(SLEEP_MODE_IDLE);
    sleep_mode();
}
