import re
from dataclasses import replace

import numpy as np
import pytest

import beatforge
from beatforge.records import counts_for
from beatforge_trainer.data import Recording
from beatforge_trainer.reference.binding import bind
from beatforge_trainer.reference.events import INVALID


def test_every_public_name_loads():
    assert all(callable(getattr(beatforge, name)) for name in beatforge.__all__)
    assert not hasattr(beatforge, "laod")


@pytest.mark.parametrize("target", [None, "cortex-m4"])
def test_arrays_are_verified(model, strip, target):
    verdict = model.verify(strip, target=target)
    assert verdict.exact
    assert verdict.target == (target or "host")
    assert all(verdict.records["strip"].values.values())


@pytest.mark.parametrize(("fs", "gain", "adc_bits"), [(128, 81.92, 12), (1000 / 3, 20971.52, 24)])
def test_an_export_is_verified_at_its_own_rate_gain_and_prefix(model, strip, tmp_path, fs, gain, adc_bits):
    model.export(tmp_path, fs, gain, adc_bits=adc_bits, prefix="heart")
    record = model.verify(strip, source=tmp_path).records["strip"]
    assert (record.failure, record.fs, record.gain) == (None, fs, gain)
    assert record.events > 100


def test_an_export_of_another_model_differs(strip, tmp_path):
    beatforge.export("svm", tmp_path, 250, 1000)
    assert not beatforge.verify("default", strip, source=tmp_path)


def test_a_prefix_chooses_among_the_exports_of_a_folder(model, strip, tmp_path):
    model.export(tmp_path, 250, 1000, prefix="one")
    model.export(tmp_path, 500, 1000, prefix="two")
    with pytest.raises(beatforge.InputError, match=r"one\.h and two\.h"):
        model.verify(strip, source=tmp_path)
    assert model.verify(strip, source=tmp_path, prefix="two").records["strip"].fs == 500


def test_the_sanitisers_catch_what_a_comparison_cannot(model, strip, require_tool):
    require_tool("cc", "gcc")
    library = model.library(250, 1000)
    overflow = r"\g<0> { volatile int planted = 2147483647; planted += 1; }"
    planted = replace(library, source=re.sub(r"void ecg_init\([^)]*\)\s*\{", overflow, library.source))
    assert model.verify(strip, source=planted).exact
    assert "overflow" in model.verify(strip, source=planted, sanitise=True).failures["strip"]
    assert model.verify(strip, sanitise=True).exact


def test_conversion_keeps_the_shape_and_the_gaps_and_fits_the_adc():
    recording = Recording.from_counts([1000, 1002, 1004, INVALID, 1004, 1004, 9000], 100, 100)
    converted = counts_for(recording, bind(200, 1000, 12))
    assert converted[:5].tolist() == [-40, -30, -20, -10, 0]
    assert (converted[5:8] == INVALID).all()
    assert converted[-1] == 2047


def test_evaluate_and_score_agree(model, ecg, strip):
    evaluated = model.evaluate(strip).scores
    scored = beatforge.score(strip, model.run(ecg[0].counts, 250, gain=1000))
    assert evaluated.to_json() == scored.to_json()
    assert evaluated.gross("qrs").rates.f1 > 95


def test_records_of_one_name_all_count(model, strip):
    assert list(model.evaluate([strip, strip]).scores.records) == ["strip", "strip (2)"]


def test_a_training_record_is_known_under_another_name(model, data_root, tmp_path):
    for suffix in ("hea", "dat", "atr"):
        (tmp_path / f"101.{suffix}").symlink_to(data_root / "mitdb" / f"101.{suffix}")
    evaluation = model.evaluate([tmp_path, "mitdb:100"])
    assert list(evaluation.scores.records) == ["mitdb/100"]
    assert list(evaluation.training_scores.records) == [f"{tmp_path.name}/101"]


def test_a_record_without_labels_is_built_on_but_not_scored(model, ecg, tmp_path):
    unlabelled = beatforge.record(ecg[0].counts, 250, gain=1000)
    with pytest.raises(beatforge.InputError, match="no reference beats"):
        model.evaluate(unlabelled)
    built = beatforge.build(data=unlabelled, folder=tmp_path)
    assert built.verdict.exact
    assert built.evaluation is None
    assert (tmp_path / "src" / "ecg.c").read_text() == model.library(250, 1000).source


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"beats": [0.5]}, "sample numbers"),
        ({"beats": [9], "labels": "NV"}, "one for each"),
        ({"beats": [9], "labels": "x"}, "no beat label"),
    ],
)
def test_bad_reference_beats_are_refused(options, complaint):
    with pytest.raises(beatforge.InputError, match=complaint):
        beatforge.record(np.zeros(99), 250, **options)


def test_a_bare_array_is_not_data(model):
    with pytest.raises(beatforge.InputError, match=r"beatforge\.record"):
        model.verify(np.zeros(99))


def test_a_profile_follows_rate_block_and_budget(model, strip):
    usual = model.profile(data=strip, seconds=20)
    faster = model.profile(data=strip, seconds=20, fs=1000, block=1, max_instructions=usual.costs.per_second)
    assert usual.fits
    assert usual.costs.seconds == faster.costs.seconds == 20
    assert [overrun.resource for overrun in faster.overruns] == ["instructions"]


def test_mitdb_is_profiled_as_the_peers_were(model, data_root):
    footprint = model.profile(data="mitdb")
    assert footprint.records == ["mitdb/100", "mitdb/200", "mitdb/233"]
    assert (footprint.costs.seconds, footprint.costs.block, footprint.library.binding.fs) == (360, 36, 360)
