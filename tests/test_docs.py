"""Every Python snippet in the manual, and every example, runs."""

import re
import runpy
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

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
