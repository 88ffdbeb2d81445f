"""The HTML report shows a user's text as text, wherever it goes."""

from html.parser import HTMLParser

import pytest

import paper_checks as checks
from figures import html_report

TEXT = """"'><i>{{ 6 * 7 }} &amp; more"""


class Page(HTMLParser):
    def __init__(self, finding, **details):
        super().__init__()
        self.tags, self.texts, self.descriptions = set(), [], []
        claim = checks.Claim("mine", "It holds.", lambda _: finding, **details)
        self.feed(html_report(checks.run_claims([claim])))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.descriptions += [value for name, value in attributes if name == "alt"]

    def handle_data(self, data):
        self.texts.append(data.strip())


def test_text_comes_back_unchanged():
    plot = checks.Plot("x", TEXT, {"curve": ([1, 2], [3, 4])})
    formula = TEXT + r"\nonsense{"
    page = Page(
        checks.Finding("supported", TEXT, plot=plot),
        where=TEXT,
        errata=[TEXT],
        reading=TEXT,
        formula=formula,
    )
    assert "i" not in page.tags
    assert page.texts.count(TEXT) == 2
    assert {f"{TEXT} · {TEXT}", formula} <= set(page.texts)
    assert page.descriptions == [f"{TEXT} against x"]


def test_a_bad_plot_costs_only_itself():
    plot = checks.Plot("x", "y", {"curve": ([1, 2], [3])})
    page = Page(checks.Finding("supported", "It did.", plot=plot), formula="x^2")
    assert any(text.startswith("The plot could not be drawn: x and y") for text in page.texts)
    assert page.descriptions == ["x^2"]


def test_a_report_needs_an_outcome():
    with pytest.raises(ValueError, match="at least one outcome"):
        html_report([])
