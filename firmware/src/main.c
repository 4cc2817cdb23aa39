/* Tests the analyser, then gives it the live signal, or a recording that a host replays. */
#ifndef PIO_UNIT_TESTING

#include "board.h"
#include "console.h"
#include "monitor.h"
#include "replay.h"
#include "sample_queue.h"
#include "self_test.h"

static ecg_state analyser;
static bool self_test_passed;
static bool is_live;

static void introduce(void)
{
    console_text(FLASH_TEXT("model " ECG_MODEL_HASH " fs " TEXT_OF(ECG_SAMPLE_RATE_HZ)
                            " gain " TEXT_OF(ECG_COUNTS_PER_MV) "\r\nself-test "));
    console_text(self_test_passed ? FLASH_TEXT("PASS\r\n") : FLASH_TEXT("FAIL\r\n"));
}

/* An analyser that failed its test gets no patient's signal. A replay can still show where it goes wrong. */
static void choose_signal(void)
{
    const bool was_live = is_live;

    is_live = self_test_passed && !replay_is_running();
    if (is_live && !was_live) {
        monitor_start(&analyser);
    } else if (was_live && !is_live) {
        console_text(FLASH_TEXT("replay\r\n"));
    }
}

void firmware_start(void)
{
    board_open_serial();
    self_test_passed = self_test_passes(&analyser);
    introduce();
    board_start_sampling();
}

/* Takes at most one byte and one sample, so that neither can starve the other. */
void firmware_step(void)
{
    const int byte = board_read_byte();
    queue_entry entry;

    if (byte == '?' && !replay_is_running()) { /* a USB port is seldom open in time for the first lines */
        introduce();
    }
    if (byte != BOARD_NO_BYTE) {
        replay_take_byte(&analyser, (uint8_t)byte, self_test_passed);
    }
    choose_signal();
    if (!sample_queue_take(&entry)) {
        if (byte == BOARD_NO_BYTE) {
            board_wait();
        }
    } else if (is_live) {
        monitor_take(&analyser, &entry);
    } else {
        replay_tick();
    }
}

#endif
