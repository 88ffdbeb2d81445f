"""Whatever the terminal's width, each number is printed whole, on a line that fits."""

import re
from collections import Counter

import pandas as pd
import pytest

from momgan.cli import main
from momgan.printing import print_table

BOUND = "bound theorem-3.1 n=1e4000 p=2 b=1 K=200 n_o=10 r=1 M=1 L_D=2 L_G=2 C_p=1 z_norm=1 t=3"
TABLE = pd.DataFrame(
    {
        "method": ["MoM-GAN (ridge critic), blocks=1048576", "fraction=1.25e-05"],
        "n": ["16384", "1000000"],
        "mean": ["-1.23e-105", "0.000123"],
        "95% interval": ["[-1.11e-105, 2.22e+105]", "none"],
    }
)
PRINTERS = {
    "bound": lambda: main(BOUND.split()),
    "table": lambda: print_table(TABLE, "1234567 rows, ε = 1.5e-10", lambda name: name != "method"),
    "check": lambda: main(["check", "--list"]),
}


def numbers(text):
    return Counter(word.strip(":") for word in text.split() if re.search(r"\d", word))


@pytest.mark.parametrize("printer", PRINTERS.values(), ids=PRINTERS)
def test_no_number_is_split_or_cut(printer, monkeypatch, capsys):
    def printed(width):
        monkeypatch.setenv("TTY_COMPATIBLE", "1")
        monkeypatch.setenv("TERM", "xterm")
        monkeypatch.setenv("COLUMNS", str(width))
        printer()
        return re.sub(r"\x1b\[[\d;]*m", "", capsys.readouterr().out)

    whole = numbers(printed(1000))
    assert whole
    for width in 1, 10, 25, 40, *range(55, 101, 5):
        text = printed(width)
        assert numbers(text) >= whole
        assert numbers(text).keys() == whole.keys()
        # The terminal would break a longer line anywhere.
        assert all(len(line) <= width or len(line.split()) == 1 for line in text.splitlines())
