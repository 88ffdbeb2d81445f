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
    """The curves that illustrate a finding. `figures.evidence_plot` draws them.

    Parameters
    ----------
    x_label, y_label : str
        The names of the axes, as plain text.
    curves : mapping of str to tuple
        The x values and the y values of each curve, by its label.
    log_x, log_y : bool, default True
        Whether each axis is logarithmic.
    """

    x_label: str
    y_label: str
    curves: Mapping[str, tuple[Any, Any]]
    log_x: bool = True
    log_y: bool = True


@dataclass(frozen=True)
class Finding:
    """What a check found: a verdict, the evidence in words, and the numbers behind it.

    Parameters
    ----------
    verdict : {"proved", "supported", "refuted", "gap", "vacuous", "inconclusive"}
        One of these:

        - "proved": it was shown symbolically.
        - "supported": a numerical test that could have failed did not.
        - "refuted": there is a counterexample, or an interval excludes the claim.
        - "gap": a step of the proof fails, though the statement may hold.
        - "vacuous": true or not, it says nothing in this setting.
        - "inconclusive": the check has no power to tell.
    evidence : str
        Why, in a few sentences.
    numbers : mapping, optional
        The figures behind the evidence, by name.
    plot : Plot, optional
        Curves for the report.

    Attributes
    ----------
    holds : bool
        Whether the verdict is "proved" or "supported".
    """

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
        """Add to the evidence.

        Parameters
        ----------
        text : str
            What to say after the present evidence.
        **numbers : object
            Further figures, by name.

        Returns
        -------
        Finding
            A copy with the same verdict.
        """
        return replace(
            self, evidence=f"{self.evidence} {text}".strip(), numbers={**self.numbers, **numbers}
        )

    def showing(self, plot: Plot) -> Finding:
        """Attach a plot, in place of any earlier one.

        Parameters
        ----------
        plot : Plot
            Curves for the report.

        Returns
        -------
        Finding
            A copy with the same verdict.
        """
        return replace(self, plot=plot)

    def as_step(self) -> Finding:
        """Read this as a finding about one step of a proof.

        A counterexample to a step leaves a gap in the proof. It does not refute the result.

        Returns
        -------
        Finding
            The same finding, with "gap" in place of "refuted".
        """
        return replace(self, verdict="gap") if self.verdict == "refuted" else self

    def as_usefulness(self) -> Finding:
        """Read this as a finding about whether a bound says anything.

        A bound that fails such a check is vacuous. It may still be true.

        Returns
        -------
        Finding
            The same finding, with "vacuous" in place of "refuted".
        """
        return replace(self, verdict="vacuous") if self.verdict == "refuted" else self

    def __str__(self) -> str:
        return f"{self.verdict}: {self.evidence}"


def all_of(parts: Mapping[str, Finding]) -> Finding:
    """Join the findings on several parts of one claim.

    Parameters
    ----------
    parts : mapping of str to Finding
        At least one finding, by the name of its part.

    Returns
    -------
    Finding
        It has a line of evidence for each part, and the first plot. Its verdict is the first of
        these that any part has: refuted, gap, vacuous, inconclusive, supported, proved.

    Examples
    --------
    >>> all_of({"a": Finding("proved", "By algebra."), "b": Finding("gap", "Step 2.")}).verdict
    'gap'
    """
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
    """What a check is given: its own random generator, and whether to take longer.

    Parameters
    ----------
    rng : numpy.random.Generator
        Draw only from this, so that the seed decides the outcome.
    thorough : bool, default False
        Whether a longer and more powerful check was asked for.
    """

    rng: np.random.Generator
    thorough: bool = False

    def count(self, usual: int) -> int:
        """Scale a number of draws to the effort that was asked for.

        Parameters
        ----------
        usual : int
            The number in an ordinary run.

        Returns
        -------
        int
            That number, or four times as many in a thorough run.
        """
        return 4 * usual if self.thorough else usual

    def seeds(self, usual: int) -> list[int]:
        """Draw seeds for a study.

        Parameters
        ----------
        usual : int
            The number of seeds in an ordinary run. A thorough run has four times as many.

        Returns
        -------
        list of int
            Consecutive seeds. They start at a multiple of their number, so that they fill whole
            stacks of fits that train side by side.
        """
        count = self.count(usual)
        first = count * int(self.rng.integers(10**6))
        return list(range(first, first + count))


Check = Callable[[Trial], Finding]


@dataclass(frozen=True)
class Claim:
    """A statement from a source, with the function that checks it.

    Parameters
    ----------
    id : str
        A short name of letters, digits, ".", "-" and "_".
    says : str
        The statement, in a sentence.
    check : callable
        A function from a `Trial` to a `Finding`.
    where : str, optional
        Where the source makes the statement.
    reading : str, optional
        The exact meaning that is checked. The verdict is about this.
    formula : str, optional
        The statement in LaTeX. The report draws it, if matplotlib's mathtext can read it.
    errata : sequence of str, optional
        The names of the errata that it bears on, such as "E19".
    from_reading : bool, default False
        Whether the check only compares parts of the text.
    is_ours : bool, default False
        Whether it is our own question, which the source does not assert.

    Attributes
    ----------
    mark : str
        The words that must stand beside its verdict, for `from_reading` and `is_ours`.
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
    """Make a `Claim` of the function below this decorator.

    Parameters
    ----------
    id : str
        A short name of letters, digits, ".", "-" and "_".
    says : str
        The statement, in a sentence.
    **details : object
        Any other arguments of `Claim`, such as `where` and `reading`.

    Returns
    -------
    callable
        The decorator. It takes a function from a `Trial` to a `Finding`.

    Examples
    --------
    >>> from paper_checks import check_cases, run_claims
    >>> @claim("unit", "A uniform draw is at most 1.")
    ... def unit(trial):
    ...     return check_cases("The draw", trial.rng.random(100), 1)
    >>> run_claims([unit])[0].verdict
    'supported'
    """
    return lambda check: Claim(id, says, check, **details)
