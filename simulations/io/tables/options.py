"""What a caller may say about how to read a table."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from simulations.validation import check_flag, whole_number

Choice = Literal["drop", "keep"]

_NAMED_SEPARATORS = {"tab": "\t", r"\t": "\t", "space": " "}


@dataclass(kw_only=True)
class Options:
    """The arguments of `read_table`, checked."""

    sep: str | None
    decimal: str | None
    header: bool | None
    columns: Iterable[str | int] | None
    encoding: str
    skip: int
    sheet: str | None
    row_numbers: Choice | None
    totals: Choice | None
    drop_missing: bool

    def __post_init__(self) -> None:
        if self.sep is not None:
            self.sep = _NAMED_SEPARATORS.get(str(self.sep), str(self.sep))
            if len(self.sep) != 1 or self.sep in '"\r\n' or not self.sep.isascii():
                raise ValueError(
                    f"sep must be one ASCII character, 'tab' or 'space', got {self.sep!r}"
                )
        if self.decimal not in (None, ".", ","):
            raise ValueError(f"decimal must be . or , got {self.decimal!r}")
        if self.header is not None:
            self.header = check_flag("header", self.header)
        try:
            "".encode(self.encoding)
        except LookupError, TypeError:
            raise ValueError(
                f"encoding must be one such as utf-8 or cp1252, got {self.encoding!r}"
            ) from None
        self.skip = whole_number("skip", self.skip, least=0)
        for name, choice in ("row_numbers", self.row_numbers), ("totals", self.totals):
            if choice not in (None, "drop", "keep"):
                raise ValueError(f"{name} must be 'drop', 'keep' or None, got {choice!r}")
        check_flag("drop_missing", self.drop_missing)
        if isinstance(self.columns, str) or not isinstance(self.columns, Iterable | None):
            raise ValueError(f"columns must be a list of names, got {self.columns!r}")
        self.chosen = [] if self.columns is None else [str(name) for name in self.columns]
        if len(set(self.chosen)) < len(self.chosen):
            raise ValueError(f"columns must name each column once, got {self.chosen}")
