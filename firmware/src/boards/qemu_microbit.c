/* The UART of the micro:bit's nRF51. QEMU ignores its pins and baud rate. */
#include "qemu.h"

#define START_RECEIVING REGISTER(0x40002000u)
#define START_SENDING REGISTER(0x40002008u)
#define RECEIVED REGISTER(0x40002108u)
#define SENT REGISTER(0x4000211Cu)
#define INTERRUPT_ENABLE REGISTER(0x40002304u)
#define INTERRUPT_DISABLE REGISTER(0x40002308u)
#define ENABLE REGISTER(0x40002500u)
#define RECEIVED_BYTE REGISTER(0x40002518u)
#define BYTE_TO_SEND REGISTER(0x4000251Cu)
#define UART_IRQ 2

enum { ENABLED = 4, ON_RECEIVED = 4 };

void board_open_serial(void)
{
    ENABLE = ENABLED;
    START_RECEIVING = 1;
    START_SENDING = 1;
    NVIC_ENABLE = 1u << UART_IRQ;
}

bool uart_has_byte(void)
{
    return RECEIVED != 0;
}

/* It stays asserted while a byte waits, so it is off until board_read_byte has taken them all. */
void uart_interrupt(void)
{
    INTERRUPT_DISABLE = ON_RECEIVED;
}

int board_read_byte(void)
{
    if (!uart_has_byte()) {
        INTERRUPT_ENABLE = ON_RECEIVED;
        return BOARD_NO_BYTE;
    }
    RECEIVED = 0;
    return (int)(RECEIVED_BYTE & 0xFFu);
}

void board_write_byte(uint8_t byte)
{
    SENT = 0;
    BYTE_TO_SEND = byte;
    while (SENT == 0) {
    }
}
