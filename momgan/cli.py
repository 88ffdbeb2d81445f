"""Parses the command line. Anything heavy is imported inside the command that needs it."""

import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Annotated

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
