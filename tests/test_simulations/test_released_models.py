"""Models that the first version saved open whole, and give the samples that it drew from them."""

from pathlib import Path

import numpy as np

import simulations as sim

TESTS = Path(__file__).parent


def test_algorithm_1_keeps_its_gaussian_latents_and_its_critic():
    gan = sim.MoMGAN.load(TESTS / "gan/format_1/clipped.safetensors")
    drawn = np.loadtxt(TESTS / "gan/format_1/clipped.csv", delimiter=",")
    np.testing.assert_allclose(gan.sample(5), drawn, rtol=1e-5)
    assert [weights.shape for weights, _ in gan.critic_layers_] == [(4, 2), (4, 4), (1, 4)]
    assert (gan.critic, gan.aggregator, len(gan.history_)) == ("clipped", "median", 0)


def test_an_image_generator():
    gan = sim.ImageGAN.load(TESTS / "images/format_1/model.safetensors")
    drawn = np.loadtxt(TESTS / "images/format_1/sample.csv", delimiter=",")
    np.testing.assert_allclose(gan.sample(2, 0)[:, ::28], drawn, atol=1e-5)
    assert (gan.blocks, gan.aggregator) == (2, "median")
