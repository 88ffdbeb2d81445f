"""Scrambled Sobol points."""

from scipy.stats import qmc

from simulations.validation import Array, Seed, random_generator, whole_number

_BITS = 30


def sobol_points(count: int, dimension: int, random_state: Seed = 0) -> Array:
    """The first `count` points, inside the open unit cube. Powers of two are the most even."""
    count = whole_number("n", count)
    engine = qmc.Sobol(dimension, bits=_BITS, rng=random_generator(random_state))
    # The half step keeps points off 0, where inverse distribution functions are infinite.
    return engine.random_base2((count - 1).bit_length())[:count] + 2.0 ** -(_BITS + 1)
