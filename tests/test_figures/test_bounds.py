import numpy as np
import pytest
from matplotlib.figure import Figure

import bounds
import figures

BASE = bounds.Setting(n=1e5, p=2, b=1, K=200, n_o=10, r=1, M=1, L_D=2, L_G=2, C_p=1, z_norm=1, t=3)
OVER_N = BASE.replace(n=np.geomspace(1e3, 1e9, 7))


@pytest.fixture
def ax():
    return Figure().subplots()


def curves(ax):
    return {line.get_label(): line.get_ydata() for line in ax.get_lines()}


def test_terms(ax):
    result = bounds.theorem_3_1(OVER_N)
    np.testing.assert_equal(
        curves(figures.terms_plot(result, ax)), {"total": result.value, **result.terms}
    )
    assert "no guarantee" in ax.get_title()


def test_bounds_say_which_are_guarantees(ax):
    results = {"printed": bounds.theorem_3_1(OVER_N), "sharp": bounds.sharp_bound(OVER_N)}
    (printed, _), (sharp, _), (_, trivial) = curves(figures.bounds_plot(results, ax)).items()
    assert ("no guarantee" in printed, "no guarantee" in sharp) == (True, False)
    np.testing.assert_allclose(trivial, 2**0.5)


def test_probability_is_left_blank_where_there_is_no_bound(ax):
    result = bounds.theorem_3_1(BASE.replace(K=[20, 21, 500]))
    drawn = curves(figures.probability_plot({"printed": result}, ax))["printed"]
    np.testing.assert_equal(drawn, [np.nan, *result.probability[1:]])


def test_dominance_colours_match_the_legend(ax):
    result = bounds.theorem_3_1(BASE.replace(b=np.array([[0.5], [1]]), p=[1, 2, 30]))
    (mesh,) = figures.dominance_plot(result, ax).collections
    legend = ax.get_legend()
    names = {
        tuple(patch.get_facecolor()): text.get_text()
        for patch, text in zip(legend.get_patches(), legend.get_texts(), strict=False)
    }
    drawn = [names[tuple(colour)] for colour in mesh.to_rgba(mesh.get_array()).reshape(-1, 4)]
    assert drawn == result.dominant.ravel().tolist()
    assert len(names) == 2


def test_results_without_a_sweep_are_refused(ax):
    with pytest.raises(ValueError, match="flat array"):
        figures.terms_plot(bounds.theorem_3_1(BASE), ax)
    with pytest.raises(ValueError, match="grid"):
        figures.dominance_plot(bounds.theorem_3_1(OVER_N), ax)
