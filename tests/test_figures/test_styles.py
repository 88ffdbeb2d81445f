import numpy as np
import pytest
from matplotlib.figure import Figure

import bounds
import figures
import simulations as sim
from figures.report import evidence_plot
from figures.style import COLOURS, curve_styles
from paper_checks import Plot


def looks(ax):
    """Without markers, which level lines and long curves lack."""
    lines = [line for line in ax.get_lines() if not line.get_label().startswith("_")]
    return [(line.get_color(), repr(line._unscaled_dash_pattern)) for line in lines]


def test_no_two_methods_share_a_style_and_the_first_are_plain():
    styles = list(curve_styles({str(i): i >= 200 for i in range(210)}).values())
    assert len({(style.colour, style.dashes) for style in styles}) == 210
    assert [(style.colour, style.dashes) for style in styles[:7]] == [(c, "-") for c in COLOURS]


def test_level_lines_and_two_clean_samples_are_told_apart():
    methods = {f"mean {i}": sim.SampleMean() for i in range(9)}
    methods |= {"clean": sim.CleanSample(), "clean again": sim.CleanSample()}
    methods["swept"] = sim.Sweep(sim.MinCovDet(), support_fraction=[0.7, 0.9])
    metrics = {"error": sim.LocationError()}
    study = sim.Study(
        targets=sim.Gaussian(1), methods=methods, metrics=metrics, n=20, seeds=2, b=()
    )
    result = sim.run_study(study)
    assert (
        len(set(looks(figures.sweep_plot(result, "support_fraction", Figure().subplots())))) == 12
    )
    assert len(set(looks(figures.rate_plot(result, Figure().subplots())))) == 13


def test_a_long_label_keeps_its_numbers_inside_the_figure():
    methods = {"A method whose name is long enough to fill a line by itself": sim.CleanSample()}
    figure = figures.rate_figure(
        sim.run_study(sim.Study(targets=sim.Uniform(1), methods=methods, n=[8, 32], seeds=3))
    )
    figure.draw_without_rendering()
    assert figure.axes[0].get_legend().get_window_extent().x1 <= figure.bbox.x1


@pytest.mark.parametrize("count", [3, 50])
def test_bounds_and_evidence_never_repeat_a_style(count):
    result = bounds.talk_rate("mean", bounds.Setting(n=[10, 100], p=2, eps=0.1))
    ax = figures.bounds_plot(dict.fromkeys(map(str, range(count)), result), Figure().subplots())
    assert len(set(looks(ax))) == count
    curves = dict.fromkeys(map(str, range(count)), (np.arange(1, 30), np.arange(1, 30)))
    assert len(set(looks(evidence_plot(Plot("x", "y", curves), Figure().subplots())))) == count
