"""An inequality between expressions: searched for a counterexample, then proved if possible."""

import itertools
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import sympy

from paper_checks.finding import Finding
from paper_checks.proving import is_proved
from paper_checks.ranges import Axis, exact_expression
from simulations.validation import Array, Seed, random_generator, whole_number

Domain = Mapping[Any, tuple[Any, Any] | range]
_MOST_CORNERS, _CANDIDATES, _REFINEMENTS = 1024, 8, 12
_DIGITS = 60


def check_inequality(
    left: Any,
    right: Any,
    domain: Domain | None = None,
    *,
    points: int = 20_000,
    random_state: Seed = 0,
) -> Finding:
    """Check that `left` ≤ `right` over a domain: look for a counterexample, then for a proof.

    The search tries corners, random points and their neighbours. It can miss a narrow spike, or a
    failure more than 1e12 along an endless range. So a supported inequality is not a proved one.

    Parameters
    ----------
    left, right : sympy.Expr or float
        The two sides.
    domain : mapping, optional
        For each symbol, a closed range (low, high) or a `range` of integers. An end may be
        infinite. Sides without symbols need no domain.
    points : int, default 20000
        The number of random points.
    random_state : int or numpy.random.Generator, default 0
        Seeds the search.

    Returns
    -------
    Finding
        Refuted if a counterexample is confirmed at 60 and at 120 digits. Proved if the difference
        of the sides is shown to have one sign. Inconclusive if a side is undefined at a point that
        was tried in full, or most points overflow. Otherwise supported.

    Examples
    --------
    >>> x = sympy.Symbol("x")
    >>> check_inequality(x, (1 + x**2) / 2, {x: (0, math.inf)}).verdict
    'proved'
    >>> check_inequality(x, (1 + x**2) / 3, {x: (0, math.inf)}).verdict
    'refuted'
    """
    sides = exact_expression(left), exact_expression(right)
    axes = _axes(sides, domain or {})
    excess, rng = _relative_excess(sides, axes), random_generator(random_state)
    ends = itertools.islice(itertools.product((0.0, 1.0), repeat=len(axes)), _MOST_CORNERS)
    corners = np.array(list(ends))
    shares = np.vstack([corners, rng.random((whole_number("points", points), len(axes)))])
    scores = excess(shares)
    order = np.argsort(-np.nan_to_num(scores, nan=-np.inf), kind="stable")[:_CANDIDATES]
    candidates = [_refined(start, excess, rng) for start in shares[order]]
    # Where float64 overflows, or cannot tell the sides apart, a sample is worked out in full.
    unknown, tied = shares[np.isnan(scores)], shares[np.abs(scores) < 1e-14]
    doubtful = (own[-4 * _CANDIDATES :] for own in (unknown, tied, corners))
    noise = 1e-12 if _has_rounded_number([left, right, *(domain or {}).values()]) else 0
    worked = []
    for own in itertools.chain(candidates, *doubtful):
        place, values = _place(axes, own), _evaluate(sides, axes, own, _DIGITS)
        if values and all(x.is_Number and x.is_finite for x in values):
            if _is_confirmed(values, _evaluate(sides, axes, own, 2 * _DIGITS), noise):
                return _refutation(place, *values)
            worked.append((place, values))
        elif values:
            worked.append((place, ()))
    if undefined := [place for place, values in worked if not values]:
        text = f"A side has no finite real value at {_text(undefined[0])}."
        return Finding("inconclusive", text, {"undefined_at": undefined[0]})
    if is_proved(*sides, {axis.symbol: axis.images() for axis in axes}):
        return Finding("proved", "The difference of the sides has one sign over the whole domain.")
    if len(unknown) > len(shares) / 2 or not worked:
        return Finding("inconclusive", "No proof was found, and most points overflow float64.")
    (place, (low, high)), searched = worked[0], len(shares) - len(unknown)
    is_endless = any(math.isinf(axis.high - axis.low) for axis in axes)
    return Finding(
        "supported",
        f"No proof was found, and no counterexample among {searched:,} points and a local search. "
        f"One confined to under {3 / searched:.1g} of the searched scale"
        f"{', or beyond 1e12,' * is_endless} could be missed. The sides come closest at "
        f"{_text(place)}: {_shown(low)} and {_shown(high)}.",
        {"points": searched, "closest": place, "left": float(low), "right": float(high)},
    )


def _has_rounded_number(things: Iterable[Any]) -> bool:
    """Such as 1/3 or math.e, whose last digit must not make a counterexample."""
    parts = (x for thing in things for x in (thing if isinstance(thing, tuple | list) else [thing]))
    numbers = (
        x
        for part in parts
        if not isinstance(part, range)
        for x in sympy.sympify(part).atoms(sympy.Float)
    )
    return any(float(f"{float(x):.12g}") != float(x) for x in numbers)


def _is_confirmed(values: Sequence[sympy.Expr], finer: Sequence[sympy.Expr], noise: float) -> bool:
    """A difference that is only rounding changes with the precision."""
    excess = values[0] - values[1]
    if not (finer and excess > noise * (abs(values[0]) + abs(values[1]))):
        return False
    return bool(abs(finer[0] - finer[1] - excess) < excess / 1000)


def _refutation(place: dict[str, float], left: sympy.Expr, right: sympy.Expr) -> Finding:
    start = f"At {_text(place)}, the" if place else "The"
    gap = f", which is {_shown(left - right)} less" if _shown(left) == _shown(right) else ""
    return Finding(
        "refuted",
        f"{start} left side is {_shown(left)} and the right {_shown(right)}{gap}.",
        {"counterexample": place, "left": float(left), "right": float(right)},
    )


def check_identity(
    left: Any, right: Any, domain: Domain | None = None, *, random_state: Seed = 0
) -> Finding:
    """Check that `left` = `right` over a domain, by `check_inequality` in both directions.

    Parameters
    ----------
    left, right : sympy.Expr or float
        The two sides.
    domain : mapping, optional
        For each symbol, a closed range (low, high) or a `range` of integers.
    random_state : int or numpy.random.Generator, default 0
        Seeds the search.

    Returns
    -------
    Finding
        That of the first direction that does not hold. If both hold, it is proved when both are
        proved, and otherwise supported.
    """
    ways = [
        check_inequality(*pair, domain, random_state=random_state)
        for pair in ((left, right), (right, left))
    ]
    if not ways[0].holds:
        return ways[0]
    if not ways[1].holds:
        return ways[1].noting("(The sides are exchanged.)")
    if {way.verdict for way in ways} == {"proved"}:
        return Finding("proved", "The difference of the sides reduces to zero.")
    return next(way for way in ways if way.verdict == "supported")


def _axes(sides: tuple[sympy.Expr, sympy.Expr], domain: Domain) -> list[Axis]:
    spans = {str(symbol): span for symbol, span in domain.items()}
    symbols = sorted(sides[0].free_symbols | sides[1].free_symbols, key=str)
    names = [str(symbol) for symbol in symbols]
    if len(set(names)) < len(names):
        raise ValueError(f"two different symbols share a name among {names}")
    if missing := [name for name in names if name not in spans]:
        raise ValueError(f"the domain needs a range for {', '.join(missing)}")
    return [Axis(symbol, spans[str(symbol)]) for symbol in symbols]


def _relative_excess(
    sides: tuple[sympy.Expr, sympy.Expr], axes: list[Axis]
) -> Callable[[Array], Array]:
    function = sympy.lambdify([axis.symbol for axis in axes], sides, ["scipy", "numpy"])

    def excess(shares: Array) -> Array:
        with np.errstate(all="ignore"):
            try:
                values = function(
                    *(axis.at(column) for axis, column in zip(axes, shares.T, strict=True))
                )
                low, high = (
                    np.where(np.imag(v) == 0, np.real(v), np.nan).astype(float) for v in values
                )
            except (NameError, TypeError) as error:
                raise ValueError(
                    f"the expressions cannot be evaluated on arrays: {error}"
                ) from None
            scores = (low - high) / (np.abs(low) + np.abs(high) + 1e-300)
        return np.broadcast_to(scores, len(shares))

    return excess


def _refined(start: Array, excess: Callable[[Array], Array], rng: np.random.Generator) -> Array:
    """A clear counterexample is left where it is, as the extremes make poor examples."""
    for reach in np.geomspace(0.1, 1e-5, _REFINEMENTS):
        near = np.vstack(
            [start, (start + reach * rng.standard_normal((64, len(start)))).clip(0, 1)]
        )
        scores = np.nan_to_num(excess(near), nan=-np.inf)
        if scores[0] > 1e-3:
            break
        start = near[scores.argmax()]
    return start


def _place(axes: list[Axis], shares: Array) -> dict[str, float]:
    pairs = zip(axes, shares, strict=True)
    return {str(axis.symbol): float(axis.at(np.asarray(share))) for axis, share in pairs}


def _evaluate(
    sides: tuple[sympy.Expr, sympy.Expr], axes: list[Axis], shares: Array, digits: int
) -> tuple[sympy.Expr, ...]:
    """Both sides, or nothing where they cannot be worked out."""
    exact = map(Axis.exactly, axes, _place(axes, shares).values(), strict=True)
    # Exact powers of long fractions would not finish.
    close = {
        axis.symbol: x if x.is_Integer and abs(x) < 100 else x.evalf(2 * digits)
        for axis, x in zip(axes, exact, strict=True)
    }
    try:
        for node in sympy.postorder_traversal(sympy.Tuple(*sides)):
            if (node.is_Pow or node.func == sympy.exp) and abs(
                node.exp.xreplace(close).evalf()
            ) > 1e100:
                return ()
        return tuple(side.xreplace(close).evalf(digits) for side in sides)
    except ArithmeticError:
        return ()
    except TypeError, ValueError:
        return sympy.nan, sympy.nan


def _text(place: Mapping[str, float]) -> str:
    return ", ".join(f"{name} = {value:.6g}" for name, value in place.items()) or "every point"


def _shown(value: sympy.Expr) -> str:
    return (
        f"{float(value):.6g}" if 1e-300 < abs(value) < 1e300 or not value else str(value.evalf(6))
    )
