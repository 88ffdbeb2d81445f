"""An inequality between expressions: searched for a counterexample, then proved if possible."""

import itertools
import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import sympy

from paper_checks.finding import Finding
from paper_checks.proving import is_proved
from simulations.validation import Array, Seed, random_generator, whole_number

Domain = Mapping[Any, tuple[Any, Any] | range]
_DECADES, _MOST_CORNERS, _CANDIDATES, _REFINEMENTS = 12, 1024, 8, 12
_DIGITS = 60


class _Axis:
    """A variable's closed range, which may be endless, and a map onto it from [0, 1]."""

    def __init__(self, symbol: sympy.Symbol, span: Any) -> None:
        self.symbol, self.is_whole = symbol, isinstance(span, range) or bool(symbol.is_integer)
        try:
            if isinstance(span, range) and span.step != 1:
                raise ValueError
            ends = (span.start, span.stop - 1) if isinstance(span, range) else span
            self.ends = [_exact(end) for end in ends]
            if self.is_whole:
                self.ends = [sympy.ceiling(self.ends[0]), sympy.floor(self.ends[1])]
            self.low, self.high = map(float, self.ends)
            if not self.low <= self.high or self.low == math.inf or self.high == -math.inf:
                raise ValueError
        except (TypeError, ValueError, IndexError):
            raise ValueError(
                f"the range of {symbol} must be (low, high), or a range of step 1, got {span!r}"
            ) from None
        if (symbol.is_nonnegative and self.low < 0) or (symbol.is_nonpositive and self.high > 0):
            raise ValueError(f"the range {span!r} contradicts the sign that {symbol} was given")

    def at(self, shares: Array) -> Array:
        """Near each end the scale is logarithmic, since inequalities tend to fail there."""
        odds = np.sinh((2 * shares - 1) * np.arcsinh(_DECADES * np.log(10)))
        if math.isfinite(self.high - self.low):
            values = self.low + (self.high - self.low) / (1 + np.exp(-odds))
        elif math.isfinite(self.low):
            values = self.low + np.exp(odds)
        else:
            values = self.high - np.exp(-odds) if math.isfinite(self.high) else np.sinh(odds)
        for share, end in (0, self.low), (1, self.high):
            if math.isfinite(end) and (end or not self.symbol.is_nonzero):
                values = np.where(shares == share, end, values)
        return np.asarray(values.round() if self.is_whole else values).clip(self.low, self.high)

    def exactly(self, value: float) -> sympy.Expr:
        on_end = (end for end in self.ends if float(end) == value)
        return next(on_end, sympy.Rational(value))

    def images(self) -> list[sympy.Expr]:
        """Expressions in a positive variable that cover the range between them."""
        (low, high), u = self.ends, sympy.Dummy(positive=True)
        closed = [
            end for end in (low, high) if end.is_finite and (end or not self.symbol.is_nonzero)
        ]
        if low == high:
            return closed
        if low.is_finite and high.is_finite:
            return [(low + high * u) / (1 + u), *closed]
        if low.is_finite or high.is_finite:
            return [low + u if low.is_finite else high - u, *closed]
        return [u, -u, sympy.Integer(0)]


def _exact(value: Any) -> sympy.Expr:
    """Decimals mean what they say, so 0.1 is a tenth."""
    try:
        expression = sympy.sympify(value, strict=True)
    except sympy.SympifyError:
        expression = None
    if not isinstance(expression, sympy.Expr):
        raise ValueError(f"each side must be a sympy expression or a number, got {value!r}")
    return expression.xreplace(
        {x: sympy.Rational(repr(float(x))) for x in expression.atoms(sympy.Float)}
    )


def check_inequality(
    left: Any,
    right: Any,
    domain: Domain | None = None,
    *,
    points: int = 20_000,
    random_state: Seed = 0,
) -> Finding:
    """`left` ≤ `right`, where `domain` gives each symbol its closed range or a `range` of integers.

    A counterexample is confirmed to 60 digits. An endless range is searched over 1e12.

    >>> x = sympy.Symbol("x")
    >>> check_inequality(x, (1 + x**2) / 2, {x: (0, math.inf)}).verdict
    'proved'
    >>> check_inequality(x, (1 + x**2) / 3, {x: (0, math.inf)}).verdict
    'refuted'
    """
    sides = _exact(left), _exact(right)
    axes = _axes(sides, domain or {})
    excess, rng = _relative_excess(sides, axes), random_generator(random_state)
    corners = itertools.islice(itertools.product((0.0, 1.0), repeat=len(axes)), _MOST_CORNERS)
    shares = np.vstack([list(corners), rng.random((whole_number("points", points), len(axes)))])
    scores = excess(shares)
    unknown = shares[np.isnan(scores)]
    order = np.argsort(-np.nan_to_num(scores, nan=-np.inf), kind="stable")[:_CANDIDATES]
    candidates = [_refined(start, excess, rng) for start in shares[order]]
    evaluated = [_evaluate(sides, axes, s) for s in (*candidates, *unknown[: 4 * _CANDIDATES])]
    real = [entry for entry in evaluated if entry[1] is not None]
    for place, (low, high) in real:
        if low - high > 10.0 ** (20 - _DIGITS) * (abs(low) + abs(high)):
            at = f"At {_text(place)}, the" if place else "The"
            return Finding(
                "refuted",
                f"{at} left side is {_shown(low)} and the right {_shown(high)}.",
                {"counterexample": place, "left": float(low), "right": float(high)},
            )
    if len(real) < len(evaluated):
        place = next(place for place, values in evaluated if values is None)
        return Finding(
            "inconclusive",
            f"A side has no finite real value at {_text(place)}.",
            {"undefined_at": place},
        )
    if is_proved(*sides, {axis.symbol: axis.images() for axis in axes}):
        return Finding("proved", "The difference of the sides has one sign over the whole domain.")
    if len(unknown) > len(shares) / 2:
        return Finding("inconclusive", "No proof was found, and most points overflow float64.")
    place, (low, high) = real[0]
    return Finding(
        "supported",
        f"No proof was found, and no counterexample among {len(shares) - len(unknown):,} points "
        "and "
        f"a local search; one confined to under {3 / len(shares):.1g} of the searched scale could "
        f"be missed. The sides come closest at {_text(place)}: {_shown(low)} and {_shown(high)}.",
        {
            "points": len(shares) - len(unknown),
            "closest": place,
            "left": float(low),
            "right": float(high),
        },
    )


def check_identity(
    left: Any, right: Any, domain: Domain | None = None, *, random_state: Seed = 0
) -> Finding:
    """`left` = `right` over the domain."""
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


def _axes(sides: tuple[sympy.Expr, sympy.Expr], domain: Domain) -> list[_Axis]:
    spans = {str(symbol): span for symbol, span in domain.items()}
    symbols = sorted(sides[0].free_symbols | sides[1].free_symbols, key=str)
    names = [str(symbol) for symbol in symbols]
    if len(set(names)) < len(names):
        raise ValueError(f"two different symbols share a name among {names}")
    if missing := [name for name in names if name not in spans]:
        raise ValueError(f"the domain needs a range for {', '.join(missing)}")
    return [_Axis(symbol, spans[str(symbol)]) for symbol in symbols]


def _relative_excess(
    sides: tuple[sympy.Expr, sympy.Expr], axes: list[_Axis]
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


def _evaluate(
    sides: tuple[sympy.Expr, sympy.Expr], axes: list[_Axis], shares: Array
) -> tuple[dict[str, float], Any]:
    values = {
        axis: float(axis.at(np.asarray(share))) for axis, share in zip(axes, shares, strict=True)
    }
    exact = {axis.symbol: axis.exactly(value) for axis, value in values.items()}
    # Exact powers of long fractions would not finish.
    close = {
        symbol: x if x.is_Integer and abs(x) < 100 else x.evalf(2 * _DIGITS)
        for symbol, x in exact.items()
    }
    try:
        found = [side.xreplace(close).evalf(_DIGITS) for side in sides]
    except (TypeError, ValueError, ZeroDivisionError):
        found = [sympy.nan]
    is_real = all(x.is_Number and x.is_finite for x in found)
    return {str(axis.symbol): value for axis, value in values.items()}, found if is_real else None


def _text(place: Mapping[str, float]) -> str:
    return ", ".join(f"{name} = {value:.6g}" for name, value in place.items()) or "every point"


def _shown(value: sympy.Expr) -> str:
    return (
        f"{float(value):.6g}" if 1e-300 < abs(value) < 1e300 or not value else str(value.evalf(6))
    )
