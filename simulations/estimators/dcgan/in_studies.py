"""How `ImageGAN` describes itself to a study."""

from collections.abc import Callable
from typing import Any

from simulations.devices import check_device, one_torch_thread
from simulations.estimators.protocol import unfitted_copy
from simulations.estimators.timing import seconds_for_steps
from simulations.validation import Array


class InStudies:
    """The hooks of `simulations.estimators.protocol`."""

    def estimated_attributes(self) -> tuple[str, ...]:
        """Name the parameters that `fit` estimates. A study refuses a metric of any other.

        Returns
        -------
        tuple of str
            Empty, as the fit is a law to sample from.
        """
        return ()

    def for_study(self) -> Any:
        """Give the estimator that a study uses, which leaves the progress bar to the study.

        Returns
        -------
        ImageGAN
            An unfitted copy.
        """
        return unfitted_copy(self, progress=False)

    def check_can_fit(self: Any, X: Array, stack_width: int) -> None:
        """Raise a ValueError for settings that a fit would refuse. Nothing is trained.

        Parameters
        ----------
        X : ndarray, shape (n, p)
            A data set of the study.
        stack_width : int
            How many fits train side by side.
        """
        # Checkpoints need a seed, which the study gives later.
        unfitted_copy(self, random_state=0).plan(len(X))

    def check_device(self: Any) -> None:
        """Raise a ValueError if torch cannot use the estimator's `device` on this machine."""
        check_device(self.device)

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
            From n to the seconds that one fit takes. That hardly depends on n.
        """

        def train(steps: int) -> None:
            with one_torch_thread():
                brief = unfitted_copy(self, steps=steps, checkpoints=None, callback=None)
                brief.fit(X[: self.batch_size])

        seconds = seconds_for_steps(train, self.steps)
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
        return dict(self.plan(len(X)).model_dump())
