"""A claim, and what checking it finds."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, get_args

import numpy as np

from bounds.choices import check_choice

Verdict = Literal["proved", "supported", "refuted", "gap", "vacuous", "inconclusive"]
MEANINGS: dict[str, str] = {
    "proved": "shown symbolically",
    "supported": "a numerical test that could have failed did not",
    "refuted": "there is a counterexample",
    "gap": "a step of the proof fails, though the statement may hold",
    "vacuous": "true or not, it says nothing in this setting",
    "inconclusive": "the check has no power to tell",
}
# When findings are joined, the first of these that occurs is the verdict.
_WORST_FIRST: tuple[Verdict, ...] = (
    "refuted",
    "gap",
    "vacuous",
    "inconclusive",
    "supported",
    "proved",
)


@dataclass(frozen=True)
class Plot:
    """Curves by their label, each as x and y."""

    x_label: str
    y_label: str
    curves: Mapping[str, tuple[Any, Any]]
    log_x: bool = True
    log_y: bool = True


@dataclass(frozen=True)
class Finding:
    """A verdict, the evidence in words, and the numbers behind it."""

    verdict: Verdict
    evidence: str
    numbers: Mapping[str, Any] = field(default_factory=dict)
    plot: Plot | None = None

    def __post_init__(self) -> None:
        check_choice("verdict", self.verdict, *get_args(Verdict))

    @property
    def holds(self) -> bool:
        return self.verdict in ("proved", "supported")

    def noting(self, text: str, **numbers: Any) -> Finding:
        return replace(
            self, evidence=f"{self.evidence} {text}".strip(), numbers={**self.numbers, **numbers}
        )

    def showing(self, plot: Plot) -> Finding:
        return replace(self, plot=plot)

    def as_step(self) -> Finding:
        """A counterexample to a step of a proof leaves a gap, and refutes no result."""
        return replace(self, verdict="gap") if self.verdict == "refuted" else self

    def as_usefulness(self) -> Finding:
        """A counterexample to "this bound says something" makes the bound vacuous."""
        return replace(self, verdict="vacuous") if self.verdict == "refuted" else self

    def __str__(self) -> str:
        return f"{self.verdict}: {self.evidence}"


def all_of(parts: Mapping[str, Finding]) -> Finding:
    """The verdict of the weakest part, with a line of evidence for each."""
    if not parts:
        raise ValueError("all_of needs at least one finding, got none")
    verdicts = {part.verdict for part in parts.values()}
    return Finding(
        next(verdict for verdict in _WORST_FIRST if verdict in verdicts),
        "\n".join(f"{name} ({part.verdict}): {part.evidence}" for name, part in parts.items()),
        {name: {"verdict": part.verdict, **part.numbers} for name, part in parts.items()},
        next((part.plot for part in parts.values() if part.plot), None),
    )


@dataclass(frozen=True)
class Trial:
    """What a check is given: its own random generator, and whether to take longer."""

    rng: np.random.Generator
    thorough: bool = False

    def count(self, usual: int) -> int:
        return 4 * usual if self.thorough else usual

    def seeds(self, usual: int) -> list[int]:
        """Consecutive, and from a multiple of their number, so that they fill whole stacks."""
        count = self.count(usual)
        first = count * int(self.rng.integers(10**6))
        return list(range(first, first + count))


Check = Callable[[Trial], Finding]


@dataclass(frozen=True)
class Claim:
    """What a source `says`, `where` it says it, the `reading` that is checked, and the `check`.

    `formula` is LaTeX, as far as matplotlib's mathtext reads it. `from_reading` marks a claim that
    only compares parts of the text, and `is_ours` one that we put and the source does not make.
    """

    id: str
    says: str
    check: Check
    where: str = ""
    reading: str = ""
    formula: str = ""
    errata: Sequence[str] = ()
    from_reading: bool = False
    is_ours: bool = False

    @property
    def mark(self) -> str:
        """What must stand beside its verdict."""
        return " (by reading)" * self.from_reading + " (our question)" * self.is_ours

    def __post_init__(self) -> None:
        if not (isinstance(self.id, str) and re.fullmatch(r"\w[\w.-]*", self.id)):
            raise ValueError(f"an id must be letters, digits, '.', '-' and '_', got {self.id!r}")
        for name in "says", "where", "reading", "formula":
            if not isinstance(getattr(self, name), str):
                raise ValueError(f"{name} must be text, got {getattr(self, name)!r}")
        if isinstance(self.errata, str) or not all(isinstance(name, str) for name in self.errata):
            raise ValueError(f"errata must be a list of names, got {self.errata!r}")
        if not callable(self.check):
            raise ValueError(f"check must be a function of a Trial, got {self.check!r}")


def claim(id: str, says: str, **details: Any) -> Callable[[Check], Claim]:
    """Makes a `Claim` of the function below it."""
    return lambda check: Claim(id, says, check, **details)
