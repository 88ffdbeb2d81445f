"""Finds claims, checks them, and writes down what came of it."""

import hashlib
import importlib
import json
import math
import time
import traceback
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import joblib
import numpy as np
from threadpoolctl import threadpool_limits

from paper_checks.finding import Claim, Finding, Trial
from simulations.io.user_code import run_file
from simulations.validation import check_keys, whole_number

_MODULES = (
    *(
        f"paper.{name}"
        for name in (
            "theorem",
            "proof",
            "medians",
            "coverage",
            "networks",
            "training",
            "experiments",
        )
    ),
    *(f"talk.{name}" for name in ("rates", "depths", "games")),
)


@dataclass(frozen=True)
class Outcome:
    """What came of running one claim's check.

    Attributes
    ----------
    claim : Claim
        The claim.
    finding : Finding or None
        What the check found, or None if it crashed.
    seconds : float
        How long the check took.
    seed : int
        The seed of the run.
    thorough : bool
        Whether the run was a thorough one.
    error : str
        The traceback of a crash, and otherwise empty.
    verdict : str
        The finding's verdict, or "crashed".
    evidence : str
        The finding's evidence, or the traceback.
    """

    claim: Claim
    finding: Finding | None
    seconds: float
    seed: int
    thorough: bool
    error: str = ""

    @property
    def verdict(self) -> str:
        return self.finding.verdict if self.finding else "crashed"

    @property
    def evidence(self) -> str:
        return self.finding.evidence if self.finding else self.error


def all_claims() -> list[Claim]:
    """List the built-in claims, without checking them.

    Returns
    -------
    list of Claim
        Those about the paper, and then those about the talk.
    """
    modules = (importlib.import_module(f"paper_checks.{name}") for name in _MODULES)
    return [found for module in modules for found in _claims_in(vars(module))]


def _claims_in(names: Mapping[str, Any]) -> list[Claim]:
    """Those that stand alone, or in a list or tuple."""
    things = (
        x
        for value in names.values()
        for x in (value if isinstance(value, list | tuple) else [value])
    )
    return list({id(thing): thing for thing in things if isinstance(thing, Claim)}.values())


def read_claims(path: str | PathLike[str]) -> list[Claim]:
    """Run a Python file, and collect the claims that it defines.

    Parameters
    ----------
    path : str or path-like
        The file. Its claims may stand alone, or in a list or tuple.

    Returns
    -------
    list of Claim
        The claims, not yet checked.

    Raises
    ------
    ValueError
        If the file defines none.
    """
    file = Path(path)
    found = _claims_in(vars(run_file(file)))
    if not found:
        raise ValueError(f"{file} defines no Claim; put @claim(id, says) above a function")
    return found


def find_claims(names: Iterable[str]) -> list[Claim]:
    """Look up claims by name, as `momgan check` does.

    Parameters
    ----------
    names : iterable of str
        Each is a claim's id, an erratum such as "E19", "paper", "talk", or the path of a .py file,
        which is then run. With no names, all built-in claims are taken.

    Returns
    -------
    list of Claim
        The claims, in the order of the names.

    Raises
    ------
    ValueError
        If a name is unknown.
    """
    names, found = list(names), []
    known = all_claims() if not names or any(not name.endswith(".py") for name in names) else []
    groups: dict[str, list[Claim]] = {}
    for own in known:
        for name in own.id, *own.errata, "talk" if own.id.startswith("talk-") else "paper":
            groups.setdefault(name, []).append(own)
    for name in names:
        if not name.endswith(".py"):
            check_keys("the catalogue", [name], groups, noun="claim")
        found += groups.get(name) or read_claims(name)
    return list({id(own): own for own in found}.values()) if names else known


def run_claims(
    claims: Sequence[Claim],
    *,
    seed: int = 0,
    thorough: bool = False,
    workers: int = 1,
    progress: Callable[[int, int], None] | None = None,
) -> list[Outcome]:
    """Check each claim. One that crashes stops no other.

    Parameters
    ----------
    claims : sequence of Claim
        The claims, whose ids must differ.
    seed : int, default 0
        A claim's randomness comes from this and from its id alone.
    thorough : bool, default False
        Whether to ask each check for more trials.
    workers : int, default 1
        The number of processes.
    progress : callable, optional
        It is called after each claim, with the number done and the number in all.

    Returns
    -------
    list of Outcome
        One for each claim, in the same order.
    """
    whole_number("seed", seed, 0)
    if twice := [name for name, count in Counter(own.id for own in claims).items() if count > 1]:
        raise ValueError(f"claims need different ids, got {twice[0]!r} more than once")
    parallel = joblib.Parallel(
        min(whole_number("workers", workers), max(len(claims), 1)),
        return_as="generator",
        batch_size=1,
    )
    outcomes = []
    for own, (finding, seconds, error) in zip(
        claims, parallel(joblib.delayed(_run)(own, seed, thorough) for own in claims), strict=True
    ):
        outcomes.append(Outcome(own, finding, seconds, seed, thorough, error))
        if progress:
            progress(len(outcomes), len(claims))
    return outcomes


def _run(own: Claim, seed: int, thorough: bool) -> tuple[Finding | None, float, str]:
    start, name = time.perf_counter(), int.from_bytes(hashlib.sha256(own.id.encode()).digest()[:8])
    try:
        with threadpool_limits(1):
            finding = own.check(Trial(np.random.default_rng([seed, name]), thorough))
        if not isinstance(finding, Finding):
            raise ValueError(f"a check must give a Finding, got {finding!r}")
    except Exception, SystemExit:
        return None, time.perf_counter() - start, traceback.format_exc()
    return finding, time.perf_counter() - start, ""


def to_json(outcomes: Sequence[Outcome]) -> str:
    """Write outcomes as the JSON that `momgan check` saves.

    Parameters
    ----------
    outcomes : sequence of Outcome
        What `run_claims` returned.

    Returns
    -------
    str
        A list with an object for each claim: its texts, verdict, evidence, numbers, plot and seed.
        Numbers that are not finite are null.
    """
    texts = "where", "says", "reading", "formula", "errata", "from_reading", "is_ours"
    records = [
        {"id": outcome.claim.id, "verdict": outcome.verdict, "evidence": outcome.evidence}
        | {name: getattr(outcome.claim, name) for name in texts}
        | {"numbers": outcome.finding.numbers if outcome.finding else {}}
        | {"plot": outcome.finding and outcome.finding.plot and vars(outcome.finding.plot)}
        | {"seed": outcome.seed, "thorough": outcome.thorough, "seconds": round(outcome.seconds, 2)}
        | {"format_version": 1}
        for outcome in outcomes
    ]
    return json.dumps(_plain(records), indent=1)


def _plain(value: Any) -> Any:
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, Mapping):
        return {str(key): _plain(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(inner) for inner in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if isinstance(value, str | int | None) else str(value)
