"""The workloads in PyTorch, JAX and CuPy, under the names they have in C++."""

import importlib.util
import math
import os
import re
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

import torch
from python_timing import device_milliseconds

# JAX would otherwise take most of the card's memory from the other two.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")

HAS_JAX = importlib.util.find_spec("jax") is not None
HAS_CUPY = importlib.util.find_spec("cupy") is not None
if HAS_JAX:
    import jax
    import jax.numpy as jnp
if HAS_CUPY:
    import cupy
    import cupyx.scipy.ndimage

Peers = Iterator[tuple[str, Callable[[], object]]]


def in_jax(function: Callable[..., Any], *tensors: torch.Tensor) -> Peers:
    if HAS_JAX:
        compiled, arrays = jax.jit(function), [jnp.from_dlpack(tensor.contiguous()) for tensor in tensors]
        yield "JAX", lambda: jax.block_until_ready(compiled(*arrays))


def in_cupy(function: Callable[..., Any], *tensors: torch.Tensor) -> Peers:
    if HAS_CUPY:
        yield "CuPy", partial(function, *map(cupy.from_dlpack, tensors))


def uniform(*shape: int) -> torch.Tensor:
    return torch.rand(shape, device="cuda")


def log_luminance(rows: int, cols: int) -> Peers:
    def ends(bgr: Any) -> Any:
        y = 0.0722 * bgr[..., 0] + 0.7152 * bgr[..., 1] + 0.2126 * bgr[..., 2]
        return jnp.log10(jnp.maximum(jnp.stack([y.min(), y.max()]), 0) + 1e-4)

    yield from in_jax(ends, uniform(rows, cols, 3))


def drop_in(name: str) -> Peers:
    """OpenCV's formulas with its default parameters and a gamma of 2.2."""

    def stretch(values: Any) -> Any:
        return (values - values.min()) / (values.max() - values.min())

    def tonemap(image: Any) -> Any:
        colour = stretch(image)
        grey = 0.299 * colour[..., :1] + 0.587 * colour[..., 1:2] + 0.114 * colour[..., 2:]
        log = jnp.log(jnp.maximum(grey, 1e-4))
        if name == "Reinhard":
            exponent = 0.3 + 0.7 * ((log.max() - log.mean()) / (log.max() - log.min())) ** 1.4
            mapped = colour / (colour + grey**exponent)
        elif name == "Drago":
            scaled = grey / jnp.exp(log.mean())
            mapped = colour / scaled * jnp.log1p(scaled) / jnp.log(2 + 8 * (scaled / scaled.max()) ** -math.log2(0.85))
        else:
            mapped = colour / grey * jnp.exp(0.7 ** (1 / 0.4185) * log)
        return stretch(mapped) ** (1 / 2.2)

    yield from in_jax(tonemap, 100 * uniform(2160, 3840, 3))


def float_stack_median(count: int) -> Peers:
    stack = uniform(count, 1080, 1920)
    stack[uniform(*stack.shape) < 0.1] = torch.nan
    yield "torch", lambda: stack.nanmedian(dim=0)
    if count <= 256:  # JAX sorts copies of the stack, and is further behind the taller it is
        yield from in_jax(lambda frames: jnp.nanmedian(frames, axis=0), stack)


def byte_stack_median() -> Peers:
    stack = torch.randint(256, (25, 1080, 1920, 3), dtype=torch.uint8, device="cuda")
    yield "torch", lambda: stack.median(dim=0)
    yield from in_jax(lambda frames: jnp.sort(frames, axis=0)[12], stack)


def last_axis_median(with_nan: bool) -> Peers:
    tensor = uniform(60000, 100, 400)
    if with_nan:
        tensor[:50000, :90, :300] = torch.nan
    yield "torch", lambda: tensor.nanmedian(dim=-1)
    # JAX sorts copies of the tensor, which do not fit beside it on every card, so it takes it a tenth at a time.
    yield from in_jax(
        lambda whole: jax.lax.map(lambda part: (jnp.nanmedian if with_nan else jnp.median)(part, axis=-1), whole),
        tensor.view(10, -1, 400),
    )


def image_median(rows: int, cols: int) -> Peers:
    image = uniform(rows, cols)
    yield "torch", image.nanmedian
    yield from in_jax(lambda array: jnp.nanmedian(array), image)
    yield from in_cupy(lambda array: cupy.median(array), image)


def clipped_mean(count: int) -> Peers:
    """Five rounds of clipping about the median by the corrected MAD, on noise with a few outliers."""
    stack = torch.randn(count, 1080, 1920, device="cuda") + 50 * (uniform(count, 1080, 1920) < 0.02)

    def clip() -> torch.Tensor:
        kept = stack
        for _ in range(5):
            distance = (kept - kept.nanmedian(dim=0).values).abs()
            valid = (~kept.isnan()).sum(dim=0).clamp(min=3)
            limit = 3 * 1.4826 * distance.nanmedian(dim=0).values * valid / (valid - 2.4)
            kept = torch.where(distance <= limit, kept, torch.nan)
        return kept.nanmean(dim=0)

    yield "torch", clip


def jax_segments(op: str, count: int) -> Callable[[Any, Any], Any]:
    def pool(rows: Any, ids: Any) -> Any:
        if op == "max":
            return jax.ops.segment_max(rows, ids, count)
        return jax.ops.segment_sum(rows, ids, count) / jnp.bincount(ids, length=count)[:, None]

    return pool


def torch_scatter(op: str, table: torch.Tensor, dim: int, ids: torch.Tensor, values: torch.Tensor) -> Peers:
    index, reduction = ids.long().expand_as(values), {"max": "amax", "mean": "mean"}[op]
    yield "torch", lambda: table.scatter_reduce_(dim, index, values, reduction, include_self=False)


def grid_pool(op: str, batch: int = 32, rows: int = 8, points: int = 1 << 20, count: int = 512 * 512) -> Peers:
    values = uniform(batch, rows, points)
    cells = torch.randint(count, values.shape[1:], dtype=torch.int32, device="cuda")
    yield from torch_scatter(op, uniform(batch, rows, count), 2, cells, values)
    pool = jax_segments(op, count)
    yield from in_jax(
        lambda planes, ids: jax.vmap(lambda batch, row: pool(batch.T, row).T, (1, 0), 1)(planes, ids), values, cells
    )


def by_labels(op: str, pixels: torch.Tensor, labels: torch.Tensor, count: int) -> Peers:
    yield from torch_scatter(op, uniform(count, pixels.shape[1]), 0, labels[:, None], pixels)
    yield from in_jax(jax_segments(op, count), pixels, labels)


def pool_sweep(op: str, width: int, kind: str, count: int) -> Peers:
    """Random labels only, on which the frameworks' atomics collide least."""
    points = min((1 << 25) // width, 1 << 23)
    if kind == "planes":
        peers = grid_pool(op, width, 1, points // 128 * 128, count)
    else:
        labels = torch.randint(count, (points // 512 * 512,), dtype=torch.int32, device="cuda")
        peers = by_labels(op, uniform(len(labels), width), labels, count)
    return ((f"random: {name}", call) for name, call in peers)


def segment_pool(op: str, rows: int, cols: int, channels: int) -> Peers:
    y, x = torch.meshgrid(torch.arange(rows, device="cuda"), torch.arange(cols, device="cuda"), indexing="ij")
    down, across = -(-rows // 64), -(-cols // 64)

    def cell(along: torch.Tensor, other: torch.Tensor, cells: int) -> torch.Tensor:
        return ((along + 12 * torch.sin(other / 9)) / 64).int().clamp(0, cells - 1)

    labels, count = (cell(y, x, down) * across + cell(x, y, across)).flatten(), down * across
    pixels = uniform(rows * cols, channels)
    yield from by_labels(op, pixels, labels, count)
    if op == "mean":
        yield from in_cupy(
            lambda planes, ids, wanted: [cupyx.scipy.ndimage.mean(plane, ids, wanted) for plane in planes],
            pixels.T.contiguous(),
            labels,
            torch.arange(count, dtype=torch.int32, device="cuda"),
        )


def keys_of(normal: bool, *shape: int) -> torch.Tensor:
    return torch.randn(shape, device="cuda") if normal else uniform(*shape)


def sort_by_key(normal: bool, count: int) -> Peers:
    keys, values = keys_of(normal, count), uniform(2, count)
    yield "torch", lambda: values[:, keys.sort(stable=True).indices]


def sort_lines(normal: bool, axis: int) -> Peers:
    image = keys_of(normal, 2160, 3840)
    yield "torch", lambda: image.sort(dim=axis)
    yield from in_jax(lambda array: jnp.sort(array, axis=axis), image)


def top(normal: bool, rows: int, cols: int, k: int) -> Peers:
    keys = keys_of(normal, rows, cols)
    yield "torch", lambda: keys.topk(k)
    yield from in_jax(lambda array: jax.lax.top_k(array, k), keys)


WORKLOADS: dict[str, Callable[[], Peers]] = {
    "R2/log-luminance range, 4K 32FC3": partial(log_luminance, 2160, 3840),
    "R2/log-luminance range, 8K 32FC3": partial(log_luminance, 4320, 7680),
    **{f"T2/drop-in {name}, 4K 32FC3": partial(drop_in, name) for name in ("Reinhard", "Drago", "Mantiuk")},
    **{f"M1/median of {n} frames, 1080p 32F": partial(float_stack_median, n) for n in (5, 9, 25, 64)},
    **{f"M2/median of {n} frames, 1080p 32F": partial(float_stack_median, n) for n in (256, 1000)},
    "M4/last axis of 60000x100x400, continuous": partial(last_axis_median, False),
    "M4/last axis of 60000x100x400, continuous, NaN": partial(last_axis_median, True),
    "M5/median of a 1024x1024 image": partial(image_median, 1024, 1024),
    "M5/median of a 7680x4320 image": partial(image_median, 4320, 7680),
    **{f"M6/clipped mean of {n} frames, 1080p 32F": partial(clipped_mean, n) for n in (25, 64)},
    "M3/median of 25 frames, 1080p 8UC3": byte_stack_median,
    "S6/indices that sort every row, 4K 32F": partial(sort_lines, False, 1),
    "S6/top 5 of 8192 rows of 1000": partial(top, False, 8192, 1000, 5),
}
for is_normal, suffix in ((False, ""), (True, ", normal keys")):
    WORKLOADS |= {
        "S1/sort by key with two arrays, 100,000" + suffix: partial(sort_by_key, is_normal, 100_000),
        "S2/sort by key with two arrays, 1 million" + suffix: partial(sort_by_key, is_normal, 1_000_000),
        "S2/sort by key with two arrays, 10 million" + suffix: partial(sort_by_key, is_normal, 10_000_000),
        "S4/sort every row, 4K 32F" + suffix: partial(sort_lines, is_normal, 1),
        "S4/sort every column, 4K 32F" + suffix: partial(sort_lines, is_normal, 0),
        "S5/top 1000 of 4K 32F" + suffix: partial(top, is_normal, 1, 2160 * 3840, 1000),
    }
for pool_op in ("max", "mean"):
    WORKLOADS |= {
        f"P1/grid {pool_op}, 32x8x2^20 values to 512x512": partial(grid_pool, pool_op),
        f"P2/segment {pool_op}, 4K 32FC3, 2040 superpixels": partial(segment_pool, pool_op, 2160, 3840, 3),
        f"P3/segment {pool_op}, 1080p, 64 channels": partial(segment_pool, pool_op, 1080, 1920, 64),
    }


def peers_of(workload: str) -> Peers:
    if point := re.fullmatch(r"Sweep/pool (\w+), (\d+) (\w+), (\d+) \w+", workload):
        return pool_sweep(point[1], int(point[2]), point[3], int(point[4]))
    return WORKLOADS[workload]() if workload in WORKLOADS else iter(())


@cache
def milliseconds_of(workload: str) -> dict[str, float]:
    if workload.endswith(", with a plan"):
        return milliseconds_of(workload.removesuffix(", with a plan"))
    times = {name: device_milliseconds(call) for name, call in peers_of(workload)}
    torch.cuda.empty_cache()
    return times
