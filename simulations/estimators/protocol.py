"""What a study needs of an estimator, and the optional hooks by which one describes itself.

An estimator needs `fit(X)` alone. It may have any of the following, and inherits from nothing to do
so. `X` is an array (n, p), as the study drew it. docs/studies.md has an example.

In a study

``check_can_fit(X, stack_width)``
    Raises a ValueError if `stack_width` fits to data like `X` would be refused. It trains nothing.
``check_device()``
    Raises a ValueError if this machine cannot do the fit. A cluster's client does not ask.
``for_study()``
    Gives the estimator that a study uses in its place, and leaves this one as it is.
``caption()``
    A few words for a figure's caption, in clauses between commas. The default is `str`.
``resolved_settings(X)``
    A mapping to store with each run. It is asked after `fit(X)`, even one that diverged. A whole
    number under "blocks" is the K of the study's tables.
``fit_side_by_side(estimators, data)``
    A static method that fits each estimator to its own array, and says which converged. A member's
    result may depend on its place in the stack, but not on the other members.
``can_fit_side_by_side()``
    Whether that holds for these settings. The default is True.
``estimate_cost(X, stack_width)``
    For a dry run: a function from n to the seconds that a stack of this width takes.
``estimated_attributes()``
    The names, such as "location_", of what `fit` estimates from the data.
``save(path)`` and the class method ``load(path)``
    Write and open the fit as one safetensors file, so that a study can keep it.
``takes_clean_data``
    True if it is to be fitted to the sample before contamination, and drawn as a reference.
``fits_instantly``
    True if `fit` takes no time. Several seeds then go to a worker together.

In `momgan fit`

``presets``
    For a word of `--method`, the options that the word fixes.
``describe_fit()``
    A few words on the finished fit.
``review(X)``
    A `FitReview` of a fitted generator.

`fit_side_by_side`, `estimate_cost` and `estimated_attributes` speak for one `fit`. A subclass that
overrides `fit` does not inherit them.
"""

import copy
import inspect
from collections.abc import Callable
from typing import Any, Protocol, runtime_checkable

from sklearn.base import RegressorMixin
from sklearn.pipeline import Pipeline

from simulations.validation import Array

_OF_A_FIT = "_sampling_rng", "_history"
_SPEAK_FOR_ONE_FIT = "fit_side_by_side", "estimate_cost", "estimated_attributes"


@runtime_checkable
class Estimator(Protocol):
    """Anything with `fit(X)`. A study fits a copy, after setting its `random_state` if it has one.

    The distances also need `sample(count)`. A scikit-learn regressor is given X and y.
    `help(simulations.estimators.protocol)` lists the optional hooks.

    Examples
    --------
    >>> class Centre:
    ...     def fit(self, X):
    ...         self.location_ = X.mean(axis=0)
    >>> isinstance(Centre(), Estimator)
    True
    """

    def fit(self, X: Array, /) -> object:
        """Learn from the data. Raise a `FloatingPointError` if the fit diverges.

        Parameters
        ----------
        X : ndarray, shape (n, p)
            A row for each observation.

        Returns
        -------
        object
            Anything. A study goes on with the estimator itself.
        """


def hook(piece: object, name: str) -> Callable[..., Any] | None:
    """A piece's optional method, or None if it has none that holds for it."""
    found = _own(piece, name)
    if not callable(found) or (name in _SPEAK_FOR_ONE_FIT and _overrides_fit(piece, name)):
        return None
    return found  # type: ignore[no-any-return]


def ask(piece: object, name: str, *arguments: Any, default: Any = None) -> Any:
    """What a piece's optional method gives, or `default` if it has none."""
    found = hook(piece, name)
    return default if found is None else found(*arguments)


def says(piece: object, name: str) -> bool:
    """Whether a piece has an optional flag, and that is true."""
    flag = _own(piece, name)
    return not callable(flag) and bool(flag)


def is_stacked(estimator: object) -> bool:
    return bool(
        hook(estimator, "fit_side_by_side") and ask(estimator, "can_fit_side_by_side", default=True)
    )


def can_save(estimator: object) -> bool:
    return bool(hook(estimator, "save") and hook(type(estimator), "load"))


def unfitted_copy[T](estimator: T, **changes: Any) -> T:
    """Unlike scikit-learn's `clone`, it keeps what a subclass's own constructor has set."""
    adapted = copy.copy(estimator)
    for name in [name for name in vars(adapted) if name.endswith("_") or name in _OF_A_FIT]:
        delattr(adapted, name)
    vars(adapted).update(changes)
    return adapted


def is_regressor(estimator: object) -> bool:
    return isinstance(estimator, RegressorMixin) or (
        isinstance(estimator, Pipeline) and is_regressor(estimator[-1])
    )


def _own(piece: object, name: str) -> Any:
    """A wrapper that passes on attributes must not be taken for the estimator inside it."""
    found = getattr(piece, name, None)
    may_be_passed_on = found is not None and hasattr(type(piece), "__getattr__")
    return None if may_be_passed_on and _defined(piece, name) is None else found


def _defined(owner: object, name: str) -> object:
    return inspect.getattr_static(owner, name, None)


def _overrides_fit(estimator: object, name: str) -> bool:
    """Whether its `fit` differs from that of the first ancestor to have both a `fit` and this hook.

    That need not be the class that defines the hook, which may be a mixin.
    """
    for ancestor in reversed(type(estimator).__mro__):
        if _defined(ancestor, name) is _defined(estimator, name) and _defined(ancestor, "fit"):
            return _defined(ancestor, "fit") is not _defined(estimator, "fit")
    return False
