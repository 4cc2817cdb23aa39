#include "frame.h"

#include "board.h"
#include "wire.h"

enum { END = 0xC0, ESCAPE = 0xDB, ESCAPED_END = 0xDC, ESCAPED_ESCAPE = 0xDD };

/* The CRC is sent inverted, or a frame that lost a last byte of 0 would still pass. A sound frame then leaves this. */
#define SOUND_RESIDUE 0x1D0Fu

static uint16_t sent_crc;

static uint8_t sound_length(const frame_reader *reader)
{
    uint16_t crc = WIRE_CRC_START;

    if (reader->overflowed || reader->length < FRAME_CRC_BYTES) {
        return 0;
    }
    for (uint8_t i = 0; i < reader->length; i++) {
        crc = wire_crc(crc, reader->bytes[i]);
    }
    return crc == SOUND_RESIDUE ? (uint8_t)(reader->length - FRAME_CRC_BYTES) : 0;
}

uint8_t frame_read(frame_reader *reader, uint8_t byte)
{
    const bool escaped = reader->escaped;
    uint8_t length = 0;

    reader->escaped = byte == ESCAPE;
    if (byte == END) {
        length = sound_length(reader);
        reader->length = 0;
        reader->overflowed = false;
    } else if (reader->length == reader->capacity) {
        reader->overflowed = true;
    } else if (byte != ESCAPE) {
        reader->bytes[reader->length++] = !escaped ? byte : byte == ESCAPED_END ? END : ESCAPE;
    }
    return length;
}

void frame_begin(void)
{
    board_write_byte(END); /* parts this frame from any text or noise before it */
    sent_crc = WIRE_CRC_START;
}

void frame_write(uint8_t byte)
{
    sent_crc = wire_crc(sent_crc, byte);
    if (byte == END || byte == ESCAPE) {
        board_write_byte(ESCAPE);
        byte = byte == END ? ESCAPED_END : ESCAPED_ESCAPE;
    }
    board_write_byte(byte);
}

void frame_end(void)
{
    const uint16_t crc = (uint16_t)~sent_crc;

    frame_write((uint8_t)(crc >> 8));
    frame_write((uint8_t)crc);
    board_write_byte(END);
}
