"""Times detecting and classifying on the host, beside other detectors, and then the commands.

    pip install -e '.[benchmarks]'
    python benchmarks/host.py [--quick]

The signal is MIT-BIH 100 at 360 Hz, cut or repeated to length. Each figure comes from a process of its own with one
thread, and is the best of a few runs. Peak memory is that whole process's: its imports and its input included.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

FS, GAIN = 360, 200
LENGTHS_S = {"30 s": 30, "30 min": 1800, "24 h": 86_400}
TOOLS = ("C", "API, counts", "API, millivolts", "sleepecg", "NeuroKit2", "XQRS")
REPEAT_S = 1.0
"""A call is repeated until this much time has gone."""
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"), "1")


class Usage(NamedTuple):
    wall_s: float
    cpu_s: float
    peak_mb: float
    stdout: str


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--quick", action="store_true", help="leave out NeuroKit2 and XQRS on 24 hours, and `verify`")
    parser.add_argument("--child", nargs=2, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.child:
        job, record = arguments.child
        print(json.dumps(write_records(Path(record)) if job == "write" else time_call(job, Path(record))))
        return
    with tempfile.TemporaryDirectory() as folder:
        # Even this is left to a child, because a process starts with its parent's peak memory.
        measure([__file__, "--child", "write", folder])
        compare_analysers(Path(folder), arguments.quick)
        time_commands(Path(folder), arguments.quick)


def compare_analysers(folder: Path, quick: bool) -> None:
    print("| Signal | Through | Wall, ms | CPU, ms | M samples per CPU s | Beats | Peak MB |\n" + "|---" * 7 + "|")

    def show(length: str, tool: str, wall_s: float, cpu_s: float, beats: int, peak_mb: float) -> None:
        times = f"{1000 * wall_s:,.2f} | {1000 * cpu_s:,.2f} | {LENGTHS_S[length] * FS / cpu_s / 1e6:.2f}"
        print(f"| {length} | {tool} | {times} | {beats:,} | {peak_mb:,.0f} |", flush=True)

    for length, seconds in LENGTHS_S.items():
        record = str(folder / f"ecg{seconds}")
        for tool in TOOLS[:4] if quick and length == "24 h" else TOOLS:
            usage = measure([__file__, "--child", tool, record], ONE_THREAD)
            wall_s, cpu_s, beats = json.loads(usage.stdout)
            show(length, tool, wall_s, cpu_s, beats, usage.peak_mb)
        usage = best_command(["run", "default", record, "-o", f"{record}.csv"])
        with Path(f"{record}.csv").open() as rows:
            beats = sum(",beat," in row for row in rows)
        show(length, "`run -o OUT.csv`", usage.wall_s, usage.cpu_s, beats, usage.peak_mb)


def time_commands(folder: Path, quick: bool) -> None:
    commands = {
        "`--help`": ["--help"],
        "`export`": ["export", "default", "--fs", str(FS), "--gain", str(GAIN), "-o", str(folder / "library")],
        "`run`, 30 min": ["run", "default", str(folder / "ecg1800"), "-o", str(folder / "events.csv")],
        "`run --report`, 24 h": ["run", "default", str(folder / "ecg86400"), "--report", str(folder / "day.html")],
        "`evaluate`, 48 records": ["evaluate", "default", "--data", "mitdb"],
        "`verify`, 48 records": ["verify", "default", "--data", "mitdb"],
    }
    print("\n| Command | Wall, s | CPU, s | Peak MB of one process |\n" + "|---" * 4 + "|")
    for title, words in list(commands.items())[: -1 if quick else None]:
        usage = best_command(words, 1 if words[0] == "verify" else 3)
        print(f"| {title} | {usage.wall_s:.2f} | {usage.cpu_s:.2f} | {usage.peak_mb:,.0f} |", flush=True)


def best_command(words: list[str], runs: int = 3) -> Usage:
    """The first run may have to fill the cache of compiled libraries."""
    return min(measure(["-m", "beatforge", *words]) for _ in range(runs))


def measure(arguments: list[str], environment: dict[str, str] | None = None) -> Usage:
    """Runs Python, and gives what it and its children used."""
    start = time.perf_counter()
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        command = [sys.executable, *arguments]
        process = subprocess.Popen(command, stdout=out, stderr=err, env=os.environ | (environment or {}))
        _, status, used = os.wait4(process.pid, 0)
        wall_s, process.returncode = time.perf_counter() - start, os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        if process.returncode:
            sys.exit(f"{' '.join(command)} failed:\n{err.read()}")
        peak_mb = used.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        return Usage(wall_s, used.ru_utime + used.ru_stime, peak_mb, out.read())


def write_records(folder: Path) -> list[str]:
    import numpy as np

    from beatforge_trainer.data import resolve

    counts = resolve("mitdb:100")[0].recording().counts.astype("<i2") - 1024
    names = [f"ecg{seconds}" for seconds in LENGTHS_S.values()]
    for name, seconds in zip(names, LENGTHS_S.values(), strict=True):
        np.resize(counts, seconds * FS).tofile(folder / f"{name}.dat")
        (folder / f"{name}.hea").write_text(f"{name} 1 {FS} {seconds * FS}\n{name}.dat 16 {GAIN}/mV 16 0 0 0 0 II\n")
    return names


def time_call(tool: str, record: Path) -> tuple[float, float, int]:
    """Wall time, CPU time and beats. A short call comes first, to leave out imports and compiling."""
    prepare(tool, record, 30 * FS)()
    call, end = prepare(tool, record, -1), time.perf_counter() + REPEAT_S
    runs: list[tuple[float, float, int]] = []
    while not runs or time.perf_counter() < end:
        wall, cpu = time.perf_counter(), time.process_time()
        beats = call()
        runs.append((time.perf_counter() - wall, time.process_time() - cpu, beats))
    return min(runs)


def prepare(tool: str, record: Path, samples: int) -> Callable[[], int]:
    """A call that analyses the signal, already in memory in the form that the tool takes, and counts its beats."""
    import numpy as np

    counts = np.fromfile(f"{record}.dat", "<i2", samples)
    signal = counts.astype(np.int32) if tool == "C" else counts if tool == "API, counts" else counts / GAIN
    if tool == "sleepecg":
        from sleepecg.heartbeats import detect_heartbeats

        return lambda: len(detect_heartbeats(signal, FS))
    if tool == "NeuroKit2":
        import neurokit2  # type: ignore[import-untyped]

        return lambda: len(neurokit2.ecg_peaks(neurokit2.ecg_clean(signal, FS), FS)[1]["ECG_R_Peaks"])
    if tool == "XQRS":
        from wfdb import processing

        return lambda: len(processing.xqrs_detect(signal, FS, verbose=False))

    import beatforge
    from beatforge_host_sim.analyser import Analyser
    from beatforge_trainer.reference.events import Kind

    model = beatforge.load()
    if tool == "C":
        analyser = Analyser(model.library(FS, GAIN))
        return lambda: sum(
            int((part["kind"] == Kind.BEAT).sum()) for part in (analyser.process(signal), analyser.flush())
        )
    return lambda: len(model.run(signal, FS, gain=GAIN if tool == "API, counts" else None).beats)


if __name__ == "__main__":
    main()
