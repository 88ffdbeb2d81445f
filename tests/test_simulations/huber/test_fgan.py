import numpy as np
import pytest
import torch
from scipy import optimize, stats

import simulations as sim
from simulations.estimators.fgan.discriminators import discriminators_for, project_rows
from simulations.estimators.fgan.divergences import DIVERGENCES


def contaminated(p, n, shift, spread=1, seed=0):
    X = sim.Gaussian(p).sample(n, seed)
    X[: n // 5] = shift + spread * X[: n // 5]
    return X, X[n // 5 :]


@pytest.mark.parametrize("name", DIVERGENCES)
def test_slopes_are_the_derivatives_of_the_payoffs(name):
    divergence, v = DIVERGENCES[name], torch.linspace(-3, 3, 13, dtype=float, requires_grad=True)
    for payoff, slope in (
        (divergence.real, divergence.real_slope),
        (divergence.fake, divergence.fake_slope),
    ):
        (gradient,) = torch.autograd.grad(payoff(v).sum(), v)
        assert torch.allclose(gradient / gradient[6], slope(v.detach()))


@pytest.mark.parametrize("discriminator", ["default", "linear", "ramp", "relu-sigmoid"])
def test_the_generators_gradient_is_autograds(discriminator):
    options = {"discriminator": discriminator, "batch_size": 16, "one_sided": False}
    rng, X = np.random.default_rng(0), sim.Gaussian(3).sample(16, 0)
    game = sim.JSGAN(**options).plan(X)
    critic = discriminators_for(game, [X], [rng])
    points = torch.tensor(rng.standard_normal((1, 3, 32)), dtype=torch.float32)
    for _ in range(30):
        critic.respond(points)
    step = 1e-3 * torch.eye(3)[:, None, :, None]
    values = [
        [-game.divergence.fake(critic.logits(points + s * own)[0, 0, 16:]) / 16 for s in (1, -1)]
        for own in step
    ]
    differences = torch.stack([(ahead - behind) / 2e-3 for ahead, behind in values])
    assert (critic.respond(points)[1][0] / 2 - differences).abs().quantile(
        0.9
    ) < 2e-3 * differences.abs().max()


def test_rows_are_projected_onto_the_nearest_point_of_the_ball():
    rows = torch.tensor([[[3.0, -1.0, 0.2], [0.1, 0.2, -0.3], [2.0, 2.0, -2.0]]])
    project_rows(rows, 3)
    assert rows[0].numpy() == pytest.approx(
        np.array([[2.5, -0.5, 0], [0.1, 0.2, -0.3], [1, 1, -1]])
    )


def test_norm_bounds_hold_throughout():
    X = contaminated(3, 64, 4)[0]
    bounds = {"input_bound": 0.5, "hidden_bound": 0.7, "output_bound": 0.2}
    game = sim.JSGAN(discriminator="relu-sigmoid", intercepts=False, **bounds).plan(X)
    critic = discriminators_for(game, [X], [np.random.default_rng(0)])
    for _ in range(40):
        critic.respond(torch.tensor(np.vstack([X, sim.Gaussian(3).sample(512, 1)]).T[None]).float())
    first, hidden, last = critic.network.weights
    sizes = first.norm(dim=2).max(), hidden.abs().sum(2).max(), last.abs().sum()
    assert [float(size) for size in sizes] == pytest.approx(list(bounds.values()), rel=1e-4)
    assert not any(bias.any() for bias in critic.network.biases)


@pytest.mark.parametrize("divergence", DIVERGENCES)
def test_far_outliers_cost_nothing(divergence):
    X, inliers = contaminated(4, 2001, 6)
    X[0] = 1e300
    gan = sim.FGAN(divergence, random_state=0).fit(X)
    assert gan.location_ == pytest.approx(inliers.mean(axis=0), abs=0.02)
    assert gan.covariance_ == pytest.approx(np.cov(inliers.T), abs=0.03)


@pytest.mark.parametrize(("one_sided", "cap"), [(True, 0), (False, np.inf)])
def test_the_fit_is_the_minimiser_of_the_divergence_by_quadrature(one_sided, cap):
    x = np.linspace(-8, 11, 4000)
    data = 0.8 * stats.norm.pdf(x) + 0.2 * stats.norm.pdf(x, 2.5)

    def divergence(location):
        model = stats.norm.pdf(x, location)
        logit = np.minimum(np.log(data / model), cap)
        return -(data * np.logaddexp(0, -logit) + model * np.logaddexp(0, logit)).sum()

    best = optimize.minimize_scalar(divergence, bounds=(0, 1)).x
    X = np.concatenate(
        [stats.norm.ppf((np.arange(n) + 0.5) / n, m) for n, m in ((40_000, 0), (10_000, 2.5))]
    )
    gan = sim.JSGAN(scatter="identity", one_sided=one_sided, random_state=0).fit(X)
    assert gan.location_[0] == pytest.approx(best, abs=0.025)


def test_without_a_hidden_layer_the_fit_is_the_contaminated_mean():
    X, inliers = contaminated(4, 4000, 4)
    for discriminator, rows in ("linear", X), ("sigmoid", inliers):
        gan = sim.JSGAN(scatter="identity", discriminator=discriminator, random_state=0).fit(X)
        assert gan.location_ == pytest.approx(rows.mean(axis=0), abs=0.05)


def test_relu_units_without_intercepts_match_the_mean_absolute_value():
    X = contaminated(1, 4000, 0, spread=6)[0]
    options = {
        "discriminator": "relu",
        "intercepts": False,
        "input_bound": 1,
        "assume_centered": True,
    }
    gan = sim.JSGAN(**options, random_state=0).fit(X)
    assert gan.covariance_.item() == pytest.approx(np.pi / 2 * np.abs(X).mean() ** 2, rel=0.08)


def test_rivals_free_the_logistic_tv_gan_from_the_first_hill():
    X = contaminated(4, 4000, 8)[0]
    options = {
        "scatter": "identity",
        "discriminator": "linear",
        "location_init": 1,
        "random_state": 0,
    }
    one, several = (
        np.linalg.norm(sim.TVGAN(rivals=r, **options).fit(X).location_) for r in (1, None)
    )
    assert several < 0.9 < 1.8 < one


def test_a_member_of_a_stack_does_not_depend_on_the_others():
    X, Y, Z = (contaminated(2, 600, shift)[0] for shift in (3, 2, 9))
    stacks = [[sim.JSGAN(random_state=seed) for seed in (0, other)] for other in (1, 2)]
    assert (
        sim.JSGAN.fit_side_by_side(stacks[0], [X, Y])
        == sim.JSGAN.fit_side_by_side(stacks[1], [X, Z])
        == [True, True]
    )
    assert np.array_equal(stacks[0][0].covariance_, stacks[1][0].covariance_)


@pytest.mark.parametrize(
    ("options", "scale", "message"),
    [
        ({"location_init": 1.5, "learning_rate": 1e-5, "max_steps": 2000}, 1, "raise max_steps"),
        ({"discriminator": "sigmoid", "location_init": 100}, 1, "stalled"),
        ({"scatter": "identity"}, 1000, "covariance I"),
        ({"learning_rate": 50}, 1, "blew up|stalled"),
    ],
)
def test_a_fit_that_has_not_settled_raises_and_gives_no_estimate(options, scale, message):
    gan = sim.JSGAN(random_state=0, **options)
    with pytest.raises(sim.ConvergenceError, match=message):
        gan.fit(scale * sim.Gaussian(3).sample(3000, 0))
    assert not hasattr(gan, "location_")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"divergence": "chi"}, "divergence must be"),
        ({"discriminator": "tanh"}, "discriminator must be"),
        ({"output_bound": 1}, "talk's discriminators"),
        ({"scatter": "identity", "assume_centered": True}, "nothing to fit"),
        ({"max_steps": 10}, "at least 2000"),
        ({"covariance_init": -1}, "positive definite"),
        ({"width": 10**9}, "GiB"),
        ({"device": "abacus"}, "device must be"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(ValueError, match=message):
        sim.FGAN(**options).fit(sim.Gaussian(2).sample(50, 0))


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_gpu_agrees_with_the_cpu():
    X = contaminated(4, 2000, 6)[0]
    cpu, gpu = (sim.JSGAN(device=device, random_state=0).fit(X) for device in ("cpu", "cuda"))
    assert gpu.covariance_ == pytest.approx(cpu.covariance_, abs=0.02)
