"""Text as loggers, apps and spreadsheets write it."""

import io
import os
import re
import traceback

import numpy as np
import pytest

from beatforge_trainer.data import open_live, open_recording, read_recording, synthesize
from beatforge_trainer.data.formats.text import rows
from beatforge_trainer.reference.errors import InputError
from beatforge_trainer.reference.events import INVALID

UV = synthesize(4, 250)[0].counts.tolist()
ADC = [2048 + value for value in UV]
COUNTS = {"fs": 250, "gain": 1000}


def table(heading, row, values=UV):
    """`row` may use the row number `n`, the time as `ms` or `s`, and the sample as `x` or, over 1000, as `mv`."""
    body = (row.format(n=n, ms=4 * n, s=n / 250, x=x, mv=x / 1000) for n, x in enumerate(values))
    return heading + "".join(f"{line}\n" for line in body)


@pytest.fixture
def save(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "log.csv").write_bytes(text.encode(encoding))
        return tmp_path / "log.csv"

    return save


LAYOUTS = {
    "plotter labels": (table("", "ECG:{x}"), COUNTS),
    "two plotter labels": (table("", "bpm:72,ecg:{x}"), COUNTS),
    "labels and spaces": (table("", "Signal: {x}"), COUNTS),
    "serial monitor times": (table("", "09:00:{s:06.3f} -> {x}"), {"gain": 1000}),
    "boot messages": (table("ets Jul 29 2019 12:21:46\nrst:0x1\n\x00\x00\nAD8232 ready\n", "{x}"), COUNTS),
    "lead-off flags": (table("", "{x},0,0"), COUNTS),
    "one flag": (table("", "{x},0", ADC), COUNTS),
    "row numbers": (table("", "{n},{x}"), COUNTS),
    "unnamed times": (table("", "{ms},{x}", ADC), COUNTS),
    "unnamed seconds": (table("", "{s:.3f} {mv}"), {"unit": "mV"}),
    "pandas index": (table(",ecg_mV\n", "{n},{mv}"), {"fs": 250}),
    "numpy savetxt": (table("# time (s) ecg (mV)\n", "{s:.18e} {mv:.18e}"), {}),
    "aligned": (table("  Time [s]   ECG II [mV]\n  --------   -----------\n", "{s:10.3f}{mv:14.3f}"), {}),
    "units row": (table("Time,Resp,Lead II\ns,V,mV\n", "{s},0.5,{mv}"), {}),
    "rdsamp": (table("'Elapsed time','MLII','V5'\n'hh:mm:ss.mmm','mV','mV'\n", "'0:{s:06.3f}',{mv},0.1"), {}),
    "units in cells": (table("Sampling frequency: 250 Hz\n", "{mv} mV"), {}),
    "camel case": (table("timeMs,ecgMilliVolts\n", "{ms},{mv}"), {}),
    "spelled apart": (table("T [M S],Ecg [U V]\n", "{ms},{x}"), {}),
    "other sensors": (table("time_ms,acc_x,hr,value\n", "{ms},{ms:.1e},72,{x}"), {"gain": 1000}),
    "sparse extras": (table("time_ms,ecg [uV],hr,rr\n", "{ms},{x}").replace("\n8,", ",72,830\n8,"), {}),
    "text column": (table("time_ms,state,ecg [uV]\n", "{ms},ok,{x}"), {}),
    "keys and values": (table("Age: 54\nWeight: 70\nSample rate: 250\nUnit: uV\n", "{x}"), {}),
    "stated interval": (table("Sampling interval,4 ms\n\nADC\n", "{x}"), {"gain": 1000}),
    "a table of metadata": (table("id,age,kg\n1,54,70\n2,33,61\n\ntime_s,ecg_mV\n", "{s},{mv}"), {}),
    "digital input": (table("nSeq,DI,CH1\n", "{n},0,{x}"), COUNTS),
    "ecg in every name": (table("ecg_index,ecg_valid,ecg\n", "{n},1,{x}"), COUNTS),
    "stated gain": (table("# fs = 0.25 kHz\n# gain: 1000 counts/mV\n", "{x}"), {}),
    "decimal commas": (table("Abtastrate;250 Hz\nEinheit;mV\n", "{mv:.3f}").replace(".", ","), {}),
    "decimal commas below commas": (table("Sample Rate,250 Hz\nUnit,mV\n\n", "{mv:.3f}").replace(".", ","), {}),
    "quoted decimal commas": (table("Zeit [s],EKG [mV]\n", '"{s:.3f}","{mv:.3f}"').replace(".", ","), {}),
    "minus signs": (table("ecg [mV]\n", "{mv}").replace("-", "\N{MINUS SIGN}"), {"fs": 250}),
    "one line": (",".join(map(str, UV)), COUNTS),
    "a list": (f"fs: 250\n{[value / 1000 for value in UV]}\n", {"unit": "mV"}),
    "footer": (table("ecg\n", "{x}") + "End of recording\n", COUNTS),
    "total": (table("time_ms;ecg\n", "{ms};{x}") + "Total;123456\n", COUNTS),
}
HABITS = {
    "as it is": lambda text: text,
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "title": lambda text: "Ward 3, bed 12\nExported 2024-03-01\n\n" + text,
    "empty rows": lambda text: text.replace("\n", "\n\n \n"),
}


@pytest.mark.parametrize("habit", HABITS)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_signal(save, layout, habit):
    text, options = LAYOUTS[layout]
    recording = read_recording(save(HABITS[habit](text)), **options)
    assert (recording.fs, recording.gain) == (250, 1000)
    assert recording.counts.tolist() in (UV, ADC)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_live_stream_gives_what_its_file_gives(layout, monkeypatch):
    text, options = LAYOUTS[layout]
    monkeypatch.setattr(rows, "PIECE_BYTES", 333)
    recording = open_live(io.BytesIO(text.encode()), **options).read()
    assert (recording.fs, recording.gain) == (250, 1000)
    assert recording.counts.tolist()[: len(UV)] in (UV, ADC)


def test_live_rows_come_as_soon_as_they_are_whole():
    out, into = os.pipe()
    with os.fdopen(out) as stream, os.fdopen(into, "wb", buffering=0) as device:
        device.write(table("", "{x}", UV[:100]).encode())
        chunks = open_live(stream, **COUNTS).chunks()
        assert next(chunks).tolist() == UV[:100]
        device.write(b"17\r\n!\r\n1")
        assert next(chunks).tolist() == [17, INVALID]
        device.write(b"8\r\n")
        assert next(chunks).tolist() == [18]


@pytest.mark.parametrize("mark", ["!", "nan", "Leads off", '"', "12\x0034"])
@pytest.mark.parametrize(("heading", "row"), [("", "{x}"), ("time_ms,ecg\n", '"{ms}","{x}"')])
def test_rows_without_a_number_are_lost_samples(save, heading, row, mark):
    lines = table("", row).splitlines()
    lines[300:420] = [mark] * 120
    counts = read_recording(save(heading + "\n".join(lines)), **COUNTS).counts
    assert counts.tolist() == UV[:300] + [INVALID] * 120 + UV[420:]


@pytest.mark.parametrize("mark", ["!", "Leads off"])
def test_a_log_may_start_with_the_leads_off(save, mark):
    counts = read_recording(save(table("Ready\n" + f"{mark}\n" * 500, "{x}")), **COUNTS).counts
    assert counts.tolist() == [INVALID] * 500 + UV


@pytest.mark.parametrize("heading", ["", "time_ms,adc\n"])
def test_timestamps_may_run_long_before_the_first_sample(save, heading):
    counts = read_recording(save(table(heading, "{ms},{x}", [np.nan] * 3000 + ADC)), **COUNTS).counts
    assert counts.tolist() == [INVALID] * 3000 + ADC


def test_a_cut_off_first_or_last_line_is_no_sample(save):
    counts = read_recording(save(table("", "{x}", ADC)[2:-3]), **COUNTS).counts
    assert counts.tolist() == [INVALID, *ADC[1:-1]]


def test_two_lines_run_together_cost_the_rest_nothing(save):
    counts = read_recording(save(table("", "{x}", [*ADC[:9], 20482049, *ADC[10:]])), **COUNTS).counts
    assert np.delete(counts, 9).tolist() == ADC[:9] + ADC[10:]


@pytest.mark.parametrize(("channel", "first"), [(None, UV[0]), (0, 7), ("2", 9), ("v5", 9), ("V5 [uV]", 9)])
def test_channels_are_numbered_without_the_time(save, channel, first):
    stream = open_recording(save(table("t [ms],PPG [uV],II [uV],V5 [uV]\n", "{ms},7,{x},9")), channel)
    assert (stream.read().counts[0], stream.ecg_channels) == (first, (1, 2))


def test_the_facts_say_where_they_came_from(save):
    assert open_recording(save(table("time_ms,ECG [uV]\n", "{ms},{x}"))).describe() == (
        "channel 0 (ECG; the first ECG channel), 250 Hz (from the timestamps), "
        "1000 counts/mV (from uV in the column's name)"
    )


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("", COUNTS, "is empty"),
        ("time,ecg\n", COUNTS, "no rows of numbers"),
        ("Dear all,\nthe ECG of 3 March is in room 12.\nIt has 2 leads and lasts 24 hours.\n" * 9, COUNTS, "no rows"),
        (table("ecg,ECG\n", "{x},{mv}"), COUNTS, r"duplicate column name \(ECG\)"),
        (table("", "{n}. Check leads"), COUNTS, "numbered text"),
        (re.sub(r"-(\d+)", r"\1-", table("time_ms,ecg\n", "{ms},{x}")), COUNTS, "not plain numbers"),
        (table("", "{x}"), {}, "--fs.*--gain.*--unit"),
        (table("ecg\n", "{mv}"), {"fs": 250}, "--unit"),
        (table("ecg [0.01 mV]\n", "{x}"), {"fs": 250}, "--gain"),
        (table("", "{x};{mv}"), COUNTS, "--channel"),
        (table("time_ms,hr\n", "{ms},72"), COUNTS, "--channel"),
        (table("time_ms\n", "{ms}"), COUNTS, "no column of samples"),
        (table("", "{s:.3f},{mv:.3f}").replace(".", ","), COUNTS, "commas both"),
        (table("ecg\n", '"{x:,}"'), COUNTS, "thousands"),
        (table("ECG sample rate: 250\nACC sample rate: 50\n", "{x}"), {"gain": 1}, "50 and 250 Hz.*--fs"),
        (f"{UV}\n{UV}\n", COUNTS, "each channel as a column"),
        (table("", "{x}"), {"fs": 250, "unit": "mA"}, "--unit must be"),
        (table("", "{x}"), {**COUNTS, "unit": "mV"}, "both set the scale"),
        (table("", "{x}"), {"fs": 0, "gain": 1}, "positive"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_what_is_open_to_doubt_is_refused(save, text, options, cause):
    with pytest.raises(InputError, match=cause):
        read_recording(save(text), **options)


@pytest.mark.parametrize(("encoding", "cause"), [("utf-16", "UTF-8"), ("cp1252", "--unit")])
def test_other_encodings_are_never_misread(save, encoding, cause):
    with pytest.raises(InputError, match=cause):
        read_recording(save(table("ECG [\N{MICRO SIGN}V]\n", "{x}"), encoding), fs=250)


@pytest.mark.parametrize(
    ("heading", "row"),
    [
        ("Zora Quux\n", "{x}"),
        ("ECG Zora Quux 31.12.1970\n", "{x}"),
        ("Name,Zora Quux\n", "{ms},{x}"),
        ("Quux,Quux\n", "{mv},{x}"),
        ("Born,31 Dec 1970\nLead,ECG of Zora Quux\nUnit,Quux\n\n", "{x}"),
    ],
)
@pytest.mark.parametrize("options", [COUNTS, {}, {"channel": "none"}])
def test_names_and_birth_dates_stay_in_the_file(save, heading, row, options):
    file = save(table(heading, row))
    try:
        said = repr(open_recording(file, **options))
    except InputError as error:
        said = "".join(traceback.format_exception_only(error))
    assert not any(secret in said.replace(str(file), "") for secret in ("Zora", "Quux", "1970", "31"))
