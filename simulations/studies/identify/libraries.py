"""Tells the user's own modules from installed packages, and takes digests of the packages."""

import functools
import hashlib
import importlib.util
import site
import sys
import sysconfig
from importlib.metadata import version
from pathlib import Path

from simulations.sources import OUR_PACKAGES, digest, is_our_module, source_digest

PACKAGES = ("momgan-bounds", "numpy", "scipy", "scikit-learn", "torch", "numba", "clarabel")
_DEPENDENCIES = {
    "clarabel", "cloudpickle", "duckdb", "jinja2", "joblib", "lazy_loader", "llvmlite",
    "matplotlib", "mpmath", "numba", "numpy", "pandas", "pydantic", "pydantic_core", "rich",
    "safetensors", "scipy", "sklearn", "sympy", "threadpoolctl", "torch",
}  # fmt: skip
_LIBRARY_FOLDERS = [
    Path(folder).resolve()
    for folder in (
        sysconfig.get_path("stdlib"),
        site.getusersitepackages(),
        *site.getsitepackages(),
    )
]
_VERSIONS = {package: version(package) for package in PACKAGES}
OUR_CODE = digest(source_digest("simulations.studies.run.fitting"), _VERSIONS)
"""What every run goes through. An estimator's code counts in its own fingerprint, and code that
only reads tables or reports results counts nowhere."""


def versions() -> dict[str, str]:
    return dict(_VERSIONS)


def library_digest(module: str) -> str:
    """One of our modules counts with what it imports, and any other with its whole package."""
    if is_our_module(module):
        return source_digest(module)
    return _package_digest(module.partition(".")[0])


@functools.cache
def _package_digest(name: str) -> str:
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


def is_familiar(package: str) -> bool:
    """Whether it is ours, Python's, or a library that we depend on."""
    return package in (*OUR_PACKAGES, *_DEPENDENCIES) or package in sys.stdlib_module_names


def is_library(package: str) -> bool:
    if package in sys.builtin_module_names or package in OUR_PACKAGES:
        return True
    if package == "__main__":
        return False
    module = sys.modules.get(package)
    spec = importlib.util.find_spec(package) if module is None else module.__spec__
    if spec is None:
        return module is None and package in sys.stdlib_module_names
    place = spec.origin or next(iter(spec.submodule_search_locations or ()), "")
    return place == "frozen" or is_installed_file(place)


def users_modules() -> dict[str, str]:
    """The file of each module of the user's that has been imported, but for the script itself."""
    return {
        name: file
        for name, module in list(sys.modules.items())
        if isinstance(file := getattr(module, "__dict__", {}).get("__file__"), str)
        and not name.startswith("__")
        and file.endswith(".py")
        and Path(file).is_absolute()
        and not is_installed_file(file)
        and name.partition(".")[0] not in (*OUR_PACKAGES, "figures", "momgan", "paper_checks")
    }


@functools.lru_cache(maxsize=2**14)
def is_installed_file(place: str) -> bool:
    return any(map(Path(place).resolve().is_relative_to, _LIBRARY_FOLDERS))
