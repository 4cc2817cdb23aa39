"""What a feature sweep found."""

from typing import TYPE_CHECKING

from ...wording import counted
from ..terminal import say, table
from .hrv import show_metrics

if TYPE_CHECKING:
    from ...selecting import Selection


def show_selection(selection: "Selection") -> None:
    outcome, accuracy, bands = selection.outcome, selection.outcome.accuracy, selection.outcome.bands
    say(f"{counted(len(accuracy), 'subset')}, cross-validated over {len(outcome.swept_patients)} patients", "bold")
    say(f"Accuracy from {accuracy.min():.2f}% to {accuracy.max():.2f}%, and {accuracy.mean():.2f}% on average")
    if outcome.pooled_trees:
        say(
            f"Their forests shared {outcome.pooled_trees:,} trees, and the best {len(outcome.finalists)} were refitted."
        )
    table(
        ("Feature", "Kept", *(f"{band.replace('_', ' ').capitalize()}%" for band in bands), "ANOVA F", "Gain, bits"),
        (
            (
                name,
                "yes" if name in outcome.winner else "no",
                *(f"{counts[name]:,}" for counts in bands.values()),
                f"{outcome.anova[name]:,.0f}",
                f"{gain:.3f}",
            )
            for name, gain in outcome.information_gain.items()
        ),
    )
    say(f"\nOn {len(outcome.held_out_patients)} patients that the sweep never saw", "bold")
    show_metrics({"Winner": outcome.held_out["winner"], "All features": outcome.held_out["all"]})
    say(f"\nWrote recipe.toml, selection.json, subsets.csv, selection.svg and selection.png in {selection.folder}")
