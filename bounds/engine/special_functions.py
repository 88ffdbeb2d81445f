"""Functions that appear in the expressions and that sympy lacks, or would round wrongly."""

from collections.abc import Callable
from numbers import Real
from typing import Any, ClassVar

import mpmath
import numpy as np
import sympy
from scipy import special

_LARGEST_BINOMIAL_TRIALS = 1e9
_STIRLING_FROM = 1e40


class Computed(sympy.Function):  # type: ignore[misc]
    """A function with `vector` for arrays, and `exact` for mpmath numbers."""

    tex: ClassVar[str]
    """A %-format of the arguments."""
    is_integer_valued: ClassVar[bool] = False

    @staticmethod
    def vector(*arguments: Any) -> Any:
        raise NotImplementedError

    @classmethod
    def exact(cls, *arguments: Any) -> Any:
        with np.errstate(all="ignore"):
            return mpmath.mpf(float(cls.vector(*(np.float64(x) for x in arguments))))

    @classmethod
    def eval(cls, *arguments: sympy.Expr) -> sympy.Expr | None:
        if not all(x.is_number and x.is_finite for x in arguments):
            return None
        digits = 30 + sum(len(str(x)) for x in arguments)
        with mpmath.workdps(digits):
            value = cls.exact(*(mpmath.mpf(x.evalf(digits)) for x in arguments))
            return sympy.Integer(int(value)) if cls.is_integer_valued else sympy.Float(value, 15)

    @classmethod
    def _imp_(cls, *arguments: Any) -> Any:
        """What `sympy.lambdify` calls."""
        return cls.vector(*(np.asarray(x, dtype=np.float64) for x in arguments))

    def _eval_is_extended_nonnegative(self) -> bool:
        return True

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        text = self.tex % tuple(printer._print(x) for x in self.args)
        return text if exp is None else f"{{{text}}}^{{{exp}}}"


class CeilLog2(Computed):
    """⌈log₂ k⌉ of a whole number."""

    tex = r"\lceil \log_2 %s \rceil"
    is_integer_valued = True

    @staticmethod
    def vector(*arguments: Any) -> Any:
        mantissa, exponent = np.frexp(arguments[0])
        return (exponent - (mantissa == 0.5)).astype(mantissa.dtype)

    @classmethod
    def exact(cls, *arguments: Any) -> Any:
        return mpmath.mpf((int(arguments[0]) - 1).bit_length())


class GridSide(Computed):
    """⌊(N L)^(2/p)⌋: the largest k with k^p ≤ (N L)²."""

    tex = r"\lfloor (%s %s)^{2/%s} \rfloor"
    is_integer_valued = True

    @staticmethod
    def vector(*arguments: Any) -> Any:
        width, depth, p = np.broadcast_arrays(*arguments)
        root = np.array((width * depth) ** (2 / p))
        doubtful = np.abs(root - np.rint(root)) <= 1e-12 * root
        root[doubtful] = list(
            map(_grid_side, width[doubtful], depth[doubtful], p[doubtful], strict=True)
        )
        return np.floor(root)

    @classmethod
    def exact(cls, *arguments: Any) -> Any:
        return mpmath.mpf(_grid_side(*arguments))


def _grid_side(width: Any, depth: Any, p: Any) -> int:
    return int(sympy.integer_nthroot((int(width) * int(depth)) ** 2, int(p))[0])


class LogBinomial(Computed):
    tex = r"\log \binom{%s}{%s}"

    @staticmethod
    def vector(*arguments: Any) -> Any:
        total, chosen = (np.asarray(x, dtype=np.float64) for x in arguments)
        return np.maximum(-np.log1p(total) - special.betaln(total - chosen + 1, chosen + 1), 0)

    @classmethod
    def exact(cls, *arguments: Any) -> Any:
        total, chosen = arguments
        if total < _STIRLING_FROM:
            with mpmath.workprec(400):
                return mpmath.log(mpmath.binomial(total, chosen))
        # Stirling's series is right to 40 digits here, and a gamma function would take minutes.
        k = min(chosen, total - chosen)
        with mpmath.workprec(200):
            falling = k * (mpmath.log(total - k) - 1) - (total + 0.5) * mpmath.log1p(-k / total)
            return falling - mpmath.loggamma(k + 1)


class BinomialLevel(Computed):
    """q(K, j, t): the chance of a success at which j or more in K trials have chance exp(-t).

    Past a billion trials it is Hoeffding's q, which is a little smaller and so on the safe side.
    """

    tex = r"q\left(%s, %s, %s\right)"

    @staticmethod
    def vector(*arguments: Any) -> Any:
        trials, successes, t = (np.asarray(x, dtype=np.float64) for x in arguments)
        few = trials <= _LARGEST_BINOMIAL_TRIALS
        shapes = np.where(few, successes, 1), np.where(few, trials - successes + 1, 1)
        with np.errstate(under="ignore"):
            chance = np.exp(-t)
            quantile = special.betaincinv(*shapes, chance)
            # The inverse is wrong at a few large arguments, and near the end of double precision.
            sound = few & (t < 600) & (special.betainc(*shapes, quantile) <= chance * (1 + 1e-7))
        hoeffding = np.fmax(successes / trials - np.sqrt(t / (2 * trials)), 0)
        return np.fmax(np.where(sound, quantile, 0), hoeffding)


class DyadicChain(Computed):
    """min over J ≥ 1 of Σ_(j ≤ J) ρ_j √((2^(jp) - 1)/n) + 2 ρ_J, with ρ_j = (√p 2^(-j-1))^b."""

    tex = r"w_{\mathrm{dyadic}}\left(%s, %s, %s\right)"

    @staticmethod
    def vector(*arguments: Any) -> Any:
        n, p, b = arguments
        return np.exp(_log_dyadic_chain(np.log(n), p, b))

    @classmethod
    def exact(cls, *arguments: Any) -> Any:
        n, p, b = arguments
        return mpmath.exp(float(_log_dyadic_chain(float(mpmath.log(n)), float(p), float(b))))


def _log_dyadic_chain(log_n: Any, p: Any, b: Any) -> Any:
    log_2 = np.log(2)

    def log_radius(level: Any) -> Any:
        return b * (np.log(p) / 2 - (level + 1) * log_2)

    with np.errstate(under="ignore", divide="ignore"):
        # Level j helps exactly when 2^(jp) - 1 < 4 n (2^b - 1)².
        log_cells = np.logaddexp(0, log_n + 2 * np.log(2 * np.expm1(np.minimum(b, 1) * log_2)))
        deepest = np.maximum(np.floor(log_cells / (p * log_2)), 1)
        total = log_2 + log_radius(deepest)
        for level in range(1, int(np.max(deepest)) + 1):
            log_spread = (level * p * log_2 + np.log1p(-np.exp2(-level * p)) - log_n) / 2
            term = np.where(level <= deepest, log_radius(level) + log_spread, -np.inf)
            total = np.logaddexp(total, term)
    return total


def users_complexity(function: Callable[[float], float]) -> type[Computed]:
    """A user's bound on the Rademacher complexity, as a function of the number of points."""

    def checked(size: float) -> float:
        value = function(float(size))
        if not (isinstance(value, Real | sympy.Float) and 0 <= float(value) < np.inf):
            raise ValueError(f"rademacher({size:g}) must be finite and at least 0, got {value!r}")
        return float(value)

    class Rademacher(Computed):
        tex = r"\mathcal{R}_{%s}"

        @staticmethod
        def vector(*arguments: Any) -> Any:
            return np.vectorize(checked, otypes=[np.float64])(arguments[0])

    return Rademacher
