"""A model's verbs as functions that also take a shipped name or a file: `beatforge.verify("default", "mitdb")`."""

import functools
from collections.abc import Callable
from typing import Concatenate, ParamSpec, TypeVar

from .model import Model, load
from .shipped import StrPath

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def _loading(
    verb: Callable[Concatenate[Model, Arguments], Result],
) -> Callable[Concatenate[StrPath | Model, Arguments], Result]:
    @functools.wraps(verb)
    def load_and_call(model: StrPath | Model, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        return verb(load(model), *args, **kwargs)

    return load_and_call


run = _loading(Model.run)
export = _loading(Model.export)
verify = _loading(Model.verify)
evaluate = _loading(Model.evaluate)
profile = _loading(Model.profile)
