"""The reference that every method is set beside."""

from dataclasses import dataclass


@dataclass(frozen=True)
class CleanSample:
    """The reference method: the empirical law of the sample before it was contaminated."""
