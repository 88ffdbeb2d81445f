"""The benchmark leaves out nothing that does work. Nothing is timed here."""

from pathlib import Path

import bounds
import figures
import paper_checks
import simulations
from momgan.cli import app

# Records, errors and protocols do no work of their own, and a download is the network's.
NOT_TIMED = {
    "Answer", "BlockSearch", "Claim", "CleanSample", "Contamination", "ConvergenceError", "Depths",
    "DivergenceError", "Estimator", "Finding", "Forecast", "Measurement", "MissingParameterError",
    "NetworkConstants", "Order", "Outcome", "Plot", "ProofGenerator", "Target", "TransformTarget",
    "Trial", "DistantGroup", "FitReview", "Screening", "download_images",
}  # fmt: skip


def test_every_public_function_and_command_has_a_case(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parent.parent / "benchmarks")
    from cases import CASES

    timed = {name for case in CASES for name in case.name.partition(":")[0].split(", ")}
    packages = bounds, simulations, figures, paper_checks
    public = {name for own in packages for name in own.__all__ if callable(getattr(own, name))}
    commands = {f"momgan {name}" for name in app if not name.startswith("-")}
    assert timed == (public | commands) - NOT_TIMED
