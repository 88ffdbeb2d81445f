"""A summary table as it is shown to readers, and as LaTeX."""

import math
import unicodedata
from typing import Any

import pandas as pd

from simulations.studies.summarise.summary import CURVE

# pdfLaTeX takes accented letters as they are, but not these.
_SYMBOLS = {
    letter: unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    for letter in "αβγδζηθικλμνξπρστυφχψω"
}
_SYMBOLS |= {letter: _SYMBOLS[letter.lower()].title() for letter in "ΓΔΘΛΞΠΣΦΨΩ"}
_SYMBOLS |= {"ε": "varepsilon", "√": "surd", "≤": "le", "≥": "ge", "≈": "approx", "∞": "infty"}
_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "#$%&_{}"}
    | {character: f"{{{character}}}" for character in "[]*"}
    | {symbol: f"$\\{name}$" for symbol, name in _SYMBOLS.items()}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "−": "$-$",
    }
)


def _slope_text(value: float) -> str:
    return "none" if math.isnan(value) else f"{value:z.2f}"


def for_readers(summary: pd.DataFrame) -> pd.DataFrame:
    """A summary as text, without the labels that all its rows share."""
    varied = [name for name in ("target", "contamination") if varies(summary, name)]
    labels = ["method", *varied, "metric", "p", "n", "next_n"]
    shown: dict[str, Any] = {name: summary[name].astype(str) for name in labels if name in summary}
    measure = "mean" if "mean" in summary else "slope"
    text = _slope_text if measure == "slope" else lambda x: "none" if math.isnan(x) else f"{x:.3g}"
    shown[measure] = summary[measure].map(text)
    shown["95% interval"] = [
        "none" if math.isnan(low) else f"[{text(low)}, {text(high)}]"
        for low, high in zip(summary[f"{measure}_low"], summary[f"{measure}_high"], strict=True)
    ]
    if measure == "mean" and summary["unresolved"].any():
        ends = zip(summary["bracket_low"], summary["bracket_high"], strict=True)
        shown["bracket"] = [f"{text(low)} to {text(high)}" for low, high in ends]
    if measure == "slope":
        shown["theory"] = summary["theory_slope"].map(_slope_text)
        shown["verdict"] = summary["verdict"]
    if "plateau" in summary:
        shown["verdict"] = summary["verdict"].mask(summary["plateau"], "slower: plateau")
    for count in ["diverged", "unresolved"] if summary["unresolved"].any() else ["diverged"]:
        shown[count] = [f"{a}/{b}" for a, b in zip(summary[count], summary["fits"], strict=True)]
    if summary["missing"].any():
        shown["missing"] = summary["missing"].map(str)
    return pd.DataFrame(shown, dtype=str).rename(columns={"next_n": "to n"})


def varies(summary: pd.DataFrame, name: str) -> bool:
    """A target may be named after its p, and so tells curves apart only within one p."""
    return bool((summary.groupby("p")[name].nunique() > 1).any())


def is_figure(column: str) -> bool:
    return column not in (*CURVE[:4], "verdict")


def latex_table(summary: pd.DataFrame) -> str:
    table = for_readers(summary)
    cells = [
        [name, *(table[name].str.replace("-", "−") if is_figure(name) else table[name])]
        for name in table.columns
    ]
    heading, *rows = (
        " & ".join(cell.translate(_ESCAPES) for cell in row) + r" \\"
        for row in zip(*cells, strict=True)
    )
    alignment = "".join("r" if is_figure(name) else "l" for name in table.columns)
    lines = [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", heading, r"\midrule", *rows]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])
