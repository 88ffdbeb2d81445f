import numpy as np
import pytest

import simulations as sim


@pytest.mark.parametrize(
    ("n", "p", "depth"), [(1, 2, 2), (2, 1, 2), (5, 1, 3), (60, 1, 2), (101, 2, 6), (90, 4, 20)]
)
def test_the_network_has_the_sample_s_law_and_the_size_of_3_1(n, p, depth):
    points = np.random.default_rng(n).normal(size=(n, p)).round(1)
    generator = sim.proof_generator(points, error=0.01, depth=depth)

    def capacity(width):
        return (width - p - 1) / 2 * ((width - p - 1) // (6 * p)) * (depth // 2) + 2

    assert generator.depth <= depth
    assert generator.width <= next(w for w in range(7 * p + 1, 999) if capacity(w) >= n)
    values = ((np.arange(300 * n) + 0.5) / (300 * n))[:, None]
    for weights, biases in generator.layers:
        outputs = values @ weights.T + biases
        values = outputs.clip(0)
    np.testing.assert_allclose(generator((np.arange(300 * n) + 0.5) / (300 * n)), outputs)
    assert sim.wasserstein(outputs, points) <= 1.2 * generator.error + 1e-12 <= 0.01
    steepest = np.linalg.norm(np.diff(outputs, axis=0), axis=1).max() * 300 * n
    assert steepest <= generator.lipschitz * (1 + 1e-6) + 1e-9
    assert generator.least_spectral_bound <= generator.spectral_bound <= generator.radius


def test_a_smaller_error_needs_larger_weights():
    """A Λ-Lipschitz image of the uniform law stays 1/(4Λ) from two equal atoms 1 apart."""
    for error in 1e-2, 1e-4:
        generator = sim.proof_generator([0, 1], error)
        reached = sim.wasserstein(generator.sobol(2**20), [0, 1])
        assert reached == pytest.approx(1 / (4 * generator.lipschitz), rel=0.01)
        assert generator.error == pytest.approx(reached, rel=0.01)
        assert generator.radius > 0.05 / error


def test_what_cannot_be_built_is_refused():
    points = np.random.default_rng(0).random((300, 2))
    with pytest.raises(ValueError, match=r"\(3.1\) asks for a width of 89"):
        sim.proof_generator(points, 0.1, width=88)
    with pytest.raises(ArithmeticError, match="rounding"):
        sim.proof_generator(points, 1e-12)
