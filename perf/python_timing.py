"""Times GPU work from any Python framework without its interpreter overhead."""

import statistics
from collections.abc import Callable

import torch

ROUNDS = 5
MARKER = "spin_kernel"  # what torch.cuda._sleep launches


def device_milliseconds(call: Callable[[], object]) -> float:
    """The median over rounds of the summed durations of the call's kernels and copies, from a cold L2 cache.

    The profiler sees all CUDA activity of the process, JAX's and CuPy's too. Gaps between kernels are not counted.
    """
    call()
    cache_filler = torch.zeros(128 << 20, device="cuda")

    def mark() -> None:
        torch.cuda.synchronize()
        torch.cuda._sleep(1)
        torch.cuda.synchronize()

    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        for _ in range(ROUNDS):
            cache_filler.sum()
            mark()
            call()
            mark()

    on_device = (event for event in profile.events() if event.device_type == torch.autograd.DeviceType.CUDA)
    spans = [0.0]
    for event in sorted(on_device, key=lambda event: event.time_range.start):
        if MARKER in event.name:
            spans.append(0.0)
        else:
            spans[-1] += event.time_range.elapsed_us() / 1e3
    rounds = spans[1::2]
    if len(spans) != 2 * ROUNDS + 1 or min(rounds) == 0:
        raise RuntimeError("the profiler lost some of the GPU's activity")
    return statistics.median(rounds)
