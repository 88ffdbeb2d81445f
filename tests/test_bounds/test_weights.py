import numpy as np
import pytest
from scipy import stats

import bounds
import simulations as sim


def forward(weights, x):
    for weight in weights[:-1]:
        x = np.maximum(weight @ x, 0)
    return weights[-1] @ x


def test_constants_of_layers_with_known_singular_values():
    turn = stats.ortho_group.rvs(3, random_state=0)
    layers = [(turn * [4, 2, 2], [0, 0, 6]), (2 * turn[:1], [0])]
    constants = bounds.network_constants(layers)
    assert (constants.r, constants.M, constants.lipschitz) == pytest.approx((8, 4, 8))
    assert (constants.depth, constants.width) == (1, 3)


def test_a_deep_network_s_lipschitz_bound_stays_available_as_a_logarithm():
    constants = bounds.network_constants([1e200 * np.eye(2)] * 101)
    assert constants.log_lipschitz == pytest.approx(101 * 200 * np.log(10))
    assert constants.r == pytest.approx(1e200 * 202**0.5)


def test_the_repaired_lemma_6_1_is_attained_by_a_chain_of_equal_weights():
    near, far = ([np.full((1, 1), weight)] * 4 for weight in (1.5 - 1e-6, 1.5))
    setting = bounds.Setting(**bounds.measured_parameters(far), a=1, x_norm=2)
    change = (forward(far, [2]) - forward(near, [2])).item() / 2e-6
    assert change == pytest.approx(bounds.lemma_6_1(setting, "repaired").value, rel=1e-5)


def test_a_trained_gan_goes_into_the_bounds_without_a_guarantee(base):
    gan = sim.MoMGAN.theorem(3, radius=5, spectral_bound=2, steps=5, random_state=0)
    gan.fit(sim.Uniform(2).sample(30, 0))
    measured = bounds.measured_parameters(gan.critic_layers_, gan.generator_layers_)
    assert (measured["r"], measured["L_D"], measured["L_G"]) == (pytest.approx(5, rel=1e-3), 4, 3)
    assert bounds.lemma_3_2(base, "repaired").is_guarantee
    assert not bounds.lemma_3_2(base.replace(**measured), "repaired").is_guarantee


@pytest.mark.parametrize(
    "layers",
    [
        [],
        None,
        [np.eye(2)],
        [np.eye(2), np.eye(3)],
        [np.eye(2), [[np.nan, 1]]],
        [np.eye(2), [1, 1]],
        [np.eye(2), [[1j, 1]]],
        [(np.eye(2), [1]), np.eye(2)],
    ],
)
def test_bad_layers(layers):
    with pytest.raises(ValueError, match="layer"):
        bounds.network_constants(layers)
