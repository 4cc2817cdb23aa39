"""Users' own files and streams, through the command line."""

import errno
import json
import os
import signal
import subprocess
import sys
import tracemalloc
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import beatforge
from beatforge_trainer.data import read_annotations, synthesize

OPTIONS = "--fs 250 --gain 1000"


@pytest.fixture
def log(tmp_path):
    """The counts in `log.txt`, which states nothing about them. Its labels lie beside it."""
    recording, truth = synthesize(60, 250, seed=3)
    np.savetxt(tmp_path / "log.txt", recording.counts, "%d")
    rows = "".join(f"{sample},{symbol}\n" for sample, symbol in zip(truth.samples, truth.symbols, strict=True))
    (tmp_path / "log.beats.csv").write_text(f"sample,label\n{rows}")
    return recording.counts


def test_run_says_what_it_took_and_what_it_lacks(cli, log):
    assert "250 Hz (from --fs), 1000 counts/mV (from --gain)" in cli("run default log.txt", OPTIONS).out
    assert "--fs" in cli("run default log.txt --gain 1000").err


def test_annotations_hold_the_beats(cli, log):
    assert cli("run default log.txt -o log.ann", OPTIONS).status == 0
    written, beats = read_annotations("log.ann"), beatforge.run("default", log, 250, gain=1000).beats
    assert (written.samples.tolist(), written.symbols.tolist()) == (beats.sample.tolist(), beats.label.tolist())
    assert written.fs == 250


@pytest.mark.parametrize(
    "text", ["512\n" * 3, "512\n" * 20_000, "1\n2\n" * 40 + "!\n" * 20_000], ids=["short", "flat", "lost"]
)
@pytest.mark.parametrize("name", ["out.ann", "out.json"])
def test_a_recording_without_beats_still_gives_every_output(cli, text, name):
    Path("flat.txt").write_text(text)
    outcome = cli(f"run default flat.txt -o {name} --plot out.svg --report out.html", OPTIONS)
    assert outcome.status == 0
    assert "No beats" in outcome.out
    assert "No beats were found" in Path("out.html").read_text()


@pytest.mark.parametrize("output", ["-o out.csv", "-o out.json", "-o out.ann", "--plot out.png", "--report out.html"])
def test_an_output_is_replaced_until_it_is_edited(cli, log, output):
    command, path = f"run default log.txt {output} --gain 1000", Path(output.split()[1])
    assert cli(command, "--fs 500").status == 0
    first = path.read_bytes()
    assert cli(command, "--fs 250").status == 0
    assert path.read_bytes() != first
    path.write_bytes(edited := path.read_bytes() + b"checked\n")
    assert "was edited" in cli(command, "--fs 250").err
    assert path.read_bytes() == edited


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("heading", ["Messger\N{LATIN SMALL LETTER A WITH DIAERESIS}t\nECG [uV]", "ECG [\xb5V]"])
def test_another_encoding_gives_the_same_result_or_an_error(cli, log, encoding, heading):
    text = f"{heading}\n{Path('log.txt').read_text()}"
    Path("plain.txt").write_text(text, "utf-8")
    Path("other.txt").write_text(text, encoding)
    plain, other = (cli(f"run default {name}.txt --fs 250 --json") for name in ("plain", "other"))
    if other.status:
        assert "UTF-8" in other.err or "--unit" in other.err
    else:
        assert other.json()["events"] == plain.json()["events"]


def test_memory_does_not_grow_with_the_signal(cli, strip):
    def peak(minutes):
        np.tile(strip.astype("<i2"), minutes).tofile("long.dat")
        Path("long.hea").write_text(f"long 1 250 {minutes * len(strip)}\nlong.dat 16 1000/mV 16 0 0 0 0 II\n")
        tracemalloc.start()
        assert cli("run default long --report out.html").status == 0
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    peak(1)  # imports and compiles
    assert peak(1000) - peak(250) < 750 * len(strip), "under a byte for each further sample"


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_a_live_stream_prints_events_as_they_come_and_ends_on_ctrl_c(cli, log):
    cli("run default log.txt -o whole.csv", OPTIONS)
    expected = Path("whole.csv").read_text().splitlines(keepends=True)
    with subprocess.Popen(
        [sys.executable, "-m", "beatforge", *f"run default - {OPTIONS} -o live.csv --report live.html".split()],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job inherits it ignored
    ) as process:
        process.stdin.write("".join(f"{count}\n" for count in log[: 20 * 250]))
        process.stdin.flush()
        printed = [process.stdout.readline() for _ in range(20)]  # while the stream is still open
        process.send_signal(signal.SIGINT)
        process.wait(timeout=120)
        rest, complaints = process.stdout.read(), process.stderr.read()
    assert process.returncode == 0, complaints
    assert printed == expected[:20]
    assert Path("live.csv").read_text() == "".join(printed) + rest
    assert "Mean heart rate" in complaints
    assert 'class="strip"' in Path("live.html").read_text()


@pytest.mark.skipif(os.name != "posix", reason="needs pipes that break")
def test_a_live_stream_whose_reader_goes_still_writes_its_output(cli, log):
    command = [sys.executable, "-m", "beatforge", *f"run default - {OPTIONS} -o live.csv".split()]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        process.stdin.write("".join(f"{count}\n" for count in log[: 20 * 250]))
        process.stdin.flush()
        printed = "".join(process.stdout.readline() for _ in range(20))
        process.stdout.close()
    assert process.returncode == 0
    assert Path("live.csv").read_text().startswith(printed)


def test_a_stream_gives_the_events_and_the_strips_of_the_file(cli, log, monkeypatch):
    whole = cli("run default log.txt --json --plot file.svg", OPTIONS).json()
    with Path("log.txt").open() as stream:
        monkeypatch.setattr(sys, "stdin", stream)
        *events, last = map(json.loads, cli("run default - --json --plot live.svg", OPTIONS).out.splitlines())
    assert (events, last["summary"]) == (whole["events"], whole["summary"])
    assert Path("live.svg").read_text().replace("standard input", "log") == Path("file.svg").read_text()


def test_evaluate_and_build_take_the_reading_options(cli, log):
    assert "--fs" in cli("evaluate default --data log.txt").err
    scores = cli("evaluate default --data log.txt --json", OPTIONS).json()["gross"]
    built = cli("build --model default --data log.txt --json", OPTIONS).json()
    assert scores["qrs"]["f1"] > 95
    assert built["exact"]
    assert built["evaluate"]["gross"] == scores


def test_a_library_s_adc_does_not_overrule_what_a_file_states(log, strip, tmp_path):
    Path(tmp_path, "stated.txt").write_text(f"fs=250\n{(tmp_path / 'log.txt').read_text()}")
    files = [tmp_path / name for name in ("strip", "stated.txt", "log.txt")]
    recordings = [record.recording() for record in beatforge.find_records(files, fs=500, gain=80, overrule=False)]
    assert [(each.fs, each.gain) for each in recordings] == [(250, 1000), (250, 80), (500, 80)]


def test_mitdb_gives_ds2_as_the_headline_and_the_paced_records_apart(cli, data_root):
    scores = cli("evaluate default --data mitdb --json").json()
    assert list(scores["records"]) == [record.name for record in beatforge.find_records("mitdb:ds2")]
    assert list(scores["paced"]["records"]) == ["mitdb/102", "mitdb/104", "mitdb/107", "mitdb/217"]
    assert scores["sets"] == {"MIT-BIH DS2": scores["gross"]}
    assert list(cli("evaluate default --data mitdb:102 --json").json()["records"]) == ["mitdb/102"]


def test_a_reset_board_is_an_error_that_keeps_the_beats_before_it(cli, log, monkeypatch):
    rows = "".join(f"{4 * index},{count}\n" for index, count in enumerate(log[: 20 * 250]))
    pieces = [b"", rows.encode(), f"time_ms,ecg\n{rows}".encode()]
    monkeypatch.setattr(sys, "stdin", SimpleNamespace(read1=lambda size: pieces.pop()))
    assert cli("run default - -o live.csv --gain 1000").status == 2
    assert Path("live.csv").read_text().count(",beat,") >= 15


def test_a_pulled_cable_ends_the_recording(cli, log, monkeypatch):
    pieces = [Path("log.txt").read_bytes()]

    def read1(size):
        if not pieces:
            raise OSError(errno.EIO, "Input/output error")
        return pieces.pop()

    monkeypatch.setattr(sys, "stdin", SimpleNamespace(read1=read1))
    assert "device has gone" in cli("run default - -o live.csv", OPTIONS).err
    cli("run default log.txt -o whole.csv", OPTIONS)
    assert Path("live.csv").read_text() == Path("whole.csv").read_text()
