// What every Arduino core does alike. The timer, the ADC and sleep are in each chip's own file.
#include <Arduino.h>

#include "../board.h"

void setup()
{
    firmware_start();
}

void loop()
{
    firmware_step();
}

void board_open_serial()
{
    Serial.begin(SERIAL_BAUD);
#ifdef PIO_UNIT_TESTING
    delay(2000); // for `pio test` to open the port
#endif
}

int board_read_byte()
{
    return Serial.available() > 0 ? Serial.read() : BOARD_NO_BYTE;
}

void board_write_byte(uint8_t byte)
{
    Serial.write(byte);
}

void board_halt()
{
    Serial.flush();
#ifdef __AVR__
    noInterrupts(); // sleep then never ends, and simavr exits
#endif
    for (;;) {
        board_wait();
    }
}
