import pytest

import beatforge
from beatforge_trainer.data import synthesize


@pytest.fixture(scope="session")
def model():
    return beatforge.load("default")


@pytest.fixture(scope="session")
def ecg():
    """A minute at 250 Hz and 1,000 counts per mV, and its beats."""
    return synthesize(60, 250, seed=7)


@pytest.fixture(scope="session")
def strip(ecg):
    """The same as data for the verbs."""
    recording, truth = ecg
    return beatforge.record(recording.counts, 250, gain=1000, beats=truth.samples, labels=truth.symbols, name="strip")
