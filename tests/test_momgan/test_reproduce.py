import shutil
import sys

import pandas as pd
import pytest

import simulations as sim
from momgan import reproduce
from momgan.cli import main
from momgan.reproduce import GALLERY, SINGLE_STUDIES, gallery_study
from simulations.experiments import rates_report
from simulations.experiments.rates import THEOREM
from simulations.metrics import inception
from simulations.studies.run.launch import Launch


def described(study):
    return Launch(study, None).description


def test_the_stored_results_give_every_published_figure_and_its_numbers(tmp_path, capsys):
    assert main(["reproduce", "--from-results", "--out", str(tmp_path), "--workers", "2"]) == 0
    assert "lack" not in capsys.readouterr().out

    def listed(folder, pattern):
        return {
            path.relative_to(folder)
            for path in folder.rglob(pattern)
            if "earlier" not in path.parts
        }

    assert listed(tmp_path, "*.png") == listed(GALLERY, "*.png")
    for figure in listed(GALLERY, "*.png"):
        beside = {figure.with_suffix(".csv"), figure.with_name("means.csv")}
        assert beside & listed(GALLERY, "*.csv"), figure
    for table in listed(GALLERY, "*.csv") & listed(tmp_path, "*.csv"):
        pd.testing.assert_frame_equal(*(pd.read_csv(own / table) for own in (tmp_path, GALLERY)))


@pytest.mark.parametrize("part", SINGLE_STUDIES)
def test_the_published_results_are_those_of_the_studies(part):
    stored = sim.StudyResult.load(GALLERY / part).description
    assert stored.outline() == described(gallery_study(part)).outline()


def test_the_first_figure_s_bounds_have_the_settings_of_its_study():
    study = sim.rates_study("full")
    used, _ = study.methods[THEOREM].plan(sim.Uniform(2).sample(64, 0))
    assert {"b": study.b, "K": used.blocks, "n_o": study.contamination.count} == rates_report.STUDY
    own = used.radius, used.spectral_bound, used.critic_depth, used.generator_depth
    assert own == tuple(rates_report.OWN_NETWORKS[name] for name in ("r", "M", "L_D", "L_G"))


def test_a_part_is_trained_and_then_redrawn_from_the_user_s_own_results(
    tmp_path, monkeypatch, capsys
):
    small = (GALLERY / "share/study.toml").read_text("utf-8").replace("seeds = 16", "seeds = 2")
    small = small.replace("p = [1, 2]", "p = 1").replace('"MoMGAN"', '"MoMGAN"\nsteps = 3')
    (tmp_path / "gallery/share").mkdir(parents=True)
    (tmp_path / "gallery/share/study.toml").write_text(small, "utf-8")
    out = tmp_path / "out"
    arguments = ["reproduce", "share", "--out", str(out), "--workers", "1"]
    with monkeypatch.context() as patch:
        patch.setattr(reproduce, "GALLERY", tmp_path / "gallery")
        assert main(arguments) == 0
        runs, figure = (out / "share/runs.csv").read_bytes(), out / "share/sweep-fraction.png"
        first = figure.read_bytes()
        figure.unlink()
        shutil.copy(out / "share/study.json", tmp_path / "gallery/share")
        assert main([*arguments, "--from-results"]) == 0
    assert f"from the results in {out}" in capsys.readouterr().out
    # Beside the real gallery it is another study, which is left alone while the rest is drawn.
    assert main(["reproduce", "blocks", *arguments[1:], "--from-results"]) == 2
    assert "share was not drawn" in capsys.readouterr().err
    assert (out / "share/runs.csv").read_bytes() == runs
    assert figure.read_bytes() == first
    assert main(["reproduce", "blocks", "--from-results", "--out", str(out)]) == 0
    assert "blocks: from the published results" in capsys.readouterr().out


def test_other_training_settings_make_another_study(tmp_path):
    text = (GALLERY / "share/study.toml").read_text("utf-8")
    (tmp_path / "s.toml").write_text(text.replace('"MoMGAN"', '"MoMGAN"\nsteps = 2'), "utf-8")
    short, published = described(sim.read_study(tmp_path / "s.toml")), GALLERY / "share"
    assert short.outline() != sim.StudyResult.load(published).description.outline()
    assert "steps = 2" in short.pieces["method"][0].summary


def test_a_run_that_is_cut_short_leaves_no_published_figure_as_its_own(tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    arguments = ["reproduce", "share", "--out", str(tmp_path), "--workers", "1"]
    assert main([*arguments, "--from-results"]) == 0
    (tmp_path / "share/mine.png").touch()
    monkeypatch.setattr("simulations.estimators.momgan.training.stacking.train", interrupt)
    assert main(arguments) == 130
    assert [path.name for path in (tmp_path / "share").glob("*.p??")] == ["mine.png"]


@pytest.mark.usefixtures("no_training")
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("rate", "did you mean 'rates'"),
        ("rates --skip rates", "leaves no part"),
        ("--from-results --dry-run", "trains nothing"),
        ("--from-results --workers 0", "workers"),
        ("--from-results --out file/gallery", "must be writable"),
        ("", "--skip images"),
    ],
)
def test_bad_input(arguments, message, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "file").touch()
    monkeypatch.setitem(sys.modules, "timm", None)
    inception._network.cache_clear()
    assert main(["reproduce", *arguments.split()]) == 2
    assert message in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["file"]
