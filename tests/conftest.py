import hypothesis
import matplotlib
import pytest

matplotlib.use("Agg")
hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30)
hypothesis.settings.load_profile("seeded")


@pytest.fixture
def no_training(monkeypatch):
    """Fails the test if any training starts."""
    monkeypatch.setattr(
        "simulations.gan.estimator.train", lambda *_: pytest.fail("training started")
    )
