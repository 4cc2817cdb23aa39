/* What differs between QEMU's Cortex-M boards: the UART. Each also writes the serial functions of board.h. */
#ifndef QEMU_H
#define QEMU_H

#include "../board.h"

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define NVIC_ENABLE REGISTER(0xE000E100u)

bool uart_has_byte(void);

/* The interrupt only wakes the core: the main loop reads the byte. */
void uart_interrupt(void);

#endif
