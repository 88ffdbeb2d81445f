"""A stacked replica takes the steps of a plain model trained by autograd on the same draws."""

import numpy as np
import pytest
import torch
from scipy import optimize
from torch import nn

import simulations as sim
from simulations.estimators.momgan.critics import batch_blocks, ramps, ridge
from simulations.estimators.momgan.critics import deep as critics
from simulations.estimators.momgan.critics.module import ModuleCritic
from simulations.estimators.momgan.parts import Parts
from simulations.estimators.momgan.training import trainer
from simulations.nn.networks import StackedNetwork, plain_layers, spread_layers
from simulations.nn.optimisers import Adam, project_weights

CPU, MEDIAN = torch.device("cpu"), sim.Median()


@pytest.fixture(autouse=True)
def double_precision(monkeypatch):
    """RMSProp scales rounding noise up to whole steps, so single precision hides small faults."""
    monkeypatch.setattr(torch, "float32", torch.float64)


def train(data, members, seeds, aggregator=MEDIAN):
    parts = Parts.of({"critic": members[0].critic, "aggregator": aggregator, "generator": None})
    return trainer.train(data, members, seeds, parts)


def plain_model(layers):
    modules = []
    for weight, bias in layers:
        linear = nn.Linear(*weight.shape[::-1], dtype=torch.float64)
        linear.load_state_dict({"weight": torch.tensor(weight), "bias": torch.tensor(bias)})
        modules += [linear, nn.ReLU()]
    return nn.Sequential(*modules[:-1])


def flat(layers):
    return np.concatenate([np.ravel(part) for layer in layers for part in layer])


def flat_tensors(tensors):
    return nn.utils.parameters_to_vector(tensors).detach().numpy()


def settings_for(p=2, n=100, **options):
    return sim.MoMGAN(**options).plan(sim.Uniform(p).sample(n, 0))[0]


def record(monkeypatch, module, name):
    """Copies of the batches that the stream `module.name` gives from now on."""
    batches, make_stream = [], getattr(module, name)

    def recording(*arguments):
        for batch in make_stream(*arguments):
            batches.append(batch.double().numpy().copy())
            yield batch.double()

    monkeypatch.setattr(module, name, recording)
    return batches


def replay(batches, slot):
    return (torch.tensor(batch[slot].T) for batch in batches)


@pytest.mark.parametrize("counts", [(1, 1, 1), (4, 4, 4), (5, 5, 5), (30, 1, 5)])
def test_algorithm_1_matches_a_plain_model(monkeypatch, counts):
    data = [sim.BetaMixture(2).sample(200, seed) for seed in range(3)]

    def members(steps):
        return [settings_for(critic="clipped", blocks=K, steps=steps) for K in counts]

    start = train(data, members(0), [5, 6, 7])
    latent_draws = record(monkeypatch, trainer, "latent_batches")
    real_draws = record(monkeypatch, batch_blocks, "real_batches")
    end = train(data, members(30), [5, 6, 7])

    for slot, blocks in enumerate(counts):
        batch = blocks * min(16 * max(blocks, 4) // blocks, 200 // blocks)
        generator, critic = plain_model(start[slot].generator), plain_model(start[slot].critic)
        generator_optimiser = torch.optim.RMSprop(generator.parameters(), 2e-4)
        critic_optimiser = torch.optim.RMSprop(critic.parameters(), 2e-4)
        latents, reals = replay(latent_draws, slot), replay(real_draws, slot)
        for _ in range(30):
            for _ in range(5):
                median = critic(next(reals)[:batch]).view(blocks, -1).mean(1).median()
                critic_optimiser.zero_grad()
                (critic(generator(next(latents)).detach()).mean() - median).backward()
                critic_optimiser.step()
                for weight in critic.parameters():
                    weight.data.clamp_(-0.1, 0.1)
            generator_optimiser.zero_grad()
            (-critic(generator(next(latents))).mean()).backward()
            generator_optimiser.step()

        stacked = flat(end[slot].generator)
        assert np.abs(stacked - flat(start[slot].generator)).max() > 3e-3
        np.testing.assert_allclose(stacked, flat_tensors(generator.parameters()), atol=1e-8)
        np.testing.assert_allclose(
            flat(end[slot].critic), flat_tensors(critic.parameters()), atol=1e-8
        )


@pytest.mark.parametrize("bounded", [False, True])
def test_the_deep_critic_has_the_gradient_of_its_stated_loss(monkeypatch, bounded):
    real_draws = record(monkeypatch, batch_blocks, "real_batches")
    frame_draws = record(monkeypatch, critics, "sobol_latents")
    data = [sim.Uniform(2).sample(100, seed) for seed in range(2)]
    settings = settings_for(critic="deep", blocks=5, bounded=bounded)
    stacked = sim.DeepCritic().start(
        data, [settings] * 2, np.random.default_rng(0).spawn(2), MEDIAN
    )
    fake = torch.tensor(np.random.default_rng(1).uniform(-1, 1, (2, 2, 40)))
    # Rescaled so that some of its values pass ±1.
    values = stacked.network.forward(fake)[0]
    stacked.network.biases[-1] -= values.mean(2, keepdim=True)
    for part in stacked.network.weights[-1], stacked.network.biases[-1]:
        part /= values.std(2, keepdim=True)
    model = plain_model(stacked.network.snapshot(1))
    given_slopes = stacked.respond([], fake, pace=1.0)

    def critic(points):
        return model(points).clamp(-1, 1) if bounded else model(points)

    def slopes(points):
        points = points.clone().requires_grad_()
        return torch.autograd.grad(critic(points).sum(), points, create_graph=True)[0]

    blocks = next(replay(real_draws, 1)).view(5, -1, 2)
    median = critic(blocks).mean((1, 2)).median(0)
    frame = 1.1 * next(replay(frame_draws, 1))
    penalty = sum(
        slopes(x).square().sum(1).mean() for x in (blocks[median.indices], fake[1].T, frame, frame)
    )
    np.testing.assert_allclose(given_slopes[1].T, slopes(fake[1].T).detach(), atol=1e-9)
    (critic(fake[1].T).mean() - median.values + penalty / 4).backward()
    stacked.network.parameters.copy_(stacked.network.gradient)
    expected = flat_tensors(parameter.grad for parameter in model.parameters())
    np.testing.assert_allclose(flat(stacked.network.snapshot(1)), expected, atol=1e-9)


@pytest.mark.parametrize("bounded", [False, True])
def test_the_ridge_critic_is_the_relu_network_that_it_claims_to_be(bounded):
    rng = np.random.default_rng(0)
    data, fake = rng.uniform(-1, 1, (53, 2)), torch.tensor(rng.uniform(-1.2, 1.2, (400, 2)))
    settings = settings_for(n=53, blocks=5, partition="ordered", bounded=bounded, directions=4)
    stacked = sim.RidgeCritic().start([data], [settings], [rng], MEDIAN)
    given = stacked.respond([], fake.T[None], 1.0)
    directions = torch.tensor(ramps.direction_fans(2, 4)[0])
    stretch = 32 / directions.abs().sum(1)

    def features(points):
        t = (32 + points @ directions.T * stretch)[..., None]
        hinges = (t - torch.arange(65)).relu()
        if not bounded:
            hinges = torch.cat([t, hinges[..., 1:-1], 0 * t], dim=-1)
        return hinges[..., :-1] - hinges[..., 1:]

    # At the first step every block scores zero, so the median may be any of them.
    fake.requires_grad_()
    misfits = []
    for block in torch.tensor(data[:50]).view(5, 10, 2):
        gap = (features(block).mean(0) - features(fake).mean(0)).detach()
        slopes = (gap @ torch.tensor(ridge._gain_matrix())).clamp(-1, 1)
        value = (features(fake) * slopes / stretch[:, None]).sum()
        misfits.append((torch.autograd.grad(value, fake)[0] - given[0].T).abs().max().item())
    assert sorted(misfits)[0] < 1e-4 < 0.1 < sorted(misfits)[1]


@pytest.mark.parametrize("critic", ["ridge", "deep", "clipped"])
@pytest.mark.parametrize("partition", ["reshuffled", "fixed"])
def test_members_that_differ_in_k_and_n_train_as_they_do_alone(monkeypatch, critic, partition):
    record(monkeypatch, trainer, "latent_batches")
    record(monkeypatch, critics, "sobol_latents")
    shapes = (21, 1500), (1, 1500), (600, 1300), (77, 1400), (77, 1500), (700, 1500), (520, 1600)
    data = [2 * sim.BetaMixture(2).sample(n, 0) - 1 for _, n in shapes]
    options = {"critic": critic, "partition": partition, "frame": "box", "steps": 4}
    members = [settings_for(n=1600, blocks=K, screen=False, **options) for K, _ in shapes]
    together = [flat(own.generator) for own in train(data, members, [0] * len(data))]
    for points, settings, stacked in zip(data, members, together, strict=True):
        (alone,) = train([points], [settings], [0])
        np.testing.assert_allclose(stacked, flat(alone.generator), atol=1e-7)
    assert np.abs(together[0] - together[4]).max() > 1e-6, "K makes no difference that this sees"


@pytest.mark.parametrize(
    ("critic", "blocks"), [("ridge", 7), ("ridge", 600), ("deep", 7), ("clipped", 7)]
)
@pytest.mark.parametrize("bounded", [False, True])
def test_weighting_the_median_block_is_choosing_it(monkeypatch, critic, blocks, bounded):
    record(monkeypatch, trainer, "latent_batches")
    record(monkeypatch, critics, "sobol_latents")
    data = [2 * sim.BetaMixture(2).sample(n, 0) - 1 for n in (1300, 1290, 100 + 2 * blocks)]
    options = {"critic": critic, "bounded": bounded, "frame": "box", "steps": 6, "screen": False}
    members = [settings_for(n=1300, blocks=blocks, **options)] * 3
    chosen, weighted, mean = (
        np.array([flat(own.generator) for own in train(data, members, [0, 1, 2], aggregator)])
        for aggregator in (MEDIAN, lambda scores: MEDIAN(scores), sim.Mean())
    )
    np.testing.assert_allclose(weighted, chosen, atol=1e-7)
    assert np.abs(mean - chosen).max() > 1e-6


def test_algorithm_1_with_a_trimmed_mean_matches_a_plain_model(monkeypatch):
    data, trimmed = [2 * sim.BetaMixture(2).sample(200, 0) - 1], sim.TrimmedMean()
    members = [[settings_for(critic="clipped", blocks=8, steps=steps)] for steps in (0, 1)]
    (start,) = train(data, members[0], [5], trimmed)
    latent_draws = record(monkeypatch, trainer, "latent_batches")
    real_draws = record(monkeypatch, batch_blocks, "real_batches")
    (end,) = train(data, members[1], [5], trimmed)
    generator, critic = plain_model(start.generator), plain_model(start.critic)
    optimiser = torch.optim.RMSprop(critic.parameters(), 2e-4)
    for real, latents in zip(replay(real_draws, 0), replay(latent_draws, 0), strict=False):
        central = critic(real).view(8, -1).mean(1).sort().values[2:6].mean()
        optimiser.zero_grad()
        (critic(generator(latents).detach()).mean() - central).backward()
        optimiser.step()
        for weight in critic.parameters():
            weight.data.clamp_(-0.1, 0.1)
    assert len(real_draws) == 5
    np.testing.assert_allclose(flat(end.critic), flat_tensors(critic.parameters()), atol=1e-8)


@pytest.mark.parametrize("bounded", [False, True])
def test_a_module_as_critic_takes_the_steps_of_the_deep_critic(monkeypatch, bounded):
    record(monkeypatch, critics, "sobol_latents")
    data = [sim.Uniform(2).sample(100, 0)]
    members = [settings_for(critic="deep", blocks=5, bounded=bounded)]
    ours = sim.DeepCritic().start(data, members, [np.random.default_rng(0)], sim.TrimmedMean())
    rng = np.random.default_rng(0)
    layers = spread_layers([2, 32, 32, 32, 32, 1], rng, hidden_gain=1, output_gain=0.01)
    theirs = ModuleCritic(plain_model(layers)).start(data, members, [rng], sim.TrimmedMean())
    for fake in torch.tensor(np.random.default_rng(1).uniform(-1, 1, (5, 1, 2, 40))):
        with torch.no_grad():
            slopes = [critic.respond([], fake, 1.0) for critic in (ours, theirs)]
        np.testing.assert_allclose(*slopes, atol=1e-9)
    trained = flat_tensors(theirs.snapshot(0).parameters())
    assert np.abs(trained - flat(layers)).max() > 1e-4
    np.testing.assert_allclose(trained, flat(ours.snapshot(0)), atol=1e-7)


def test_adam_matches_torch():
    rng = np.random.default_rng(0)
    network = StackedNetwork([plain_layers([2, 3, 1], rng)], CPU)
    plain = network.parameters.clone().requires_grad_()
    ours, theirs = Adam(network, 0.9), torch.optim.Adam([plain], 0.01, betas=(0.9, 0.99))
    for _ in range(20):
        plain.grad = network.gradient.copy_(torch.tensor(rng.normal(size=len(plain))))
        ours.step(0.01)
        theirs.step()
    np.testing.assert_allclose(network.parameters, plain.detach(), atol=1e-6)


@pytest.mark.parametrize(("radius", "bound"), [(1.0, 0.5), (1.3, 0.6), (9.0, 0.4), (0.5, 9.0)])
def test_projection_finds_the_nearest_point_of_a3(radius, bound):
    layers = plain_layers([2, 2, 1], np.random.default_rng(4))
    small = [(weight / 100, bias / 100) for weight, bias in layers]
    large = [(3 * weight, bias) for weight, bias in layers]
    network = StackedNetwork([small, large], CPU)
    project_weights(network, settings_for(radius=radius, spectral_bound=bound))

    def room(theta):
        singular = np.linalg.svd(theta[:4].reshape(2, 2), compute_uv=False)
        return [radius - np.linalg.norm(theta), *bound - singular, bound - np.hypot(*theta[6:8])]

    nearest = optimize.minimize(
        lambda theta: ((theta - flat(large)) ** 2).sum(),
        flat(small),
        constraints={"type": "ineq", "fun": room},
        tol=1e-12,
    )
    np.testing.assert_allclose(flat(network.snapshot(1)), nearest.x, atol=2e-3)
    np.testing.assert_allclose(flat(network.snapshot(0)), flat(small), rtol=1e-6)
