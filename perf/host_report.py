"""Times the CPU module beside its peers, or against uploading to the GPU, and prints Markdown tables."""

import argparse
import re
import statistics
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import cv2
import numpy as np
import torch
from host_workloads import CONTESTS, Size, Workload, uncontested

SIZES = {"64×64": (64, 64), "320×240": (240, 320), "VGA": (480, 640), "1080p": (1080, 1920), "4K": (2160, 3840)}


def milliseconds(call: Callable[[], object]) -> float:
    """The median of up to 200 rounds, within about a fifth of a second."""
    rounds: list[float] = []
    while len(rounds) < 200 and sum(rounds) < (0.2 if len(rounds) > 2 else 1):
        start = time.perf_counter()
        call()
        rounds.append(time.perf_counter() - start)
    return 1e3 * statistics.median(rounds)


def workloads(size: Size, pattern: str) -> Iterator[tuple[str, Workload]]:
    for name, make in CONTESTS.items():
        if re.search(pattern, name):
            yield name, make(size)
    for name, ours in uncontested(size):
        if re.search(pattern, name):
            yield name, Workload(ours)


def against_peers(name: str, workload: Workload) -> str:
    ours = milliseconds(partial(workload.ours, cv2.imgstats))
    if not workload.peers:
        return f"{ours:.3g} | "
    expected = np.ravel(next(iter(workload.peers.values()))())
    result = np.ravel(workload.ours(cv2.imgstats))
    # OpenCV's tonemappers give NaN for a few pixels.
    agrees = np.isclose(result, expected, 0, workload.tolerance, equal_nan=True)
    if np.count_nonzero(~agrees) > np.count_nonzero(np.isnan(expected) & name.startswith("drop-in")):
        raise SystemExit(f"{name}: the result differs from the peer's")
    peers = sorted((milliseconds(call), peer) for peer, call in workload.peers.items())
    return f"{ours:.3g} | " + ", ".join(f"{ms / ours:.1f}× {peer}" for ms, peer in peers)


def against_uploading(_name: str, workload: Workload) -> str:
    workload.ours(cv2.cuda)
    return f"{milliseconds(partial(workload.ours, cv2.imgstats)) / milliseconds(partial(workload.ours, cv2.cuda)):.2f}"


def print_table(
    header: Callable[[str], str], cell: Callable[[str, Workload], str], sizes: list[str], pattern: str
) -> None:
    rows: dict[str, list[Any]] = {}
    for size in sizes:
        for name, workload in workloads(SIZES[size], pattern):
            rows.setdefault(name, []).append(cell(name, workload))
    titles = " | ".join(map(header, sizes))
    print(f"| Workload | {titles} |\n|---|" + "---|" * (titles.count("|") + 1))
    for name, cells in rows.items():
        print(f"| {name} |", " | ".join(cells), "|")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="a regular expression that selects workloads")
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=["320×240", "1080p"])
    parser.add_argument("--upload", action="store_true", help="give the CPU's time over the GPU's, transfers included")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", RuntimeWarning)
    torch.set_num_threads(cv2.getNumThreads())
    print(
        f"{cv2.getNumThreads()} threads; OpenCV {cv2.__version__}, NumPy {np.__version__}, torch {torch.__version__}\n"
    )
    if arguments.upload:
        print_table(str, against_uploading, arguments.sizes, arguments.pattern)
    else:
        print_table(lambda size: f"{size}, ms | Speed-up", against_peers, arguments.sizes, arguments.pattern)


if __name__ == "__main__":
    main()
