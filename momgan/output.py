"""Saves figures, and the numbers beside them."""

from io import BytesIO
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from simulations.io.files import csv_bytes, write_atomically


def figure_files(*stems: str) -> list[str]:
    return [f"{stem}.{kind}" for stem in stems for kind in ("png", "pdf")]


def mark_as_quick(figure: Figure) -> Figure:
    figure.suptitle("Quick run, with few seeds and short training: not for citing")
    return figure


def save_table(table: pd.DataFrame, path: Path) -> None:
    write_atomically(path, csv_bytes(table))


def figure_bytes(figure: Figure, kind: str, dpi: int = 200) -> bytes:
    content = BytesIO()
    # Without a date, the same numbers give the same file.
    figure.savefig(content, format=kind, dpi=dpi, metadata={"CreationDate": None})
    return content.getvalue()


def save_figure(figure: Figure, folder: Path, stem: str) -> None:
    for name in figure_files(stem):
        write_atomically(folder / name, figure_bytes(figure, name.rpartition(".")[2]))
        figure.set_layout_engine("none")  # The first file has settled the layout.
