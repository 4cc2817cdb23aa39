"""Recipes side by side."""

from ...comparing import Comparison, Contender
from ...wording import percent
from ..terminal import say, table
from .scores import show_seen_by_gate


def show_comparison(comparison: Comparison) -> None:
    contenders = comparison.contenders
    labels = list(dict.fromkeys(label for each in contenders for label in each.classes))
    say(f"Cross-validation over {comparison.folds} folds of patients, end to end; costs on {comparison.target}", "bold")
    scores = ("Accuracy", "Mean F1", *(f"{name} F1" for name in ("QRS", *labels)))
    costs = (f"{comparison.unit.capitalize()}/s", "Flash", "RAM")
    table(("Recipe", *scores, *costs), (_row(each, labels) for each in contenders))
    say()
    if len({(frozenset(each.scores.records), frozenset(each.classes)) for each in contenders}) > 1:
        say("These recipes differ in their records or classes, so their scores are not like for like.", "yellow")
    show_seen_by_gate(*(each.scores for each in contenders))


def _row(contender: Contender, labels: list[str]) -> tuple[str, ...]:
    own, costs = contender.own_scores, contender.costs
    by_label = (own.counts(label).rates.f1 if label in own.labels else None for label in labels)
    scores = map(percent, (own.accuracy, own.mean_f1, contender.scores.gross("qrs").rates.f1, *by_label))
    return contender.name, *scores, f"{costs.per_second:,.0f}", f"{costs.flash_bytes:,}", f"{costs.ram_bytes:,}"
