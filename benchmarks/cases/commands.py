"""Each command as a process, start-up included. Studies take a worker for each core."""

import sys
from functools import partial
from pathlib import Path

import pandas as pd

from cases.case import Command, case, require
from cases.distances import point_sets
from cases.images import EXTRA, save_images
from cases.training import points

BENCHMARKS = Path(__file__).resolve().parents[1]
momgan = partial(Command, Path(sys.executable).with_name("momgan"))
python = partial(Command, sys.executable, "-c")
command = partial(case, warm_up=None)

THEOREM = "theorem-3.1 n=3e5 p=3 b=1 K=150 n_o=7 r=2 M=1 L_D=3 L_G=3 C_p=1 z_norm=1 t=4"
# Each command's small and large input, as a label and the arguments.
PLAIN = {
    "bound": [("one setting", THEOREM), ("with its figures", f"{THEOREM} --plot out")],
    "check": [("one claim", "lemma-6.1"), ("the talk's claims", "talk")],
    "rates": [("quick", "--quick"), ("3 sizes, p = 1", "--p 1 --n 70 700 7000")],
    "huber": [("quick, one study", "hidden-layers --quick"), ("quick, all", "--quick")],
    "reproduce": [("redraw one part", "share --from-results"), ("redraw all", "--from-results")],
}


def plain(name, label, arguments):
    return momgan(name, *arguments.split())


for name, sizes in PLAIN.items():
    command(f"momgan {name}", "{}", *sizes)(partial(plain, name))


@command("momgan study", "{}", "outlier_share.toml", "blocks.toml")
def _(file):
    return momgan("study", BENCHMARKS.parent / "examples" / file)


def write_table(name, rows):
    pd.DataFrame(rows).add_prefix("x").to_csv(name, index=False)


@command("momgan fit", "{:,} × {}", (300, 1), (70_000, 3), peer="a script with the yardstick")
def _(n, p):
    write_table("data.csv", points(n, p))
    return momgan("fit", "data.csv"), python(
        f"import sys; sys.path.append({str(BENCHMARKS)!r}); import pandas as pd, plain_momgan; "
        "X = pd.read_csv('data.csv').to_numpy(); "
        "pd.DataFrame(plain_momgan.train(X)(len(X))).to_csv('sample.csv')"
    )


@command(
    "momgan distance", "{:,} × {}", (70, 2), (4300, 3), peer="a script with POT", tolerance=1e-7
)
def _(n, p):
    for name, rows in zip(("x.csv", "y.csv"), point_sets(n, n, p), strict=True):
        write_table(name, rows)
    return momgan("distance", "x.csv", "y.csv"), python(
        "import ot, pandas as pd; x, y = (pd.read_csv(f).to_numpy() for f in ('x.csv', 'y.csv')); "
        "print(ot.emd2([], [], ot.dist(x, y, metric='euclidean'), numItermax=2**40))"
    )


@command("momgan images", "quick, {}", "table-1", "table-1 table-4 blocks-mnist")
def _(studies):
    require("timm", EXTRA)
    save_images(700)
    return momgan("images", *studies.split(), "--profile", "quick", "--mnist", "images.npz")
