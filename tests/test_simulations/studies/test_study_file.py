import math

import pytest

import simulations as sim
from momgan.cli import main

TEXT = """
n = [64, 128]
p = [1, 2]
seeds = 2

[targets."Hölder"]
type = "HolderTarget"
sweep.smoothness = [0.5, 2]

[contamination.clean]
type = "none"

[contamination.far]
type = "Outliers"
rule = { function = "math:sqrt" }
noise = { type = "FarCluster", distance = 10 }

[methods.gan]
type = "MoMGAN"
steps = 5
sweep.blocks = [1, "auto"]

[methods.theorem]
type = "MoMGAN.theorem"
blocks = 3
"""


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_a_file_is_the_study_that_python_would_make(tmp_path, encoding, newline):
    (tmp_path / "s.toml").write_text(TEXT, encoding, newline=newline)
    same = sim.Study(
        targets={"Hölder": sim.Sweep(sim.HolderTarget, smoothness=[0.5, 2], p=[1, 2])},
        contamination={"clean": None, "far": sim.Outliers(sim.FarCluster(10), rule=math.sqrt)},
        methods={
            "gan": sim.Sweep(sim.MoMGAN(steps=5), blocks=[1, "auto"]),
            "theorem": sim.MoMGAN.theorem(3),
        },
        n=[64, 128],
        seeds=2,
    )
    read = sim.collect_study(sim.read_study(tmp_path / "s.toml"), tmp_path)
    assert read.description == sim.collect_study(same, tmp_path).description
    assert read.missing == 4 * 2 * 3 * 2 * 2


@pytest.mark.usefixtures("no_training")
@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("seeds", "seed", "no key 'seed'; did you mean 'seeds'?"),
        ("[methods.gan]", "[method.gan]", "no key 'method'"),
        ("steps", "stepz", "[methods.gan] has no key 'stepz'; did you mean 'steps'?"),
        ("blocks = 3", "blcks = 3", "no key 'blcks'"),
        ("sweep.blocks", "sweep.blocs", "no key 'blocs'"),
        ("sweep.blocks", "swep.blocks", "'swep'"),
        ("distance", "distanse", "[contamination.far.noise] has no key 'distanse'"),
        ('type = "Outliers"', 'typ = "Outliers"', "'typ'"),
        ("HolderTarget", "HoelderTarget", "did you mean 'HolderTarget'?"),
        ("math:sqrt", "math:sqr", "'math:sqr'"),
        ("p = [1, 2]", "", "missing a required argument: 'p'"),
        ("steps = 5", "steps = [5, 6]", "steps"),
        ("steps = 5", "blocks = 5", "both sets and sweeps 'blocks'"),
        ("[0.5, 2]", "0.5", "smoothness must be a list"),
        ("[0.5, 2]", "[0.5, -2]", "smoothness must be a positive"),
        ("seeds = 2", "seeds = = 2", "(at line 4, column 9): 'seeds = = 2'"),
        ("seeds = 2", "seeds =\xa02", r"'seeds =\xa02'"),
        ("MoMGAN.theorem", "MoMGAN.theorm", "did you mean 'MoMGAN.theorem'?"),
        ("MoMGAN.theorem", "MoMGAN.load", "no type 'MoMGAN.load'"),
        ("seeds = 2", 'seeds = "2"', "seeds"),
        ("seeds = 2", "seeds = 1_000_000", "got 48,000,000"),
        ("[64, 128]", "[64, 100.5]", "n must be a whole number"),
        ("steps = 5", "latent_batch = 65536\ngenerator_width = 2048", "GiB of memory"),
    ],
)
def test_a_mistake_is_named_in_one_line(tmp_path, capsys, old, new, message):
    (tmp_path / "s.toml").write_text(TEXT.replace(old, new), "utf-8")
    assert main(["study", str(tmp_path / "s.toml"), "--out", str(tmp_path / "out")]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert not (tmp_path / "out").exists()


def test_each_file_gets_the_code_beside_it(tmp_path):
    for value in 1, 2:
        (folder := tmp_path / str(value)).mkdir()
        (folder / "pieces.py").write_text(f"def metric(*_): return {value}")
        (folder / "s.toml").write_text(TEXT + '[metrics.m]\nfunction = "pieces:metric"', "utf-8")
        assert sim.read_study(folder / "s.toml").metrics["m"]() == value


def test_a_p_that_no_target_takes_is_refused(tmp_path):
    (tmp_path / "s.toml").write_text(TEXT.replace("sweep.smoothness = [0.5, 2]", "p = 1"), "utf-8")
    with pytest.raises(ValueError, match="no target takes the study's p"):
        sim.read_study(tmp_path / "s.toml")


def test_a_syntax_error_in_the_user_s_module_is_one_message(tmp_path, capsys):
    (tmp_path / "broken.py").write_text("class Own(:", "utf-8")
    (tmp_path / "s.toml").write_text(TEXT + '[methods.own]\ntype = "broken:Own"', "utf-8")
    assert main(["study", str(tmp_path / "s.toml"), "--out", str(tmp_path / "out")]) == 2
    assert "broken.py, line 1" in capsys.readouterr().err


def test_out_may_start_with_a_tilde(tmp_path, monkeypatch):
    for name in "HOME", "USERPROFILE":
        monkeypatch.setenv(name, str(tmp_path))
    text = 'n = [8, 16]\nseeds = 2\ntargets.u = {type = "Uniform", p = 1}\n'
    (tmp_path / "s.toml").write_text(text + 'methods.clean.type = "CleanSample"', "utf-8")
    assert main(["study", str(tmp_path / "s.toml"), "--out=~/out", "--workers", "1"]) == 0
    assert {"rates.png", "runs.csv"} <= {path.name for path in (tmp_path / "out").iterdir()}
