"""The figures of docs/monitor.md.

python benchmarks/monitor.py folds [RECIPE]   AF on afdb and VF on cudb and vfdb, cross-validated over patients
python benchmarks/monitor.py unseen [MODEL]   AF and false alarms on DS2 and the noise stress records, through the C
"""

import argparse

import numpy as np

import beatforge
from beatforge.training import load_recipe
from beatforge_trainer.data import resolve
from beatforge_trainer.learn.course import deal
from beatforge_trainer.learn.episodes.examples import from_beat_times
from beatforge_trainer.learn.episodes.training import fit_episodes, parts_of, study
from beatforge_trainer.parallel import no_progress
from beatforge_trainer.reference.episodes.rules import Rules
from beatforge_trainer.scoring.episodes import EpisodeScore, reference_spans, score_episodes, unscored_spans

FOLDS = 5
ALARM_S = 8


def af_from_beat_times(episodes, source):
    """By the integer reference, since the C takes only a signal."""
    marks, edges = source.annotations(), []
    samples, features = from_beat_times(marks)
    rules = Rules(episodes, lambda sample, *_: edges.append(sample))
    for sample, score in zip(samples.tolist(), episodes.af.classifier.scores(features).ravel().tolist(), strict=True):
        rules.note_af(sample, score)
    spans = np.reshape(edges + [marks.length] * (len(edges) % 2), (-1, 2)).astype(np.int64)
    return score_episodes(marks, "AF", spans, start_s=0)


def vf_through_the_c(model, source):
    """The score, and for each episode of at least `ALARM_S` the seconds until the alarm stood: infinite for a miss."""
    recording, marks = source.recording(), source.annotations()
    stream, step = model.stream(recording.fs, gain=recording.gain), round(recording.fs / 5)
    heard = []  # when each start and end was reported, and not when it was dated
    for first in range(0, len(recording.counts), step):
        events = stream.process(recording.counts[first : first + step])
        heard += [first + step] * int(np.sum(events.label == "VF"))
    standing = np.reshape(heard + [marks.length] * (len(heard) % 2), (-1, 2))
    delays = [
        min((max(on - start, 0) / marks.fs for on, off in standing if on <= end and off > start), default=np.inf)
        for start, end in reference_spans(marks, "VF")
        if end - start >= ALARM_S * marks.fs
    ]
    spans = model.analyse(recording).episodes("VF")
    return score_episodes(marks, "VF", spans, 0, unscored_spans(marks, "VF")), delays


def show(title, scores):
    total = sum(scores.values(), EpisodeScore())
    time, count = total.milliseconds.rates, total.episodes
    print(f"{title}, by duration: Se {time.se:.2f}, Sp {total.specificity:.2f}, +P {time.ppv:.2f}")
    print(f"  Episodes: {count.found} of {count.reference} found, {count.true} of {count.reported} true")
    for name, score in sorted(scores.items(), key=lambda item: -item[1].milliseconds.errors)[:5]:
        print(f"  {name}: {score.milliseconds.fn / 1000:.0f} s missed, {score.milliseconds.fp / 1000:.0f} s false")


def folds(name):
    recipe = load_recipe(name)
    plan, base = parts_of(recipe)
    studied = study(recipe, no_progress)
    hands = dict(zip(studied, deal(list(studied), FOLDS), strict=True))
    af, vf, delays = {}, {}, {}
    for fold in range(FOLDS):
        episodes = fit_episodes(recipe, [each for source, each in studied.items() if hands[source] != fold])
        model = beatforge.Model(base.model_validate(dict(base) | {"episodes": episodes}))
        for source in recipe.resolve(plan.af.data):
            if hands[source] == fold:
                af[source.name] = af_from_beat_times(episodes, source)
        for source in recipe.resolve(plan.vf.data):
            if hands[source] == fold:
                vf[source.name], delays[source.name] = vf_through_the_c(model, source)
    show("AF from beat times", af)
    show("VF", vf)
    for database in dict.fromkeys(name.partition("/")[0] for name in vf):
        show(f"VF on {database}", {name: score for name, score in vf.items() if name.startswith(database)})
    waits = np.concatenate(list(delays.values()))
    print(f"Of {len(waits)} VF episodes of {ALARM_S} s or more, {np.sum(waits <= ALARM_S)} had an alarm within that")
    print(f"  Median {np.median(waits):.1f} s; never: {np.isinf(waits).sum()}")
    for name, each in delays.items():
        if late := [f"{wait:.1f}" for wait in each if wait > ALARM_S]:
            print(f"  {name}: {', '.join(late)} s")


def unseen(name):
    model, af = beatforge.load(name), {}
    for source in resolve(["mitdb:ds2", "nstdb"]):
        events = model.analyse(source.recording())
        if source.name.startswith("mitdb"):
            af[source.name] = score_episodes(source.annotations(), "AF", events.episodes("AF"))
        for label in "VF", "ASYSTOLE":
            if len(spans := events.episodes(label)):
                print(f"{source.name}: {label} at {np.round(spans / events.fs, 1).tolist()} s")
    show("AF on DS2", af)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("job", choices=["folds", "unseen"])
    parser.add_argument("name", nargs="?", default="monitor")
    arguments = parser.parse_args()
    {"folds": folds, "unseen": unseen}[arguments.job](arguments.name)
