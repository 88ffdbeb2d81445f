import random
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from scipy import stats

import simulations as sim


class Triangle:
    p = 1

    def sample(self, n, rng):
        return rng.triangular(0, 0, 1, (n, 1))


class Resampler:
    random_state = None

    def fit(self, X):
        self.points, self.rng = X, np.random.default_rng(self.random_state)

    def sample(self, count):
        return self.rng.choice(self.points, count)


class Vandal(Resampler):
    def fit(self, X):
        X[:] = np.nan
        super().fit(X)


def small_study(**changes):
    defaults = {
        "targets": sim.BetaMixture(1),
        "methods": {"GAN": sim.MoMGAN(3, steps=30), "clean": sim.CleanSample()},
        "n": [16, 64],
        "seeds": 3,
        "stack_width": 2,
    }
    return sim.Study(**defaults | changes)


@pytest.mark.parametrize("p", [1, 2])
def test_a_generator_that_ignores_its_data_gets_a_flat_line(p):
    methods = {"untrained": sim.MoMGAN(steps=0, support=(0, 1)), "clean": sim.CleanSample()}
    study = sim.Study(targets=sim.HolderTarget(p), methods=methods, n=[64, 256, 1024], seeds=64)
    result = sim.run_study(study)
    untrained, clean = result.slopes.slope
    assert untrained == pytest.approx(0, abs=1e-3)
    assert clean == pytest.approx(-0.47, abs=0.1)
    assert result.runs.query("method == 'untrained'").error.min() > 0.1


def test_diverged_fits_are_counted_and_have_no_score(tmp_path):
    methods = {"wild": sim.MoMGAN(learning_rate=1e30, steps=30), "NaN": Vandal()}
    result = sim.run_study(small_study(methods=methods), out=tmp_path)
    saved = pd.read_csv(tmp_path / "runs.csv")
    assert (saved.status == "diverged").all()
    assert saved.error.isna().all()
    assert result.slopes.failed.tolist() == [6, 6]
    assert result.slopes.slope.isna().all()


def test_results_do_not_depend_on_workers_order_or_company():
    study = small_study(targets=[sim.BetaMixture(1), sim.HolderTarget(2)])
    runs = sim.run_study(study).runs
    pd.testing.assert_frame_equal(sim.run_study(study, workers=2).runs, runs, check_exact=True)
    part = replace(
        study, methods={"other": Vandal(), "GAN": study.methods["GAN"]}, n=[64], seeds=[1]
    )
    assert (
        sim.run_study(part).runs.query("method == 'GAN'").error.tolist()
        == runs.query("method == 'GAN' and n == 64 and seed == 1").error.tolist()
    )
    assert runs.error.is_unique


def test_a_user_s_own_pieces_see_the_shared_data():
    class Shift:
        meets_a1 = False

        def contaminate(self, points, rng):
            points += 5
            return points

    methods = {"own": Resampler(), "clean": sim.CleanSample()}
    study = small_study(targets=Triangle(), methods=methods)
    own, clean = sim.run_study(study, workers=2).runs.error.to_numpy().reshape(2, -1)
    np.testing.assert_allclose(own, clean, rtol=0.1)
    result = sim.run_study(replace(study, contamination=Shift()))
    own, unchanged = result.runs.error.to_numpy().reshape(2, -1)
    np.testing.assert_allclose(own, 5, atol=0.2)
    np.testing.assert_array_equal(unchanged, clean)
    assert not result.description.pieces["contamination"][0].meets_a1


def test_progress_counts_fits():
    seen = []
    sim.run_study(small_study(), progress=lambda *counts: seen.append(counts))
    assert (seen[0], seen[-1]) == ((0, 12), (12, 12))


@pytest.mark.parametrize("names", [["NA", 'a, "b"', "β"], ["1", "02"]])
def test_a_saved_study_opens_whole(tmp_path, names):
    result = sim.run_study(small_study(methods=dict.fromkeys(names, Resampler())), out=tmp_path)
    path = tmp_path / "runs.csv"
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    loaded = sim.StudyResult.load(tmp_path)
    pd.testing.assert_frame_equal(loaded.runs, result.runs, check_exact=True)
    assert loaded.description == result.description


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("runs.csv", lambda text: text[:-40], "cut short"),
        ("study.json", lambda text: text[:-40], "Invalid JSON"),
        ("study.json", lambda text: text.replace('version": 1', 'version": 2'), "format_version"),
    ],
)
def test_a_damaged_folder_is_refused(tmp_path, name, damage, message):
    sim.run_study(small_study()).save(tmp_path)
    (tmp_path / name).write_text(damage((tmp_path / name).read_text()))
    with pytest.raises(ValueError, match=message):
        sim.StudyResult.load(tmp_path)


class Outside(Triangle):
    def sample(self, n, rng):
        return rng.normal(size=(n, 1))


@pytest.mark.usefixtures("no_training")
@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"n": [2, 64]}, r"method 'GAN': blocks \(K\) must be at most"),
        ({"n": []}, "n must be one or more"),
        ({"n": [64, 64]}, "different"),
        ({"n": [10**9]}, "at most"),
        ({"seeds": 0}, "seeds"),
        ({"seeds": 10**9}, "at most"),
        ({"b": -1}, "b must be a positive"),
        ({"b": 0.5, "n": [10**5]}, "clean n of up to 65536"),
        ({"b": 2, "targets": sim.Uniform(6)}, "surrogate takes"),
        ({"targets": sim.Uniform(11)}, "up to p = 10"),
        ({"targets": [sim.Uniform(1), sim.Uniform(1)]}, "different names"),
        ({"seeds": range(10**12)}, "got 4,000,000,000,000"),
        ({"seeds": 300_000}, "got 1,200,000: 2 methods"),
        ({"b": ()}, "metrics"),
        ({"metrics": {"gap": 3}}, "each metric"),
        (
            {"methods": {"GAN": sim.Sweep(sim.MoMGAN(), blocs=[1])}},
            "'blocs'; did you mean 'blocks'",
        ),
        ({"methods": {"own": sim.Sweep(Resampler(), size=[1])}}, "the class itself"),
        ({"methods": {"GAN": sim.MoMGAN(device="cuda:99")}}, "device"),
        ({"methods": {"GAN": sim.MoMGAN(generator_width=4096, generator_depth=8)}}, "GiB"),
        ({"targets": "uniform"}, "each target"),
        ({"targets": Outside()}, "unit cube"),
        ({"methods": {}}, "methods must"),
        ({"methods": {"GAN": sim.MoMGAN}}, "must be an object"),
        ({"methods": {"=1+1": sim.CleanSample()}}, "formula"),
        ({"contamination": sim.FarCluster()}, "each contamination must"),
        ({"contamination": sim.Outliers(count=17)}, "cannot replace"),
    ],
)
def test_bad_studies_are_refused_before_training(changes, message):
    with pytest.raises(ValueError, match=message):
        sim.run_study(small_study(**changes))


@pytest.mark.usefixtures("no_training")
def test_an_unwritable_folder_is_refused_before_training(tmp_path):
    (tmp_path / "file").touch()
    (tmp_path / "runs.csv").mkdir()
    for out in tmp_path / "file" / "out", tmp_path:
        with pytest.raises(ValueError, match="must be writable"):
            sim.run_study(small_study(), out=out)


def test_sweeps_make_a_grid_with_a_column_for_each_setting():
    def stray_share(generator, target, rng):
        return (generator.sample(640) > 1).mean()

    result = sim.run_study(
        small_study(
            targets=sim.Sweep(sim.HolderTarget, p=[1, 3], smoothness=[0.5, 2]),
            contamination={"far": sim.Sweep(sim.Outliers(count=1), count=[0, 4]), "none": None},
            methods={"own": Resampler(), "clean": sim.CleanSample()},
            b=(),
            metrics={"strays": stray_share},
            n=16,
        )
    )
    assert len(result.runs) == 4 * 3 * 2 * 3
    means = result.means.fillna({"count": -1}).groupby(["method", "count"])["mean"].mean()
    assert means["own"].to_dict() == pytest.approx({-1: 0, 0: 0, 4: 0.25}, abs=0.03)
    assert not means["clean"].any()
    assert set(result.runs.smoothness) == {0.5, 2}
    assert set(result.slopes.verdict) == {"no theory"}


class Careless:
    """Draws from every global generator."""

    def fit(self, X):
        self.shift = np.random.rand() + random.random() + torch.rand(1).item()  # noqa: NPY002

    def sample(self, count):
        return self.shift + np.random.rand(count, 1)  # noqa: NPY002


def test_a_piece_that_uses_global_generators_repeats_and_leaves_them_alone():
    def first(generator, target, rng):
        return generator.sample(1).item()

    study = small_study(methods={"own": Careless()}, metrics={"a": first}, n=16)
    state = random.getstate(), torch.get_rng_state()
    runs = sim.run_study(study).runs
    assert random.getstate() == state[0]
    assert torch.equal(torch.get_rng_state(), state[1])
    assert runs.error.is_unique
    alone = sim.run_study(replace(study, b=()), workers=2).runs
    assert alone.error.tolist() == runs.query("metric == 'a'").error.tolist()


def test_a_study_measures_the_networks_and_not_a_quantile_frame():
    peaked = sim.BetaMixture(1, [1], [1], [40])
    methods = {"auto": sim.MoMGAN(steps=0), "quantile": sim.MoMGAN(steps=0, frame="quantile")}
    slopes = sim.run_study(small_study(targets=peaked, methods=methods, n=[256, 4096])).slopes
    assert slopes.slope[0] > 0 > -0.3 > slopes.slope[1]


def test_a_dry_run_counts_and_writes_nothing(tmp_path):
    study = small_study()
    forecast = sim.forecast_study(study, tmp_path / "out", workers=2)
    assert (forecast.fits, forecast.finished, list(tmp_path.iterdir())) == (12, 0, [])
    assert forecast.seconds > 0
    sim.run_study(replace(study, seeds=2), tmp_path)
    assert str(sim.forecast_study(study, tmp_path)).startswith("12 fits: 8 finished, 4 to do, in")


def test_a_dry_run_takes_a_metric_that_needs_a_fitted_estimator():
    def offset(fitted, target, rng):
        return float(np.abs(fitted.location_).sum())

    methods, metrics = {"mean": sim.SampleMean()}, {"offset": offset}
    study = sim.Study(targets=sim.Gaussian(2), methods=methods, metrics=metrics, b=(), n=[1e2, 1e3])
    assert study.sizes == [100, 1000]
    assert sim.forecast_study(study).fits == 32


def test_names_stay_text_in_latex():
    name = r"[50%] a_b & \input{x} $#~^"
    latex = sim.run_study(small_study(methods={name: sim.CleanSample()})).to_latex()
    escaped = r"{[}50\%{]} a\_b \& \textbackslash{}input\{x\} \$\#\textasciitilde{}"
    assert latex.splitlines()[4].startswith(escaped)


def test_greek_names_become_commands_that_pdflatex_has():
    latex = sim.run_study(small_study(methods={"α ≤ λΣ": sim.CleanSample()})).to_latex()
    assert latex.splitlines()[4].startswith(r"$\alpha$ $\le$ $\lambda$$\Sigma$ &")


def test_generators_that_pieces_hold_are_seeded_for_each_run():
    held = np.random.default_rng()

    class Target:
        p, own = 1, np.random.RandomState()

        def sample(self, n, rng):
            return self.own.rand(n, 1)

    class Estimator:
        def __init__(self):
            self.law, self.library = stats.uniform(), np

        def fit(self, X):
            self.loss = torch.ones(1, requires_grad=True) * 2
            self.point = X.mean() + self.law.rvs() + np.random.rand()  # noqa: NPY002

        def sample(self, count):
            return self.point + held.random((count, 1))

    metrics = {"NaN": lambda *_: sim.Measurement(np.nan, 0, 1)}
    study = small_study(targets=Target(), methods={"own": Estimator()}, metrics=metrics, n=16)
    runs = sim.run_study(study).runs
    assert runs.status.tolist() == 3 * ["ok"] + 3 * ["diverged"]
    assert np.diff(np.sort(runs.error[:3])).min() > 1e-3
    pd.testing.assert_frame_equal(sim.run_study(study, workers=2).runs, runs, check_exact=True)
