"""The paper's search for K, for a curve that may have any shape."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import clone

from simulations.column_names import matching_columns
from simulations.distances.transport.point_sets import wasserstein
from simulations.estimators.momgan.estimator import MoMGAN, fit_stack
from simulations.intervals import student_margin
from simulations.validation import Seed, as_points, as_real, random_generator, whole_number

_PAPER_RANGE = 10
_GROWTH = 1.5
_FINALISTS = 3
_MOST_REFERENCE_POINTS = 1024

Score = Callable[[MoMGAN], float]


@dataclass(frozen=True, eq=False)
class BlockSearch:
    """What `search_blocks` found.

    Attributes
    ----------
    blocks : int
        The chosen number of blocks K.
    estimator : MoMGAN
        One of the fits with that K.
    table : DataFrame
        A row for each K that was tried, in the column `blocks`. `score` is the mean score, and
        `standard_error` its standard error. `fits` counts the fits, and `failed` those without a
        finite score. `tied` says that a K cannot be told from the best, by Student's interval.
    """

    blocks: int
    estimator: MoMGAN
    table: pd.DataFrame


def search_blocks(
    gan: MoMGAN,
    X: ArrayLike,
    score: ArrayLike | Score,
    candidates: Iterable[int] | None = None,
    repeats: int = 4,
    random_state: Seed = None,
) -> BlockSearch:
    """Choose the number of blocks K whose fits have the lowest mean score.

    The error falls and then rises with K, under noise, so bisection can miss its minimum. Here
    every candidate is fitted `repeats` times, and the best three as often again. A K with a failed
    fit is not chosen.

    Parameters
    ----------
    gan : MoMGAN
        The estimator. Its copies are fitted, with its other settings kept.
    X : array_like of shape (n, p)
        The data to fit.
    score : array_like of shape (m, p), or callable
        Clean points, from which each fit's W1 distance is measured. For p ≥ 2, at most 1024 of
        them are used. Or a function from a fitted `MoMGAN` to a number, where lower is better.
    candidates : iterable of int, optional
        The values of K. By default they are 1 to 10, and then each half as large again, up to n/3.
    repeats : int, default 4
        The number of fits for each K in each round, at least 2.
    random_state : int or numpy.random.Generator, optional
        The source of randomness. By default each call differs.

    Returns
    -------
    BlockSearch
        The chosen K, a fit with it, and the scores of all candidates.

    Raises
    ------
    FloatingPointError
        If every K that is left has a fit that diverged or has no finite score.

    Notes
    -----
    The bounds need K to be fixed before the data are seen. They do not cover a K chosen this way.
    """
    points, rng = as_points("X", X), random_generator(random_state)
    repeats = whole_number("repeats", repeats, least=2)
    if not isinstance(candidates, Iterable | None):
        raise ValueError(f"candidates must be a list of K, got {candidates!r}")
    judge = score if callable(score) else _distance_to(score, X, points.shape[1], rng)
    listed = _default_candidates(len(points)) if candidates is None else candidates
    scores: dict[int, list[float]] = {whole_number("candidates", k): [] for k in listed}
    if not scores:
        raise ValueError("candidates must hold at least one K, got none")
    for blocks in scores:
        clone(gan).set_params(blocks=blocks).plan(points)
    fitted: dict[int, MoMGAN] = {}

    def try_out(contenders: list[int]) -> list[int]:
        """Fit each again, and rank those that never failed."""
        seeds = rng.integers(2**32, size=repeats).tolist()
        for blocks in contenders:
            stack = [clone(gan).set_params(blocks=blocks, random_state=seed) for seed in seeds]
            converged = fit_stack(stack, [X] * repeats)
            scores[blocks] += [
                float(as_real("a score", judge(member))) if ok else math.nan
                for member, ok in zip(stack, converged, strict=True)
            ]
            fitted[blocks] = stack[0]
        sound = [blocks for blocks in contenders if np.isfinite(scores[blocks]).all()]
        if not sound:
            raise FloatingPointError("every K left had a fit that diverged or scored NaN")
        return sorted(sound, key=lambda blocks: np.mean(scores[blocks]))

    best = try_out(try_out(list(scores))[:_FINALISTS])[0]
    return BlockSearch(best, fitted[best], _tabulate(scores, best))


def _default_candidates(n: int) -> list[int]:
    candidates = [1]
    while (last := candidates[-1]) < n // 3:
        candidates.append(min(last + 1 if last < _PAPER_RANGE else int(_GROWTH * last), n // 3))
    return candidates


def _distance_to(reference: ArrayLike, X: ArrayLike, p: int, rng: np.random.Generator) -> Score:
    clean = as_points("score, if it is not a function,", matching_columns(X, reference), p)
    if p == 1:
        return lambda gan: wasserstein(gan.sobol(2**16), clean)
    clean = rng.permutation(clean)[:_MOST_REFERENCE_POINTS]
    return lambda gan: wasserstein(gan.sobol(2 * _MOST_REFERENCE_POINTS), clean)


def _tabulate(scores: dict[int, list[float]], best: int) -> pd.DataFrame:
    fits = pd.Series(scores).sort_index().explode().astype(float).replace([np.inf, -np.inf], np.nan)
    by_blocks = fits.groupby(level=0)
    table = pd.DataFrame(
        {"score": by_blocks.mean(), "standard_error": by_blocks.sem(), "fits": by_blocks.size()}
    )
    table["failed"] = table["fits"] - by_blocks.count()
    noise = np.hypot(table["standard_error"], table["standard_error"][best])
    margin = student_margin(noise, table["fits"] - 1)
    table["tied"] = (table["failed"] == 0) & (table["score"] - table["score"][best] <= margin)
    return table.rename_axis("blocks").reset_index()
