"""Digests of this project's own source, by which stored fits and compiled loops are kept."""

import functools
import hashlib
import io
import tokenize
from pathlib import Path

OUR_PACKAGES = "simulations", "bounds"
_ROOT = Path(__file__).parents[1]
_LAYOUT = {tokenize.NEWLINE: "\n", tokenize.INDENT: "{", tokenize.DEDENT: "}"}
# Read at once, so that they describe the code that is running even if a file is edited later.
_SOURCES = {
    ".".join(file.relative_to(_ROOT).with_suffix("").parts).removesuffix(".__init__"): (
        file.read_bytes()
    )
    for package in OUR_PACKAGES
    for file in (_ROOT / package).rglob("*.py")
}
# The package imports its names late, and its stub says from where.
_SOURCES["simulations"] += (_ROOT / "simulations/__init__.pyi").read_bytes()


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


def is_our_module(name: str) -> bool:
    return name in _SOURCES


@functools.cache
def source_digest(module: str) -> str:
    """Of `module` and all of ours that it imports, however indirectly.

    Comments, docstrings, blank lines and line endings do not count.
    """
    reached, waiting = {}, [module]
    while waiting:
        if (name := waiting.pop()) not in reached:
            reached[name], imported = _summary(name)
            waiting += imported
    return digest(*sorted(reached.items()))


@functools.cache
def _summary(module: str) -> tuple[str, set[str]]:
    """The digest of one file, and the modules that it imports."""
    statements: list[list[str]] = [[]]
    for token in tokenize.tokenize(io.BytesIO(_SOURCES[module]).readline):
        if token.type not in (tokenize.COMMENT, tokenize.NL, tokenize.ENCODING):
            statements[-1].append(_LAYOUT.get(token.type, token.string.replace("\r\n", "\n")))
        if token.type in _LAYOUT:
            statements.append([])
    code = [words for words in statements if not (len(words) == 2 and words[0][-1] in "\"'")]
    imported = set()
    for words in code:
        if words[:1] == ["import"]:
            # A package that is imported whole counts with all of its modules.
            named = tuple(f"{name}." for name in " ".join(words).replace(" . ", ".").split())
            imported |= {name for name in _SOURCES if f"{name}.".startswith(named)}
        elif words[:1] == ["from"]:
            origin = "".join(words[1 : words.index("import")])
            imported |= {origin, *(f"{origin}.{word}" for word in words)}
    return digest(code), imported & _SOURCES.keys()
