"""Digests of whole packages: ours, and installed ones."""

import functools
import hashlib
import importlib
import importlib.util
import site
import sys
import sysconfig
from importlib.metadata import version
from pathlib import Path

PACKAGES = ("momgan-bounds", "numpy", "scipy", "scikit-learn", "torch", "numba", "clarabel")
_OURS = ("simulations", "bounds")
_LIBRARY_FOLDERS = [
    Path(folder).resolve()
    for folder in (
        sysconfig.get_path("stdlib"),
        site.getusersitepackages(),
        *site.getsitepackages(),
    )
]


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


def versions() -> dict[str, str]:
    return dict(_VERSIONS)


@functools.cache
def package_digest(name: str) -> str:
    module = sys.modules.get(name)
    if name in sys.stdlib_module_names or name in _VERSIONS:
        return _VERSIONS.get(name, name)
    spec = importlib.util.find_spec(name) if module is None else module.__spec__
    folders = (spec and spec.submodule_search_locations) or []
    files = [file for folder in folders for file in sorted(Path(folder).rglob("*.py"))]
    if spec and spec.has_location and spec.origin:
        files.append(Path(spec.origin))
    sources = b"".join(file.read_bytes() for file in files).replace(b"\r\n", b"\n")
    return hashlib.sha256(sources).hexdigest()


_VERSIONS = {package: version(package) for package in PACKAGES}
OUR_CODE = digest(package_digest("simulations"), _VERSIONS)
"""Taken as this module is imported, so that it describes the code that is running."""


def is_library(package: str) -> bool:
    if package in sys.builtin_module_names or package in _OURS:
        return True
    if package == "__main__":
        return False
    module = sys.modules.get(package)
    spec = importlib.util.find_spec(package) if module is None else module.__spec__
    if spec is None:
        return module is None and package in sys.stdlib_module_names
    place = spec.origin or next(iter(spec.submodule_search_locations or ()), "")
    return place == "frozen" or any(
        Path(place).resolve().is_relative_to(f) for f in _LIBRARY_FOLDERS
    )
