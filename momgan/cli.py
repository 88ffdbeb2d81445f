"""Parses the command line. Anything heavy is imported inside the command that needs it."""

import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import App, CycloptsError, Parameter

app = App(
    name="momgan",
    help="Check the error bounds of median-of-means GANs.",
    version=lambda: version("momgan-bounds"),
    default_parameter=Parameter(negative=()),
    result_action="return_value",
)

Several = Parameter(consume_multiple=True)


@app.command
def rates(
    *,
    quick: bool = False,
    full: bool = False,
    p: Annotated[tuple[int, ...], Several] = (1, 2),
    b: float = 1,
    n: Annotated[tuple[int, ...] | None, Several] = None,
    seeds: int | None = None,
    outliers: int = 5,
    blocks: int | None = None,
    smoothness: float = 1.5,
    device: str = "cpu",
    workers: int | None = None,
    out: Path | None = None,
) -> None:
    """Train MoM-GANs on contaminated data and plot their W1 error against the rate.

    Parameters
    ----------
    quick
        Few sizes, seeds and steps: shows that everything runs, and is not for citing.
    full
        Add the deep critic, the theorem's own estimator and the untrained generator.
    p
        Dimensions: 1, 2 or both.
    b
        Smoothness of the distance's test functions. Only 1, which is W1, is measured.
    n
        Sample sizes. Default: 64 256 1024 4096 16384.
    seeds
        Number of seeds. Default: 16.
    outliers
        Number of outliers, at distance 1000.
    blocks
        K. Default: 21, or 4 × outliers + 1 if that is more.
    smoothness
        Hölder smoothness of the target's density.
    device
        The torch device to train on.
    workers
        Number of processes. Default: one per core, up to 8.
    out
        Folder for the tables and the figure; an earlier run's are replaced. Default: results/rates,
        or results/rates-quick or results/rates-full.
    """
    if quick and full:
        raise ValueError("give at most one of --quick and --full, got both")
    from momgan.rates import run_rates
    from simulations.studies.rates import Profile, rates_study

    profile: Profile = "quick" if quick else "full" if full else "default"
    study = rates_study(
        profile,
        p=p,
        b=b,
        n=n,
        seeds=seeds,
        outliers=outliers,
        blocks=blocks,
        smoothness=smoothness,
        device=device,
    )
    run_rates(study, profile, out, workers)


@app.command
def bound(
    name: str,
    /,
    *parameters: str,
    json: bool = False,
    latex: bool = False,
    solve: Literal["n", "K", "outliers"] | None = None,
    error: float | None = None,
    confidence: float | None = None,
    plot: Path | None = None,
) -> None:
    """Evaluate a result as printed, as repaired and, for the theorem, as the sharp bound.

    Parameters
    ----------
    name
        theorem-3.1, proposition-3.1, proposition-3.2, corollary-3.1, lemma-3.1, lemma-3.2,
        lemma-6.1, lemma-6.2, sharp, depth-deviation, or a rate of the talk such as tukey-median.
    parameters
        Values such as n=1e4 p=2 K=200. Any that are missing are asked for by name.
    json
        Print a JSON object with an entry for each form.
    latex
        Print the formulas in LaTeX. This needs no parameters.
    solve
        Find the n needed for --error, the best K, or the most outliers that --error allows.
    error
        The error to reach, with --solve n or --solve outliers.
    confidence
        Choose t so as to reach this probability. Default with --solve: 1 - delta, or else 0.95.
    plot
        For theorem-3.1, a folder for four figures of how the bounds vary round this setting.
    """
    from momgan.bound import Request, run_bound

    run_bound(Request(name, parameters, json, latex, solve, error, confidence, plot))


def main(arguments: Sequence[str] | None = None) -> int:
    """Exit with 2 for bad input, 1 for a run that could not finish, and 130 if interrupted."""
    try:
        app(arguments, exit_on_error=False, print_error=False)
    except (CycloptsError, ValueError, OSError, ArithmeticError) as error:
        print(f"momgan: {error}", file=sys.stderr)
        return 2 if isinstance(error, CycloptsError | ValueError) else 1
    except KeyboardInterrupt:
        return 130
    return 0
