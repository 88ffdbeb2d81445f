"""Times every public function and command on a small and a large input, beside a peer.

Each case runs in a process of its own. A function has one thread, and its time is the least CPU
time of some calls, once numba has loaded; a command has every core, and its time is the wall time.
Memory, read from Linux, is how far one call grew the warmed-up process, or the peak of a command's
largest process. Where the two sides give the same quantity, they are checked to agree. Words on the
command line pick cases by name.
"""

import multiprocessing
import re
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from cases import CASES, Command, Unavailable
from threadpoolctl import threadpool_limits

ENOUGH_SECONDS, LONG_SECONDS = 0.2, 1


def peak_mebibytes():
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 2**10


def timed(function):
    """Seconds, mebibytes, and what the function gave."""
    if isinstance(function, Command):
        return function.measure()
    Path("/proc/self/clear_refs").write_text("5")  # Lowers this process's peak to its present size.
    before, times = peak_mebibytes(), []
    # A first call can stall for a quarter of a second, so only a long one stands alone.
    while sum(times) < (ENOUGH_SECONDS if len(times) > 1 else LONG_SECONDS) and len(times) < 1000:
        start = time.process_time()
        value = function()
        times.append(time.process_time() - start)
        if len(times) == 1:
            grown = peak_mebibytes() - before
    return min(times), grown, value


def measure(index, size, side):
    """Side 0 is ours, and side 1 the peer."""
    case = CASES[index]
    torch.set_num_threads(1)
    with threadpool_limits(1), tempfile.TemporaryDirectory() as folder, chdir(folder):
        if case.warm_up is not None:
            case.sides(case.warm_up)[side]()
        seconds, mebibytes, value = timed(case.sides(size)[side])
    return seconds, mebibytes, np.asarray(value, float) if case.tolerance else None


def in_a_fresh_process(*arguments):
    # A forked process starts with the libraries loaded.
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        return pool.submit(measure, *arguments).result()


def rows_of(index):
    case = CASES[index]
    for size in case.sizes:
        row = {"case": case.name, "input": case.label(size)}
        row["seconds"], row["MiB"], value = in_a_fresh_process(index, size, 0)
        if case.peer:
            row["peer"] = case.peer
            row["peer seconds"], row["peer MiB"], expected = in_a_fresh_process(index, size, 1)
            row["times as fast"] = row["peer seconds"] / row["seconds"]
            row["results"] = "agree" if case.tolerance else "not compared"
            if case.tolerance:
                np.testing.assert_allclose(
                    value, expected, case.tolerance, 1e-12, err_msg=case.name
                )
        yield row


def line(row):
    ours = f"{row['case'][:44]:44} {row['input']:34} {row['seconds']:9.3g} s {row['MiB']:5.0f} MiB"
    if "peer" not in row:
        return ours
    note = f", results {row['results']}"
    return f"{ours} {row['times as fast']:7.2f} × {row['peer']} ({row['peer MiB']:.0f} MiB){note}"


def main(words):
    rows = []
    for index, case in enumerate(CASES):
        if not words or any(word in case.name for word in words):
            try:
                for row in rows_of(index):
                    rows.append(row)
                    print(line(row), flush=True)
            except Unavailable as reason:
                print(f"{case.name}: not timed, as it needs {reason}", flush=True)
    out = Path("results", "timings-picked.csv" if words else "timings.csv")
    out.parent.mkdir(exist_ok=True)
    pd.DataFrame(rows).to_csv(out, index=False, float_format="%.4g")
    gaps = [row for row in rows if row.get("times as fast", 2) < 2]
    print("\nThe worst gaps, by the time that reaching twice the peer would save:")
    for row in sorted(gaps, key=lambda row: row["peer seconds"] / 2 - row["seconds"])[:10]:
        print(line(row))
    print(f"The table is in {out}")


if __name__ == "__main__":
    main(sys.argv[1:])
