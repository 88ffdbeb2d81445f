"""Every Python snippet in the manual, and every example, runs."""

import re
import runpy
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

import simulations as sim
from momgan.cli import main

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


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_page_of_formulas_is_up_to_date():
    page = runpy.run_path(str(ROOT / "docs/write_formulas.py"))["page"]()
    assert (ROOT / "docs/formulas.md").read_text("utf-8") == page, "run `make formulas`"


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
