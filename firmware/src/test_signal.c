#include "test_signal.h"

#include "flash.h"
#include "known_answer.h"

static const test_stroke strokes[] FLASH_TABLE = {KNOWN_STROKES};

bool test_signal_next(test_signal *signal, ecg_sample *sample)
{
    if (signal->stroke.samples == 0) {
        if (signal->strokes_begun == sizeof strokes / sizeof strokes[0]) {
            return false;
        }
        FLASH_COPY(&signal->stroke, &strokes[signal->strokes_begun++]);
    }
    signal->stroke.samples--;
    if (signal->stroke.slope == KNOWN_LEAD_OFF) {
        *sample = ECG_SAMPLE_INVALID;
    } else {
        signal->level += signal->stroke.slope;
        *sample = (ecg_sample)(signal->level >> KNOWN_FRACTION_BITS);
    }
    return true;
}
