"""A study knows its pieces by their hooks alone, so a user's own are treated as ours are."""

import json
from dataclasses import dataclass, replace

import numpy as np
import pytest

import simulations as sim
from simulations.studies.run.fitting import do_task
from simulations.studies.run.launch import Launch


def study_of(methods, **changes):
    defaults = {"targets": sim.Uniform(1), "n": 32, "seeds": 3, "stack_width": 2}
    return sim.Study(methods=methods, **defaults | changes)


def errors(result):
    return {name: rows.error.tolist() for name, rows in result.runs.groupby("method")}


def units(study):
    return sorted((unit.first.method, unit.seeds) for unit in Launch(study, None).units)


class SameMoMGAN(sim.MoMGAN):
    pass


class SameJSGAN(sim.JSGAN):
    pass


LOCATED = {"targets": sim.Gaussian(2), "b": (), "metrics": {"error": sim.LocationError()}}


@pytest.mark.usefixtures("short_games")
@pytest.mark.parametrize(
    ("child", "options", "changes"),
    [
        # Outside a study, these data would get the quantile frame.
        (SameMoMGAN, {"steps": 9}, {"targets": sim.BetaMixture(1, [1], [1], [40]), "n": 256}),
        (SameJSGAN, {"scatter": "identity"}, LOCATED),
    ],
)
def test_an_empty_subclass_is_its_parent(child, options, changes):
    study = study_of({"parent": child.__base__(**options), "child": child(**options)}, **changes)
    found = errors(sim.run_study(study))
    assert found["child"] == found["parent"]
    assert len(set(found["child"])) == 3
    assert units(study) == [(0, [0, 1]), (0, [2]), (1, [0, 1]), (1, [2])]


def test_an_empty_subclass_is_refused_what_its_parent_is():
    parts = LOCATED | {"metrics": {"error": sim.ScatterError()}}
    with pytest.raises(ValueError, match="a SameJSGAN that estimates `location_`"):
        study_of({"child": SameJSGAN(scatter="identity")}, **parts)


class Shifting:
    shift = 0

    def fit(self, X, y=None):
        return super().fit(X + self.shift)


class ShiftedMoMGAN(Shifting, sim.MoMGAN):
    pass


class ShiftedJSGAN(sim.JSGAN):
    def fit(self, X, y=None):
        return super().fit(X + self.shift)


class Wrapper:
    """Passes on every attribute that it lacks."""

    def __init__(self, inner):
        self.inner = inner

    def __getattr__(self, name):
        if name == "inner":
            raise AttributeError(name)
        return getattr(self.inner, name)

    def fit(self, X):
        self.inner.fit(X + self.shift)


@pytest.mark.usefixtures("short_games")
@pytest.mark.parametrize(
    "method",
    [ShiftedMoMGAN(steps=2), ShiftedJSGAN(), Wrapper(sim.MoMGAN(steps=2, random_state=0))],
    ids=lambda method: type(method).__name__,
)
def test_a_fit_that_is_overridden_is_called(method):
    method.shift = 100
    metrics = {"centre": lambda fitted, *_: np.median(fitted.sample(99))}
    result = sim.run_study(study_of({"own": method}, b=(), metrics=metrics, seeds=2))
    assert errors(result)["own"] == pytest.approx([100.5, 100.5], abs=0.5)


@dataclass
class Centre:
    """Has every hook that a study asks of an estimator, but for saving."""

    blocks: int | str = "auto"
    place: str = "here"
    is_stacked: bool = True
    random_state: int | None = None

    def fit(self, X):
        self.centre, self.company = X.mean(), 1

    def sample(self, count):
        return np.full((count, 1), self.centre)

    def for_study(self):
        return replace(self, blocks=7) if self.blocks == "auto" else self

    def check_can_fit(self, X, stack_width):
        if self.blocks > len(X):
            raise ValueError(f"too many blocks for {stack_width} fits")

    def check_device(self):
        if self.place != "here":
            raise ValueError("no such place")

    def caption(self):
        return f"the mean of {self.blocks} blocks"

    def resolved_settings(self, X):
        return {"blocks": np.int64(self.blocks), "rows": len(X), "rule": np.median}

    def can_fit_side_by_side(self):
        return self.is_stacked

    @staticmethod
    def fit_side_by_side(estimators, data):
        for estimator, X in zip(estimators, data, strict=True):
            estimator.centre, estimator.company = X.mean(), len(estimators)
        return [True, False]

    def estimate_cost(self, X, stack_width):
        return lambda n: 100 * n * stack_width


def test_a_user_s_estimator_has_every_hook(tmp_path):
    methods = {"stacked": Centre(), "alone": Centre(3, is_stacked=False)}
    study = study_of(methods, b=(), metrics={"company": lambda fitted, *_: fitted.company})
    assert sim.forecast_study(study).seconds == pytest.approx(3200 * (2 * 2 + 3), abs=9)
    result = sim.run_study(study, tmp_path)
    np.testing.assert_array_equal(result.runs.error, [2, np.nan, 2, 1, 1, 1])
    assert result.runs.blocks.tolist() == [7, 7, 7, 3, 3, 3]
    assert result.description.pieces["method"][0].summary == "the mean of 7 blocks"
    assert methods["stacked"].blocks == "auto"
    settings = json.loads(next((tmp_path / "records").iterdir()).read_text())["settings"]
    assert (settings["rows"], settings["rule"]) == (32, "median")


@pytest.mark.parametrize(
    ("method", "width", "message"),
    [
        (Centre(99), 2, "method 'own': too many blocks for 2 fits"),
        (Centre(99, is_stacked=False), 2, "for 1 fits"),
        (Centre(place="there"), 2, "no such place"),
        (Centre(), 3, r"must say which of its 3 fits converged, got \[True, False\]"),
    ],
)
def test_a_user_s_estimator_can_refuse_a_study(method, width, message):
    with pytest.raises(ValueError, match=message):
        sim.run_study(study_of({"own": method}, stack_width=width))


def test_any_estimator_can_be_given_the_clean_data():
    class Oracle(Centre):
        takes_clean_data = True

    methods = {"own": Centre(is_stacked=False), "oracle": Oracle(is_stacked=False)}
    metrics = {"mean": lambda fitted, *_: fitted.sample(32).mean()}
    parts = {"contamination": sim.Outliers(count=4), "b": (), "metrics": metrics}
    result = sim.run_study(study_of(methods | {"clean": sim.CleanSample()}, **parts))
    found = errors(result)
    assert found["oracle"] == pytest.approx(found["clean"])
    assert max(found["clean"]) < 1 < min(np.abs(found["own"]))
    assert [(m.is_reference, m.summary) for m in result.description.pieces["method"][1:]] == [
        (True, "the mean of 7 blocks, fitted to the data before contamination"),
        (True, "the data before contamination"),
    ]


PREPARED = []


@dataclass
class MeanGap:
    b = 1
    scale: float = 1

    def label_at(self, p):
        return "Gap" if p == 1 else "Rough gap"

    def is_surrogate_at(self, p):
        return p > 1

    def prepare_against(self, target):
        PREPARED.append(getattr(target, "smoothness", None))
        centre = target.sample(999, np.random.default_rng(0)).mean() + np.random.rand()  # noqa: NPY002
        return lambda fitted: self.scale * abs(np.asarray(fitted).mean() - centre)


def test_a_user_s_metric_is_prepared_once_and_labels_itself():
    PREPARED.clear()
    targets = [sim.HolderTarget(1, 0.5), sim.HolderTarget(2, 3)]
    study = study_of({"m": sim.CleanSample()}, targets=targets, b=(), metrics={"g": MeanGap()})
    result = sim.run_study(study)
    assert sorted(PREPARED) == [0.5, 3]
    worst = sim.worst_case(result)
    assert worst[["metric", "is_surrogate"]].to_numpy().tolist() == [
        ["Gap", False],
        ["Rough gap", True],
    ]
    assert errors(sim.run_study(replace(study, seeds=[1])))["m"] == errors(result)["m"][1::3]


def test_metrics_that_label_themselves_alike_are_never_pooled():
    study = study_of({"m": sim.CleanSample()}, metrics={"a": MeanGap(), "b": MeanGap(2)})
    with pytest.raises(ValueError, match="different labels, got 'Gap' 2 times at p = 1"):
        sim.run_study(study)
    swept = replace(study, metrics={"a": sim.Sweep(MeanGap, scale=[1, 2])})
    assert sim.run_study(swept).means.metric.tolist() == ["W1", "Gap (scale=1)", "Gap (scale=2)"]


@pytest.mark.usefixtures("no_training")
@pytest.mark.parametrize("method", [sim.MoMGAN(), SameMoMGAN(), SameJSGAN()], ids=repr)
def test_a_worker_whose_estimator_has_other_code_refuses(method, monkeypatch):
    launch = Launch(study_of({"m": method}), None)
    task = launch.task(launch.units[0])
    assert task.has_same_code_here()
    ours = next(c.__module__ for c in type(method).__mro__ if c.__module__ != __name__)
    monkeypatch.setitem(
        task.method.reach.our_modules, ours, task.method.reach.our_modules[ours] + "!"
    )
    assert "a worker has other code than its client" in str(do_task(task).crash)
