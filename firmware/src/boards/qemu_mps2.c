/* UART0 of the MPS2, an Arm CMSDK UART. */
#include "qemu.h"

#define DATA REGISTER(0x40004000u)
#define STATE REGISTER(0x40004004u)
#define CONTROL REGISTER(0x40004008u)
#define INTERRUPT_CLEAR REGISTER(0x4000400Cu)
#define BAUD_DIVIDER REGISTER(0x40004010u)
#define RECEIVE_IRQ 0

enum { TRANSMIT = 1, RECEIVE = 2, RECEIVE_INTERRUPT = 8 };

void board_open_serial(void)
{
    BAUD_DIVIDER = F_CPU / SERIAL_BAUD;
    CONTROL = TRANSMIT | RECEIVE | RECEIVE_INTERRUPT;
    NVIC_ENABLE = 1u << RECEIVE_IRQ;
}

bool uart_has_byte(void)
{
    return (STATE & RECEIVE) != 0;
}

void uart_interrupt(void)
{
    INTERRUPT_CLEAR = RECEIVE;
}

int board_read_byte(void)
{
    return uart_has_byte() ? (int)(DATA & 0xFFu) : BOARD_NO_BYTE;
}

void board_write_byte(uint8_t byte)
{
    while ((STATE & TRANSMIT) != 0) {
    }
    DATA = byte;
}
