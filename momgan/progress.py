"""Progress on standard error: a bar in a terminal, and plain lines in a log."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn


@contextmanager
def fit_progress(noun: str = "fits") -> Iterator[Callable[[int, int], None]]:
    console = Console(stderr=True, highlight=False)
    if not console.is_terminal:
        yield lambda done, total: console.print(f"{done}/{total} {noun}")
        return
    columns = noun.capitalize(), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    with Progress(*columns, console=console, transient=True) as bar:
        task = bar.add_task("", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
