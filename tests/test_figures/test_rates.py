from dataclasses import replace
from io import BytesIO

import matplotlib.pyplot as plt
import numpy as np
import pytest

import figures
import simulations as sim

AWKWARD = r"_costs $\oops$"


@pytest.fixture(scope="module")
def result():
    study = sim.Study(
        targets=[sim.BetaMixture(1), sim.HolderTarget(2)],
        methods={AWKWARD: sim.MoMGAN(3, steps=5), "clean": sim.CleanSample()},
        contamination=sim.Adversary(count=1),
        n=[16, 32, 64],
        seeds=3,
        stack_width=3,
    )
    return sim.run_study(study)


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_the_curves_are_the_mean_errors_and_the_rate(result):
    ax = plt.subplots()[1]
    assert figures.rate_plot(result, ax=ax, p=2) is ax
    _, clean, rate = ax.get_lines()
    errors = result.runs.query("p == 2 and method == 'clean'").groupby("n").error.mean()
    np.testing.assert_allclose(clean.get_xydata(), np.column_stack([errors.index, errors]))
    assert np.polyfit(*np.log(rate.get_xydata().T), 1)[0] == pytest.approx(-0.5)
    assert (ax.get_xscale(), ax.get_yscale(), len(ax.collections)) == ("log", "log", 2)
    assert f"slope −{-result.slopes.slope.iloc[-1]:.2f}" in legend(ax)[1]
    assert "not a bound" in legend(ax)[2]


def test_the_caption_says_what_was_run_and_names_stay_text(result):
    axes = figures.rate_plot(result)
    figure = axes[0].figure
    figure.savefig(BytesIO())
    assert len(axes) == 2
    assert legend(axes[0])[0].startswith(AWKWARD)
    caption = " ".join(figure.texts[0].get_text().split())
    for fact in "K = 3", "ridge critic", "adversary", "A.1 does not hold", "3 seeds":
        assert fact in caption


@pytest.mark.parametrize(("which", "count"), [("n == 64 and seed == 0", 1), ("n > 0", 9)])
def test_failed_fits_are_shown(result, which, count):
    runs = result.runs.copy()
    runs.loc[runs.eval(which), ["error", "status"]] = np.nan, "diverged"
    ax = figures.rate_plot(replace(result, runs=runs), p=1)
    ax.figure.savefig(BytesIO())
    assert f"{count} of 9 diverged" in legend(ax)[0]
    assert any("no mean" in entry for entry in legend(ax)) == (count == 9)
    assert any("mean of the rest" in entry for entry in legend(ax)) == (count == 1)


def test_a_method_keeps_its_colour_across_rows(result):
    top, _, bottom, _ = figures.rate_figure(result, {"A": ["clean", AWKWARD], "B": [AWKWARD]}).axes
    assert top.get_lines()[1].get_color() == bottom.get_lines()[0].get_color()
    assert bottom.get_title() == "B, p = 1"


def test_bad_arguments(result):
    with pytest.raises(ValueError, match="one axes each"):
        figures.rate_plot(result, plt.subplots()[1])
    with pytest.raises(ValueError, match="p must be"):
        figures.rate_plot(result, p=3)
    with pytest.raises(ValueError, match="method must"):
        figures.rate_plot(result, methods=["nobody"])


def test_missing_fits_are_shown(result):
    runs = result.runs.copy()
    runs.loc[runs.n == 64, ["error", "status"]] = np.nan, "missing"
    ax = figures.rate_plot(replace(result, runs=runs), p=1)
    assert "3 missing" in legend(ax)[0]
    assert "INCOMPLETE" in ax.figure.texts[0].get_text()


def test_sweeps_are_drawn_against_their_settings():
    gans = sim.Sweep(sim.MoMGAN(steps=5), blocks=[3, 1, "auto"], partition=["fixed", "ordered"])
    study = sim.Study(
        targets=sim.BetaMixture(1),
        methods={AWKWARD: gans, "clean": sim.CleanSample()},
        contamination=sim.Sweep(sim.Outliers(fraction=0), fraction=[0, 0.05]),
        n=40,
        seeds=2,
    )
    result = sim.run_study(study)
    ax = figures.sweep_plot(result, "blocks", fraction=0.05, partition="fixed")
    swept, auto, clean = ax.get_lines()
    runs = result.runs.query("fraction == 0.05 and partition == 'fixed' and blocks < 4")
    means = runs.groupby("blocks").error.mean()
    np.testing.assert_allclose(swept.get_xydata(), np.column_stack([[1, 3], means]))
    assert np.ptp(auto.get_ydata()) == np.ptp(clean.get_ydata()) == 0
    assert legend(ax)[0] == f"{AWKWARD} (partition=fixed)"
    drawn = figures.study_figures(result)
    assert set(drawn) == {"sweep-blocks", "sweep-partition", "sweep-fraction"}
    for figure in drawn.values():
        figure.savefig(BytesIO())
    with pytest.raises(ValueError, match="swept setting"):
        figures.sweep_plot(result, "steps")


@pytest.fixture(scope="module")
def grid():
    targets = [sim.HolderTarget(p, smoothness=1) for p in (1, 4)]
    study = sim.Study(
        targets=targets, methods={"clean": sim.CleanSample()}, b=[1, 2], n=[8, 16, 32], seeds=3
    )
    return sim.run_study(study)


def test_exponents_stand_at_b_over_p_and_the_surrogate_is_named(grid):
    ax = figures.exponent_plot(grid)
    drawn = np.vstack([bars[0].get_xydata() for bars in ax.containers])
    slopes = grid.slopes
    np.testing.assert_allclose(drawn, np.column_stack([slopes.b / slopes.p, -slopes.slope]))
    x, theory = ax.get_lines()[-1].get_data()
    np.testing.assert_allclose(theory, np.minimum(x, 0.5))
    assert "surrogate" in legend(ax)[2]
    assert figures.rate_plot(grid, p=4, b=2).get_ylabel() == "Spline surrogate (b=2)"
    assert set(figures.study_figures(grid)) == {"rates", "exponents"}


def test_the_minimax_rate_is_drawn_beside_the_paper_s(grid):
    _, *lines = figures.rate_plot(grid, p=4, b=1).get_lines()
    slopes = [np.polyfit(*np.log(line.get_xydata().T), 1)[0] for line in lines]
    assert slopes == pytest.approx([-1 / 4, -1 / 3])


def test_an_unresolved_size_is_a_bare_bracket_and_carries_no_slope(grid):
    runs = grid.runs.copy()
    runs.loc[(runs.n == 32) & (runs.seed == 0), ["error", "status"]] = np.nan, "unresolved"
    partly = replace(grid, runs=runs)
    ax = figures.rate_plot(partly, p=4, b=1)
    assert np.isnan(ax.get_lines()[0].get_ydata()[-1])
    ends = runs.query("p == 4 and b == 1 and n == 32")[["error_low", "error_high"]].mean()
    np.testing.assert_allclose(ax.collections[1].get_segments()[0][:, 1], ends)
    assert set(partly.slopes.sizes) == {2}
