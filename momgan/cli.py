"""Parses the command line. Anything heavy is imported inside the command that needs it."""

import io
import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import App, CycloptsError, Parameter

from momgan.options import Reading, Running, Several, worker_count
from simulations import registry

app = App(
    name="momgan",
    help="Check the error bounds of median-of-means GANs.",
    version=lambda: version("momgan-bounds"),
    default_parameter=Parameter(negative=()),
    result_action="return_value",
    suppress_keyboard_interrupt=False,
)

_RUNNING, _READING = Running(), Reading()

if TYPE_CHECKING:
    Method = str
    Critic = str
    Aggregator = str
else:
    Method = Literal[*registry.by_word("estimator")]
    Critic = Literal[*registry.by_word("critic")]
    Aggregator = Literal[*registry.by_word("aggregator")]


@app.command
def rates(
    *,
    quick: bool = False,
    full: bool = False,
    p: Annotated[tuple[int, ...], Several] = (1, 2),
    b: Annotated[tuple[float, ...], Several] = (1,),
    n: Annotated[tuple[int, ...] | None, Several] = None,
    seeds: int | None = None,
    outliers: int = 5,
    blocks: int | None = None,
    smoothness: float = 1.5,
    device: str = "cpu",
    out: Path | None = None,
    running: Running = _RUNNING,
) -> None:
    """Train MoM-GANs on contaminated data and plot their error against the rate.

    Parameters
    ----------
    quick
        Few sizes, seeds and steps: shows that everything runs, and is not for citing.
    full
        Add the deep critic, the theorem's own estimator and the untrained generator.
    p
        Dimensions.
    b
        Smoothness of the distance's test functions: 1 is W1, and others the Hölder IPM or, where
        that cannot be computed, its spline surrogate.
    n
        Sample sizes. Default: 64 256 1024 4096, and 16384 if b is 1 and p at most 2.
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
    out
        Folder for the results; only the fits that it lacks are run. Default: results/rates, or
        results/rates-quick or results/rates-full.
    """
    if quick and full:
        raise ValueError("give at most one of --quick and --full, got both")
    from momgan.study import run_rates
    from simulations.experiments.rates import Profile, rates_study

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
    run_rates(study, profile, out, running)


@app.command
def study(file: Path, /, *, out: Path | None = None, running: Running = _RUNNING) -> None:
    """Run the study that a TOML file describes, or go on with it.

    Parameters
    ----------
    file
        The study. It may name Python code of your own, which is then run.
    out
        Folder for the results; only the fits that it lacks are run. Default: results/ and the
        file's name.
    """
    from momgan.study import run_command
    from simulations import read_study

    run_command(read_study(file), out or Path("results", file.stem), running)


@app.command
def fit(
    data: Path,
    /,
    *,
    method: Method = "momgan",
    outliers: float | None = None,
    support: tuple[float, float] | None = None,
    no_screen: bool = False,
    blocks: int | Literal["auto"] | None = None,
    critic: Critic | None = None,
    aggregator: Aggregator | None = None,
    divergence: Literal["js", "kl", "hellinger", "tv"] | None = None,
    discriminator: str | None = None,
    scatter: Literal["full", "identity"] | None = None,
    response: Annotated[tuple[str, ...], Several] = (),
    steps: int | None = None,
    samples: int | None = None,
    seed: int = 0,
    device: str | None = None,
    out: Path | None = None,
    reading: Reading = _READING,
) -> None:
    """Fit a robust generator, location, scatter or regression to a table.

    Parameters
    ----------
    data
        A CSV, .xlsx, .parquet or .npy file with a row per point.
    method
        momgan is the median-of-means GAN, and wgan has no defence against outliers. Each other
        method goes by its estimator's name, and refuses the options that do not apply to it.
    outliers
        The most outliers that there may be, as a count or a share below 1. It sets K, and no more
        rows are set aside. Default: only groups far from the rest are set aside.
    support
        The least and the greatest value that a generator may give, in every column.
    no_screen
        Set no row aside, so that the median alone resists outliers, as in the paper.
    blocks
        K of a MoM-GAN. Default: auto, which follows --outliers or the data.
    critic
        The critic of a MoM-GAN or WGAN; clipped is the paper's Algorithm 1. Default: ridge.
    aggregator
        What a MoM-GAN takes of its blocks' scores. Default: median.
    divergence
        The divergence of fgan. Default: js.
    discriminator
        The discriminator of an f-GAN: default, linear, or hidden layers such as relu-sigmoid.
    scatter
        identity makes an f-GAN fit the location alone. Default: full.
    response
        The columns that a regression predicts. Default: the last.
    steps
        Training steps of a generator; the most steps of an f-GAN or a search for depth.
    samples
        Number of rows to generate. Default: as many as the data have.
    seed
        Makes the fit and the sample repeatable.
    device
        The torch device to train on. Default: cpu.
    out
        Folder for the results, which are replaced. Default: results/ and the file's name, with the
        method's after it unless that is momgan.
    """
    from momgan.fit import run_fit

    options = {
        "outliers": outliers,
        "support": support,
        "screen": False if no_screen else None,
        "blocks": blocks,
        "critic": critic,
        "aggregator": aggregator,
        "divergence": divergence,
        "discriminator": discriminator,
        "scatter": scatter,
        "response": response or None,
        "steps": steps,
        "samples": samples,
        "device": device,
    }
    given = {name: value for name, value in options.items() if value is not None}
    run_fit(data, reading, method, given, seed, out)


@app.command
def huber(
    *studies: str, quick: bool = False, out: Path | None = None, running: Running = _RUNNING
) -> None:
    """Measure the claims of Gao's talk under Huber's model, and draw them.

    Parameters
    ----------
    studies
        Any of location, scatter, regression, hidden-layers, covariance-classes, tv-gan and
        tv-landscape. Default: all.
    quick
        Few sizes and seeds: shows that everything runs, and is not for citing.
    out
        Folder for the results; only the fits that it lacks are run. Default: results/huber, or
        results/huber-quick.
    """
    from momgan.huber import run_huber

    run_huber(studies, quick, out or Path("results", "huber-quick" if quick else "huber"), running)


@app.command
def images(
    *studies: str,
    profile: Literal["quick", "reduced", "paper"] = "reduced",
    mnist: Path | None = None,
    fashion: Path | None = None,
    weights: Path | None = None,
    seeds: int | None = None,
    device: str = "cpu",
    out: Path | None = None,
    running: Running = _RUNNING,
) -> None:
    """Run the paper's image experiments: MoM-GAN against WGAN on polluted MNIST and FashionMNIST.

    Parameters
    ----------
    studies
        Any of table-1 to table-6, blocks-mnist and blocks-fashion. Default: all.
    profile
        reduced takes about a quarter of an hour a table on two cores; paper is the full protocol,
        for a GPU; quick only shows that everything runs.
    mnist
        A folder of IDX files, or a .npy or .npz file. Default: download them.
    fashion
        Likewise for FashionMNIST.
    weights
        The model.safetensors of timm/inception_v3.tv_in1k. Default: download it.
    seeds
        Number of seeds. Default: 3.
    device
        The torch device to train and to take features on.
    out
        Folder for the results and checkpoints; a run goes on from what is there. Default:
        results/images and the profile's name.
    """
    from momgan.images import ImageRequest, run_images

    paths = {"mnist": mnist, "fashion": fashion}
    request = ImageRequest(studies, profile, paths, weights, seeds, device)
    run_images(request, out or Path("results", f"images-{profile}"), running)


@app.command
def reproduce(
    *parts: str,
    from_results: bool = False,
    skip: Annotated[tuple[str, ...], Several] = (),
    mnist: Path | None = None,
    fashion: Path | None = None,
    weights: Path | None = None,
    out: Path = Path("results", "gallery"),
    running: Running = _RUNNING,
) -> None:
    """Rebuild the gallery's figures, each with its numbers beside it.

    Parameters
    ----------
    parts
        Any of rates, contamination, exponents, plateau, blocks, share, bounds, huber and images.
        Default: all, which takes about two and a half hours on two cores.
    from_results
        Train nothing. Redraw from the results in --out, or from the published ones where it has
        none.
    skip
        Parts to leave out, such as images, which needs the images extra and downloads its data,
        even for a dry run.
    mnist
        As for `momgan images`.
    fashion
        As for `momgan images`.
    weights
        As for `momgan images`.
    out
        Folder for the gallery; only the fits that it lacks are run.
    """
    from momgan.reproduce import chosen_parts, rebuild, redraw

    chosen, out = chosen_parts(parts, skip), out.expanduser()
    if not from_results:
        rebuild(chosen, out, running, {"mnist": mnist, "fashion": fashion}, weights)
    elif mnist or fashion or weights or running != Running(workers=running.workers):
        raise ValueError(
            "--from-results trains nothing, and takes only --skip, --out and --workers"
        )
    else:
        redraw(chosen, out, worker_count(running.workers))


@app.command
def distance(
    first: Path,
    second: Path,
    /,
    *,
    b: float | None = None,
    surrogate: bool = False,
    by_position: bool = False,
    reading: Reading = _READING,
) -> None:
    """Print the exact Wasserstein-1 distance, or the Hölder IPM, between two tables of points.

    Parameters
    ----------
    first
        A CSV, .xlsx, .parquet or .npy file with a row per point.
    second
        Another, with the same columns. If both have names, their order may differ.
    b
        Take the IPM over the Hölder class of this smoothness, in place of W1.
    surrogate
        With --b, take the spline surrogate, which exists where the IPM cannot be computed.
    by_position
        Match the columns in the order that they have, whatever their names.
    """
    if surrogate and b is None:
        raise ValueError("--surrogate needs --b")
    from momgan.distance import run_distance

    run_distance(first, second, reading, b, surrogate, by_position)


@app.command
def check(
    *claims: str,
    json: bool = False,
    list: bool = False,
    thorough: bool = False,
    seed: int = 0,
    workers: int | None = None,
    out: Path | None = None,
) -> None:
    """Give a computed verdict on each claim of the paper and the talk, or on your own.

    Parameters
    ----------
    claims
        Ids such as lemma-3.2, errata such as E5, paper, talk, or .py files of your own claims,
        which are then run. Default: all of the paper and the talk.
    json
        Print a JSON list, with the id, verdict and evidence of each claim.
    list
        Print the claims, and check none.
    thorough
        Four times the trials, and a wider search.
    seed
        Of all the random draws.
    workers
        Number of processes. Default: one per core, up to 8.
    out
        Folder for report.html and checks.json, which are replaced. Default: results/checks when no
        claim is named, and otherwise none.
    """
    from momgan.check import CheckRequest, run_checks

    out = out or (None if claims else Path("results", "checks"))
    run_checks(CheckRequest(claims, json, list, thorough, seed, workers, out))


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
        A result, such as theorem-3.1, sharp or tukey-median. An unknown name lists them all.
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
        For theorem-3.1, a folder for four figures of how the bounds vary round this setting, and
        their numbers.
    """
    from momgan.bound import Request, run_bound

    run_bound(Request(name, parameters, json, latex, solve, error, confidence, plot))


def main(arguments: Sequence[str] | None = None) -> int:
    """Exit with 2 for bad input, 1 for a run that could not finish, and 130 if interrupted."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name that the terminal cannot show must not cost a run its figures.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(arguments, exit_on_error=False, print_error=False)
    except (CycloptsError, ValueError, OSError, ArithmeticError) as error:
        message = "; ".join([str(error), *getattr(error, "__notes__", [])[:1]])
        print(f"momgan: {message}", file=sys.stderr)
        is_from_a_run = hasattr(error, "__notes__")
        return 2 if isinstance(error, CycloptsError | ValueError) and not is_from_a_run else 1
    except KeyboardInterrupt:
        return 130
    return 0
