"""Asks the pieces of a study whether they suit one another, before any training."""

import itertools
import math
from collections.abc import Iterator
from contextlib import contextmanager

from simulations.estimators.protocol import ask, hook, is_regressor, is_stacked, says
from simulations.studies.define.run_data import draw_data
from simulations.studies.define.sweep import Variant
from simulations.validation import check_memory


def rehearse(
    pieces: dict[str, list[Variant]], sizes: list[int], seed: int, stack_width: int
) -> None:
    """Data sets of the extreme sizes bring out bad pieces and settings."""
    methods, metrics, extremes = pieces["method"], pieces["metric"], sorted({sizes[0], sizes[-1]})
    _check_suits(methods, pieces["target"], metrics)
    planned = set()
    for target, contamination, n in itertools.product(
        [v.piece for v in pieces["target"]], pieces["contamination"], extremes
    ):
        check_memory(f"a sample of {extremes[-1]} × {target.p}", 80 * extremes[-1] * target.p)
        if any(hasattr(method.piece, "__array__") for method in methods):
            _check_sample_size(metrics, n, target.p)
        clean, observed = draw_data(target, contamination.piece, n, seed)
        for metric in metrics:
            ask(metric.piece, "check_sample", clean)
        if observed.shape not in planned:
            planned.add(observed.shape)
            for method in methods:
                width = stack_width if is_stacked(method.piece) else 1
                data = clean if says(method.piece, "takes_clean_data") else observed
                with _blaming(f"method {method.label!r}"):
                    ask(method.piece, "check_can_fit", data, width)


def _check_suits(methods: list[Variant], targets: list[Variant], metrics: list[Variant]) -> None:
    choosy = [metric for metric in metrics if hook(metric.piece, "check_suits")]
    for method, target in itertools.product(methods, targets):
        if is_regressor(method.piece) and not hasattr(target.piece, "responses"):
            raise ValueError(
                f"method {method.label!r} is a regressor, and needs a LinearModel as target"
            )
        for metric in choosy:
            with _blaming(
                f"metric {metric.label!r} does not suit method {method.label!r} on {target.label!r}"
            ):
                metric.piece.check_suits(method.piece, target.piece)


def _check_sample_size(metrics: list[Variant], n: int, p: int) -> None:
    for metric in metrics:
        if n > (most := ask(metric.piece, "largest_sample", p, default=math.inf)):
            raise ValueError(f"{metric.label} at p = {p} takes a clean n of up to {most}, got {n}")


@contextmanager
def _blaming(culprit: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{culprit}: {error}") from None
