"""The sympy symbol of each parameter, with its meaning and its range.

A parameter that one new result alone needs may be defined in that result's file instead.
"""

from bounds.engine.parameters import count_parameter, parameter, positive_parameter

n = parameter("n", "the sample size", low=1)
m = parameter("m", "the number of latents", low=1)
p = count_parameter("p", "the dimension", high=10**9)
b = parameter("b", "the smoothness of the test functions", low=1e-100, high=1000, brackets="[]")
K = count_parameter("K", "the number of blocks")
eps = parameter("eps", "the fraction of outliers", r"\varepsilon", high=0.5)
n_o = parameter("n_o", "the number of outliers", whole=True)
eta = parameter("eta", "the fraction of blocks free of outliers", r"\eta", high=1, brackets="(]")
t = positive_parameter("t", "the deviation level, failing with probability exp(-t)")
delta = parameter("delta", "the failure probability exp(-t)", r"\delta", high=1, brackets="()")

r = parameter("r", "the Frobenius radius of a network's parameters")
M = parameter("M", "the bound on each layer's top singular value")
a = positive_parameter("a", "the activation's Lipschitz constant, 1 for ReLU")
B = positive_parameter("B", "the bound on the critic's values")
sigma2 = parameter("sigma2", "the bound on the critic's variance", r"\sigma^2")
L_D = count_parameter("L_D", "the critic's hidden layers", r"L_{\mathcal{D}}", high=10**9)
L_G = count_parameter("L_G", "the generator's hidden layers", r"L_{\mathcal{G}}", high=10**9)
N_D = count_parameter("N_D", "the critic's width", r"N_{\mathcal{D}}")
N_G = count_parameter("N_G", "the generator's width", r"N_{\mathcal{G}}")
C_p = positive_parameter("C_p", "the constant of condition (3.1)")
x_norm = parameter("x_norm", "E max‖x_i‖ over the inliers", r"\mathbb{E}\max\lVert x_i \rVert")
z_norm = parameter("z_norm", "E max‖z_i‖ over the latents", r"\mathbb{E}\max\lVert z_i \rVert")
norms_measured = parameter(
    "norms_measured", "1 if r and M were read after training", high=1, brackets="[]", whole=True
)

rademacher = parameter("rademacher", "a bound on one block's Rademacher complexity", r"\mathcal{R}")
approximation_error = parameter("approximation_error", "sup_h inf_d ‖h - d‖_∞", r"\mathcal{E}")
deviation = parameter("deviation", "the largest gap between MoM[d] and E d", r"\Delta")
generator_gap = parameter("generator_gap", "inf_g sup_d (MoM[d] - E d(g(z)))", "G")
latent_error = parameter("latent_error", "the distance of the latents from their law", r"d_{\nu}")
generator_error = parameter("generator_error", "the worst fit to an empirical law", r"\Delta_G")
model_error = parameter("model_error", "inf_Q d(μ, Q)", r"\varepsilon_{\mathrm{model}}")
optimisation_error = parameter(
    "optimisation_error", "the objective's excess over its infimum", r"\varepsilon_{\mathrm{opt}}"
)
generator_lipschitz = parameter(
    "generator_lipschitz", "every generator's Lipschitz bound", r"\Lambda"
)

responses = count_parameter("responses", "the number of responses of a regression", "m")
rank = count_parameter("rank", "the rank of a regression's coefficients", "r")
sparsity = count_parameter("sparsity", "the number of non-zero entries", "s")
noise_variance = positive_parameter(
    "noise_variance", "the variance of a regression's noise", r"\sigma^2"
)
kappa = positive_parameter("kappa", "the design's least singular value", r"\kappa")
eigengap = positive_parameter("eigengap", "the leading eigenvalue's gap", r"\lambda")
C = positive_parameter("C", "the constant that the talk leaves unspecified")
