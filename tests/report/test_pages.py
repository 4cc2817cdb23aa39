import subprocess
from dataclasses import replace

import numpy as np
import pytest

import beatforge
from beatforge.report import render_model_page, write_evaluation_page, write_holter_page
from beatforge.report.baselines import accuracy_tables, cost_table
from beatforge_trainer.data import open_recording, synthesize
from beatforge_trainer.reference.events import EVENT, LABELS, Kind

MARKUP = "<img src=x>&\"'{{7}}"


@pytest.fixture(scope="module")
def ecg():
    return synthesize(180, 250, seed=5)


@pytest.fixture
def recording(ecg, tmp_path):
    millivolts = ecg[0].millivolts()
    millivolts[100 * 250 : 104 * 250] = np.nan
    np.save(tmp_path / "ecg.npy", millivolts)
    return replace(open_recording(tmp_path / "ecg.npy", fs=250, unit="mV"), name=MARKUP, channel=MARKUP)


@pytest.fixture(scope="module")
def build(model, ecg, tmp_path_factory):
    """Its reference lacks the 50th beat, so that one is false."""
    recording, truth = ecg
    beats, labels = np.delete(truth.samples, 50), np.delete(truth.symbols, 50)
    record = beatforge.record(recording.counts, 250, gain=1000, beats=beats, labels=labels, name=MARKUP)
    return beatforge.build(data=record, folder=tmp_path_factory.mktemp("build"), prefix="heart")


def test_the_holter_page_shows_the_counts_the_trend_and_the_strips(model, recording, view, tmp_path):
    events = model.analyse(recording)
    write_holter_page(tmp_path / "page.html", model, recording, events)
    page, summary = view(tmp_path / "page.html"), events.summary()
    assert page.inner_text("h1") == MARKUP
    assert not page.locator("img").count()
    figures = [summary["beats"], round(summary["heart_rate_bpm"]), summary["classes"]["V"]]
    assert page.locator(".tiles b").all_inner_texts()[:4] == ["3:00", *map(str, figures)]
    assert "UNREADABLE" in page.locator("#timeline text").all_text_contents()
    assert "V" in page.locator("figure:has-text('A single V beat') text").all_text_contents()
    assert "UNREADABLE" in page.locator("figure:has-text('Longest UNREADABLE') text").all_text_contents()


def test_an_episode_gets_a_row_and_a_strip(model, recording, view, tmp_path):
    label = LABELS.index("BIGEMINY")
    events = model.analyse(recording)
    marks = [(45 * 250, Kind.EPISODE_START, label, 0), (90 * 250, Kind.EPISODE_END, label, 0)]
    events = replace(events, array=np.append(events.array, np.array(marks, EVENT)))
    write_holter_page(tmp_path / "page.html", model, recording, events)
    page = view(tmp_path / "page.html")
    axis, bar = (each.bounding_box() for each in page.locator("#timeline g:has-text('BIGEMINY') path").all())
    assert ((bar["x"] - axis["x"]) / axis["width"], bar["width"] / axis["width"]) == pytest.approx((0.25, 0.25), 0.02)
    assert "Longest BIGEMINY episode, 45.0 s" in page.inner_text("body")


def test_the_build_page_holds_every_part(build, view):
    page, costs = view(build.export.folder / "report.html"), build.footprint.costs
    assert "Bit-exact on host" in page.inner_text("#verdict")
    assert f"{costs.flash_bytes:,}" in page.inner_text(".tiles")
    assert page.locator(".matrix td").first.inner_text() == f"{build.evaluation.scores.confusion[0, 0]:,}"
    assert "none" in page.locator("figure:has-text('Missed or false') text").all_text_contents()
    assert page.locator("h3").first.inner_text().startswith(MARKUP)
    assert not page.locator("img, .baseline").count()
    text = page.text_content("body")
    assert all(part in text for part in (build.model.digest, *(stage.name for stage in costs.stages)))


def test_the_lines_to_paste_compile(build, view, require_tool, tmp_path):
    (tmp_path / "use.c").write_text(view(build.export.folder / "report.html").inner_text("#usage"))
    command = [require_tool("cc", "gcc"), "-std=c99", "-Wall", "-Wextra", "-Werror", "-fsyntax-only", "use.c"]
    assert subprocess.run([*command, "-I", build.export.folder / "src"], cwd=tmp_path).returncode == 0


def test_a_difference_is_the_first_thing_on_the_page(build, view, tmp_path):
    records = {name: replace(record, failure="gate, step 7") for name, record in build.verdict.records.items()}
    (tmp_path / "page.html").write_text(
        render_model_page(replace(build.verdict, records=records), None, build.footprint)
    )
    verdict = view(tmp_path / "page.html").inner_text("#verdict")
    assert verdict.startswith("NOT bit-exact")
    assert f"{MARKUP}: gate, step 7" in verdict


def test_float_against_integer_comes_from_the_model_file(build):
    figures = {"float": {"qrs": 12.34, "veb": None, "sveb": 1.0}, "integer": {"qrs": 56.78, "veb": None, "sveb": 1.0}}
    definition = build.model.definition
    provenance = definition.provenance.model_copy(update={"quantisation": figures})
    model = beatforge.Model(definition.model_copy(update={"provenance": provenance}))
    page = render_model_page(replace(build.verdict, model=model), None, build.footprint)
    assert "<th>Float</th><td>12.34</td><td>-</td>" in page
    assert "<th>Integer</th><td>56.78</td>" in page


def test_baselines_stand_only_beside_the_same_records_and_channel(model, data_root, view, tmp_path):
    evaluation = model.evaluate("nstdb:6db")
    assert write_evaluation_page(tmp_path / "page.html", evaluation).exact
    page = view(tmp_path / "page.html")
    assert page.locator(".baseline").all_inner_texts() == ["Beside other tools: Noise stress, 6 dB"]
    assert "the first 120 s of nstdb/118e06" in page.inner_text("#verdict")
    assert not accuracy_tables(model.evaluate("nstdb:118e06"))
    assert not accuracy_tables(model.evaluate("nstdb:6db", channel=1))


def test_costs_stand_only_beside_those_counted_in_the_same_way(model, data_root, require_tool):
    require_tool("arm-none-eabi-gcc", "gcc-arm-none-eabi")
    footprint = model.profile(data="mitdb")
    assert cost_table(footprint)[0].flash_bytes == footprint.costs.flash_bytes
    assert not cost_table(replace(footprint, costs=replace(footprint.costs, block=1)))
