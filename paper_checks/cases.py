"""Checks on numbers that have been worked out: one witness, many cases, or an agreement."""

import numpy as np
from numpy.typing import ArrayLike

from paper_checks.finding import Finding
from simulations.validation import as_finite

_ROUNDING = 1e-9


def check_witness(what: str, value: float, bound: float, against: str = "the claimed") -> Finding:
    """Judge a would-be counterexample to the claim that `value` ≤ `bound`.

    Parameters
    ----------
    what : str
        What the value is, as the start of a sentence.
    value : float
        The quantity, in the example.
    bound : float
        The most that the claim allows there.
    against : str, default "the claimed"
        The words that come before the bound in the evidence.

    Returns
    -------
    Finding
        Refuted if the value exceeds the bound by more than a relative 1e-9. Otherwise it is
        inconclusive, since one example cannot support a claim.

    Examples
    --------
    >>> print(check_witness("The error", 0.5, 0.026))
    refuted: The error is 0.5, above the claimed 0.026.
    """
    value, bound = float(as_finite("value", value)), float(as_finite("bound", bound))
    is_above = value > bound + _ROUNDING * abs(bound)
    return Finding(
        "refuted" if is_above else "inconclusive",
        f"{what} is {value:.4g}, {'above' if is_above else 'within'} {against} {bound:.4g}.",
        {"value": value, "bound": bound},
    )


def check_cases(what: str, values: ArrayLike, bounds: ArrayLike) -> Finding:
    """Check that each of many values is at most its bound.

    Parameters
    ----------
    what : str
        What the values are, as the start of a sentence.
    values : array_like
        The quantity, in each case.
    bounds : array_like
        Positive bounds, which broadcast with the values.

    Returns
    -------
    Finding
        Refuted if a value exceeds its bound by more than a relative 1e-9. Inconclusive if no value
        is positive, since no bound could then fail. Otherwise supported.

    Examples
    --------
    >>> check_cases("The error", [0.1, 0.3], 0.5).verdict
    'supported'
    """
    found, limits = (
        a.ravel()
        for a in np.broadcast_arrays(as_finite("values", values), as_finite("bounds", bounds))
    )
    if limits.min() <= 0:
        raise ValueError(f"bounds must be positive, got {limits.min():g}")
    worst = int(np.argmax(found / limits))
    value, bound = float(found[worst]), float(limits[worst])
    numbers = {"cases": len(found), "value": value, "bound": bound, "largest_ratio": value / bound}
    cases = f"in the worst of {len(found):,} cases " if len(found) > 1 else ""
    if value > bound * (1 + _ROUNDING):
        return Finding(
            "refuted", f"{what}: {cases}{value:.4g}, above the bound {bound:.4g}.", numbers
        )
    if value <= 0:
        return Finding(
            "inconclusive", f"{what} is never positive, so no bound could fail.", numbers
        )
    return Finding(
        "supported",
        f"{what}: {cases}{value:.4g}, within the bound {bound:.4g}. A bound under "
        f"{value / bound:.3g} times this one would have been refuted.",
        numbers,
    )


def check_agreement(what: str, values: ArrayLike, expected: ArrayLike, tolerance: float) -> Finding:
    """Check that each value is close to what was expected.

    Parameters
    ----------
    what : str
        What is compared, as the start of a sentence.
    values : array_like
        The values that were found.
    expected : array_like
        What they should be. The two broadcast.
    tolerance : float
        The largest absolute difference allowed.

    Returns
    -------
    Finding
        Supported if every difference is within the tolerance, and otherwise refuted.
    """
    gaps = np.abs(as_finite("values", values) - as_finite("expected", expected))
    gap = float(gaps.max())
    cases = f" over {gaps.size:,} values" if gaps.size > 1 else ""
    return Finding(
        "supported" if gap <= tolerance else "refuted",
        f"{what}: the largest difference{cases} is {gap:.2g}, and {tolerance:.2g} is allowed.",
        {"cases": gaps.size, "largest_difference": gap, "tolerance": tolerance},
    )
