"""Calls on NumPy arrays, at any image size, with their peers on the CPU."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import bottleneck
import cv2
import numpy as np
import scipy.ndimage
import torch
from cv2 import imgstats
from numpy.typing import NDArray

Size = tuple[int, int]
Array = NDArray[Any]

rng = np.random.default_rng(0)


@dataclass
class Workload:
    ours: Callable[[Any], Any]
    """Takes cv2.imgstats or cv2.cuda."""
    peers: dict[str, Callable[[], Any]] = field(default_factory=dict)
    """The first must give our result, to within the tolerance."""
    tolerance: float = 0


def call(name: str, *arguments: Any, **options: Any) -> Callable[[Any], Any]:
    return lambda module: getattr(module, name)(*arguments, **options)


def as_built(name: str) -> str:
    return f"{name} with IPP" if cv2.ipp.useIPP() else name


def without_ipp(function: Callable[..., Any], *arguments: Any) -> Any:
    """PyPI's OpenCV has Intel's IPP, which most builds from source and for Arm lack."""
    cv2.ipp.setUseIPP(False)
    result = function(*arguments)
    cv2.ipp.setUseIPP(True)
    return result


def uniform(shape: tuple[int, ...], dtype: Any = np.float32) -> Array:
    if np.issubdtype(dtype, np.integer):
        return np.asarray(rng.integers(0, np.iinfo(dtype).max, shape, dtype, endpoint=True))
    return rng.random(shape, np.float32).astype(dtype)


def stack(count: int, shape: tuple[int, ...], dtype: Any = np.float32) -> Array:
    frames = uniform((count, *shape), dtype)
    if np.issubdtype(dtype, np.floating):
        frames[uniform(frames.shape) < 0.1] = np.nan
    return frames


def superpixels(size: Size) -> tuple[Array, int]:
    """Cells with wavy borders, of 64 pixels at 4K."""
    side = max(size[1] // 60, 8)
    y, x = np.indices(size)
    column = np.clip((x + side * 3 / 16 * np.sin(y / 9)) // side, 0, (size[1] - 1) // side)
    row = np.clip((y + side * 3 / 16 * np.sin(x / 9)) // side, 0, (size[0] - 1) // side)
    labels = (row * (column.max() + 1) + column).astype(np.int32)
    return labels, int(labels.max()) + 1


def min_max(dtype: Any, size: Size) -> Workload:
    src = uniform(size, dtype)
    return Workload(call("nanMinMax", src), {"cv::minMaxLoc": lambda: cv2.minMaxLoc(src)[:2]})


def min_max_loc(dtype: Any, is_masked: bool, size: Size) -> Workload:
    src, mask = uniform(size, dtype), (uniform(size) < 0.9).view(np.uint8) if is_masked else None
    return Workload(
        lambda module: module.nanMinMaxLoc(src, mask=mask)[:2], {"cv::minMaxLoc": lambda: cv2.minMaxLoc(src, mask)[:2]}
    )


def drop_in(name: str, size: Size) -> Workload:
    hdr = uniform((*size, 3)) + np.float32(0.01)
    dst, theirs = np.empty_like(hdr), np.empty_like(hdr)
    create = "createTonemap" + name
    return Workload(
        lambda module: getattr(module, create)(2.2).process(hdr, dst),
        {"OpenCV": lambda: getattr(cv2, create)(2.2).process(hdr, theirs)},
        0.02,
    )


def merge(size: Size) -> Workload:
    bracket, times = list(uniform((3, *size, 3), np.uint8) | 1), np.array([1, 2, 4], np.float32)
    return Workload(
        lambda module: module.createMergeDebevec().process(bracket, times.tolist()),
        {"OpenCV": lambda: cv2.createMergeDebevec().process(bracket, times)},
        0.5,
    )


def stack_median(count: int, channels: tuple[int, ...], dtype: Any, size: Size) -> Workload:
    frames = stack(count, (*size, *channels), dtype)
    if dtype == np.uint8:
        return Workload(call("nanMedian", frames), {"NumPy": lambda: np.median(frames, 0)})
    peers = {"bottleneck": lambda: bottleneck.nanmedian(frames, 0), "NumPy": lambda: np.nanmedian(frames, 0)}
    return Workload(call("nanMedian", frames), peers, 1e-7)


def axis_median(axis: int | None, size: Size) -> Workload:
    src = stack(1, size)[0]
    peers = {"bottleneck": lambda: bottleneck.nanmedian(src, axis), "NumPy": lambda: np.nanmedian(src, axis)}
    return Workload(call("nanMedianAxis", src, axis), peers, 1e-7)


def stack_mean(size: Size) -> Workload:
    frames = stack(9, size)
    return Workload(call("nanMean", frames), {"bottleneck": lambda: bottleneck.nanmean(frames, 0)}, 1e-6)


def scattered(
    values: torch.Tensor, cells: torch.Tensor, count: int, op: str, axis: int
) -> dict[str, Callable[[], Any]]:
    shape = [count if dimension == axis else side for dimension, side in enumerate(values.shape)]
    index = cells.unsqueeze(1 - axis).expand_as(values)

    def reduce() -> torch.Tensor:
        return torch.full(shape, torch.nan).scatter_reduce_(axis, index, values, op, include_self=False)

    def add() -> torch.Tensor:
        return torch.zeros(shape).index_add_(axis, cells, values) / cells.bincount(minlength=count).unsqueeze(1 - axis)

    return {"torch": reduce} | ({"torch index_add": add} if op == "mean" else {})


def segment_pool(op: str, channels: int, size: Size) -> Workload:
    src, (labels, count) = uniform((*size, channels)), superpixels(size)
    values, cells = torch.from_numpy(src).flatten(0, 1), torch.from_numpy(labels).flatten().long()
    peers = scattered(values, cells, count, op, 0)
    if channels <= 3:
        statistic = scipy.ndimage.mean if op == "mean" else scipy.ndimage.maximum
        peers["SciPy"] = lambda: [statistic(src[..., c], labels, np.arange(count)) for c in range(channels)]
    code = imgstats.POOL_MEAN if op == "mean" else imgstats.POOL_MAX
    return Workload(call("segmentPool", src, labels, count, code), peers, 1e-4)


def grid_pool(op: str, size: Size) -> Workload:
    points = size[0] * size[1] // 2
    side = int(points**0.5 / 2)
    values, coords = uniform((32, points)), rng.integers(0, side, (1, points, 2), np.int32)
    cells = torch.from_numpy(coords[0] @ [1, side])
    code = imgstats.POOL_MEAN if op == "mean" else imgstats.POOL_MAX
    peers = scattered(torch.from_numpy(values), cells, side * side, op, 1)
    return Workload(call("gridPool", values, coords, (side, side), code), peers, 1e-5)


def sort(flags: int, dtype: Any, size: Size) -> Workload:
    src = uniform(size, dtype).reshape((1, -1) if flags == imgstats.SORT_WHOLE else size)
    flags &= cv2.SORT_EVERY_COLUMN
    peers = {"NumPy": lambda: np.sort(src, 1 - flags), as_built("cv::sort"): lambda: cv2.sort(src, flags)}
    return Workload(call("sort", src, flags), peers | {"cv::sort": partial(without_ipp, cv2.sort, src, flags)})


def sort_indices(size: Size) -> Workload:
    src = uniform((1, size[0] * size[1]))
    peers = {"NumPy": lambda: np.argsort(src, stable=True), "NumPy, unstable": lambda: np.argsort(src)}
    return Workload(call("sortIdx", src), peers | {as_built("cv::sortIdx"): lambda: cv2.sortIdx(src, 0)})


def top(size: Size) -> Workload:
    src = uniform((size[0] * size[1],))
    return Workload(lambda module: module.topK(src, 1000)[0], {"torch": lambda: torch.from_numpy(src).topk(1000)[0]})


CONTESTS: dict[str, Callable[[Size], Workload]] = {
    "min and max, 32F": partial(min_max, np.float32),
    "min and max, 8U": partial(min_max, np.uint8),
    "min and max with places, 32F": partial(min_max_loc, np.float32, False),
    "min and max with places, masked, 32F": partial(min_max_loc, np.float32, True),
    "min and max with places, masked, 8U": partial(min_max_loc, np.uint8, True),
    **{f"drop-in {name or 'linear'}": partial(drop_in, name) for name in ("", "Drago", "Reinhard", "Mantiuk")},
    "merge of 3 exposures": merge,
    **{f"median of {count} frames, 32F": partial(stack_median, count, (), np.float32) for count in (5, 25, 64)},
    "median of 9 frames, 8UC3": partial(stack_median, 9, (3,), np.uint8),
    "median of each row": partial(axis_median, 1),
    "median of the image": partial(axis_median, None),
    "mean of 9 frames": stack_mean,
    **{f"segment {op}, {c} channels": partial(segment_pool, op, c) for c in (3, 64) for op in ("amax", "mean")},
    **{f"grid {op}, 32 planes": partial(grid_pool, op) for op in ("amax", "mean")},
    "sort the image, 32F": partial(sort, imgstats.SORT_WHOLE, np.float32),
    "sort the image, 64F": partial(sort, imgstats.SORT_WHOLE, np.float64),
    "sort the image, 16U": partial(sort, imgstats.SORT_WHOLE, np.uint16),
    "sort each row, 32F": partial(sort, cv2.SORT_EVERY_ROW, np.float32),
    "sort each column, 32F": partial(sort, cv2.SORT_EVERY_COLUMN, np.float32),
    "indices that sort the image": sort_indices,
    "top 1000 of the image": top,
}


def uncontested(size: Size) -> Iterator[tuple[str, Callable[[Any], Any]]]:
    """The other functions, and the options that take another path."""
    hdr, grey, frames, (labels, count) = uniform((*size, 3)) ** 4, uniform(size), stack(9, size), superpixels(size)
    mask, photo = grey < 0.9, imgstats.tonemap(cv2.blur(hdr, (9, 9)))
    yield "range of each channel, masked", call("findNanMinMax", hdr, mask=mask, perChannel=True)
    for name in ("logLuminanceMinMax", "logLuminanceMean", "meterExposure"):
        yield name, call(name, hdr)
    yield "logLuminanceHistogram", call("logLuminanceHistogram", hdr, 256)
    yield "logLuminancePercentiles", call("logLuminancePercentiles", hdr, [1, 99])
    for name in ("filmic", "Reinhard", "Drago", "local", "histogram"):
        yield f"tonemap, {name}", call("tonemap", hdr, op=getattr(imgstats, "TONEMAP_" + name.upper()))
    yield "tonemap, 16F", call("tonemap", hdr.astype(np.float16))
    yield "median of 9 frames, masked", call("nanMedian", frames, masks=[mask] * 9)
    yield "median of 9 frames, with the index", call("nanMedian", frames, outputs=["index"])
    yield "quartiles of 9 frames", call("nanQuantile", frames, [0.25, 0.5, 0.75])
    yield "weighted mean of 9 frames", call("nanMean", frames, weights=[grey] * 9)
    yield "MAD of 9 frames", call("nanMedianAbsDeviation", frames)
    yield "clipped mean of 9 frames", call("sigmaClippedMean", frames)
    for name in ("variance", "median"):
        yield (
            f"segment {name}, 3 channels",
            call("segmentPool", hdr, labels, count, getattr(imgstats, "POOL_" + name.upper())),
        )
    features = uniform((1, 64, size[0] // 14, size[1] // 14))
    yield "mean of 64 features at a 14th", call("segmentPool", features, labels, count, imgstats.POOL_MEAN)
    yield "segmentUnpool", call("segmentUnpool", uniform((count, 3)), labels)
    cloud = hdr.reshape(-1, 3) ** 0.25 * 100
    yield "grid max of a cloud", call("gridPool", cloud, cloud, (100, 100), imgstats.POOL_MAX)
    yield "gridUnpool", call("gridUnpool", uniform((100, 100)), cloud, (100, 100))
    yield "segmentStats", call("segmentStats", labels, count)
    yield "relabel", call("relabel", labels * 7)
    yield "slic", call("slic", photo, count)
    yield "sortByKey with two arrays", call("sortByKey", grey, [grey, labels])
    yield "gather", call("gather", grey, rng.integers(0, grey.size, size, np.int32), imgstats.RECORDS_ELEMENTS)
    yield "top 5 of each row", call("topK", grey, 5)
