"""The accuracy figures of docs/results.md that `beatforge evaluate` and `beatforge train --folds` do not give.

python benchmarks/accuracy.py rates [MODEL]       DS2 resampled to other rates, through the C
python benchmarks/accuracy.py annotated [MODEL]   DS2 with the annotations in place of the gate's decisions
"""

import argparse
from fractions import Fraction
from functools import partial

import numpy as np
from scipy.signal import resample_poly

import beatforge
from beatforge_trainer.data import Beats, resolve
from beatforge_trainer.learn.examples import true_candidates
from beatforge_trainer.learn.lessons import Lesson, Origin, read_leads
from beatforge_trainer.parallel import map_on_cores, no_progress
from beatforge_trainer.reference.events import BEAT_CLASSES
from beatforge_trainer.reference.features import BeatTable, measure
from beatforge_trainer.reference.gate import CONVINCING, detect
from beatforge_trainer.scoring import MEASURES, Scores, score_beats

RATES = (360, 100, 125, 130, 250, 256, 500, 512, 1000, 2000)
LABELLING = "de-chazal"


def at_rate(model, fs, source):
    recording = source.recording()
    ratio = Fraction(fs, round(recording.fs))
    millivolts = resample_poly(recording.millivolts(), ratio.numerator, ratio.denominator, padtype="line")
    return score_beats(source.annotations(), Beats.from_events(model.run(millivolts, fs).array), fs, LABELLING)


def at_annotated_beats(model, source):
    """By the integer reference, over whole records, as papers score. A beat that makes no candidate is missed."""
    [[lead, *_]] = read_leads(source, LABELLING)
    lesson, parts = Lesson.of(Origin.FIRST_LEAD, lead), model.definition
    is_beat = true_candidates(lesson) == 1
    found = detect(
        lesson.evidence, lambda index, row: max(parts.gate.scores(row).item(), CONVINCING + 1) * is_beat[index]
    )
    beats = BeatTable(lesson.evidence, found.beats)
    classes = np.array([BEAT_CLASSES.index(label) for label in parts.beats.labels])
    samples = np.rint(lesson.times[beats.candidate] * lead.fs).astype(np.int64)
    labelled = Beats(samples, classes[parts.beats.predict(measure(parts.features, beats))])
    return score_beats(source.annotations(), labelled, lead.fs, LABELLING, start_s=0)


def report(title, score_record):
    sources = resolve("mitdb:ds2")
    results = map_on_cores(score_record, sources, title, no_progress, "threads")
    scores = Scores({source.name: result for source, result in zip(sources, results, strict=True)})
    rates = {name: scores.gross(name).rates for name in MEASURES}
    print(f"{title:>9}", *(f"{name} {r.se:.2f} / {r.ppv:.2f}, F1 {r.f1:.2f}" for name, r in rates.items()), sep="   ")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["rates", "annotated"])
    parser.add_argument("model", nargs="?", default="default")
    arguments = parser.parse_args()
    model = beatforge.load(arguments.model)
    if arguments.what == "rates":
        for fs in RATES:
            report(f"{fs} Hz", partial(at_rate, model, fs))
    else:
        report("annotated", partial(at_annotated_beats, model))


if __name__ == "__main__":
    main()
