"""Times the calls of host_workloads.py on the GPU at many sizes, and ranks them by distance from the limit."""

import argparse
import statistics
from collections.abc import Callable
from functools import partial
from typing import Any

import cv2
import numpy as np
import torch
from host_report import workloads

SIZES = {"64×64": (64, 64), "VGA": (480, 640), "1080p": (1080, 1920), "2999×2001": (2001, 2999), "8K": (4320, 7680)}
ROUNDS = 5


class OnDevice:
    """Stands in for cv2.cuda or one of its objects. Uploads each NumPy argument once, and counts the bytes moved."""

    def __init__(self, target: Any, tensors: dict[int, torch.Tensor], moved: dict[int, int]) -> None:
        self.target, self.tensors, self.moved = target, tensors, moved

    def upload(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self.upload(each) for each in value]
        if isinstance(value, np.ndarray) and id(value) not in self.tensors:
            self.tensors[id(value)] = torch.from_numpy(value).cuda()
        return self.tensors[id(value)] if isinstance(value, np.ndarray) else value

    def count(self, value: Any) -> None:
        if isinstance(value, list | tuple):
            for each in value:
                self.count(each)
        elif isinstance(value, torch.Tensor):
            self.moved[value.data_ptr()] = value.nbytes

    def __getattr__(self, name: str) -> Callable[..., Any]:
        def call(*arguments: Any, **options: Any) -> Any:
            values, keywords = self.upload(list(arguments)), {key: self.upload(each) for key, each in options.items()}
            result = getattr(self.target, name)(*values, **keywords)
            self.moved.clear()
            self.count([values, list(keywords.values()), result])
            return OnDevice(result, self.tensors, self.moved) if name.startswith("create") else result

        return call


def milliseconds(call: Callable[[], object], cache_filler: torch.Tensor) -> float:
    """Emptying the L2 cache also takes long enough for Python to queue the call behind it."""
    rounds = []
    for _ in range(1 + ROUNDS):
        start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
        cache_filler.sum()
        start.record()
        call()
        end.record()
        end.synchronize()
        rounds.append(float(start.elapsed_time(end)))
    return statistics.median(rounds[1:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="a regular expression that selects workloads")
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    arguments = parser.parse_args()
    filler = torch.zeros(256 << 20, device="cuda")
    bytes_per_ms = 2 * filler.nbytes / milliseconds(partial(torch.empty_like(filler).copy_, filler), filler)
    rows: dict[str, list[tuple[float, float]]] = {}
    for size in arguments.sizes:
        for name, workload in workloads(SIZES[size], arguments.pattern):
            module = OnDevice(cv2.cuda, {}, {})
            ms = milliseconds(partial(workload.ours, module), filler)
            rows.setdefault(name, []).append((sum(module.moved.values()) / bytes_per_ms / ms, ms))
    print(f"{torch.cuda.get_device_name()}; ms, and in brackets the share of the limit\n")
    print("| Workload |", " | ".join(arguments.sizes), "|\n|---|" + "--:|" * len(arguments.sizes))
    for name, cells in sorted(rows.items(), key=lambda row: row[1][-1]):
        print(f"| {name} |", " | ".join(f"{ms:.3g} ({share:.0%})" for share, ms in cells), "|")


if __name__ == "__main__":
    main()
