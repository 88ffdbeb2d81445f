"""How `MoMGAN` describes itself to a study, and to `momgan fit`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from simulations.devices import check_device
from simulations.estimators.momgan.parts import Parts
from simulations.estimators.momgan.planning.plan import check_plan
from simulations.estimators.plugins import name_of, titled
from simulations.estimators.protocol import unfitted_copy
from simulations.estimators.timing import seconds_for_steps
from simulations.validation import Array, as_points

if TYPE_CHECKING:
    from simulations.estimators.momgan.review import FitReview

# A caption lists any other option that is set as "name = value".
_IN_WORDS = {
    "blocks", "outliers", "screen", "snap", "partition", "critic", "bounded", "support", "frame",
    "latent_dim", "fixed_latents", "aggregator", "generator", "callback", "progress", "device",
    "random_state",
}  # fmt: skip
_SYMBOLS = {"radius": "r", "spectral_bound": "M"}


class InStudies:
    """The hooks of `simulations.estimators.protocol`."""

    presets: ClassVar = {
        "wgan": {"blocks": 1, "outliers": None, "screen": True, "aggregator": "median"}
    }

    def estimated_attributes(self) -> tuple[str, ...]:
        """Name the parameters that `fit` estimates. A study refuses a metric of any other.

        Returns
        -------
        tuple of str
            Empty, as the fit is a law to sample from.
        """
        return ()

    def for_study(self: Any) -> Any:
        """Give the estimator that a study uses: "auto" takes the box, and snaps nothing.

        What a quantile frame or snapping gained would be credited to the networks.

        Returns
        -------
        MoMGAN
            An unfitted copy.
        """
        frame = "box" if self.frame == "auto" else self.frame
        snap = False if self.snap == "auto" else self.snap
        return unfitted_copy(self, frame=frame, snap=snap, progress=False, random_state=None)

    def check_can_fit(self: Any, X: Array, stack_width: int) -> None:
        """Raise a ValueError for settings that a fit would refuse. Nothing is trained.

        Parameters
        ----------
        X : ndarray, shape (n, p)
            A data set of the study.
        stack_width : int
            How many fits train side by side.
        """
        check_plan(self._options(), as_points("X", X), stack_width)

    def check_device(self: Any) -> None:
        """Raise a ValueError if torch cannot use the estimator's `device` on this machine."""
        check_device(self.device)

    def can_fit_side_by_side(self: Any) -> bool:
        """Say whether a study may train several seeds in one stack.

        Returns
        -------
        bool
            False if it has a module or a callback of the user's.
        """
        return self.callback is None and not Parts.of(self._options()).needs_autograd

    @staticmethod
    def fit_side_by_side(estimators: Sequence[Any], data: Sequence[Array]) -> list[bool]:
        """Fit each estimator to its own data set, in one stack.

        Parameters
        ----------
        estimators : sequence of MoMGAN
            They differ in their seeds alone.
        data : sequence of ndarray
            A data set for each, all of one shape (n, p).

        Returns
        -------
        list of bool
            Which fits converged.
        """
        # Late, as that module imports this one.
        from simulations.estimators.momgan.estimator import fit_stack

        return fit_stack(estimators, data)

    def estimate_cost(self: Any, X: Array, stack_width: int) -> Callable[[int], float]:
        """Time a few steps of training, for a dry run.

        Parameters
        ----------
        X : ndarray, shape (n, p)
            A data set of the study.
        stack_width : int
            How many fits train side by side.

        Returns
        -------
        callable
            From n to the seconds that a whole stack takes. That hardly depends on n.
        """

        def train(steps: int) -> None:
            stack = [unfitted_copy(self, steps=steps, callback=None) for _ in range(stack_width)]
            self.fit_side_by_side(stack, [X] * stack_width)

        seconds = seconds_for_steps(train, self.plan(X)[0].steps)
        return lambda n: seconds

    def resolved_settings(self: Any, X: Array) -> dict[str, Any]:
        """Give the settings that a study stores with each run.

        Parameters
        ----------
        X : ndarray, shape (n, p)
            The data of the fit, which may have diverged.

        Returns
        -------
        dict
            Every option, with no default left open.
        """
        settings = self.settings_ if hasattr(self, "settings_") else self.plan(X)[0]
        return dict(settings.model_dump())

    def caption(self: Any) -> str:
        """Describe the options for a figure's caption.

        Returns
        -------
        str
            K, what protects the fit, the networks, and any other option that is set.
        """
        if self.steps == 0:
            return "the generator before its first step"
        return ", ".join([*_on_defence(self), *_on_networks(self), *_on_other_options(self)])

    def describe_fit(self: Any) -> str:
        """Describe the finished fit in a few words.

        Returns
        -------
        str
            K, the critic and the frame that it used.
        """
        used = self.settings_
        rule = "" if used.aggregator == "median" else f", {used.aggregator} aggregator"
        return f"K = {used.blocks}{rule}, {used.critic} critic, {used.frame} frame"

    def review(self: Any, X: ArrayLike) -> FitReview:
        """Compare the fit with the bulk of its data, as `review_fit` does.

        Parameters
        ----------
        X : array or data frame, shape (n, p)
            The table that it was fitted to.

        Returns
        -------
        FitReview
            The rows set aside, the distant groups kept, and how far the fit is from the bulk.
        """
        # Late, as that module imports this one.
        from simulations.estimators.momgan.review import review_fit

        return review_fit(self, X)


def _on_defence(gan: Any) -> list[str]:
    is_plain = gan.blocks == 1
    parts = [f"K = {_of_n(gan.blocks)}" + ("" if is_plain else f" {gan.partition}")]
    if gan.outliers is not None:
        parts.append(f"told outliers = {_of_n(gan.outliers)}")
    if is_plain:
        return [*parts, "no median, no screening"]
    rule = (
        "the median"
        if name_of(gan.aggregator) == "median"
        else titled(gan.aggregator, "aggregator")
    )
    return [*parts, f"screening and {rule}" if gan.screen else f"{rule} alone, no screening"]


def _on_networks(gan: Any) -> list[str]:
    parts = [f"{titled(gan.critic, 'critic')} ({'bounded' if gan.bounded else 'unbounded'})"]
    is_cube = gan.support is not None and all(np.all(np.equal(gan.support[i], i)) for i in (0, 1))
    held = "the cube" if is_cube else "a box"
    parts.append("free generator" if gan.support is None else f"generator held in {held}")
    if gan.generator is not None:
        parts.append(titled(gan.generator, "generator"))
    if gan.frame == "quantile":
        parts.append("quantile frame")
    if gan.snap is True:
        parts.append("signs and whole numbers kept")
    if gan.latent_dim is not None:
        parts.append(f"latent dimension {gan.latent_dim}")
    if gan.fixed_latents is not None:
        parts.append(f"m = {gan.fixed_latents} fixed latents")
    return parts


def _on_other_options(gan: Any) -> list[str]:
    return [
        f"{_SYMBOLS.get(name, name)} = {f'{value:g}' if isinstance(value, float) else value}"
        for name, value in gan.get_params(deep=False).items()
        if name not in _IN_WORDS and value is not None
    ]


def _of_n(option: object) -> str:
    return f"{getattr(option, '__name__', 'f').strip('<>')}(n)" if callable(option) else str(option)
