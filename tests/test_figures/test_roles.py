"""A curve is drawn by what it is, whatever it is called."""

import pytest
from matplotlib.figure import Figure

import figures
import simulations as sim


def bracketed(*_):
    return sim.Measurement(1, 0.8, 1.2)


bracketed.b = 1


@pytest.fixture(scope="module")
def result():
    study = sim.Study(
        targets=sim.Uniform(1),
        methods={"Clean sample": sim.CoordinatewiseMedian(), "Oracle": sim.CleanSample()},
        metrics={"W1": bracketed, "Spline surrogate": bracketed},
        b=(),
        n=[4, 8],
        seeds=2,
    )
    return sim.run_study(study)


def test_the_reference_is_the_method_that_had_the_clean_data(result):
    table = sim.worst_case(result).query("metric == 'W1'")
    ax = figures.worst_case_plot(table, "n", Figure().subplots())
    assert [line.get_label() for line in ax.lines if line.get_color() == "black"] == ["Oracle"]


def legend(ax):
    return " ".join(text.get_text() for text in ax.get_legend().get_texts())


def test_a_metric_is_not_taken_for_the_distance_whose_name_it_has(result):
    assert "bracket" in legend(figures.rate_plot(result, Figure().subplots(), metric="W1"))
    assert "hollow" not in legend(figures.exponent_figure(result).axes[0])
