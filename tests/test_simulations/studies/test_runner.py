from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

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
    assert not result.description.meets_a1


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
    sim.run_study(small_study(), out=tmp_path)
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
        ({"b": 0.5}, "b must be 1"),
        ({"targets": sim.Uniform(3)}, "p = 1 and p = 2"),
        ({"targets": [sim.Uniform(1), sim.BetaMixture(1)]}, "different"),
        ({"targets": "uniform"}, "each target"),
        ({"targets": Outside()}, "unit cube"),
        ({"methods": {}}, "methods must"),
        ({"methods": {"GAN": sim.MoMGAN}}, "must be an object"),
        ({"methods": {"=1+1": sim.CleanSample()}}, "formula"),
        ({"contamination": sim.FarCluster()}, "contamination must"),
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
