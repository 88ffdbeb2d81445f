"""How `ImageGAN` describes itself to a study."""


class InStudies:
    """The hooks of `simulations.estimators.protocol`."""

    def estimated_attributes(self) -> tuple[str, ...]:
        """None, as the fit is a law to sample from. A study refuses a metric that needs one."""
        return ()
