import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

BEATFORGE = (sys.executable, "-m", "beatforge")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("export nothing --fs 250 --gain 200 -o out", "one of default"),
        ("export mine.json --fs 250 --gain 200 -o out", "mine.json"),
        ("export default --fs 50 --gain 200 -o out", "100 to 2,000 Hz"),
        ("export default --fs nan --gain 200 -o out", "100 to 2,000 Hz"),
        ("export default --fs 250 --gain 0 -o out", "gain"),
        ("export default --fs 250 --gain 200 -o out --prefix 9lives", "9lives"),
        ("export default --fs 250 --gain 200 -o out --target z80", "cortex-m4"),
        ("export default --fs 250 --gain 200 -o mine.csv", "is a file"),
        ("run default absent -o out.csv", "absent"),
        ("run default strip -o out.xlsx", ".csv or .json"),
        ("run default strip -o mine.csv", "not written by beatforge"),
        ("run default strip -o mine.json", "not written by beatforge"),
        ("run default strip -o out.csv --plot out.gif", ".png or .svg"),
        ("run default strip -o out.csv --report mine.csv", ".html"),
        ("evaluate default --report out.pdf", ".html"),
        ("build default --model default", "only one"),
        ("run default strip --channel [/red]", "[/red]"),
        ("verify default --data absent", "absent"),
        ("verify default --source .", "folder of an export"),
        ("verify default --data strip --data synthetic:1 --channel 7", "no channel"),
        ("evaluate default --data strip", ".atr"),
        ("evaluate default --labelling mine", "de-chazal"),
        ("score synthetic --test mine.csv", "4 records"),
        ("score synthetic:1 --test mine.csv", "annotation file"),
        ("profile default --block 0", "block"),
        ("profile default --seconds -1", "positive"),
        ("train default", "-o FILE"),
        ("train nothing -o out.json", "no recipe"),
        # These name the default recipe, which takes minutes: they pass quickly only if refused before training.
        ("train default -o mine.json", "not written by beatforge"),
        ("build default -o mine.csv", "is a file"),
        ("build default --fs 9", "100 to 2,000 Hz"),
        ("build default --target cortex-m7", "cortex-m4"),
    ],
)
def test_bad_input_gives_one_message_and_writes_nothing(cli, strip, tmp_path, command, cause):
    Path("mine.csv").write_text("sample,value\n")
    Path("mine.json").write_text('{"mine": 1}')
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    status, out, err = cli(command)
    assert (status, out) == (2, "")
    assert err.startswith("Error: ")
    assert err.count("Error: ") == 1
    assert cause in err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_truncated_record_stops_a_build_before_training(cli, strip):
    os.truncate("strip.dat", 1000)
    status, _, err = cli("build default --data synthetic:1 --data strip -o out")
    assert status == 2
    assert "truncated" in err
    assert not Path("out").exists()


def test_a_missing_tool_is_named(cli, monkeypatch):
    monkeypatch.setenv("PATH", "")
    status, _, err = cli("verify default --target avr")
    assert status == 2
    assert "apt install gcc-avr" in err


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_stdout_gives_one_message(monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    with Path("/dev/full").open("w") as full:
        result = subprocess.run([*BEATFORGE, "--version"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (result.returncode, result.stderr) == (2, "Error: No space left on device\n")


@pytest.mark.skipif(os.name != "posix", reason="needs process groups")
def test_ctrl_c_gives_one_message_and_writes_nothing(tmp_path):
    with subprocess.Popen(
        [*BEATFORGE, "build", "--data", "synthetic:train"],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job inherits it ignored
    ) as process:
        assert process.stderr.readline().startswith("Verifying")  # so the workers are up
        os.killpg(process.pid, signal.SIGINT)
        assert [line for line in process.stderr if not line.endswith(": done\n")] == ["Interrupted.\n"]
    assert process.returncode == 130
    assert not list(tmp_path.iterdir())
