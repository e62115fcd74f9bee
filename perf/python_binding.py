"""Prints what the Python bindings add to a call: the host's time to enqueue it, less that of C++."""

import argparse
import statistics
import time
from collections.abc import Callable
from typing import Any

import cupy
import cv2
import numpy as np
import torch
from report import name_of, run_workloads

CALLS = 50
ROUNDS = 101

# As in gpu_call_workloads.cpp: the input, and the arguments that are made from it.
WORKLOADS: dict[str, tuple[Any, Callable[[Any], tuple[Any, ...]]]] = {
    "findNanMinMax": (np.ones((64, 64), np.float32), lambda src: (src,)),
    "tonemap": (np.ones((64, 64, 3), np.float32), lambda src: (src,)),
    "nanMedian": (np.ones((64, 64), np.float32), lambda src: ([src] * 5,)),
    "nanMedianAxis": (np.ones((64, 64), np.float32), lambda src: (src, 1)),
    "segmentPool": (np.ones((64, 64), np.int32), lambda src: (src, src, 4, cv2.imgstats.POOL_MAX)),
    "sort": (np.ones((64, 64), np.float32), lambda src: (src,)),
}


def microseconds(function: Callable[..., object], arguments: tuple[Any, ...], **options: object) -> float:
    rounds = []
    for _ in range(ROUNDS):
        torch.cuda.synchronize()
        start = time.perf_counter()
        for _ in range(CALLS):
            function(*arguments, **options)
        rounds.append(time.perf_counter() - start)
    return 1e6 * statistics.median(rounds) / CALLS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", help="the imgstats_perf program")
    results = run_workloads(parser.parse_args().binary, "^Call/")
    stream = cv2.cuda.Stream()
    print(f"{results['context']['device']}\n")
    print("| Call | C++, µs | GpuMat, `dst` | PyTorch, `dst` | PyTorch | CuPy, `dst` | CuPy |\n|---|" + "--:|" * 6)
    for workload in results["benchmarks"]:
        name = name_of(workload).removeprefix("Call/")
        function, (src, arguments_of) = getattr(cv2.cuda, name), WORKLOADS[name]
        arguments = arguments_of(cv2.cuda.GpuMat(src))
        times = [microseconds(function, arguments, dst=function(*arguments), stream=stream)]
        for array in (torch.from_numpy(src).cuda(), cupy.asarray(src)):
            arguments = arguments_of(array)
            times += [microseconds(function, arguments, dst=function(*arguments)), microseconds(function, arguments)]
        native = 1e3 * workload["real_time"]
        print(f"| `{name}` | {native:.1f} |", " | ".join(f"{each - native:+.1f}" for each in times), "|")


if __name__ == "__main__":
    main()
