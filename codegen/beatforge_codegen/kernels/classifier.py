"""Chains a classifier's ops into a C function."""

from collections.abc import Mapping

from beatforge_trainer.reference.classifier import Classifier

from ..environment import render
from .dense import DenseStep, padded, plan_dense

PLANNERS = {"dense": plan_dense}


def render_classifiers(classifiers: Mapping[str, Classifier], prefix: str) -> str:
    """A section with the kernels that these classifiers use, then a section for each. Names are C identifiers."""
    plans = {name: _plan(name, classifier) for name, classifier in classifiers.items()}
    kernels = sorted({step.kernel for steps in plans.values() for step in steps})
    sections = [render("ops/kernels.c.j2", prefix, kernels=kernels)]
    for name, steps in plans.items():
        vectors = ["features", *(f"layer{number}" for number in range(1, len(steps))), "scores"]
        sections.append(
            render(
                "classifier.c.j2",
                prefix,
                name=name,
                NAME=name.upper(),
                classifier=classifiers[name],
                vector_length=padded(classifiers[name].inputs),
                calls=list(zip(steps, vectors[:-1], vectors[1:], strict=True)),
            )
        )
    return "\n".join(sections)


def render_classifier(name: str, classifier: Classifier, prefix: str) -> str:
    """For a source file with only one classifier."""
    return render_classifiers({name: classifier}, prefix)


def _plan(name: str, classifier: Classifier) -> list[DenseStep]:
    ops = classifier.ops
    return [PLANNERS[op.op](f"{name}_layer{number}", op, number == len(ops)) for number, op in enumerate(ops, 1)]
