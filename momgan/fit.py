"""`momgan fit`: an estimator on the user's own table."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from momgan.fit_methods import make_estimator
from momgan.options import Reading
from momgan.printing import print_table
from simulations.estimators import fit_tables
from simulations.estimators.protocol import ask, can_save, hook, is_regressor
from simulations.io.files import prepare_folder, write_atomically
from simulations.io.tables.points import Table
from simulations.validation import as_points, check_keys, check_memory, whole_number

_SAMPLE, _MODEL, _ESTIMATE, _ROWS = "sample.csv", "model.safetensors", "estimate.csv", "rows.csv"
_OUTLIERS, _PICTURE = "outliers.csv", "sample.png"


@dataclass(frozen=True)
class _Output:
    """Writes tables in the dialect of the data."""

    data: Path
    folder: Path
    source: Table
    encoding: str

    def prepare(self, *names: str) -> None:
        for name in _SAMPLE, _MODEL, _ESTIMATE, _ROWS, _OUTLIERS, _PICTURE:
            if not (self.folder / name).exists():
                continue
            is_data = self.data.samefile(self.folder / name)
            if is_data and name in names:
                raise ValueError(
                    f"{name} would replace the data, {str(self.data)!r}; give another --out"
                )
            if not is_data and name not in names:
                raise ValueError(
                    f"{str(self.folder)!r} holds another method's {name}, which would be taken "
                    "for this fit's; give another --out"
                )
        prepare_folder(self.folder, names)

    def write(self, name: str, table: pd.DataFrame, header: bool = True) -> None:
        sep, decimal = self.source.sep, self.source.decimal
        names = [_as_text(column) for column in table.columns]
        text = table.to_csv(
            index=False, header=header and names, sep=sep, decimal=decimal, lineterminator="\n"
        )
        write_atomically(self.folder / name, text.encode(self.encoding))

    def write_sample(self, sample: pd.DataFrame) -> None:
        self.write(_SAMPLE, sample, self.source.has_names)

    def write_estimate(self, table: pd.DataFrame) -> None:
        """For a table whose index names the data's columns."""
        self.write(_ESTIMATE, table.rename(index=_as_text).reset_index(names="column"))

    def write_rows(self, name: str, table: pd.DataFrame) -> None:
        """For a table with the data's index, which becomes each row's number in the file."""
        self.write(name, table.set_axis(table.index + 1).reset_index(names="row"))


def _as_text(name: object) -> str:
    """A leading apostrophe keeps a spreadsheet from running a name as a formula."""
    return f"'{name}" if str(name)[0] in "=+-@" else str(name)


def run_fit(
    data: Path, reading: Reading, method: str, options: dict[str, Any], seed: int, out: Path | None
) -> None:
    estimator = make_estimator(method, options, seed)
    source = reading.read(data)
    table = source.points
    count = whole_number("samples", options.get("samples", len(table)))
    if hasattr(estimator, "sample"):
        check_memory(f"a file of {count} points", 100 * count * table.shape[1])
    ask(estimator, "check_can_fit", as_points("X", table), 1)
    default_out = Path("results", data.stem if method == "momgan" else f"{data.stem}-{method}")
    output = _Output(data, (out or default_out).expanduser(), source, reading.encoding)
    if is_regressor(estimator):
        _fit_regression(estimator, table, options.get("response", [table.columns[-1]]), output)
    elif hook(estimator, "review"):
        _fit_and_review(estimator, table, count, output)
    else:
        _fit_law(estimator, table, count, output)


def _fit_and_review(gan: Any, table: pd.DataFrame, count: int, output: _Output) -> None:
    # Late, as the other methods need neither torch nor matplotlib.
    from figures.samples import sample_figure
    from momgan.fit_summary import remarks
    from momgan.output import figure_bytes

    files = [_SAMPLE, *[_MODEL] * can_save(gan), _OUTLIERS, _PICTURE]
    output.prepare(*files)
    gan.fit(table)
    _write_law(gan, table, count, output, files)
    review = gan.review(table)
    output.write_rows(_OUTLIERS, pd.DataFrame(index=table.index[review.outliers]))
    _print_figures(gan, table, fit_tables.review_table(review))
    has_options = getattr(gan, "blocks", "auto") != "auto" or not getattr(gan, "screen", True)
    print(*remarks(review, has_options), sep="\n")
    write_atomically(output.folder / _PICTURE, figure_bytes(sample_figure(review), "png", dpi=120))
    print(f"Wrote {', '.join(files)} in {output.folder}; the sample has {count} rows")


def _fit_law(estimator: Any, table: pd.DataFrame, count: int, output: _Output) -> None:
    """Writes whatever the estimator has of a location, a sample, a model and rows' distances."""
    can_sample = hasattr(estimator, "sample")
    estimated = ask(estimator, "estimated_attributes", default=() if can_sample else ["location_"])
    has_file = {
        _ESTIMATE: "location_" in estimated,
        _SAMPLE: can_sample,
        _MODEL: can_save(estimator),
        _ROWS: hasattr(estimator, "mahalanobis"),
    }
    files = [name for name, has in has_file.items() if has]
    output.prepare(*files)
    estimator.fit(table)
    _write_law(estimator, table, count, output, files)
    if _ESTIMATE in files:
        output.write_estimate(fit_tables.location_table(estimator, table.columns))
        _print_figures(estimator, table, fit_tables.location_summary(estimator, table.columns))
    if _ROWS in files:
        print(_write_distances(estimator, table, output))
    print(f"Wrote {', '.join(files)} in {output.folder}")


def _write_law(
    estimator: Any, table: pd.DataFrame, count: int, output: _Output, files: list[str]
) -> None:
    if _MODEL in files:
        estimator.save(output.folder / _MODEL)
    if _SAMPLE in files:
        output.write_sample(pd.DataFrame(estimator.sample(count), columns=table.columns))


def _write_distances(estimator: Any, table: pd.DataFrame, output: _Output) -> str:
    """Gives a remark on them."""
    try:
        distances = estimator.mahalanobis(table)
    except ValueError as singular:
        distances, remark = np.full(len(table), np.nan), f"{_ROWS} is blank: {singular}"
    else:
        far, level = (
            fit_tables.count_outside_ellipsoid(distances, table.shape[1]),
            fit_tables.ELLIPSOID_LEVEL,
        )
        remark = f"{far} of {len(table)} rows lie outside the fit's {level:.1%} ellipsoid"
    output.write_rows(_ROWS, pd.DataFrame({"squared distance": distances}, table.index))
    return remark


def _fit_regression(
    estimator: Any, table: pd.DataFrame, responses: Sequence[str], output: _Output
) -> None:
    labels = {str(label): label for label in table.columns}
    check_keys("the table", map(str, responses), labels, noun="column")
    y = table[[labels[str(name)] for name in dict.fromkeys(responses)]]
    x = table.drop(columns=y.columns)
    if x.columns.empty:
        raise ValueError("a regression needs a column besides its responses, got none")
    output.prepare(_ESTIMATE, _ROWS)
    estimator.fit(x, y)
    output.write_estimate(coefficients := fit_tables.coefficient_table(estimator, x, y))
    output.write_rows(_ROWS, fit_tables.residual_table(estimator, x, y))
    _print_figures(estimator, table, coefficients)
    print(f"Wrote {_ESTIMATE}, {_ROWS} in {output.folder}")


def _print_figures(estimator: Any, data: pd.DataFrame, figures: pd.DataFrame) -> None:
    title = ", ".join(filter(None, [f"{len(data)} rows", ask(estimator, "describe_fit")]))
    cells = figures.map("{:.4g}".format).rename(index=str).reset_index(names="column")
    print_table(cells, title, lambda name: name != "column")
