import itertools

import numpy as np
import pytest
from scipy import stats

import simulations as sim
from simulations.estimators.momgan.training import batches as draws
from simulations.estimators.momgan.training.batches import latent_batches, real_batches

ROWS = np.arange(103.0)[:, None]


def drawn_blocks(count=600, **options):
    settings = sim.MoMGAN(5, batch_size=20, **options).plan(ROWS)[0]
    reshuffle = {"deep": draws.rows_spread_in_space, "clipped": draws.shuffled_rows}[
        settings.critic
    ]
    stream = real_batches([ROWS], [settings], [np.random.default_rng(0)], reshuffle)
    batches = itertools.islice(stream, count)
    return np.array([batch.view(5, 4).numpy() for batch in batches]).astype(int)


@pytest.mark.parametrize("critic", ["deep", "clipped"])
def test_reshuffled_blocks_are_disjoint_and_use_all_rows_alike(critic):
    blocks = drawn_blocks(critic=critic)
    assert all(len(np.unique(batch)) == 20 for batch in blocks)
    assert stats.chisquare(np.bincount(blocks[:, 0].ravel(), minlength=103)).pvalue > 1e-3


@pytest.mark.parametrize("critic", ["deep", "clipped"])
@pytest.mark.parametrize("partition", ["fixed", "ordered"])
def test_fixed_blocks_keep_their_rows_and_drop_the_remainder(critic, partition):
    blocks = drawn_blocks(critic=critic, partition=partition)
    members = [np.unique(blocks[:, k]) for k in range(5)]
    assert [len(rows) for rows in members] == [20] * 5
    assert len(np.unique(blocks)) == 100
    assert np.array_equal(np.concatenate(members), np.arange(100)) == (partition == "ordered")


def drawn_latents(gan):
    batches = latent_batches(gan.plan(ROWS)[0], [np.random.default_rng(0)])
    return np.concatenate([batch.ravel() for batch in itertools.islice(batches, 50)])


def test_fixed_latents_are_m_in_all():
    assert len(np.unique(drawn_latents(sim.MoMGAN.theorem()))) == 103
    assert len(np.unique(drawn_latents(sim.MoMGAN(fixed_latents=700)))) == 700


@pytest.mark.parametrize(
    ("critic", "law"), [("ridge", stats.uniform(-1, 2)), ("clipped", stats.norm())]
)
def test_fresh_latents_follow_their_law(critic, law):
    assert stats.kstest(drawn_latents(sim.MoMGAN(critic=critic)), law.cdf).pvalue > 1e-3


def test_algorithm_1_draws_every_ordered_pair_of_rows_equally_often():
    pairs = draws._distinct_rows(np.random.default_rng(0).random((60_000, 2)), 4)
    counts = np.bincount(4 * pairs[:, 0] + pairs[:, 1], minlength=16).reshape(4, 4)
    np.testing.assert_allclose(counts, 5000 * (1 - np.eye(4)), rtol=0.05)
