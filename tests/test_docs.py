"""The manual's snippets and commands, and every example, run."""

import re
import runpy
import shlex
import shutil
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

import simulations as sim
from momgan.cli import app, main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
SOURCES = {path.name: path.read_text("utf-8") for path in sorted(ROOT.glob("examples/*.py"))} | {
    page.name: "\n".join(re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL))
    for page in PAGES
}


@pytest.mark.parametrize("name", [name for name, source in SOURCES.items() if source])
def test_snippets_run(name, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(compile(SOURCES[name], name, "exec"), {"__name__": "__main__"})
    plt.close("all")
    assert capsys.readouterr().out


def commands(page):
    lines = "".join(re.findall(r"```sh\n(.*?)```", page.read_text("utf-8"), re.DOTALL)).splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("momgan ")]


def is_quick(words):
    """The others train for minutes or need a cluster or a download. Their own tests run them."""
    names_claims = words[0] == "check" and words[1:]
    return (
        names_claims
        or words[0] in ("bound", "fit", "distance")
        or {"share", "--from-results"} <= set(words)
    )


@pytest.mark.parametrize(
    "page", [page for page in PAGES if commands(page)], ids=lambda page: page.name
)
def test_commands_run_or_at_least_parse(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(ROOT / "examples/own_claims.py", "my_claims.py")
    Path("data.csv").write_text("x\n" + "\n".join(map(str, sim.Uniform(1).sample(200, 0).flat)))
    for words in commands(page):
        app.parse_args(words, exit_on_error=False)
        assert not is_quick(words) or main(words) == 0, words


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r'(?:\]\(|src=")(?!https?:)([^)#"]+)', page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize(
    ("name", "file"),
    [
        ("formulas", "docs/formulas.md"),
        ("api", "docs/api.md"),
        ("stub", "simulations/__init__.pyi"),
    ],
)
def test_the_generated_pages_are_up_to_date(name, file):
    page = runpy.run_path(str(ROOT / f"docs/write_{name}.py"))["page"]()
    assert (ROOT / file).read_text("utf-8") == page, "run `make docs`"


@pytest.mark.parametrize("path", sorted(ROOT.glob("examples/*.toml")), ids=lambda path: path.name)
def test_study_files_run(path, tmp_path):
    assert main(["study", str(path), "--out", str(tmp_path), "--workers", "2"]) == 0
    assert set(sim.StudyResult.load(tmp_path).runs.status) == {"ok"}
    assert list(tmp_path.glob("sweep-*.png"))


def test_the_manual_s_study_file_is_a_study(tmp_path):
    page = (ROOT / "docs/study-files.md").read_text("utf-8")
    (tmp_path / "study.toml").write_text(
        re.findall(r"```toml\n(.*?)```", page, re.DOTALL)[0], "utf-8"
    )
    assert len(sim.read_study(tmp_path / "study.toml").pieces()["method"]) == 5
