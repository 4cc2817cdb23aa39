/* `pio test` runs these on the board, in place of main.c. */
#include "board.h"
#include "console.h"
#include "frame.h"
#include "sample_queue.h"
#include "self_test.h"
#include "wire.h"

#define RUN(test) report(FLASH_TEXT("case " #test), test())

static ecg_state analyser;

static bool next_is(uint16_t lost, ecg_sample sample)
{
    queue_entry entry;
    return sample_queue_take(&entry) && entry.lost == lost && entry.sample == sample;
}

static bool queue_is_empty(void)
{
    queue_entry entry;
    return !sample_queue_take(&entry);
}

/* Puts `lost` samples more than there is room for, and takes those that were kept. */
static bool overrun(uint32_t lost)
{
    bool kept = true;

    for (uint32_t i = 0; i < SAMPLE_QUEUE_LENGTH + lost; i++) {
        sample_queue_put((ecg_sample)(i & 0xFFu));
    }
    for (ecg_sample i = 0; i < SAMPLE_QUEUE_LENGTH; i++) {
        kept &= next_is(0, i);
    }
    return kept;
}

static bool self_test_gives_the_known_answer(void)
{
    return self_test_passes(&analyser);
}

static bool queue_keeps_order_as_its_indexes_wrap(void)
{
    bool in_order = true;

    for (ecg_sample i = -300; i < 300; i++) {
        sample_queue_put(i);
        sample_queue_put(ECG_SAMPLE_INVALID);
        in_order &= next_is(0, i) && next_is(0, ECG_SAMPLE_INVALID);
    }
    return in_order && queue_is_empty();
}

static bool no_sample_is_mistaken_for_a_gap(void)
{
    sample_queue_put(ECG_SAMPLE_INVALID + 1);
    return next_is(0, ECG_SAMPLE_INVALID + 2) && queue_is_empty();
}

static bool overrun_is_reported_in_its_place(void)
{
    const bool kept = overrun(5);

    sample_queue_put(77);
    return kept && next_is(5, ECG_SAMPLE_INVALID) && next_is(0, 77) && queue_is_empty();
}

static bool long_overrun_is_reported_in_parts(void)
{
    const bool kept = overrun(INT16_MAX + 9ul);

    sample_queue_put(1); /* lost too, as part of the gap is still to be queued */
    sample_queue_put(2);
    return kept && next_is(INT16_MAX, ECG_SAMPLE_INVALID) && next_is(10, ECG_SAMPLE_INVALID) && next_is(0, 2);
}

static bool crc_gives_the_standard_check_value(void)
{
    uint16_t crc = WIRE_CRC_START;

    for (uint8_t digit = '1'; digit <= '9'; digit++) {
        crc = wire_crc(crc, digit);
    }
    return crc == 0x29B1u;
}

/* Reads the frame of "123456789" without one of its characters, or whole for 0. */
static uint8_t read_digits(frame_reader *reader, uint8_t dropped)
{
    for (uint8_t digit = '1'; digit <= '9'; digit++) {
        if (digit != dropped) {
            frame_read(reader, digit);
        }
    }
    frame_read(reader, 0xD6);
    frame_read(reader, 0x4E);
    return frame_read(reader, 0xC0);
}

static bool damaged_or_long_frame_is_dropped(void)
{
    uint8_t bytes[9 + FRAME_CRC_BYTES];
    frame_reader reader = {bytes, sizeof bytes, 0, false, false};
    const bool damaged = read_digits(&reader, '4') == 0;

    frame_read(&reader, 'x');
    return damaged && read_digits(&reader, 0) == 0 && read_digits(&reader, 0) == 9 && bytes[8] == '9';
}

/* Hangs if the timer is dead. */
static bool timer_delivers_samples(void)
{
    queue_entry entry;

    board_start_sampling();
    for (uint8_t taken = 0; taken < 3; taken += sample_queue_take(&entry)) {
        board_wait();
    }
    return entry.lost == 0;
}

static void report(const char *name, bool passed)
{
    console_text(name);
    console_text(passed ? FLASH_TEXT(" PASS\r\n") : FLASH_TEXT(" FAIL\r\n"));
}

void firmware_start(void)
{
    board_open_serial();
    RUN(self_test_gives_the_known_answer);
    RUN(queue_keeps_order_as_its_indexes_wrap);
    RUN(no_sample_is_mistaken_for_a_gap);
    RUN(overrun_is_reported_in_its_place);
    RUN(long_overrun_is_reported_in_parts);
    RUN(crc_gives_the_standard_check_value);
    RUN(damaged_or_long_frame_is_dropped);
    RUN(timer_delivers_samples);
    console_text(FLASH_TEXT("all cases ran\r\n"));
}

void firmware_step(void)
{
    board_halt();
}
