"""Theorem 3.1 on a million settings beside hand-written numpy, and the command's start-up."""

import subprocess
import sys
import time
from pathlib import Path

import numpy as np

import bounds

SIZE = 10**6
COMMAND = "theorem-3.1 n=1e5 p=2 b=1 K=200 n_o=10 r=1 M=1 L_D=2 L_G=2 C_p=1 z_norm=1 delta=0.04"
FIXED = {
    **{"n": 1e6, "m": 1e6, "p": 2, "b": 1, "K": 200, "eps": 1e-5, "eta": 0.95, "r": 1, "M": 1},
    **{"sigma2": 0.25, "L_D": 2, "L_G": 2, "C_p": 1, "t": 3, "x_norm": 1.4, "z_norm": 1},
}


def by_hand(n, m, p, b, K, eps, eta, r, M, sigma2, L_D, L_G, C_p, t, x_norm, z_norm):
    s, gamma, depth = np.ceil(b) - 1, 1 - 1 / (2 * eta), L_D + L_G + 1
    root_n, root_m = np.sqrt(n), np.sqrt(m)
    complexity = x_norm * r * np.sqrt(L_D) * M**L_D
    variance = np.sqrt(np.minimum(16 * sigma2, 32 / np.e) / gamma) * K
    return (
        12
        * (s + 1) ** 2
        * p ** np.maximum(s + b / 2, 1)
        * (C_p ** (2 / p) * n ** (1 / p) - 1) ** -b
        + (4 * complexity + np.maximum(64 * complexity * np.sqrt(K) / gamma, variance)) / root_n
        + (4 * r * np.sqrt(depth) * M**depth * z_norm + 2 * np.sqrt(8 * t)) / root_m
        + np.sqrt(K / (1 - eps)) / root_n
    )


def by_bounds(**values):
    return bounds.theorem_3_1(bounds.Setting(**values)).value


def seconds(function, *arguments, **options):
    times = []
    for _ in range(9):
        start = time.perf_counter()
        function(*arguments, **options)
        times.append(time.perf_counter() - start)
    return np.median(times)


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    whole = {name: rng.integers(1, 9, SIZE) * FIXED[name] for name in ("p", "K", "L_D", "L_G")}
    every = {name: value * rng.uniform(0.7, 1, SIZE) for name, value in FIXED.items()} | whole
    for arrays in ["n"], ["n", "m", "K", "r"], list(FIXED):
        values = FIXED | {name: every[name] for name in arrays}
        np.testing.assert_allclose(by_bounds(**values), by_hand(**values), rtol=1e-10)
        ours, hand = seconds(by_bounds, **values), seconds(by_hand, **values)
        print(
            f"{len(arrays):2} arrays: {ours:.4f} s, by hand {hand:.4f} s, ratio {ours / hand:.2f}"
        )
    command = [Path(sys.executable).with_name("momgan"), "bound", *COMMAND.split()]
    print(
        f"momgan bound: {seconds(subprocess.run, command, capture_output=True, check=True):.2f} s"
    )
