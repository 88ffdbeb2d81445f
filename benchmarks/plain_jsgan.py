"""JS-GAN as a plain PyTorch loop, with the settings of Gao, Liu, Yao and Zhu's programs."""

import numpy as np
import torch
from scipy import stats
from torch import nn
from torch.nn.functional import softplus

BATCH = 500


def play(X, discriminator, parameter, generate, rates, steps, epochs, decay_every=None):
    """`steps` of the discriminator, then of the generator. The last 25 epochs are averaged."""
    optimisers = [
        torch.optim.SGD(discriminator.parameters(), rates[0]),
        torch.optim.SGD([parameter], rates[1]),
    ]
    ends, count = [], 0
    for epoch in range(1, epochs + 1):
        for rows in torch.randperm(len(X)).split(BATCH):
            fake = generate(torch.randn(BATCH, X.shape[1])).detach()
            loss = softplus(-discriminator(X[rows])).mean() + softplus(discriminator(fake)).mean()
            optimisers[0].zero_grad()
            loss.backward()
            optimisers[0].step()
            count += 1
            for _ in range(steps[1] * (count % steps[0] == 0)):
                loss = -softplus(discriminator(generate(torch.randn(BATCH, X.shape[1])))).mean()
                optimisers[1].zero_grad()
                loss.backward()
                optimisers[1].step()
        ends.append(parameter.detach().numpy().copy())
        for optimiser in optimisers if decay_every and epoch % decay_every == 0 else ():
            optimiser.param_groups[0]["lr"] *= 0.2
    return np.array(ends[-25:], dtype=float)


def network(*layers):
    for layer in layers:
        if isinstance(layer, nn.Linear):
            nn.init.xavier_uniform_(layer.weight)
            nn.init.zeros_(layer.bias)
    return nn.Sequential(*layers)


def plain_location(X):
    p = X.shape[1]
    centre = torch.tensor(np.median(X, axis=0), dtype=torch.float32, requires_grad=True)
    discriminator = network(nn.Linear(p, 20), nn.LeakyReLU(0.2), nn.Linear(20, 1))
    data = torch.tensor(X, dtype=torch.float32)
    return play(data, discriminator, centre, lambda z: z + centre, (0.2, 0.02), (5, 1), 150).mean(0)


def plain_scatter(X):
    """It is told that the centre is 0."""
    half, p = len(X) // 2, X.shape[1]
    signs = np.sign(X[:half] - X[half : 2 * half])
    scales = np.median(np.abs(X), axis=0) / stats.norm.ppf(0.75)
    kendall = np.sin(np.pi / 2 * signs.T @ signs / half) * np.outer(scales, scales)
    variances, axes = np.linalg.eigh(kendall)
    root = torch.tensor(
        (axes * np.sqrt(variances.clip(0))).T, dtype=torch.float32, requires_grad=True
    )
    discriminator = network(
        nn.Linear(p, 200), nn.LeakyReLU(0.2), nn.Linear(200, 25), nn.Sigmoid(), nn.Linear(25, 1)
    )
    data = torch.tensor(X, dtype=torch.float32)
    roots = play(data, discriminator, root, lambda z: z @ root, (0.025, 0.1), (12, 3), 450, 200)
    return (roots.mT @ roots).mean(axis=0)
