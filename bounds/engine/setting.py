"""The values of the parameters, checked, and what follows from them."""

import difflib
from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction
from numbers import Rational, Real
from typing import Any

import numpy as np
import sympy
from numpy.typing import NDArray

from bounds import symbols as s
from bounds.engine.evaluate import Evaluator, Number
from bounds.engine.parameters import PARAMETERS, Parameter

MAX_DIGITS = 4000
MAX_ELEMENTS = 10**8
ALTERNATIVES = {"eps": "n_o", "n_o": "eps", "t": "delta", "delta": "t"}

_DERIVED = {
    s.m: s.n,
    s.eta: sympy.Max(0, 1 - s.n_o / s.K, evaluate=False),
    s.x_norm: sympy.sqrt(s.p),
    s.sigma2: s.B**2,
}
_FROM_ALTERNATIVE = {
    "eps": s.n_o / s.n,
    "n_o": sympy.floor(s.eps * s.n),
    "t": -sympy.log(s.delta),
    "delta": sympy.exp(-s.t),
}
_CONSTRAINTS = {
    "K must be at most n": s.n >= s.K,
    "n_o must be less than n/2": 2 * s.n_o < s.n,
    "sparsity must be at most p": s.sparsity <= s.p,
    "rank must be at most p": s.rank <= s.p,
    "rank must be at most responses": s.rank <= s.responses,
}


class Setting:
    """The values at which to evaluate a bound.

    Each parameter can be read back as an attribute, which is None if it was not given.

    Parameters
    ----------
    **values : float or array_like
        Any of the parameters that `bounds.PARAMETERS` lists, with their meanings and ranges. Arrays
        broadcast. A single number is exact, and a float means the decimal that it prints as. Give
        at most one of `eps` and `n_o`, and of `t` and `delta`.

    Attributes
    ----------
    given : dict
        The values that were given, by name.
    shape : tuple of int
        The shape that they broadcast to, and that results have. It is () for single numbers.

    Raises
    ------
    ValueError
        If a name is unknown, a value is out of its range, or values conflict, as with K > n.

    Notes
    -----
    Some parameters follow from the others if they are left out: m = n, η = 1 - n_o/K,
    `x_norm` = √p and `sigma2` = B². So do `eps` and `n_o` from each other, and `t` and `delta`.

    Examples
    --------
    >>> Setting(n=10_000, K=200).replace(K=25)
    Setting(n=10000, K=25)
    """

    def __init__(self, /, **values: Any) -> None:
        self.given = {name: value for name, value in values.items() if value is not None}
        self.numbers: dict[sympy.Symbol, Number] = {
            _parameter(name).symbol: _checked(name, value) for name, value in self.given.items()
        }
        # `replace` and the figures read `given`, so it too holds the copies of arrays.
        self.given |= {str(k): v for k, v in self.numbers.items() if isinstance(v, np.ndarray)}
        for name, other in ALTERNATIVES.items():
            if name in self.given and other in self.given:
                raise ValueError(f"give one of {name} and {other}, got both")
        shapes = {name: np.shape(value) for name, value in self.given.items()}
        try:
            self.shape = np.broadcast_shapes(*shapes.values())
        except ValueError:
            arrays = {name: shape for name, shape in shapes.items() if shape}
            raise ValueError(f"the arrays must broadcast together, got shapes {arrays}") from None
        if np.prod(self.shape, dtype=float) > MAX_ELEMENTS:
            raise ValueError(f"a setting holds at most {MAX_ELEMENTS:.0e} values, got {self.shape}")
        for problem, relation in _CONSTRAINTS.items():
            if relation.free_symbols <= self.numbers.keys():
                self._require(relation, problem)

    def __getattr__(self, name: str) -> Any:
        if name not in PARAMETERS:
            raise AttributeError(name)
        return self.given.get(name)

    def __repr__(self) -> str:
        return f"Setting({', '.join(f'{name}={value!r}' for name, value in self.given.items())})"

    def replace(self, /, **changes: Any) -> Setting:
        """Make a copy with some values changed.

        Parameters
        ----------
        **changes : float, array_like or None
            The new values. None drops a parameter. Giving one of `eps` and `n_o` drops the other,
            and likewise for `t` and `delta`.

        Returns
        -------
        Setting
            The copy.
        """
        displaced = {ALTERNATIVES.get(name) for name, value in changes.items() if value is not None}
        kept = {name: value for name, value in self.given.items() if name not in displaced}
        return Setting(**kept | changes)

    def evaluator(self, derived: Mapping[sympy.Symbol, sympy.Expr] | None = None) -> Evaluator:
        """Make the object that works out sympy expressions at these values.

        Parameters
        ----------
        derived : mapping of sympy.Symbol to sympy.Expr, optional
            Further rules for parameters that were left out.

        Returns
        -------
        Evaluator
            Its `number(expression)` gives a value, and its `truth(relation)` a truth value.
        """
        rules = _DERIVED | dict(derived or {})
        for name, rule in _FROM_ALTERNATIVE.items():
            if ALTERNATIVES[name] in self.given:
                rules[PARAMETERS[name].symbol] = rule
        return Evaluator(self.numbers, rules, self.shape)

    def _require(self, relation: sympy.Basic, problem: str) -> None:
        holds = np.asarray(self.evaluator().truth(relation))
        if not holds.all():
            place = np.unravel_index(holds.argmin(), self.shape)
            names = sorted(map(str, relation.free_symbols))
            values = (np.broadcast_to(self.given[name], self.shape)[place] for name in names)
            got = " and ".join(f"{name}={value}" for name, value in zip(names, values, strict=True))
            raise ValueError(f"{problem}, got {got}")


def _parameter(name: str) -> Parameter:
    if name not in PARAMETERS:
        by_lower_case = {known.lower(): known for known in PARAMETERS}
        close = difflib.get_close_matches(name.lower(), by_lower_case, n=1)
        hint = (
            f"did you mean {by_lower_case[close[0]]}?" if close else f"use {', '.join(PARAMETERS)}"
        )
        raise ValueError(f"there is no parameter {name!r}; {hint}")
    return PARAMETERS[name]


def _checked(name: str, value: Any) -> Number:
    spec = PARAMETERS[name]
    opening, closing = spec.brackets[0], spec.brackets[1]
    kind = "a whole number" if spec.whole else "a number"
    needed = f"{name} must be {kind} in {opening}{spec.low:g}, {spec.high:g}{closing}"
    try:
        number = _as_array(name, value) if np.ndim(value) else _as_fraction(value)
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"{needed}: {error}") from None
    low: Fraction | float
    high: Fraction | float
    if isinstance(number, Fraction):
        low = high = number
        whole = number.denominator == 1
    else:
        low, high = number.min(), number.max()
        integers = np.asarray(value).dtype.kind in "biu"
        whole = not spec.whole or integers or bool((number == np.rint(number)).all())
    if not (low >= spec.low if opening == "[" else low > spec.low):
        raise ValueError(f"{needed}, got {low if np.ndim(value) else value}")
    if not (high <= spec.high if closing == "]" else high < spec.high):
        raise ValueError(f"{needed}, got {high if np.ndim(value) else value}")
    if spec.whole and not whole:
        raise ValueError(f"{needed}, got {value}")
    return number


def _as_fraction(value: Any) -> Fraction:
    value = value.item() if isinstance(value, np.generic | np.ndarray) else value
    if isinstance(value, Rational):
        digits = max(abs(int(value.numerator)), int(value.denominator)).bit_length() * 0.30103
    elif isinstance(value, Real | Decimal):
        value = Decimal(str(value))
        if not value.is_finite():
            raise ValueError(f"got {value}")
        digits = abs(value.adjusted())
    else:
        raise TypeError(f"got {value!r}")
    if digits > MAX_DIGITS + 1:
        raise ValueError(f"it may have at most {MAX_DIGITS} digits, got about {digits:.0f}")
    return Fraction(value)


def _as_array(name: str, value: Any) -> NDArray[np.float64]:
    given = np.asarray(value)
    if given.dtype.kind not in "biufO" or not given.size or np.ma.is_masked(value):
        raise TypeError(f"got an empty, masked or non-real array of {given.dtype}")
    if given.size > MAX_ELEMENTS:
        raise ValueError(f"a setting holds at most {MAX_ELEMENTS:.0e} values, got {given.shape}")
    # Sample sizes enter smoothly. Other whole numbers enter through floors, so they must be exact.
    if name not in ("n", "m") and given.dtype.kind != "f" and given.max() > 2**53:
        raise ValueError("in an array it may be at most 2^53; give larger ones one at a time")
    # A copy, since results are computed later. Text lets a single-precision 0.1 mean 0.1.
    short = given.dtype.kind == "f" and given.dtype.itemsize < 8
    return (given.astype(str) if short else given).astype(np.float64)
