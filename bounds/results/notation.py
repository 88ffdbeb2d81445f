"""Quantities and hypotheses that several results share."""

from sympy import Eq, Rational, ceiling, floor

from bounds.engine.statement import Hypothesis, cases, larger, smaller
from bounds.symbols import L_D, L_G, N_D, N_G, B, C_p, K, a, b, eps, eta, n, n_o, norms_measured, p

gamma = 1 - 1 / (2 * eta)
inliers = (1 - eps) * n
block_size = floor(n / K)
derivatives = ceiling(b) - 1
generator_capacity = (N_G - p - 1) / 2 * floor((N_G - p - 1) / (6 * p)) * floor(L_G / 2) + 2

# How far a function of the Hölder class can vary over the cube. For b > 1 each of its partial
# derivatives is at most one.
holder_diameter = smaller(2, cases((p ** (b / 2), b <= 1), (p, True)))

# Outliers spoil the fewest blocks when they fill the discarded remainder, and then whole blocks.
_fewest_spoilt = ceiling(larger(n_o - (n - K * block_size), 0) / block_size)

A_1 = Hypothesis("A.1", "the inliers are independent draws from a law on the unit cube")
A_2 = Hypothesis(
    "A.2",
    "at least ηK blocks are free of outliers",
    holds=(eta * K + smaller(n_o, K) <= K,),
    fails=eta * K + _fewest_spoilt > K,
)
A_3 = Hypothesis("A.3", "the parameters have norm at most r, and no singular value exceeds M")
SANE_MAJORITY = Hypothesis(
    "η > 1/2", "most blocks are free of outliers", (eta > Rational(1, 2),), defines=True
)
EQUAL_BLOCKS = Hypothesis(
    "K divides n",
    "the blocks hold n/K points",
    # Beyond 2^53 an array has rounded n.
    holds=(Eq(K * block_size, n), n <= 2**53),
    fails=K * block_size < n,
    needs_proof=True,
    needs="K to divide n, so that the blocks hold n/K points",
)
FIXED_IN_ADVANCE = Hypothesis(
    "fixed in advance",
    "K and the classes of networks, with their r and M, are chosen before the data are seen",
    fails=Eq(norms_measured, 1),
    needs="r and M to be fixed before the data are seen, not measured after training",
)
RELU = Hypothesis(
    "ReLU",
    "the activation is ReLU, so a = 1",
    fails=(a < 1) | (a > 1),
    needs="the activation ReLU, for which a = 1",
)
NO_BIASES = Hypothesis("no biases", "the networks have no biases, and σ(0) = 0")
UNIT_CRITIC = Hypothesis("B ≤ 1", "the critic's values lie in [-1, 1]", (B <= 1,))
LATENT_LAW = Hypothesis("latent law", "the latents have a density on the real line")
GENERATOR_SHAPE = Hypothesis(
    "generator's shape",
    "N_G ≥ 7p + 1 and L_G ≥ 2",
    (7 * p + 1 <= N_G, L_G >= 2),
    needs="a generator with N_G ≥ 7p + 1 and L_G ≥ 2",
)
GENERATOR_FITS = inliers <= generator_capacity
CRITIC_FITS = n <= (N_D * L_D / C_p) ** 2
