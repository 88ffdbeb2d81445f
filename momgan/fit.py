"""`momgan fit`: a robust generator for the user's own table."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd

from momgan.options import Reading
from momgan.printing import print_table
from simulations import MoMGAN, read_table
from simulations.files import prepare_folder, write_atomically
from simulations.tables import csv_marks, has_names
from simulations.validation import check_memory, whole_number

_SAMPLE, _MODEL = "sample.csv", "model.safetensors"
_LEVELS = {"5%": 0.05, "median": 0.5, "95%": 0.95}


def run_fit(
    data: Path, reading: Reading, options: dict[str, Any], samples: int | None, out: Path
) -> None:
    table, gan = read_table(data, **asdict(reading)), MoMGAN(**options)
    count = len(table) if samples is None else whole_number("samples", samples)
    check_memory(f"a file of {count} points", 100 * count * table.shape[1])
    gan.plan(table)
    if (out / _SAMPLE).exists() and data.samefile(out / _SAMPLE):
        raise ValueError(f"the sample would replace the data, {str(data)!r}; give another --out")
    folder = prepare_folder(out, [_SAMPLE, _MODEL])
    gan.fit(table).save(folder / _MODEL)
    sample = gan.sample_frame(count)
    # A leading apostrophe keeps a spreadsheet from running a name as a formula.
    names = [f"'{name}" if name[0] in "=+-@" else name for name in sample.columns]
    sep, decimal = csv_marks(reading.sep, reading.decimal)
    text = sample.to_csv(
        index=False,
        header=has_names(table) and names,
        sep=sep,
        decimal=decimal,
        lineterminator="\n",
    )
    write_atomically(folder / _SAMPLE, text.encode(reading.encoding))

    quantiles = {
        f"{source} {level}": [f"{value:.4g}" for value in points.quantile(share)]
        for level, share in _LEVELS.items()
        for source, points in (("data", table), ("fit", sample))
    }
    used = gan.settings_
    title = f"{len(table)} rows, K = {used.blocks}, {used.critic} critic, {used.frame} frame"
    print_table(
        pd.DataFrame({"column": sample.columns, **quantiles}), title, quantiles.__contains__
    )
    print(f"{count} generated rows and the model are in {folder}")
