"""Results of `momgan bound` as plain records, and as a table."""

import math
from collections.abc import Mapping
from typing import Any

import mpmath

from bounds import Result
from momgan.printing import print_rows, print_text

Record = dict[str, Any]

_HEADLINES = {
    "value": "value",
    "probability": "probability",
    "is_guarantee": "guarantee",
    "is_vacuous": "vacuous",
    "trivial": "trivial bound",
    "dominant": "largest term",
}


def as_record(result: Result, latex: bool) -> Record:
    """Fit for JSON: no bound is null, and a number beyond float64 is a string."""
    fields = [
        "name",
        "quantity",
        *_HEADLINES,
        "terms",
        "details",
        "derived",
        "conditions",
        "caveats",
    ]
    record = {field: _plain(getattr(result, field)) for field in fields}
    return record | ({"latex": result.latex()} if latex else {})


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _plain(entry) for name, entry in value.items()}
    if isinstance(value, mpmath.mpf):
        return mpmath.nstr(value, 12)
    return None if isinstance(value, float) and math.isinf(value) else value


def print_table(records: Mapping[str, Record]) -> None:
    computed = {form: record for form, record in records.items() if "problem" not in record}
    rows: list[list[str]] = []

    def add_rows(group: str, indent: str = "  ") -> None:
        entries = [record.get(group, {}) for record in computed.values()]
        for name in dict.fromkeys(name for entry in entries for name in entry):
            rows.append([indent + name, *(_text(entry.get(name, "")) for entry in entries)])

    add_rows("answer", indent="answer: ")
    for field, label in _HEADLINES.items():
        rows.append([label, *(_text(record[field]) for record in computed.values())])
    for group in "terms", "details", "derived", "conditions":
        if any(record[group] for record in computed.values()):
            rows.append([group])
            add_rows(group)
    print_rows([next(iter(computed.values()))["name"], *computed], rows)
    for form, record in records.items():
        notes = [record["problem"]] if "problem" in record else [f"bounds {record['quantity']}."]
        print_text(f"{form}: {' '.join(notes + record.get('caveats', []))}")


def _text(value: Any) -> str:
    if value is None:
        return "none"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:.6g}" if isinstance(value, float) else str(value)
