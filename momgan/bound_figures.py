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
from bounds.engine.entry import Bound
from bounds.questions import check_sweepable
from figures.bounds import stated_probability
from momgan.output import figure_files, save_figure, save_table
from simulations.io.files import prepare_folder


def save_bound_figures(forms: Mapping[str, Bound], setting: bounds.Setting, out: Path) -> None:
    printed = forms["printed"]
    check_sweepable("--plot", setting)
    if not np.isfinite((here := printed(setting)).log_value):
        raise ValueError(f"--plot needs a setting with a bound. {' '.join(here.caveats[1:])}")
    n, blocks = float(setting.n), float(setting.K)
    least = max(blocks, 2 * float(setting.n_o or 0) + 1)
    over_n = setting.replace(n=np.geomspace(least, max(1e10, 100 * n), 400).clip(least))
    # η follows K if the outliers are known, and x_norm follows p.
    follows = {"eta": None} if setting.given.keys() & {"n_o", "eps"} else {}
    counts = np.unique(np.geomspace(1, min(n, max(2000, 2 * blocks)), 400).astype(int))
    over_k = setting.replace(K=counts, **follows)
    grid = setting.replace(b=np.arange(1, 31)[:, None] / 10, p=np.arange(1, 21), x_norm=None)
    by_n = {form: bound(over_n) for form, bound in forms.items()}
    by_k = {form: bound(over_k) for form, bound in forms.items()}
    terms, dominance = by_n["printed"], printed(grid)
    b, p = (values.ravel() for values in np.broadcast_arrays(grid.b, grid.p))
    values = {form: result.value for form, result in by_n.items()}
    stated = {form: stated_probability(result) for form, result in by_k.items()}
    drawings: dict[str, tuple[Callable[..., object], Any, dict[str, Any]]] = {
        "terms": (figures.terms_plot, terms, {"n": over_n.n, "total": terms.value, **terms.terms}),
        "bounds": (figures.bounds_plot, by_n, {"n": over_n.n, **values, "trivial": terms.trivial}),
        "probability": (figures.probability_plot, by_k, {"K": counts, **stated}),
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
