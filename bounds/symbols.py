"""The parameters of the formulas: one sympy symbol each, with its meaning and its range."""

import math
from dataclasses import dataclass

import sympy


@dataclass(frozen=True)
class Parameter:
    symbol: sympy.Symbol
    meaning: str
    tex: str
    low: float
    high: float
    brackets: str
    """Which ends of the range are allowed, as in [) for the lower only."""
    whole: bool


PARAMETERS: dict[str, Parameter] = {}


def _define(
    name: str,
    meaning: str,
    tex: str = "",
    low: float = 0,
    high: float = math.inf,
    brackets: str = "[)",
    whole: bool = False,
) -> sympy.Symbol:
    positive = low > 0 or brackets[0] == "("
    symbol = sympy.Symbol(name, positive=True) if positive else sympy.Symbol(name, nonnegative=True)
    PARAMETERS[name] = Parameter(symbol, meaning, tex or name, low, high, brackets, whole)
    return symbol


def _count(name: str, meaning: str, tex: str = "", high: float = math.inf) -> sympy.Symbol:
    return _define(name, meaning, tex, 1, high, "[)" if high == math.inf else "[]", whole=True)


def _positive(name: str, meaning: str, tex: str = "") -> sympy.Symbol:
    return _define(name, meaning, tex, brackets="()")


n = _define("n", "the sample size", low=1)
m = _define("m", "the number of latents", low=1)
p = _count("p", "the dimension", high=10**9)
b = _define("b", "the smoothness of the test functions", low=1e-100, high=1000, brackets="[]")
K = _count("K", "the number of blocks")
eps = _define("eps", "the fraction of outliers", r"\varepsilon", high=0.5)
n_o = _define("n_o", "the number of outliers", whole=True)
eta = _define("eta", "the fraction of blocks free of outliers", r"\eta", high=1, brackets="(]")
t = _positive("t", "the deviation level, failing with probability exp(-t)")
delta = _define("delta", "the failure probability exp(-t)", r"\delta", high=1, brackets="()")

r = _define("r", "the Frobenius radius of a network's parameters")
M = _define("M", "the bound on each layer's top singular value")
a = _positive("a", "the activation's Lipschitz constant, 1 for ReLU")
B = _positive("B", "the bound on the critic's values")
sigma2 = _define("sigma2", "the bound on the critic's variance", r"\sigma^2")
L_D = _count("L_D", "the critic's hidden layers", r"L_{\mathcal{D}}", high=10**9)
L_G = _count("L_G", "the generator's hidden layers", r"L_{\mathcal{G}}", high=10**9)
N_D = _count("N_D", "the critic's width", r"N_{\mathcal{D}}")
N_G = _count("N_G", "the generator's width", r"N_{\mathcal{G}}")
C_p = _positive("C_p", "the constant of condition (3.1)")
x_norm = _define("x_norm", "E max‖x_i‖ over the inliers", r"\mathbb{E}\max\lVert x_i \rVert")
z_norm = _define("z_norm", "E max‖z_i‖ over the latents", r"\mathbb{E}\max\lVert z_i \rVert")
norms_measured = _define(
    "norms_measured", "1 if r and M were read after training", high=1, brackets="[]", whole=True
)

rademacher = _define("rademacher", "a bound on one block's Rademacher complexity", r"\mathcal{R}")
approximation_error = _define("approximation_error", "sup_h inf_d ‖h - d‖_∞", r"\mathcal{E}")
deviation = _define("deviation", "the largest gap between MoM[d] and E d", r"\Delta")
generator_gap = _define("generator_gap", "inf_g sup_d (MoM[d] - E d(g(z)))", "G")
latent_error = _define("latent_error", "the distance of the latents from their law", r"d_{\nu}")
generator_error = _define("generator_error", "the worst fit to an empirical law", r"\Delta_G")
model_error = _define("model_error", "inf_Q d(μ, Q)", r"\varepsilon_{\mathrm{model}}")
optimisation_error = _define(
    "optimisation_error", "the objective's excess over its infimum", r"\varepsilon_{\mathrm{opt}}"
)
generator_lipschitz = _define(
    "generator_lipschitz", "every generator's Lipschitz bound", r"\Lambda"
)

responses = _count("responses", "the number of responses of a regression", "m")
rank = _count("rank", "the rank of a regression's coefficients", "r")
sparsity = _count("sparsity", "the number of non-zero entries", "s")
noise_variance = _positive("noise_variance", "the variance of a regression's noise", r"\sigma^2")
kappa = _positive("kappa", "the design's least singular value", r"\kappa")
eigengap = _positive("eigengap", "the leading eigenvalue's gap", r"\lambda")
C = _positive("C", "the constant that the talk leaves unspecified")

TEX_NAMES = {parameter.symbol: parameter.tex for parameter in PARAMETERS.values()}
