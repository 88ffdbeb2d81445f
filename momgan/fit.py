"""`momgan fit`: an estimator on the user's own table."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

import simulations as sim
from momgan.options import Reading
from momgan.printing import print_table
from simulations.io.files import prepare_folder, write_atomically
from simulations.io.tables.points import Table
from simulations.validation import check_keys, check_memory, whole_number

_SAMPLE, _MODEL, _ESTIMATE, _ROWS = "sample.csv", "model.safetensors", "estimate.csv", "rows.csv"
_OUTLIERS, _PICTURE = "outliers.csv", "sample.png"
_OF_GENERATORS = ("blocks", "critic", "support", "steps", "samples", "device")
_OF_GAMES = ("discriminator", "scatter", "steps", "samples", "device")
# Each method's class in `simulations`, and the options that apply to it.
_METHODS = {
    "momgan": ("MoMGAN", ("outliers", "screen", *_OF_GENERATORS)),
    "wgan": ("MoMGAN", _OF_GENERATORS),
    "jsgan": ("JSGAN", _OF_GAMES),
    "tvgan": ("TVGAN", _OF_GAMES),
    "fgan": ("FGAN", ("divergence", *_OF_GAMES)),
    "matrix-depth": ("MatrixDepthCovariance", ("steps", "samples")),
    "mcd": ("MinCovDet", ("samples",)),
    "mean": ("SampleMean", ("samples",)),
    "tukey": ("TukeyMedian", ("steps",)),
    "median": ("CoordinatewiseMedian", ()),
    "deepest-regression": ("DeepestRegression", ("response", "steps")),
}


@dataclass(frozen=True)
class _Output:
    """Writes tables in the dialect of the data."""

    data: Path
    folder: Path
    source: Table
    encoding: str

    def prepare(self, *names: str) -> None:
        for name in _SAMPLE, _MODEL, _ESTIMATE, _ROWS, *names:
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

    def write_rows(self, name: str, table: pd.DataFrame) -> None:
        """For a table with the data's index, which becomes each row's number in the file."""
        self.write(name, table.set_axis(table.index + 1).reset_index(names="row"))


def _as_text(name: object) -> str:
    """A leading apostrophe keeps a spreadsheet from running a name as a formula."""
    return f"'{name}" if str(name)[0] in "=+-@" else str(name)


def run_fit(
    data: Path, reading: Reading, method: str, options: dict[str, Any], seed: int, out: Path | None
) -> None:
    name, accepted = _METHODS[method]
    if unused := [option for option in options if option not in accepted]:
        flag = f"no-{unused[0]}" if options[unused[0]] is False else unused[0]
        raise ValueError(f"--{flag} does not apply to --method {method}")
    if method == "wgan":
        if options.get("blocks", 1) not in ("auto", 1):
            raise ValueError(f"a WGAN has one block, got --blocks {options['blocks']}")
        options["blocks"] = 1
    source = reading.read(data)
    table = source.points
    count = whole_number("samples", options.pop("samples", len(table)))
    if "samples" in accepted:
        check_memory(f"a file of {count} points", 100 * count * table.shape[1])
    responses = options.pop("response", [table.columns[-1]])
    if name != "MoMGAN" and "steps" in options:
        options["max_steps"] = options.pop("steps")
    estimator = getattr(sim, name)(**options)
    if hasattr(estimator, "random_state"):
        estimator.random_state = seed
    default_out = Path("results", data.stem if method == "momgan" else f"{data.stem}-{method}")
    output = _Output(data, (out or default_out).expanduser(), source, reading.encoding)
    if name == "MoMGAN":
        _fit_generator(estimator, table, count, output)
    elif name == "DeepestRegression":
        _fit_regression(estimator, table, responses, output)
    else:
        _fit_location(estimator, table, count, output)


def _fit_generator(gan: Any, table: pd.DataFrame, count: int, output: _Output) -> None:
    # Late, as the other methods need neither torch nor matplotlib.
    from figures.samples import sample_figure
    from momgan.fit_summary import column_figures, remarks
    from momgan.output import figure_bytes

    gan.plan(table)
    files = _SAMPLE, _MODEL, _OUTLIERS, _PICTURE
    output.prepare(*files)
    gan.fit(table).save(output.folder / _MODEL)
    output.write_sample(gan.sample_frame(count))
    output.write_rows(_OUTLIERS, pd.DataFrame(index=table.index[gan.outliers_]))
    review, used = sim.review_fit(gan, table), gan.settings_
    title = f"{len(table)} rows, K = {used.blocks}, {used.critic} critic, {used.frame} frame"
    _print_figures(title, table.columns, column_figures(review))
    print(*remarks(review, has_options=gan.blocks != "auto" or not gan.screen), sep="\n")
    write_atomically(output.folder / _PICTURE, figure_bytes(sample_figure(review), "png", dpi=120))
    print(f"Wrote {', '.join(files)} in {output.folder}; the sample has {count} rows")


def _fit_location(estimator: Any, table: pd.DataFrame, count: int, output: _Output) -> None:
    is_gaussian = hasattr(estimator, "sample")
    files = [_ESTIMATE, _SAMPLE, _ROWS] if is_gaussian else [_ESTIMATE]
    output.prepare(*files)
    estimator.fit(table)
    shown = {"location": estimator.location_}
    written = dict(shown)
    if is_gaussian:
        shown["standard deviation"] = np.sqrt(np.diag(estimator.covariance_))
        written |= {
            f"covariance with {name}": column
            for name, column in zip(table, estimator.covariance_, strict=True)
        }
        output.write_sample(pd.DataFrame(estimator.sample(count), columns=table.columns))
        try:
            distances = estimator.mahalanobis(table)
        except ValueError as singular:
            distances, remark = np.full(len(table), np.nan), f"{_ROWS} is blank: {singular}"
        else:
            far = (distances > special.chdtri(table.shape[1], 1e-3)).sum()
            remark = f"{far} of {len(table)} rows lie outside the fit's 99.9% ellipsoid"
        output.write_rows(_ROWS, pd.DataFrame({"squared distance": distances}, table.index))
    output.write(_ESTIMATE, pd.DataFrame({"column": map(_as_text, table.columns), **written}))
    _print_figures(_title(estimator, table), table.columns, shown)
    if is_gaussian:
        print(remark)
    print(f"Wrote {', '.join(files)} in {output.folder}")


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
    fitted = np.column_stack([estimator.intercept_, estimator.coef_])
    shown = {f"coefficient for {name}": row for name, row in zip(y, fitted, strict=True)}
    terms = ["(intercept)", *x.columns]
    output.write(_ESTIMATE, pd.DataFrame({"column": map(_as_text, terms), **shown}))
    output.write_rows(_ROWS, (y - estimator.predict(x)).add_prefix("residual of "))
    _print_figures(_title(estimator, table), terms, shown)
    print(f"Wrote {_ESTIMATE}, {_ROWS} in {output.folder}")


def _title(estimator: Any, table: pd.DataFrame) -> str:
    title = f"{len(table)} rows"
    if hasattr(estimator, "depth_"):
        title += (
            f", depth {estimator.depth_:.3g} ({'exact' if estimator.is_exact_ else 'by search'})"
        )
    if (best := getattr(estimator, "max_depth_", None)) and best > estimator.depth_:
        title += f", the average of fits of depth {best:.3g}"
    return title


def _print_figures(title: str, names: Any, figures: dict[str, Any]) -> None:
    cells = {name: [f"{value:.4g}" for value in values] for name, values in figures.items()}
    print_table(pd.DataFrame({"column": map(str, names), **cells}), title, cells.__contains__)
