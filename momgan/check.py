"""`momgan check`: verdicts on claims."""

import json
import sys
from collections import Counter
from collections.abc import Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from figures import html_report
from momgan.options import worker_count
from momgan.printing import print_table, print_text
from momgan.progress import fit_progress
from paper_checks import Outcome, find_claims, run_claims, to_json
from simulations.io.files import prepare_folder, write_atomically

_JSON, _HTML = "checks.json", "report.html"
_MOST_IN_FULL = 8


@dataclass(frozen=True)
class CheckRequest:
    names: Sequence[str]
    as_json: bool
    only_list: bool
    thorough: bool
    seed: int
    workers: int | None
    out: Path | None


def run_checks(request: CheckRequest) -> None:
    # What a user's code prints must not spoil the JSON.
    with redirect_stdout(sys.stderr):
        claims = find_claims(request.names)
    if request.only_list:
        if request.as_json:
            listed = [{"id": own.id, "errata": own.errata, "says": own.says} for own in claims]
            print(json.dumps(listed, indent=2))
            return
        cells = [(own.id, " ".join(own.errata), own.says) for own in claims]
        print_table(pd.DataFrame(cells, columns=["claim", "errata", "says"]), "", lambda _: False)
        return
    folder = request.out and prepare_folder(request.out, [_JSON, _HTML])
    workers = worker_count(request.workers)
    with fit_progress("claims") as progress, redirect_stdout(sys.stderr):
        outcomes = run_claims(
            claims, seed=request.seed, thorough=request.thorough, workers=workers, progress=progress
        )
    if request.as_json:
        print(to_json(outcomes))
    else:
        _print(outcomes)
    if folder:
        write_atomically(folder / _JSON, to_json(outcomes).encode())
        write_atomically(folder / _HTML, html_report(outcomes).encode(errors="replace"))
        print(f"The evidence is in {folder / _HTML} and {folder / _JSON}", file=sys.stderr)
    if crashed := [outcome for outcome in outcomes if not outcome.finding]:
        causes = (f"{outcome.claim.id} ({_cause(outcome.error)})" for outcome in crashed)
        raise ArithmeticError(f"{len(crashed)} check(s) crashed: {'; '.join(causes)}")


def _cause(traceback: str) -> str:
    """The first line after the frames, which are indented."""
    return next(line for line in traceback.splitlines()[1:] if not line.startswith(" "))


def _print(outcomes: list[Outcome]) -> None:
    cells = [(o.claim.id, o.verdict + o.claim.mark, o.claim.says) for o in outcomes]
    counts = ", ".join(
        f"{count} {verdict}"
        for verdict, count in Counter(o.verdict for o in outcomes).most_common()
    )
    print_table(pd.DataFrame(cells, columns=["claim", "verdict", "says"]), counts, lambda _: False)
    if len(outcomes) > _MOST_IN_FULL:
        print_text(
            "Each verdict is about a stated reading. Name a claim to see that and its evidence."
        )
        return
    for outcome in outcomes:
        print(f"{outcome.claim.id}: {outcome.claim.where}".removesuffix(": "))
        reading = [f"Reading: {outcome.claim.reading}"] if outcome.claim.reading else []
        for line in *reading, *outcome.evidence.splitlines():
            print_text(line, indent="  ", hanging="    ", widest=100)
