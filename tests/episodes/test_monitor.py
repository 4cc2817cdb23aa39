"""The compiled C of `monitor` finds what it should, and gives the reference's bits."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import beatforge
from beatforge_codegen.render import render_library
from beatforge_host_sim.comparison import first_difference
from beatforge_host_sim.compilers import host_compiler
from beatforge_host_sim.tracing import sanitised_trace, trace
from beatforge_trainer.data import synthesize
from beatforge_trainer.reference.binding import bind
from beatforge_trainer.reference.classifier import Classifier
from beatforge_trainer.reference.episodes.settings import Detector, Episodes, Limits
from beatforge_trainer.reference.errors import MissingToolError
from beatforge_trainer.reference.events import INVALID, LABELS, RHYTHM_MEANINGS
from beatforge_trainer.reference.features import Rhythm
from beatforge_trainer.reference.model import Model
from beatforge_trainer.reference.ops.dense import Dense
from beatforge_trainer.reference.pipeline import analyse

FS = 250
MONITOR = beatforge.load("monitor")
BINDING = bind(FS, 1000)


def sinus(seconds, **options):
    plain = {"atrial": 0, "ventricular": 0, "wander_mv": 0}
    return synthesize(seconds, FS, 1, **plain | options)[0].millivolts()


WAVES = {  # the time, width and height of each bump
    "N": [(-0.16, 0.022, 0.15), (0, 0.011, 1.2), (0.03, 0.01, -0.25), (0.24, 0.045, 0.25)],
    "V": [(0, 0.035, -1.5), (0.22, 0.06, 0.4)],
}
WAVES["S"] = WAVES["N"][1:]


def laid_out(seconds, intervals, labels):
    """Beats in a rhythm that repeats. An S beat has no P wave."""
    signal, times = silence(seconds), np.arange(round(seconds * FS)) / FS
    for beat, label in zip(np.cumsum(np.resize(intervals, 4 * round(seconds))), itertools.cycle(labels)):
        near = slice(*np.searchsorted(times, [beat - 0.3, beat + 0.5]))
        for time, width, height in WAVES[label]:
            signal[near] += height * np.exp(-0.5 * ((times[near] - beat - time) / width) ** 2)
    return signal


def irregular(seconds):
    return laid_out(seconds, np.random.default_rng(1).uniform(0.45, 1, 500), "S")


def ectopy(seconds):
    labels = "NNNNNNVVNNNNVVVVNNNVNVNVNVNNNNVNNVNNVNNVNNNNNNNNSSSSSS"
    intervals = [
        0.42 if label != "N" else 1.1 if last == "V" else 0.8 for last, label in itertools.pairwise("N" + labels)
    ]
    return laid_out(seconds, intervals, labels)


def fibrillation(seconds):
    times = np.arange(round(seconds * FS)) / FS
    return 0.6 * (1 + 0.4 * np.sin(2.3 * times)) * np.sin(2 * np.pi * 5 * times + 2 * np.sin(1.7 * times))


def silence(seconds, rms=0.01):
    return np.random.default_rng(2).normal(0, rms, round(seconds * FS))


def lost(seconds):
    return np.full(round(seconds * FS), np.nan)


def rail(seconds):
    return np.full(round(seconds * FS), 5.0)


def flat(seconds):
    return np.zeros(round(seconds * FS))


def hum(seconds):
    return np.sin(2 * np.pi * 50 * np.arange(round(seconds * FS)) / FS)


def run(*parts):
    return MONITOR.run(np.concatenate(parts), FS)


def spans(events, label):
    return (events.episodes(label) / FS).tolist()


def test_plain_ecg_has_no_episodes_and_the_beats_of_default():
    signal = sinus(120)
    assert np.array_equal(run(signal).array, beatforge.load("default").run(signal, FS).array)


def test_af_is_dated_back():
    assert spans(run(sinus(60), irregular(90), sinus(60)), "AF") == [pytest.approx([60, 150], abs=15)]


def test_runs_and_patterns_come_from_the_models_own_labels():
    assert {"COUPLET", "VT", "BIGEMINY", "TRIGEMINY", "SV_RUN"} <= set(run(ectopy(80)).episode_labels)


def test_vf_is_raised_within_8_s_and_stops_the_beats():
    stream = MONITOR.stream(FS)
    assert "VF" in stream.process(np.concatenate([sinus(30), fibrillation(8)])).label
    assert len(stream.process(fibrillation(30)[8 * FS :])) == 0
    after = stream.process(sinus(20))
    assert after[0].label == "VF"
    assert after[0].time_s == pytest.approx(60, abs=2.5)
    assert len(after.beats) > 12
    assert after.beats[0].rr_ms == 0


@pytest.mark.parametrize("gap_s", [0, 0.1, 1, 2])
def test_vf_outlasts_lost_samples_and_is_never_unreadable(gap_s):
    events = run(sinus(30), fibrillation(15), lost(gap_s), fibrillation(15))
    assert spans(events, "VF") == [pytest.approx([30, 60 + gap_s], abs=2)]
    assert not {"UNREADABLE", "ASYSTOLE"} & set(events.episode_labels)


@pytest.mark.parametrize(("ending", "label"), [(silence, "ASYSTOLE"), (lost, "UNREADABLE"), (rail, "UNREADABLE")])
def test_vf_hides_nothing_that_follows_it(ending, label):
    events = run(sinus(30), fibrillation(20), ending(40))
    assert spans(events, "VF") == [pytest.approx([30, 50], abs=4)]
    assert spans(events, label) == [pytest.approx([50, 90], abs=4)]


@pytest.mark.parametrize("rms", [0.003, 0.01, 0.02])
def test_asystole_is_raised_while_it_lasts(rms):
    assert "ASYSTOLE" in MONITOR.stream(FS).process(np.concatenate([sinus(30), silence(5, rms)])).label
    assert spans(run(sinus(30), silence(40, rms), sinus(10)), "ASYSTOLE") == [pytest.approx([30, 70], abs=1)]


def test_dropouts_do_not_hide_an_asystole():
    events = run(sinus(30), *[silence(2), lost(0.1)] * 10)
    assert spans(events, "ASYSTOLE") == [pytest.approx([30, 51], abs=1)]


def test_asystole_from_the_first_sample_or_after_lead_off():
    assert spans(run(silence(10)), "ASYSTOLE") == [pytest.approx([0, 10], abs=0.1)]
    assert spans(run(sinus(20), lost(10), silence(15)), "ASYSTOLE") == [pytest.approx([30, 45], abs=1.5)]


def test_a_pause():
    events = run(sinus(30), silence(2), sinus(10))
    assert events.episode_labels == ["PAUSE"]
    assert spans(events, "PAUSE") == [pytest.approx([30, 32], abs=1)]


@pytest.mark.parametrize("fault", [lost, rail, flat, hum])
@pytest.mark.parametrize("seconds", [3, 5, 30])
def test_lead_off_is_only_unreadable(fault, seconds):
    events = run(sinus(30), fault(seconds), sinus(10))
    assert events.episode_labels == ["UNREADABLE"]
    assert spans(events, "UNREADABLE") == [pytest.approx([30, 30 + seconds], abs=1)]


def arbitrary(seconds):
    return np.random.default_rng(3).uniform(-32.7, 32.7, round(seconds * FS))


def square(seconds):
    return np.where(np.arange(round(seconds * FS)) // 4 % 2, 32.7, -32.7)


def slow(seconds):
    return sinus(seconds, heart_rate=35)


PARTS = (sinus, ectopy, irregular, slow, fibrillation, silence, lost, rail, flat, hum, arbitrary, square)


def counts_of(parts):
    millivolts = np.concatenate([[], *(make(seconds) for make, seconds in parts)])
    return np.where(np.isnan(millivolts), INVALID, np.rint(1000 * millivolts)).astype(np.int32)


def linear(inputs, labels, seed):
    rows = 1 if len(labels) == 2 else len(labels)
    weights = np.random.default_rng(seed).integers(-100, 100, (rows, inputs)).tolist()
    return Classifier(inputs=inputs, labels=labels, ops=(Dense(weights=weights, bias=[0] * rows, shift=6),))


def restless_model():
    """Random classifiers and low limits make every episode come and go. It has no P-wave group of its own."""
    shipped = MONITOR.definition
    af, vf = (
        Detector(classifier=linear(each.classifier.inputs, ("other", "it"), seed), to_open=5, to_close=3, hold=1)
        for each, seed in ((shipped.episodes.af, 1), (shipped.episodes.vf, 1))
    )
    episodes = Episodes(af=af, vf=vf, limits=Limits(asystole_s=3, pause_s=1, rate_beats=2, pattern_cycles=2))
    parts = {"features": (Rhythm(),), "beats": linear(Rhythm().width, ("N", "S", "V"), 0), "episodes": episodes}
    return Model(**dict(shipped) | parts)


MODELS = {"monitor": MONITOR.definition, "restless": restless_model()}
ORDEAL = counts_of([(ectopy, 40), (irregular, 50), (silence, 2), (slow, 20), *((part, 10) for part in PARTS[2:])])


@pytest.mark.parametrize(
    ("name", "binding"), [("monitor", BINDING), ("restless", BINDING), ("restless", bind(100, 300))]
)
def test_any_signal_in_any_blocks_across_the_wrap_under_sanitisers(require_tool, name, binding):
    require_tool("cc", "gcc")
    library = render_library(MODELS[name], binding)

    @settings(max_examples=12)
    @given(
        parts=st.lists(st.tuples(st.sampled_from(PARTS), st.sampled_from([0.1, 1, 3, 7, 15])), max_size=10),
        blocks=st.lists(st.integers(1, 300), min_size=1, max_size=4),
        before_wrap=st.integers(1, 10_000),
    )
    def check(parts, blocks, before_wrap):
        counts, first = counts_of(parts), 2**32 - before_wrap
        expected = analyse(MODELS[name], binding, counts, first)
        assert first_difference(expected, sanitised_trace(library, counts, blocks, first)) is None
        for label in range(LABELS.index("UNREADABLE"), len(LABELS)):
            marks = expected.events[expected.events["label"] == label]
            assert marks["kind"].tolist() == [2, 3] * (len(marks) // 2)
            assert (np.diff(marks["sample"]) >= 0).all()

    check()


def test_the_ordeal_meets_every_episode():
    met = {LABELS[label] for model in MODELS.values() for label in analyse(model, BINDING, ORDEAL).events["label"]}
    assert met >= set(RHYTHM_MEANINGS)


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("target", [None, "cortex-m4", "cortex-m0", "avr"])
def test_chips(name, target):
    try:
        actual = trace(render_library(MODELS[name], BINDING), ORDEAL, target=target, portable=target is None)
    except MissingToolError as error:
        pytest.skip(str(error))
    assert first_difference(analyse(MODELS[name], BINDING, ORDEAL), actual) is None


def test_the_c_is_clean():
    library = render_library(MONITOR.definition, BINDING)
    flags = ("-std=c99", "-O1", "-c", "-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-pedantic", "-Werror")
    assert host_compiler().build({"ecg.h": library.header, "ecg.c": library.source}, flags, ".o").stat().st_size
    assert [line for line in (library.header + library.source).split("\n") if len(line) > 120] == []


def test_a_model_without_episodes_carries_none_of_this():
    default = beatforge.load("default").definition
    library = render_library(default, BINDING)
    assert "ASYSTOLE" not in library.header + library.source
    assert '"episodes"' not in default.to_json()


def test_it_is_built_on_the_shipped_default():
    default = beatforge.load("default").definition
    assert (MONITOR.definition.gate, MONITOR.definition.beats) == (default.gate, default.beats), "train monitor again"


def test_cost_on_cortex_m4(data_root, require_tool, monkeypatch):
    require_tool("arm-none-eabi-gcc", "gcc-arm-none-eabi")
    monkeypatch.delenv("BEATFORGE_COMPILER", raising=False)
    costs = beatforge.profile("monitor", "cortex-m4", "mitdb").costs
    assert costs.per_second <= 40_000
    assert costs.ram_bytes <= 4096
