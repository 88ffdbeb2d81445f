import matplotlib
import pytest

matplotlib.use("Agg")


@pytest.fixture
def no_training(monkeypatch):
    """Fails the test if any training starts."""
    monkeypatch.setattr(
        "simulations.gan.estimator.train", lambda *_: pytest.fail("training started")
    )
