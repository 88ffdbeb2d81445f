"""How each method is drawn. Markers differ too, so that no curve relies on colour."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass

from matplotlib.axes import Axes

# Okabe and Ito's colour-blind-safe palette, without its yellow, which is faint on white.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#56B4E9", "#666666")
_MARKERS = ("o", "s", "^", "D", "v", "P", "h", "*")


@dataclass(frozen=True)
class CurveStyle:
    colour: str
    marker: str
    dashes: str = "-"


def curve_styles(is_reference: Mapping[str, bool | None]) -> dict[str, CurveStyle]:
    """A method looks the same in every panel of a study. The clean sample is black and dotted."""
    pairs = zip(itertools.cycle(COLOURS), itertools.cycle(_MARKERS))
    return {
        name: CurveStyle("black", ".", ":") if reference else CurveStyle(*next(pairs))
        for name, reference in is_reference.items()
    }


def lighten(ax: Axes) -> None:
    ax.grid(color="0.92", linewidth=0.6)
    ax.spines[["top", "right"]].set_visible(False)
