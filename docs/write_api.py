"""Writes api.md from the public names' signatures and docstrings."""

import inspect
from pathlib import Path

import bounds
import figures
import paper_checks
import simulations

PACKAGES = bounds, simulations, figures, paper_checks
# Each topic's title and page, by the start of its modules' names. The first that fits is taken.
TOPICS = {
    "bounds": ("Bounds", "bounds.md"),
    "simulations.data.images": ("Images", "images.md"),
    "simulations.data": ("Targets and contamination", "data.md"),
    "simulations.distances": ("Distances", "distances.md"),
    "simulations.estimators.momgan": ("MoM-GAN", "estimator.md"),
    "simulations.aggregators": ("Aggregators", "estimator.md"),
    "simulations.screening": ("Screening", "screening.md"),
    "simulations.estimators": ("Other estimators", "huber.md"),
    "simulations.metrics": ("Metrics", "studies.md"),
    "simulations.studies": ("Studies", "studies.md"),
    "simulations.experiments": ("Built-in studies", "gallery.md"),
    "simulations.io": ("Tables", "tables.md"),
    "figures": ("Figures", "studies.md#figures"),
    "paper_checks": ("Claims", "checks.md"),
}


def is_ours(thing):
    return getattr(thing, "__module__", "").partition(".")[0] in {p.__name__ for p in PACKAGES}


def parameters(thing):
    """Without annotations, whose text depends on the versions of the libraries."""
    has_signature = not inspect.isclass(thing) or is_ours(thing.__init__)
    if not has_signature or getattr(thing, "_is_protocol", False):
        return ""
    plain = [
        parameter.replace(annotation=parameter.empty)
        for parameter in inspect.signature(thing).parameters.values()
        if parameter.name != "self"
    ]
    return str(inspect.Signature(plain))


def summary(thing):
    first = inspect.cleandoc(thing.__doc__ or "").partition("\n\n")[0]
    if not first or first.startswith(f"{thing.__name__}("):
        raise ValueError(f"{thing.__qualname__} needs a docstring")
    return " ".join(first.split()).replace("*", r"\*")


def members(cls):
    names = {
        name: value
        for owner in cls.__mro__[::-1]
        if is_ours(owner)
        for name, value in vars(owner).items()
    }
    for name, value in sorted(names.items()):
        if not name.startswith("_") and inspect.isroutine(getattr(cls, name)):
            is_call = inspect.isfunction(value) or isinstance(value, classmethod)
            yield f"`{name}{parameters(getattr(cls, name)) if is_call else ''}`"
        elif not name.startswith("_") and isinstance(value, property):
            yield f"`{name}`"


def entry(package, name, thing):
    listed = ", ".join(members(thing)) if inspect.isclass(thing) else ""
    has = f" Has {listed}." if listed else ""
    return f"- **`{package.__name__}.{name}{parameters(thing)}`**  \n  {summary(thing)}{has}"


def page():
    entries, constants = {start: [] for start in TOPICS}, []
    for package in PACKAGES:
        for name in sorted(package.__all__, key=str.lower):
            thing = getattr(package, name)
            if callable(thing):
                topic = next(start for start in TOPICS if thing.__module__.startswith(start))
                entries[topic].append(entry(package, name, thing))
            else:
                constants.append(f"`{package.__name__}.{name}`")
    parts = [
        "# API reference",
        "`make docs` writes this page from the code. `help(name)` has the rest of each docstring, "
        "and\n`momgan COMMAND --help` each command's options.",
    ]
    for start, (title, manual) in TOPICS.items():
        parts += [f"## {title}", f"See [the manual]({manual}).", "\n".join(entries[start])]
    return "\n\n".join([*parts, "## Constants", ", ".join(constants)]) + "\n"


if __name__ == "__main__":
    Path(__file__).with_name("api.md").write_text(page(), "utf-8")
