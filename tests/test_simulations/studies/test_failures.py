"""Estimators that end their process, and clusters that fail."""

import multiprocessing
import os
import subprocess
import sys
import time
from pathlib import Path

import dask
import pytest
from distributed import Client, LocalCluster

import simulations as sim
from simulations.studies.run import cluster as clusters

LOCAL = {
    "host": "127.0.0.1",
    "dashboard_address": "127.0.0.1:0",
    "threads_per_worker": 1,
    "protocol": "tcp://",
}
SCRIPT = """
import os, simulations as sim
class Deadly:
    def fit(self, X): os._exit(7)
methods = {"Culprit": Deadly(), "Good": sim.CleanSample()}
study = sim.Study(
    targets=sim.Uniform(1), methods=methods, n=8, seeds=2, b=(), metrics={"m": lambda *_: 1}
)
sim.run_study(study, "out")
"""


def study_of(methods, **changes):
    settings = {"n": [8, 16], "seeds": 2, "b": (), "metrics": {"m": lambda *_: 1}}
    return sim.Study(targets=sim.Uniform(1), methods=methods, **settings | changes)


def doing(action):
    class Acts:
        def fit(self, X):
            action(X)

    return Acts()


def missing(folder):
    return sim.StudyResult.load(folder).means.set_index(["method", "n"]).missing.to_dict()


@pytest.mark.parametrize(
    ("end", "options"),
    [(os._exit, {"workers": 2}), (os._exit, {"isolate": True}), (sys.exit, {})],
    ids=["workers", "isolated", "exit"],
)
def test_an_estimator_that_ends_its_process_is_named_and_the_rest_finishes(tmp_path, end, options):
    methods = {"Culprit": doing(lambda X: len(X) == 16 and end(7)), "Good": doing(len)}
    with pytest.raises(ChildProcessError, match=r"'Culprit' on .* n = 16, .*\(7\)") as caught:
        sim.run_study(study_of(methods), tmp_path, **options)
    assert "Good" not in str(caught.value)
    assert {place for place, count in missing(tmp_path).items() if count} == {("Culprit", 16)}


def test_a_script_that_was_killed_by_its_estimator_outlives_it_the_next_time(tmp_path):
    first, second = (
        subprocess.run([sys.executable, "-c", SCRIPT], cwd=tmp_path, capture_output=True, text=True)
        for _ in range(2)
    )
    assert (first.returncode, second.returncode) == (7, 1)
    assert "'Culprit' on" in second.stderr
    assert missing(tmp_path / "out") == {("Culprit", 8): 2, ("Good", 8): 0}


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(clusters, "WORKER_SECONDS", 0.5)


@pytest.fixture
def client():
    with LocalCluster(n_workers=1, processes=False, **LOCAL) as cluster, Client(cluster) as client:
        yield client


def test_a_cluster_without_workers_gives_a_message(impatient):
    with (
        LocalCluster(n_workers=0, **LOCAL) as cluster,
        pytest.raises(ConnectionError, match="no worker"),
    ):
        sim.run_study(study_of({"m": doing(len)}), cluster=cluster.scheduler_address)


def test_an_adaptive_cluster_may_start_empty():
    with LocalCluster(n_workers=0, processes=False, **LOCAL) as cluster:
        cluster.adapt(maximum=1, interval="50ms")
        assert sim.run_study(study_of({"m": doing(len)}), cluster=cluster).missing == 0


def test_a_lost_scheduler_gives_a_message_and_the_finished_fits_stay(tmp_path, monkeypatch):
    monkeypatch.setattr(clusters, "ANSWER_SECONDS", 5)
    with LocalCluster(n_workers=1, processes=False, **LOCAL) as cluster:

        def lose_it(done, _):
            if done == 1:
                cluster.sync(cluster.scheduler.close)

        study = study_of({"m": doing(lambda _: time.sleep(0.05))}, seeds=12)
        with pytest.raises(ConnectionError, match="scheduler was lost"):
            sim.run_study(study, tmp_path, progress=lose_it, cluster=cluster.scheduler_address)
    assert 0 < sum(missing(tmp_path).values()) < 24


def test_a_worker_with_another_python_is_refused_before_any_fit(client, tmp_path, monkeypatch):
    (worker,) = client.cluster.workers.values()
    reply = {"packages": {"python": "3.9.1.final.0"}}
    monkeypatch.setitem(worker.handlers, "versions", lambda **_: reply)
    with pytest.raises(ValueError, match=r"need the client's Python 3\.\d+.* has 3\.9"):
        sim.run_study(study_of({"m": doing(len)}), tmp_path, cluster=client)
    assert worker.state.executed_count == 0


def test_no_fit_starts_on_a_cluster_after_an_exception(client, tmp_path):
    def fail(_):
        with Path(tmp_path, "log").open("a") as log:
            log.write("x")
        raise KeyError("oops")

    with pytest.raises(KeyError, match="oops"):
        sim.run_study(study_of({"m": doing(fail)}, seeds=8), cluster=client)
    assert (tmp_path / "log").read_text() == "x"


def test_a_cluster_names_the_deadly_method_and_reads_inputs_where_they_are(tmp_path):
    def read(_):
        return os.environ["OWN_LEVEL"]

    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 0}),
        LocalCluster(n_workers=1, silence_logs=50, env={"OWN_LEVEL": "1"}, **LOCAL) as cluster,
    ):
        methods = {"Culprit": doing(lambda _: os._exit(7)), "Good": doing(read)}
        with pytest.raises(ChildProcessError, match="'Culprit' on") as caught:
            sim.run_study(study_of(methods, n=8, seeds=1), tmp_path, cluster=cluster)
        assert "Good" not in str(caught.value)
        seen = []
        study = study_of({"Good": methods["Good"]}, n=8, seeds=1)
        sim.run_study(study, tmp_path, progress=lambda *n: seen.append(n), cluster=cluster)
    assert seen == [(1, 1)]


def test_workers_that_were_killed_or_grew_between_tasks_do_not_stop_the_next_study():
    def grow(_):
        sys.modules["numpy"].ballast = b"x" * 2**29

    assert sim.run_study(study_of({"m": doing(grow)}), workers=2).missing == 0
    for child in multiprocessing.active_children():
        child.terminate()
        child.join()
    assert sim.run_study(study_of({"m": doing(len)}), workers=2).missing == 0
