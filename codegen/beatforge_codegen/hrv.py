"""Renders an HRV model as a C library of its own, which takes beat times."""

import re
from dataclasses import dataclass
from math import ceil
from pathlib import Path

from beatforge_trainer.reference.errors import InputError
from beatforge_trainer.reference.hrv import (
    arithmetic,
    geometry,
    intervals,
    scaling,
    screen,
    similarity,
    spectrum,
    time_domain,
)
from beatforge_trainer.reference.hrv.binding import LONGEST_S, SHORTEST_S, Binding
from beatforge_trainer.reference.hrv.indices import INDICES
from beatforge_trainer.reference.hrv.model import HrvModel

from .environment import check_prefix, render
from .kernels.classifier import plan_classifier, render_plans

PREFIX = "hrv"
SPARE_PARTS = 8
"""The series has this part more room than a window needs, for the beats that come while one is worked on."""
RADIUS_BITS = 31
"""Of a squared radius. The C finds one in each step."""

_STAGES = (arithmetic, intervals, time_domain, spectrum, geometry, similarity, scaling, screen)
_MANIFESTS = {
    "library.json": "hrv/library.json.j2",
    "library.properties": "hrv/library.properties.j2",
    "CMakeLists.txt": "hrv/CMakeLists.txt.j2",
    "zephyr/module.yml": "package/zephyr_module.yml.j2",
    "zephyr/CMakeLists.txt": "package/zephyr_CMakeLists.txt.j2",
}


@dataclass(frozen=True)
class HrvLibrary:
    """The two files that ship."""

    prefix: str
    binding: Binding
    header: str
    source: str

    @property
    def files(self) -> dict[str, str]:
        """Text by path."""
        return {f"src/{self.prefix}.h": self.header, f"src/{self.prefix}.c": self.source}


def render_hrv(model: HrvModel, fs: float, prefix: str = PREFIX) -> HrvLibrary:
    """For beat times that count `fs` a second. The same arguments always give the same bytes."""
    check_prefix(prefix)
    binding = model.windows.bind(fs)
    spare = binding.capacity // SPARE_PARTS
    steps = _most_steps(binding)
    context = {module.__name__.rpartition(".")[2]: module for module in _STAGES} | {
        "model": model,
        "binding": binding,
        "indices": INDICES,
        "spare": spare,
        "radius_bits": RADIUS_BITS,
        "most_steps": steps,
        "steps_per_second": ceil(steps / (spare * SHORTEST_S)),
        "products": False,
    }
    if model.classifier:
        plan = plan_classifier("screen", model.classifier, speed=False)
        text = render_plans({"screen": model.classifier}, {"screen": plan}, prefix)
        context |= {"classifier": text.rstrip(), "products": plan.needs_products}
    return HrvLibrary(prefix, binding, *(render(f"hrv/hrv.{suffix}.j2", prefix, **context) for suffix in "hc"))


def render_hrv_package(library: HrvLibrary) -> dict[str, str]:
    """The text of each file of an export, by its path in the folder."""
    fs = f"{library.binding.fs:.10g}"
    return library.files | {path: render(template, library.prefix, fs=fs) for path, template in _MANIFESTS.items()}


def read_hrv_library(model: HrvModel, folder: Path, prefix: str | None) -> HrvLibrary:
    """The one export in `folder` or its `src/`, as it is now."""
    found = []
    for file in sorted([*folder.glob("*.h"), *folder.glob("src/*.h")]):
        header = file.read_text(encoding="utf-8", errors="replace")
        rate = re.search(rf"^#define {re.escape(file.stem.upper())}_CLOCK_HZ +(\d+\.?\d*)", header, re.MULTILINE)
        if rate and prefix in (None, file.stem):
            source = file.with_suffix(".c").read_text(encoding="utf-8", errors="replace")
            found.append(HrvLibrary(file.stem, model.windows.bind(float(rate[1])), header, source))
    if len(found) != 1:
        raise InputError(f"{folder} holds {len(found)} HRV libraries: give the folder of one export, or its prefix")
    return found[0]


def _most_steps(binding: Binding) -> int:
    bins = ceil((LONGEST_S - SHORTEST_S) * (geometry.TRIANGLE_BINS_HZ + geometry.STRESS_BINS_HZ)) + 4
    passes = spectrum.edges(binding)[-1] + RADIUS_BITS + bins + len(scaling.LAGS) + len(scaling.BOXES)
    return binding.capacity + passes + 5  # five stages take one step each
