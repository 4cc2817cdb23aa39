"""Trains a model from a recipe."""

import beatforge_trainer.learn.training as training
from beatforge_trainer.learn.recipe import read_recipe
from beatforge_trainer.parallel import Progress, no_progress
from beatforge_trainer.scoring import Scores

from .model import Model
from .shipped import StrPath, find_recipe


def train(recipe: StrPath, *, progress: Progress = no_progress) -> Model:
    """Fits and quantises a shipped recipe or a TOML file. The model's `held_out` holds what quantising cost."""
    result = training.train(read_recipe(find_recipe(recipe)), progress)
    return Model(result.model, dict(result.held_out))


def cross_validate(recipe: StrPath, folds: int = 5, *, progress: Progress = no_progress) -> Scores:
    """Scores each of the recipe's patients end to end, with a model that was trained on the other folds."""
    return training.cross_validate(read_recipe(find_recipe(recipe)), folds, progress)
