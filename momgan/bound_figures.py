"""`momgan bound theorem-3.1 --plot`: the bounds as n, K, b and p vary round one setting."""

import textwrap
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import bounds
import figures
from bounds.curves import curves_round
from bounds.engine.entry import Bound
from figures.bounds import stated_probability
from momgan.output import figure_files, save_figure, save_table
from simulations.io.files import prepare_folder


def save_bound_figures(forms: Mapping[str, Bound], setting: bounds.Setting, out: Path) -> None:
    curves = curves_round(forms, setting)
    by_n, by_k, dominance = curves.by_n, curves.by_blocks, curves.by_b_and_p
    terms, grid, counts = by_n["printed"], dominance.setting, by_k["printed"].setting.K
    over_n = terms.setting
    b, p = (values.ravel() for values in np.broadcast_arrays(grid.b, grid.p))
    values = {form: result.value for form, result in by_n.items()}
    stated = {form: stated_probability(result) for form, result in by_k.items()}
    drawings: dict[str, tuple[Callable[..., object], Any, dict[str, Any]]] = {
        "terms": (figures.terms_plot, terms, {"n": over_n.n, "total": terms.value, **terms.terms}),
        "bounds": (figures.bounds_plot, by_n, {"n": over_n.n, **values, "trivial": terms.trivial}),
        "probability": (figures.probability_plot, by_k, {"K": counts.astype(int), **stated}),
        "dominance": (
            figures.dominance_plot,
            dominance,
            {"b": b, "p": p, "largest term": dominance.dominant.ravel()},
        ),
    }
    folder = prepare_folder(out, figure_files(*drawings) + [f"{stem}.csv" for stem in drawings])
    for stem, (draw, results, numbers) in drawings.items():
        save_table(pd.DataFrame(numbers), folder / f"{stem}.csv")
        figure = Figure(figsize=(6.4, 4.8), layout="constrained")
        draw(results, figure.subplots())
        shown = (results if isinstance(results, bounds.Result) else results["printed"]).setting
        fixed = [f"{name}={float(x):g}" for name, x in shown.given.items() if not np.ndim(x)]
        figure.supxlabel(textwrap.fill(", ".join(fixed), 100), fontsize=8)
        save_figure(figure, folder, stem)
