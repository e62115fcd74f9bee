"""Takes the median of .npy frames that together are larger than memory, tile by tile."""

import argparse
from pathlib import Path
from typing import Any, cast

import cv2
import dask.array
import numpy as np
from dask.distributed import Client, LocalCluster
from numpy.typing import NDArray


def region_of(block_info: dict[Any, Any]) -> tuple[slice, ...]:
    return tuple(slice(*bounds) for bounds in block_info[None]["array-location"])


def median_of_tile(paths: list[Path], block_info: dict[Any, Any]) -> NDArray[Any]:
    frames = [np.load(path, mmap_mode="r")[region_of(block_info)] for path in paths]
    module = cv2.cuda if cv2.cuda.getCudaEnabledDeviceCount() > 0 else cv2.imgstats
    return np.asarray(module.nanMedian(frames))


class NpyFile:
    """Opened by each worker for itself, since a memory map would be sent to it as a copy."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def __setitem__(self, region: tuple[slice, ...], tile: NDArray[Any]) -> None:
        np.load(self.path, mmap_mode="r+")[region] = tile


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("frames", nargs="+", type=lambda text: Path(text).resolve(), help="of one shape and type")
    parser.add_argument("-o", "--output", required=True, type=lambda text: Path(text).resolve(), help="a .npy file")
    parser.add_argument("--tile", type=int, default=1024, help="the side of a tile, in pixels")
    parser.add_argument("--workers", type=int, help="of the local cluster")
    parser.add_argument("--scheduler", help="the address of a cluster whose workers see the same files")
    arguments = parser.parse_args()

    first = np.load(arguments.frames[0], mmap_mode="r")
    for path in arguments.frames:
        frame = np.load(path, mmap_mode="r")
        if (frame.shape, frame.dtype) != (first.shape, first.dtype):
            parser.error(f"{path} is {frame.shape} {frame.dtype}, but the first frame is {first.shape} {first.dtype}")
        if arguments.output.exists() and arguments.output.samefile(path):
            parser.error(f"{path} is both an input and the output")

    chunks = dask.array.core.normalize_chunks((arguments.tile, arguments.tile, -1)[: first.ndim], first.shape)
    median = dask.array.map_blocks(
        median_of_tile, arguments.frames, chunks=chunks, meta=np.empty_like(first, shape=(0,) * first.ndim)
    )
    unfinished = arguments.output.with_name(arguments.output.name + ".part")
    np.lib.format.open_memmap(unfinished, "w+", first.dtype, first.shape)
    with Client(arguments.scheduler or LocalCluster(n_workers=arguments.workers, dashboard_address=None)):
        dask.array.store(median, cast(Any, NpyFile(unfinished)), lock=False)
    unfinished.replace(arguments.output)


if __name__ == "__main__":
    main()
