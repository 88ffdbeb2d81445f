"""The error measure cannot flatter. Each case has a truth that is found by another route."""

import math

import numpy as np
import pandas as pd
import pytest

import simulations as sim

CENTRE_TO_SQUARE = (math.sqrt(2) + math.asinh(1)) / 6


class Mapped:
    """A generator: the image of a target under `function`."""

    def __init__(self, target, function):
        self.target, self.function = target, function

    def sobol(self, count):
        return self.function(self.target.sobol(count, 7))


class Independent(Mapped):
    """The same, with independent draws only."""

    sobol = None

    def sample(self, count):
        return self.function(self.target.sample(count, 7))


def assert_reads(measurement, truth, tolerance):
    assert measurement.status == "ok"
    assert measurement.value == pytest.approx(truth, rel=tolerance)
    assert measurement.low <= truth * (1 + 1e-6)
    assert measurement.high >= truth * (1 - 1e-6)


@pytest.fixture(scope="module")
def square():
    return sim.W1Error(sim.Uniform(2))


@pytest.fixture(scope="module")
def holder():
    return sim.W1Error(sim.HolderTarget(2))


def test_centre_of_the_square(square):
    assert_reads(square([[0.5, 0.5]]), CENTRE_TO_SQUARE, 0.02)


@pytest.mark.parametrize("count", [1, 10, 1000])
def test_midpoints_on_the_line(count):
    midpoints = (np.arange(count) + 0.5) / count
    assert_reads(sim.W1Error(sim.Uniform(1))(midpoints), 1 / (4 * count), 0.005)


@pytest.mark.parametrize(("p", "tolerance"), [(1, 0.002), (2, 0.02)])
def test_cosine_density(p, tolerance):
    wave = sim.HolderTarget(1, amplitude=0.3, levels=1, concentration=0)
    generator = Mapped(sim.Uniform(p), lambda u: np.hstack([wave.transform(u[:, :1]), u[:, 1:]]))
    assert_reads(sim.W1Error(sim.Uniform(p))(generator), 0.3 / math.pi**2, tolerance)


@pytest.mark.parametrize("kind", [Mapped, Independent])
def test_a_shift_of_three_thousandths(holder, kind):
    generator = kind(sim.HolderTarget(2), lambda x: x + 0.003 * np.array([0.6, -0.8]))
    assert_reads(holder(generator), 0.003, 0.05)


@pytest.mark.parametrize("shift", [(0.3, 0.4), (-3, 4), (1e6, 0)])
def test_shifts_out_of_the_square(holder, shift):
    generator = Mapped(sim.HolderTarget(2), lambda x: x + np.array(shift))
    assert_reads(holder(generator), math.hypot(*shift), 0.03)


@pytest.mark.parametrize("distance", [1.2, 5, 1000, 1e30])
def test_a_few_far_points(holder, distance):
    target = sim.HolderTarget(2)
    points = sim.Outliers(sim.FarCluster(distance), count=2).contaminate(target.sample(128, 0), 0)
    assert_reads(holder(points), sim.wasserstein(points, target.sobol(2**13)), 0.05)


@pytest.mark.parametrize("cells", [32, 64, 128])
def test_a_generator_snapped_to_the_cell_centres(square, cells):
    snapped = Mapped(sim.Uniform(2), lambda x: (np.floor(x * cells) + 0.5) / cells)
    assert_reads(square(snapped), CENTRE_TO_SQUARE / cells, 0.08)


def test_a_generator_snapped_to_the_finest_grid_comes_back_as_a_bracket(square, monkeypatch):
    monkeypatch.setattr("simulations.distances.against_target.refined.MAX_CELLS", 128)
    measurement = square(Mapped(sim.Uniform(2), lambda x: (np.floor(x * 128) + 0.5) / 128))
    assert measurement.status == "unresolved"
    assert math.isnan(measurement.value)
    assert measurement.low <= CENTRE_TO_SQUARE / 128 <= measurement.high


@pytest.mark.parametrize("lines", [1, 8, 32])
def test_a_generator_on_parallel_lines(square, lines):
    def flatten(x):
        return np.column_stack([x[:, 0], (np.floor(x[:, 1] * lines) + 0.5) / lines])

    assert_reads(square(Mapped(sim.Uniform(2), flatten)), 1 / (4 * lines), 0.15)


def test_a_generator_on_a_winding_curve(square):
    curve = Mapped(sim.Uniform(1), lambda t: np.hstack([t, np.abs(t * 14 % 2 - 1)]))
    # Moving each point sideways onto the zigzag costs 1/42, and its legs are all but vertical.
    assert_reads(square(curve), 1 / 42, 0.15)


@pytest.mark.parametrize("p", [1, 2])
def test_there_is_no_floor_under_a_perfect_generator(p, monkeypatch):
    monkeypatch.setattr("simulations.distances.against_target.refined.MAX_CELLS", 256)
    monkeypatch.setattr("simulations.distances.against_target.refined.MAX_POINTS", 2**17)
    measurement = sim.W1Error(sim.Uniform(p))(Independent(sim.Uniform(p), lambda x: x))
    assert (measurement.status, measurement.low) == ("unresolved", 0)


@pytest.mark.parametrize("p", [1, 2])
def test_doubling_the_resolution_moves_errors_by_under_five_percent(p):
    target = sim.HolderTarget(p)
    coarse, fine = sim.W1Error(target), sim.W1Error(target, resolution=2)
    samples = [target.sample(n, n) for n in (64, 512, 4096)]
    for estimate in [*samples, sim.MoMGAN(steps=400, random_state=0).fit(samples[-1])]:
        assert coarse(estimate).value == pytest.approx(fine(estimate).value, rel=0.05)


@pytest.mark.parametrize("p", [1, 2])
@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_one_point_that_is_not_finite_means_divergence(p, bad):
    generator = Mapped(sim.Uniform(p), lambda x: np.vstack([x[1:], np.full(p, bad)]))
    measurement = sim.W1Error(sim.Uniform(p))(generator)
    assert measurement.status == "diverged"
    assert math.isnan(measurement.value)


@pytest.mark.parametrize("p", [1, 2])
@pytest.mark.parametrize("kind", [Mapped, Independent])
def test_rare_far_mass_is_weighed(p, kind):
    generator = kind(sim.Uniform(p), lambda x: x + 1000 * (x[:, :1] > 1 - 3e-4) * np.eye(p)[0])
    assert_reads(sim.W1Error(sim.Uniform(p))(generator), 0.3, 0.1)


def test_an_overridden_sample_wins_over_an_inherited_sobol():
    class Halved(sim.Uniform):
        def sample(self, n, random_state=None):
            return super().sample(n, random_state) / 2

    assert_reads(sim.W1Error(sim.Uniform(1))(Halved(1)), 0.25, 0.01)
    measure = sim.W1Error(Halved(1))
    assert_reads(measure([0.0]), 0.25, 0.01)
    assert sim.W1Error(sim.Uniform(1))(Halved(1)) == sim.W1Error(sim.Uniform(1))(Halved(1))


def test_a_solver_that_does_not_converge_gives_no_value(square, monkeypatch):
    monkeypatch.setattr("simulations.distances.against_target.flow._MAX_ROUNDS", 2)
    assert square([[0.5, 0.5]]).status == "unresolved"


def test_a_data_frame_is_a_set_of_points(square):
    points = sim.Uniform(2).sample(30, 0)
    assert square(pd.DataFrame(points)) == square(points)


def test_bad_input(square):
    with pytest.raises(ValueError, match="up to p = 10"):
        sim.W1Error(sim.Uniform(11))
    with pytest.raises(ValueError, match="shape"):
        square(sim.Uniform(1))
    with pytest.raises(ValueError, match="finite"):
        square([[0, np.nan]])


class Sorted:
    """Uniform on the part of the cube with x₁ ≥ `shift`, and in order, as a mixture may come."""

    def __init__(self, p, shift=0.0):
        self.p, self.shift = p, shift

    def sample(self, count, random_state):
        points = np.random.default_rng(random_state).random((count, self.p))
        points[:, 0] = self.shift + (1 - self.shift) * np.sort(points[:, 0])
        return points


@pytest.mark.parametrize("p", [1, 2])
def test_the_order_of_drawn_points_is_not_taken_for_noise(p):
    assert_reads(sim.W1Error(Sorted(p))(Sorted(p, shift=0.2)), 0.1, 0.05)
    study = sim.Study(targets=Sorted(p), methods={"clean": sim.CleanSample()}, n=16, seeds=1)
    assert sim.run_study(study).runs["status"].tolist() == ["ok"]
