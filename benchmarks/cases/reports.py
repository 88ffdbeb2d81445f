"""Figures, each drawn and saved as PNG, and the checkers."""

import math
from functools import partial
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import sympy
from matplotlib.figure import Figure

import bounds
import figures
import paper_checks as checks
import simulations as sim
from cases.case import case, rng
from cases.formulas import SETTING, sizes
from momgan.reproduce import GALLERY

RESULTS = "the gallery's {}"
CLAIMS = {"unit": "{} claims", "small": 3, "large": 70}


def saved(draw):
    def save():
        drawn = draw()
        for own in drawn.values() if isinstance(drawn, dict) else np.ravel(drawn)[:1]:
            own.figure.savefig("figure.png")
        plt.close("all")

    return save


def stored(part):
    return sim.StudyResult.load(GALLERY / part)


@case("rate_plot", RESULTS, "plateau", "contamination", peer="bare matplotlib")
def _(part):
    result = stored(part)

    def bare():
        groups = result.runs.groupby(["p", "contamination"])
        figure = Figure((5.4 * min(len(groups), 4), 4.5 * math.ceil(len(groups) / 4)))
        for place, (_, rows) in enumerate(groups, 1):
            ax = figure.add_subplot(math.ceil(len(groups) / 4), min(len(groups), 4), place)
            rows.pivot_table("error", "n", "method").plot(ax=ax, loglog=True)
        return figure

    return saved(lambda: figures.rate_plot(result)), saved(bare)


@case("rate_figure, study_figures", RESULTS, "plateau", "contamination")
def _(part):
    return saved(partial(figures.study_figures, stored(part)))


@case("sweep_plot", RESULTS, ("share", "fraction"), ("blocks", "blocks"))
def _(part, x):
    return saved(partial(figures.sweep_plot, stored(part), x))


@case("exponent_plot, exponent_figure", RESULTS, "plateau", "exponents")
def _(part):
    return saved(partial(figures.exponent_figure, stored(part)))


@case("bounds_and_errors_figure", RESULTS, "plateau", "contamination")
def _(part):
    sharp = {p: {"sharp": bounds.sharp_bound(SETTING.replace(n=sizes(7), p=p))} for p in (1, 2)}
    return saved(partial(figures.bounds_and_errors_figure, stored(part), sharp))


@case("worst_case_plot, worst_case_figure", "{} panels", 1, 4)
def _(count):
    table = sim.worst_case(stored("huber/location-p"))
    return saved(lambda: figures.worst_case_figure([(table, "p")] * count, {}, []))


@case("landscape_figure", "{} landscapes", 1, 3)
def _(count):
    return saved(partial(figures.landscape_figure, [sim.tv_landscape(3)] * count))


@case("terms_plot, bounds_plot, probability_plot, dominance_plot", "{:,} values", 70, 7000)
def _(count):
    result = bounds.theorem_3_1(SETTING.replace(n=sizes(count)))
    grid = SETTING.replace(b=np.linspace(0.3, 3, count // 10)[:, None], p=np.arange(1, 11))
    drawings = [
        partial(figures.terms_plot, result),
        partial(figures.bounds_plot, {"printed": result}),
        partial(figures.probability_plot, {"printed": result}),
        partial(figures.dominance_plot, bounds.theorem_3_1(grid)),
    ]
    return lambda: [saved(draw)() for draw in drawings]


def write_claims(count):
    Path("claims.py").write_text(
        "from paper_checks import check_tail_bound, claim\n"
        "def check(trial):\n"
        "    return check_tail_bound(lambda n, rng: rng.normal(size=n), 2, 0.14)\n"
        f"claims = [claim(f'claim-{{i}}', 'A tail is thin.')(check) for i in range({count})]\n"
    )


@case("claim, read_claims, run_claims, to_json", **CLAIMS)
def _(count):
    write_claims(count)
    return lambda: checks.to_json(checks.run_claims(checks.read_claims("claims.py")))


@case("html_report, evidence_plot", "{} claims", 3, 13)
def _(count):
    write_claims(count)
    return partial(figures.html_report, checks.run_claims(checks.read_claims("claims.py")))


@case("all_claims, find_claims", "{}", "E5", "paper")
def _(name):
    return partial(checks.find_claims, [name])


@case("check_inequality, check_identity", "{} variables", 1, 4)
def _(count):
    x = sympy.symbols(f"x:{count}")
    square, domain = sum(x) ** 2, dict.fromkeys(x, (0, 7))
    return lambda: (
        checks.check_inequality(square, count * sum(v**2 for v in x), domain),
        checks.check_identity(square, square.expand(), domain),
    )


@case("check_tail_bound", "{:,} trials", 700, 3_000_000)
def _(trials):
    return partial(
        checks.check_tail_bound, lambda n, source: source.normal(size=n), 2, 0.14, trials=trials
    )


@case("check_rate", "{:,} runs", 30, 30_000)
def _(count):
    n = np.resize([70, 300, 1300], count)
    runs = pd.DataFrame({"n": n, "error": rng().gamma(9, size=count) / n**0.5})
    return partial(checks.check_rate, runs, -0.5)


@case("check_cases, check_agreement, check_witness, all_of", "{:,} values", 70, 3_000_000)
def _(count):
    values = rng().random(count)
    return lambda: checks.all_of(
        {
            "cases": checks.check_cases("x", values, 1),
            "agreement": checks.check_agreement("x", values, 0.5, 1),
            "witness": checks.check_witness("x", 2, 1),
        }
    )
