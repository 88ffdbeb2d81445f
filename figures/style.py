"""How each method is drawn. Markers differ too, so that no curve relies on colour."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from matplotlib.axes import Axes

# Okabe and Ito's colour-blind-safe palette, without its yellow, which is faint on white.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#56B4E9", "#666666")
MARKERS = ("o", "s", "^", "D", "v", "P", "h", "*")
DASHES = ("-", "--", "-.", (0, (5, 1, 1, 1, 1, 1)), (0, (8, 3)), (0, (2, 1)))
_REFERENCE_MARKERS = (".", "1", "+", "2", "3", "4")
_LONG_HANDLE = 4.0


@dataclass(frozen=True)
class CurveStyle:
    colour: str
    marker: str
    dashes: Any = "-"


def line_styles(
    colours: Sequence[str] = COLOURS, dashes: Sequence[Any] = DASHES, is_staggered: bool = True
) -> Iterator[tuple[str, Any]]:
    """Colours with dashes, without end and never twice the same, as markers may be left out.

    Staggered, neighbours differ in their dashes too. Otherwise the first of each colour is solid.
    """
    for lap in itertools.count():
        for place, colour in enumerate(colours):
            if lap < len(dashes):
                yield colour, dashes[(lap + place * is_staggered) % len(dashes)]
            else:
                yield colour, (0, (lap, 2, 2, 2))


def curve_styles(is_reference: Mapping[str, bool | None]) -> dict[str, CurveStyle]:
    """A method looks the same in every panel of a study. The clean sample is black and dotted."""
    methods = zip(line_styles(is_staggered=False), itertools.cycle(MARKERS))
    dots = (":" if gap == 1 else (0, (1, 2 * gap)) for gap in itertools.count(1))
    references = zip((("black", own) for own in dots), itertools.cycle(_REFERENCE_MARKERS))
    styles = {}
    for name, reference in is_reference.items():
        (colour, dashes), marker = next(references if reference else methods)
        styles[name] = CurveStyle(colour, marker, dashes)
    return styles


def handle_length(curves: int) -> float | None:
    """For a legend. Once the colours repeat, it must show enough of each line's dashes."""
    return _LONG_HANDLE if curves > len(COLOURS) + 1 else None


def lighten(ax: Axes) -> None:
    ax.grid(color="0.92", linewidth=0.6)
    ax.spines[["top", "right"]].set_visible(False)
