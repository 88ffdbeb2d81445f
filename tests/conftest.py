import math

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
        "simulations.estimators.momgan.training.stacking.train",
        lambda *_: pytest.fail("training started"),
    )


@pytest.fixture
def short_games(monkeypatch):
    """An f-GAN plays 20 steps in place of 2000 or more, and counts as settled."""
    monkeypatch.setattr("simulations.estimators.fgan.training.ROUND_STEPS", 5)
    monkeypatch.setattr("simulations.estimators.fgan.training.drift_tolerance", lambda *_: math.inf)
    monkeypatch.setattr("simulations.estimators.fgan.training._LEAST_OVERLAP", 0)
