/* Frames on the serial port: a message and its CRC-16, escaped and delimited as in SLIP (RFC 1055). A damaged frame
 * is dropped, and the next delimiter restores the framing. */
#ifndef FRAME_H
#define FRAME_H

#include <stdbool.h>
#include <stdint.h>

#define FRAME_CRC_BYTES 2

/* Set `bytes` and `capacity`, which includes the CRC, and zero the rest. */
typedef struct {
    uint8_t *bytes;
    uint8_t capacity;
    uint8_t length;
    bool escaped;
    bool overflowed;
} frame_reader;

/* If this byte ends a sound frame, the length of its message, which is in `bytes` until the next call; else 0. */
uint8_t frame_read(frame_reader *reader, uint8_t byte);

/* A frame is sent as it is written, so it needs no buffer. */
void frame_begin(void);
void frame_write(uint8_t byte);
void frame_end(void);

#endif
