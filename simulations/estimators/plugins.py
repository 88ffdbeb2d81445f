"""Options that take a shipped piece by its word, or an object of the user's."""

import dataclasses
import pickle
from typing import TYPE_CHECKING, Any

import cloudpickle

from bounds.choices import check_choice
from simulations.aggregators.weighing import Aggregator
from simulations.registry import PIECES, Kind, by_word
from simulations.validation import takes_arguments

if TYPE_CHECKING:
    # The registry imports these by name. Stored runs follow their source because of this line.
    import simulations.aggregators  # noqa: F401

_OWN = "own "


def check_is_code(kind: str, word: str) -> None:
    """Refuse text that stands for the user's code, as in a loaded model or a study file."""
    if ":" in word:
        raise ValueError(
            f"{kind} must be the code itself, got the text {word!r}; in a study file, write "
            f'{kind} = {{ function = "{word}" }}'
        )
    if word.startswith(_OWN):
        raise ValueError(
            f"this model was trained with your {word}, which its file cannot hold; to fit it "
            f"again, give that {kind} with `set_params`"
        )


def piece_named(kind: Kind, word: str) -> Any:
    check_is_code(kind, word)
    known = by_word(kind)
    check_choice(kind, word, *known)
    return known[word].load()()


def aggregator_from(option: Any) -> Aggregator:
    found: Aggregator = piece_named("aggregator", option) if isinstance(option, str) else option
    if isinstance(found, type) or not takes_arguments(found, 1):
        raise ValueError(
            f"aggregator must be one of {', '.join(by_word('aggregator'))}, or a function from "
            f"block scores to block weights, got {option!r}"
        )
    return found


def name_of(option: Any) -> str:
    """A few words for a caption or a stored setting."""
    if isinstance(option, str):
        return option
    if (word := _shipped_word(option)) is None:
        inner = getattr(option, "func", option)
        return _OWN + str(getattr(inner, "__name__", type(inner).__name__)).strip("<>")
    changed = [
        f"{field.name} = {getattr(option, field.name)}"
        for field in dataclasses.fields(option)
        if getattr(option, field.name) != field.default
    ]
    return f"{word} ({', '.join(changed)})" if changed else word


def titled(option: Any, role: str) -> str:
    """As "deep critic", or "own Critic" where the name says the role already."""
    name = name_of(option)
    return name if name.lower().endswith(role) else f"{name} {role}"


def as_stored(option: Any) -> Any:
    """What a model's file keeps of an option. Of the user's code it keeps only the name."""
    if word := _shipped_word(option):
        return {"word": word, "fields": dataclasses.asdict(option)}
    return None if option is None else name_of(option)


def from_stored(kind: Kind, stored: Any) -> Any:
    if isinstance(stored, dict):
        return dataclasses.replace(piece_named(kind, stored["word"]), **stored["fields"])
    return stored


def are_alike(first: object, second: object) -> bool:
    """Whether two pieces do the same, as copies of one do."""
    try:
        return first is second or bool(cloudpickle.dumps(first) == cloudpickle.dumps(second))
    except pickle.PicklingError, TypeError, RuntimeError:
        return False


def _shipped_word(option: object) -> str | None:
    place = type(option).__module__, type(option).__name__
    own = (p for p in PIECES if p.words and (f"simulations.{p.module}", p.name) == place)
    return next((piece.words[0] for piece in own), None)
