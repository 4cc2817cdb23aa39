import pytest
from threadpoolctl import threadpool_limits

from beatforge_host_sim.classifiers import run_classifier
from beatforge_trainer.reference.errors import MissingToolError


@pytest.fixture(autouse=True, scope="module")
def one_thread():
    """On such small data more threads only wait for each other."""
    with threadpool_limits(1):
        yield


@pytest.fixture
def check_c():
    """Asserts that a converted model's C gives the reference's labels, by default on an emulated Cortex-M4."""

    def check(model, X, target="cortex-m4", *, aligned=True, **options):
        features = model.encode(X)
        try:
            labels = run_classifier(model.library(**options), features, target, aligned=aligned)
        except MissingToolError as error:
            pytest.skip(str(error))
        assert labels.tolist() == model.classifier.predict(features).tolist()

    return check
