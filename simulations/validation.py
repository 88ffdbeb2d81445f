"""Checks on users' input. Each raises a ValueError that says what was needed and what was given."""

import annotationlib
import difflib
import inspect
import math
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

if TYPE_CHECKING:
    from pydantic import ValidationError

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]
MAX_BYTES = 8 * 2**30
Seed = int | np.random.Generator | np.random.SeedSequence | None


class _NotNumbersError(ValueError, TypeError):
    """Bad input is a ValueError here, and scikit-learn expects a TypeError for this kind."""


def as_real(name: str, values: ArrayLike) -> Array:
    """`values` as a float array, whatever its shape."""
    if np.ma.is_masked(values):
        raise ValueError(f"{name} has masked entries; drop or fill them")
    if hasattr(values, "toarray"):
        raise ValueError(f"{name} must be a dense array, got a sparse one; give {name}.toarray()")
    try:
        if hasattr(values, "select_dtypes"):
            return _frame_as_real(values)
        array = np.asarray(values)
        if array.dtype.kind == "c":
            raise TypeError(f"got {array.dtype}. Complex data not supported")
        if array.dtype.kind in "mM":
            raise TypeError(f"got {array.dtype}")
        return array.astype(np.float64, copy=False)
    except (TypeError, ValueError, OverflowError) as error:
        raise _NotNumbersError(f"{name} must be an array of real numbers: {error}") from error


def _frame_as_real(frame: Any) -> Array:
    for column, dtype in frame.dtypes.items():
        if dtype.kind not in "biuf":
            raise TypeError(f"column {column!r} holds {dtype}; drop it or encode it as numbers")
    array: Array = frame.to_numpy(np.float64, na_value=np.nan)
    return np.ascontiguousarray(array)


def as_finite(name: str, values: ArrayLike) -> Array:
    """`values` as a non-empty float array without NaN or infinity."""
    array = as_real(name, values)
    if array.ndim == 2 and len(array) and not array.size:
        # The wording is scikit-learn's, which its checks look for.
        raise ValueError(
            f"{name} must not be empty, got 0 feature(s) (shape={array.shape}) while a minimum of "
            "1 is required."
        )
    if array.size == 0:
        raise ValueError(f"{name} must not be empty, got shape {array.shape}")
    if not np.isfinite(array).all():
        first = np.argwhere(~np.isfinite(np.atleast_1d(array)))[0].tolist()
        columns = getattr(values, "columns", None)
        place = f"index {first}" if columns is None else f"row {first[0]} of {columns[first[1]]!r}"
        raise ValueError(f"{name} must be finite, got NaN or infinity at {place}")
    return array


def as_points(name: str, values: ArrayLike, p: int | None = None) -> Array:
    """Finite points of shape (n, p). A flat array is n points on the line."""
    array = as_finite(name, values)
    points = array[:, None] if array.ndim == 1 else array
    if points.ndim != 2 or p not in (None, points.shape[1]):
        raise ValueError(f"{name} must have shape (n, {p or 'p'}), got {array.shape}")
    return points


@contextmanager
def whole_fit(*estimators: object) -> Iterator[None]:
    """A fit that is refused or interrupted leaves each estimator as it was.

    One that runs and diverges leaves no estimate, as an earlier one could be taken for its own.
    """
    states = [dict(vars(estimator)) for estimator in estimators]
    try:
        yield
    except BaseException as error:
        has_diverged = isinstance(error, FloatingPointError)
        for estimator, state in zip(estimators, states, strict=True):
            vars(estimator).clear()
            vars(estimator).update(
                {k: v for k, v in state.items() if not (has_diverged and k.endswith("_"))}
            )
        raise


def note_columns(estimator: Any, count: int, names: Iterable[object] | None) -> None:
    """Set scikit-learn's `n_features_in_` and `feature_names_in_`."""
    estimator.n_features_in_ = count
    vars(estimator).pop("feature_names_in_", None)
    if names is not None:
        estimator.feature_names_in_ = np.array([str(name) for name in names], dtype=object)


def as_vector(name: str, values: ArrayLike, p: int) -> Array:
    """p numbers, or one for all."""
    array = as_finite(name, values)
    if array.shape not in ((), (p,)):
        raise ValueError(f"{name} must be a number or have shape ({p},), got {array.shape}")
    return np.broadcast_to(array, p).copy()


def as_covariance(name: str, values: ArrayLike, p: int) -> Array:
    """A positive definite matrix (p, p). A number stands for that multiple of the identity."""
    array = as_finite(name, values)
    check_columns(p)
    matrix = array * np.eye(p) if array.ndim == 0 else array
    if matrix.shape != (p, p):
        raise ValueError(f"{name} must be a number or have shape ({p}, {p}), got {array.shape}")
    if np.diag(matrix).min() > 0:
        scales = np.sqrt(np.diag(matrix))
        unit = matrix / scales / scales[:, None]
        if np.allclose(unit, unit.T) and np.linalg.eigvalsh(unit)[0] > 1e-14:
            return matrix
    raise ValueError(f"{name} must be symmetric and positive definite")


def check_flag(name: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise ValueError(f"{name} must be True or False, got {value!r}")
    return bool(value)


def whole_number(name: str, value: object, least: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, got {value!r}")
    return int(value)


def real_number(name: str, value: object, low: float = -math.inf, high: float = math.inf) -> float:
    """A finite number in [low, high]."""
    number = _as_float(value)
    if not (math.isfinite(number) and low <= number <= high):
        raise ValueError(f"{name} must be a finite number in [{low:g}, {high:g}], got {value!r}")
    return number


def _as_float(value: object) -> float:
    try:
        return float(value) if isinstance(value, Real) else math.nan
    except OverflowError:
        return math.nan


def round_down(number: float) -> int:
    """The nudge keeps 1000 ** (1 / 3) from rounding down to 9."""
    return math.floor(number * (1 + 1e-12))


def positive_number(name: str, value: object) -> float:
    if not 0 < (number := _as_float(value)) < math.inf:
        raise ValueError(f"{name} must be a positive, finite number, got {value!r}")
    return number


def random_generator(random_state: Seed) -> np.random.Generator:
    try:
        return np.random.default_rng(random_state)
    except (TypeError, ValueError) as error:
        raise ValueError(
            "random_state must be None, a non-negative integer or a numpy Generator, "
            f"got {random_state!r}"
        ) from error


def draw_seed(random_state: Seed) -> int:
    """A number that stands for the generator's present state, and so can be stored or sent."""
    return int(random_generator(random_state).integers(2**63))


def check_memory(what: str, estimate: int) -> None:
    if estimate > MAX_BYTES:
        size = Decimal(int(estimate)) / 2**30
        raise ValueError(
            f"{what} would need about {size:{',.1f' if size < 10**9 else '.1e'}} GiB of memory, "
            f"and the limit is {MAX_BYTES >> 30} GiB"
        )


def check_columns(p: int) -> None:
    """For work that holds a few matrices (p, p)."""
    check_memory(f"matrices for {p} columns", 40 * p**2)


def first_problem(error: ValidationError) -> str:
    first = error.errors()[0]
    return f"{'.'.join(map(str, first['loc']))} {first['msg']}".strip()


def check_keys(where: str, given: Iterable[str], known: Collection[str], noun: str = "key") -> None:
    for key in given:
        if key not in known:
            close = difflib.get_close_matches(key, known, n=1)
            hint = (
                f"did you mean {close[0]!r}?" if close else f"it takes {', '.join(known) or 'none'}"
            )
            raise ValueError(f"{where} has no {noun} {key!r}; {hint}")


def check_cell_text(name: str, text: object) -> str:
    """Text that a table can hold."""
    if not (isinstance(text, str) and text.isprintable() and text.strip()[:1] not in "=+-@"):
        raise ValueError(
            f"{name} must be one line of text that does not start with =, +, - or @, which "
            f"spreadsheets would run as a formula, got {text!r}"
        )
    return text


def signature_of(function: Any, follow_wrapped: bool = True) -> inspect.Signature:
    """Annotations stay text, as a user's may name what only a type checker imports."""
    return inspect.signature(
        function, follow_wrapped=follow_wrapped, annotation_format=annotationlib.Format.STRING
    )


def takes_arguments(function: Any, count: int) -> bool:
    try:
        signature_of(function, follow_wrapped=False).bind(*range(count))
    except TypeError:
        return False
    except ValueError:  # Some built-in functions have no signature.
        pass
    return True
