"""Mean errors, slopes and verdicts, with bootstrap intervals over seeds."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np
import pandas as pd

from bounds import rate_exponent
from simulations.intervals import mean_interval, student_margin
from simulations.validation import Array

CURVE = ["method", "target", "contamination", "metric", "p", "b"]
COUNTS = ["fits", "failed", "diverged", "unresolved", "missing"]
_SLOPE = ["slope", "slope_low", "slope_high", "theory_slope", "verdict"]
_MEAN = ["mean", "mean_low", "mean_high", "bracket_low", "bracket_high"]
SUMMARY_COLUMNS = {*COUNTS, *_SLOPE, *_MEAN, "plateau", "sizes", "next_n"}
SHARES = "shares"
"""The key, in the `attrs` of a table of runs, of the metrics whose values are shares."""

_RESAMPLES = 4000
_MOST_RESAMPLED = 256
# Slopes over a finite range of n differ this much from the limit, or twice it with a logarithm.
_SLACK = 0.05
# Less than the 1/6 between the rates n^(-1/2) and n^(-1/3).
_WIDEST_MISS = 0.15


@dataclass(frozen=True)
class _Cell:
    """The runs of one curve at one n."""

    n: int
    errors: Array
    counts: dict[str, int]
    bracket: tuple[float, float]
    """The mean ends of the brackets, unresolved ones included."""
    is_share: bool

    @cached_property
    def mean(self) -> float:
        """The resolved errors are the larger ones, so beside unresolved ones they have no mean."""
        is_fair = len(self.errors) and not self.counts["unresolved"]
        return float(self.errors.mean()) if is_fair else np.nan

    @cached_property
    def log_variance(self) -> float:
        """The variance of the log of the mean."""
        errors = self.errors
        if len(errors) < 2:
            return np.nan
        if len(errors) > _MOST_RESAMPLED or errors.min() <= 0:
            return float((errors / self.mean).var(ddof=1) / len(errors))
        # Drawing one fewer undoes the plain bootstrap's shortfall in variance.
        resampled = np.random.default_rng(0).choice(errors, (_RESAMPLES, len(errors) - 1))
        return float(np.log(resampled.mean(axis=1)).var())

    @property
    def has_slope(self) -> bool:
        """Where a fit failed, the mean of the survivors would flatter."""
        return self.mean > 0 and not self.counts["failed"]

    def interval(self) -> tuple[float, float]:
        """Cutting off what no mean can be leaves the coverage as it is."""
        if len(self.errors) < 2 or np.isnan(self.mean):
            return np.nan, np.nan
        if self.errors.min() > 0:
            _, low, high = np.exp(_combine_log_means([self], np.ones(1)))
        else:
            low, high = mean_interval(self.errors)
        return (max(low, 0.0), min(high, 1.0)) if self.is_share else (low, high)


class Summary:
    """The tables that summarise `runs`. Its `swept` columns are carried along."""

    def __init__(self, runs: pd.DataFrame, swept: Sequence[str] = ()) -> None:
        self._runs, self._swept = runs, list(swept)
        self._keys = [name for name in CURVE if name in runs]
        curve = runs.groupby(self._keys, sort=False, dropna=False).ngroup().to_numpy()
        n, status, errors = (runs[name].to_numpy() for name in ("n", "status", "error"))
        ends = runs.reindex(columns=["error_low", "error_high"]).to_numpy(np.float64)
        shares = runs.attrs.get(SHARES)
        is_share = runs["metric"].isin(shares).to_numpy() if shares else np.zeros(len(runs), bool)
        order = np.lexsort((n, curve))
        starts = np.flatnonzero(np.diff(curve[order]) | np.diff(n[order])) + 1
        self._curves: dict[int, list[_Cell]] = {}
        self._first_rows: dict[int, int] = {}
        for rows in np.split(order, starts):
            counts = {name: int((status[rows] == name).sum()) for name in COUNTS[2:]}
            failed = counts["diverged"] + counts["unresolved"]
            counts = {"fits": len(rows) - counts["missing"], "failed": failed, **counts}
            measured = ends[rows[np.isin(status[rows], ["ok", "unresolved"])]]
            low, high = measured.mean(axis=0) if len(measured) else (np.nan, np.nan)
            found = errors[rows[status[rows] == "ok"]]
            cell = _Cell(int(n[rows[0]]), found, counts, (low, high), is_share[rows[0]])
            self._curves.setdefault(
                self._first_rows.setdefault(curve[rows[0]], rows[0]), []
            ).append(cell)

    @cached_property
    def means(self) -> pd.DataFrame:
        """A row per curve and n: the mean of the measured fits, and how many others there are."""
        rows = [
            (first, cell.n, cell.mean, *cell.interval(), *cell.bracket, *cell.counts.values())
            for first, cells in self._curves.items()
            for cell in cells
        ]
        return self._table(rows, ["n", *_MEAN, *COUNTS])

    @cached_property
    def slopes(self) -> pd.DataFrame:
        """A row per curve: the least-squares slope of log mean error against log n."""
        rows = []
        for first, cells in self._curves.items():
            usable = [cell for cell in cells if cell.has_slope]
            *figures, theory, verdict = self._judge(first, cells)
            # A plateau is a last stretch that falls at under half the theory's slope.
            plateau = bool(_slope(usable[-2:])[1] > theory / 2)
            verdict = "slower" if plateau else verdict
            rows.append((first, *figures, theory, verdict, plateau, len(usable), *_total(cells)))
        return self._table(rows, [*_SLOPE, "plateau", "sizes", *COUNTS])

    @cached_property
    def local_slopes(self) -> pd.DataFrame:
        """A row per curve and pair of neighbouring sizes."""
        rows = [
            (first, pair[0].n, pair[1].n, *self._judge(first, pair), *_total(pair))
            for first, cells in self._curves.items()
            for pair in itertools.pairwise(cells)
        ]
        return self._table(rows, ["n", "next_n", *_SLOPE, *COUNTS])

    def _judge(self, first: int, cells: Sequence[_Cell]) -> tuple[Any, ...]:
        b, p = (float(self._runs[name].iat[first]) for name in ("b", "p"))
        slope, low, high = _slope([cell for cell in cells if cell.has_slope])
        theory = _theory(b, p)
        if np.isnan(theory):
            verdict = "no theory"
        elif low > theory + (2 if p == 2 * b else 1) * _SLACK:
            verdict = "slower"
        elif any(cell.counts["diverged"] for cell in cells):
            verdict = "too noisy to tell"
        elif high < theory - _SLACK:
            verdict = "faster"
        elif theory - _WIDEST_MISS <= low and high <= min(theory + _WIDEST_MISS, theory / 2):
            verdict = "consistent"
        else:
            verdict = "too noisy to tell"
        return slope, low, high, theory, verdict

    def _table(self, rows: Sequence[tuple[Any, ...]], columns: list[str]) -> pd.DataFrame:
        figures = pd.DataFrame(rows, columns=["first", *columns])
        first = figures.pop("first").to_numpy(dtype=int)
        labels = self._runs[self._keys + self._swept].iloc[first].reset_index(drop=True)
        if "blocks" in labels:
            # "auto" has no one K.
            varies = self._runs.groupby(self._keys, dropna=False)["blocks"].transform("nunique") > 1
            labels["blocks"] = labels["blocks"].mask(varies.to_numpy()[first])
        return pd.concat([labels, figures], axis=1)


@cache
def _theory(b: float, p: float) -> float:
    return np.nan if np.isnan(b) else float(rate_exponent(b=b, p=p))


def _total(cells: Sequence[_Cell]) -> list[int]:
    return [sum(cell.counts[name] for cell in cells) for name in COUNTS]


def _slope(cells: Sequence[_Cell]) -> tuple[float, float, float]:
    if len(cells) < 2:
        return np.nan, np.nan, np.nan
    centred = np.log([cell.n for cell in cells])
    centred -= centred.mean()
    return _combine_log_means(cells, centred / (centred @ centred))


def _combine_log_means(cells: Sequence[_Cell], weights: Array) -> tuple[float, float, float]:
    """Σ weight · log(mean), and its interval: Student's t times the bootstrap standard error.

    Percentiles of the resamples would cover far less than 95% with few seeds. Each size has its
    own data, so the cells are independent.
    """
    estimate = float(weights @ np.log([cell.mean for cell in cells]))
    variances = weights**2 * [cell.log_variance for cell in cells]
    if not variances.sum() > 0:
        return estimate, estimate + variances.sum(), estimate + variances.sum()
    shares, sizes = variances / variances.sum(), np.array([len(cell.errors) for cell in cells])
    freedom = 1 / (shares**2 / (sizes - 1)).sum()  # Welch and Satterthwaite's.
    margin = float(student_margin(np.sqrt(variances.sum()), freedom))
    return estimate, estimate - margin, estimate + margin
