"""Errors against a target, for any b and p, on generators whose error is known."""

import numpy as np
import pytest

import simulations as sim
from simulations.distances.against_target import bracketed

# The mean distance from the centre of the unit cube.
CUBE_RADIUS = 0.480296


@pytest.fixture(autouse=True)
def fewer_points(monkeypatch):
    monkeypatch.setattr(bracketed, "_STAGES", ((17, 11), (19, 13)))
    monkeypatch.setattr(sim.HolderError, "_most_points", 2**16)


class Mapped:
    def __init__(self, p, function):
        self.p, self.function = p, function

    def sobol(self, count, random_state):
        return self.function(sim.Uniform(self.p).sobol(count, random_state))


def snapped(p, cells):
    return Mapped(p, lambda x: (np.floor(x * cells) + 0.5) / cells)


def with_strays(p, share, place):
    return Mapped(p, lambda x: np.where(x[:, :1] < share, place, x))


@pytest.mark.parametrize(
    ("generator", "b", "truth", "status"),
    [
        (Mapped(3, lambda x: x + np.array([0.06, 0, 0.08])), 1, 0.1, "ok"),
        (Mapped(3, lambda x: x + np.array([0.003, 0, 0.004])), 1, 0.005, "unresolved"),
        (Mapped(5, lambda x: x + 0.01), 1, 0.01 * np.sqrt(5), "unresolved"),
        (snapped(3, 1), 1, CUBE_RADIUS, "ok"),
        (snapped(3, 4), 1, CUBE_RADIUS / 4, "ok"),
        (snapped(3, 64), 1, CUBE_RADIUS / 64, "unresolved"),
        (Mapped(3, lambda x: x * [1, 1, 0] + [0, 0, 0.5]), 1, 0.25, "ok"),
        (Mapped(3, lambda x: x), 1, 0, "unresolved"),
        (Mapped(2, lambda x: x), 0.5, 0, "unresolved"),
        (snapped(1, 8), 0.5, 16**-0.5 / 1.5, "ok"),
        (with_strays(1, 1 / 8, 1e30), 0.5, 1 / 4, "ok"),
        (with_strays(2, 1 / 8, 1e30), 1, 1 / 4, "ok"),
        (snapped(1, 1), 1.5, 1 / 15, "ok"),
        (snapped(1, 1), 2, 1 / 24, "ok"),
        (Mapped(1, lambda x: x), 2, 0, "unresolved"),
    ],
)
def test_the_bracket_holds_the_truth(generator, b, truth, status):
    measured = sim.HolderError(sim.Uniform(generator.p), b)(generator)
    assert measured.low <= truth * (1 + 1e-4)
    assert measured.high >= truth * (1 - 1e-4)
    assert measured.status == status
    assert measured.value == pytest.approx(truth if status == "ok" else np.nan, 0.05, nan_ok=True)


def test_w1_counts_rare_far_mass_in_full():
    measured = sim.W1Error(sim.Uniform(3))(with_strays(3, 2**-12, [1e6, 0, 0]))
    assert measured.low <= 2**-12 * 1e6 <= measured.high < 1.5 * measured.low


def test_rare_far_mass_from_independent_draws_widens_the_bracket():
    class Rare:
        def sample(self, count, random_state):
            points = np.random.default_rng(random_state).random((count, 3))
            return np.where(points[:, :1] < 1e-4, [1e5, 0, 0], points)

    for seed in range(3):
        measured = sim.W1Error(sim.Uniform(3), random_state=seed)(Rare())
        assert measured.low <= 10 <= measured.high


def test_the_ipm_for_b_1_is_capped_even_for_mass_too_rare_to_show_at_first():
    generator = Mapped(1, lambda x: np.where(x < 2**-17, 1e9, x / 2))
    assert sim.HolderError(sim.Uniform(1), 1)(generator).value == pytest.approx(0.25, rel=0.01)


@pytest.mark.parametrize(("p", "b", "truth"), [(3, 1, CUBE_RADIUS / 4), (1, 0.5, 8**-0.5 / 1.5)])
def test_a_lattice_as_a_sample(p, b, truth):
    lattice = np.stack(np.meshgrid(*p * [np.arange(0.125, 1, 0.25)]), axis=-1).reshape(-1, p)
    measured = sim.HolderError(sim.Uniform(p), b)(lattice)
    assert measured.low <= truth <= measured.high < 1.02 * measured.low
    assert sim.holder_distance(lattice, sim.Uniform(p), b) == measured.value


def test_a_sample_with_a_far_point():
    sample = np.vstack([sim.Uniform(3).sample(99, 0), [1e9, 0, 0]])
    assert sim.W1Error(sim.Uniform(3))(sample).value == pytest.approx(1e7, rel=1e-6)


def test_the_surrogate_against_a_target_is_the_one_against_its_points():
    target, sample = sim.HolderTarget(3), sim.HolderTarget(3).sample(200, 0)
    expected = sim.spline_surrogate(sample, target.sobol(2**17), 2)
    assert sim.SurrogateError(target, 2)(sample).value == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize("b", [0.5, 1, 2])
def test_a_diverged_or_unresolved_generator_has_no_distance(b):
    assert sim.HolderError(sim.Uniform(1), b)(Mapped(1, lambda x: x * np.nan)).status == "diverged"
    with pytest.raises(ArithmeticError, match="unresolved"):
        sim.holder_distance(sim.Uniform(1), sim.Uniform(1), b)


def test_a_study_names_the_surrogate_and_finds_both_sides_of_the_elbow():
    study = sim.Study(
        targets=sim.Sweep(sim.Uniform, p=[1, 3]),
        methods={"clean": sim.CleanSample()},
        b=[0.25, 1, 2],
        n=[32, 512],
        seeds=16,
    )
    result = sim.run_study(study)
    slopes = result.slopes.set_index(["b", "p"])
    assert slopes.metric[2].tolist() == ["Hölder IPM (b=2)", "Spline surrogate (b=2)"]
    assert "Spline surrogate" in result.to_latex()
    assert (slopes.slope_low - 0.07 <= slopes.theory_slope).all()
    assert (slopes.slope_high + 0.07 >= slopes.theory_slope).all()
    assert slopes.slope[0.25, 3] > slopes.slope[0.25, 1] > slopes.slope[1, 3] > slopes.slope[1, 1]
