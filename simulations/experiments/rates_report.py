"""The bounds at the settings of `momgan rates --full`, beside the errors that it measured."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

import bounds
from simulations.experiments.rates import BLOCKS, CLEAN, MOM_GAN, OUTLIERS, THEOREM
from simulations.studies.summarise.result import StudyResult

METHODS = [MOM_GAN, THEOREM, CLEAN]
STUDY = {"b": 1, "K": BLOCKS, "n_o": OUTLIERS}
# Those of `MoMGAN.theorem`; a test holds them to it.
OWN_NETWORKS = {"r": 30, "M": 15, "L_D": 4, "L_G": 3}
_SMALL_NETWORKS = {"r": 1, "M": 1, "L_D": 2, "L_G": 2}
_UNKNOWN = {"C_p": 1, "z_norm": 1, "delta": 0.05}


@dataclass(frozen=True)
class BoundsAndErrors:
    curves: dict[int, dict[str, bounds.Result]]
    """For each p, labelled bounds over the study's sizes."""
    table: pd.DataFrame
    """A row for each p and n, with each bound and the mean error of each of `METHODS`."""
    caption: str


def bounds_and_errors(result: StudyResult) -> BoundsAndErrors:
    sizes = np.array(result.description.n)
    drawn, own, tables = {}, {}, []
    for p in result.means["p"].unique().tolist():
        setting = bounds.Setting(n=sizes, p=p, **STUDY, **_SMALL_NETWORKS, **_UNKNOWN)
        printed = bounds.theorem_3_1(setting)
        drawn[p] = {
            "Theorem 3.1, printed": printed,
            "Theorem 3.1, repaired": bounds.theorem_3_1(setting, "repaired"),
            "Sharp bound, 95%": bounds.sharp_bound(setting),
        }
        own[p] = bounds.theorem_3_1(setting.replace(**OWN_NETWORKS))
        listed = drawn[p] | {"Theorem 3.1, printed, at the estimator's r and M": own[p]}
        curves = {name: bound.value for name, bound in listed.items()}
        tables.append(pd.DataFrame({"p": p, "n": sizes, **curves, "trivial": printed.trivial}))
    errors = result.means.pivot(index=["p", "n"], columns="method", values="mean")[METHODS]
    least = min(bound.value.min() for bound in own.values())
    caption = (
        "Theorem 3.1 is the explicit bound of its proof, at "
        f"{_listed(_SMALL_NETWORKS | _UNKNOWN)}. With the theorem's estimator's own "
        f"{_listed(OWN_NETWORKS)}, the printed form is at least {least:.1e}. At this K its stated "
        f"probability is {printed.probability[0]:.2f}. The bounds are on the Hölder IPM for b = 1, "
        "which is at most W1, and equal to it inside the cube. The sharp bound is for exact "
        "critics, and covers none of these trained networks."
    )
    return BoundsAndErrors(drawn, pd.concat(tables).join(errors, on=["p", "n"]), caption)


def _listed(values: dict[str, int] | dict[str, float]) -> str:
    return ", ".join(f"{name} = {value:g}" for name, value in values.items())
