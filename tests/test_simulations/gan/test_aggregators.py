import numpy as np
import pytest
import torch
from scipy import optimize, stats

import simulations as sim

SHIPPED = [sim.Median(), sim.Mean(), sim.TrimmedMean(), sim.TrimmedMean(0.5), sim.Catoni()]
TARGET = sim.HolderTarget(1)
POINTS = TARGET.sample(200, 0)


def scores_of(blocks):
    return torch.tensor(np.random.default_rng(blocks).standard_t(2, (3, 20, blocks)))


@pytest.mark.parametrize("aggregator", SHIPPED, ids=repr)
@pytest.mark.parametrize("blocks", [1, 2, 3, 8, 21])
def test_weights_add_up_to_one_and_ignore_the_scale_and_the_other_fits(aggregator, blocks):
    scores = scores_of(blocks)
    weights = aggregator(scores)
    assert weights.min() >= 0
    np.testing.assert_allclose(weights.sum(-1), 1)
    np.testing.assert_allclose(aggregator(1e-6 * scores + 3e-6), weights, atol=1e-9)
    np.testing.assert_allclose(aggregator(scores[1, 2]), weights[1, 2])
    np.testing.assert_allclose(aggregator(0 * scores).sum(-1), 1)


@pytest.mark.parametrize("aggregator", SHIPPED, ids=repr)
@pytest.mark.parametrize("blocks", [2, 5, 8, 21])
def test_each_withstands_as_many_blocks_as_it_says(aggregator, blocks):
    scores, most = scores_of(blocks).float(), aggregator.withstands(blocks)
    for sign in 1, -1:
        scores[..., :most] = sign * 1e9
        assert aggregator(scores)[..., :most].sum() == 0
    harmed = []
    for sign in 1, -1:
        scores[..., : most + 1] = sign * 1e9
        harmed.append(aggregator(scores)[..., : most + 1].sum() > 0)
    assert any(harmed)


@pytest.mark.parametrize("share", [0, 0.1, 0.25, 0.4])
def test_the_trimmed_mean_is_scipys(share):
    scores = scores_of(21)
    mean = (sim.TrimmedMean(share)(scores) * scores).sum(-1)
    np.testing.assert_allclose(mean, stats.trim_mean(scores.numpy(), share, axis=-1))


def test_catonis_weights_are_the_derivatives_of_its_root():
    def influence(x):
        size = np.minimum(np.abs(x), 1)
        return -np.sign(x) * np.log(1 - size + size**2 / 2)

    def centre(values, reach):
        return optimize.brentq(lambda m: influence((values - m) / reach).sum(), -5, 5, xtol=1e-14)

    for scores in scores_of(21)[0].numpy():
        reach = 2.5 * stats.median_abs_deviation(scores, scale="normal")
        moves = [centre(scores + 1e-6 * unit, reach) - centre(scores, reach) for unit in np.eye(21)]
        np.testing.assert_allclose(sim.Catoni()(torch.tensor(scores)) * 1e-6, moves, atol=1e-10)


def test_the_median_of_means_of_a_tensor_has_the_gradient_of_its_block():
    values = torch.tensor(np.random.default_rng(0).normal(size=(23, 1)), requires_grad=True)
    median = sim.median_of_means(values, 5)
    assert median.item() == sim.median_of_means(values.detach().numpy()[:, 0], 5)
    assert torch.autograd.gradcheck(lambda x: sim.median_of_means(x, 5), values)


def test_robust_aggregators_resist_outliers_at_any_distance_and_the_mean_does_not():
    clean = TARGET.sample(1024, 0)
    data = [
        sim.Outliers(sim.FarCluster(distance=distance), count=5).contaminate(clean, 0)
        for distance in (10, 1000)
    ]
    truth, errors = TARGET.sobol(2**14), {}
    for word in "trimmed", "catoni", "mean":
        gans = [sim.MoMGAN(21, screen=False, aggregator=word, random_state=0) for _ in data]
        sim.fit_stack(gans, data)
        errors[word] = np.array([sim.wasserstein(gan.sobol(2**14), truth) for gan in gans])
    limit = 1.5 * sim.wasserstein(clean, truth)
    assert max(*errors["trimmed"], *errors["catoni"]) < limit < min(errors["mean"])


@pytest.mark.parametrize(
    ("aggregator", "message"),
    [
        ("trimed", "aggregator"),
        (sim.TrimmedMean, "a function from block scores"),
        (0.25, "a function from block scores"),
        (lambda scores: scores.mean(-1), "one for each score"),
        (lambda scores: np.ones(scores.shape), "a tensor of weights"),
        (torch.ones_like, "add up to 1"),
        (lambda scores: scores.flatten().softmax(0).view_as(scores), "add up to 1"),
        (lambda scores: scores.abs() / scores.abs().sum(-1, keepdim=True), "scores were equal"),
    ],
    ids=range(8),
)
def test_a_faulty_aggregator_is_refused_before_training(aggregator, message, no_training):
    with pytest.raises(ValueError, match=message):
        sim.MoMGAN(aggregator=aggregator).fit(POINTS)


def test_an_aggregator_that_cannot_withstand_the_stated_outliers_is_refused():
    options = {"outliers": 5, "screen": False}
    with pytest.raises(ValueError, match="withstands 2 of K = 21"):
        sim.MoMGAN(aggregator=sim.TrimmedMean(0.1), **options).plan(POINTS)
    assert sim.MoMGAN(aggregator="trimmed", **options).plan(POINTS)[0].blocks == 21


def test_a_member_of_a_stack_does_not_depend_on_the_others_k_or_aggregator():
    def first(other):
        gans = [sim.MoMGAN(9, aggregator="trimmed", critic="deep", steps=5, random_state=0), other]
        sim.fit_stack(gans, [POINTS, POINTS])
        return [gan.sample(9, 0).tolist() for gan in gans]

    shared = {"critic": "deep", "steps": 5, "random_state": 0}
    same = first(sim.MoMGAN(9, aggregator="trimmed", **shared))
    for other in sim.MoMGAN(21, aggregator="trimmed", **shared), sim.MoMGAN(9, **shared):
        own, theirs = first(other)
        assert own == same[0]
        assert theirs != same[1]


def test_a_saved_model_keeps_a_shipped_aggregator_and_never_replaces_the_users(tmp_path):
    def median(scores):
        return sim.Mean()(scores)

    file = tmp_path / "model"
    sim.MoMGAN(aggregator=sim.TrimmedMean(0.4), critic=sim.DeepCritic(), steps=2).fit(POINTS).save(
        file
    )
    loaded = sim.MoMGAN.load(file)
    assert (loaded.aggregator, loaded.critic) == (sim.TrimmedMean(0.4), sim.DeepCritic())
    assert loaded.settings_.aggregator == "trimmed (share = 0.4)"
    (gan := sim.MoMGAN(aggregator=median, steps=2).fit(POINTS)).save(file)
    assert sim.MoMGAN.load(file).sample(5).tolist() == gan.sample(5).tolist()
    with pytest.raises(ValueError, match="your own median"):
        sim.MoMGAN.load(file).fit(POINTS)
