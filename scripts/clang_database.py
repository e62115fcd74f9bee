"""Rewrites CMake's compilation database so that clang-tidy can read the CUDA files too."""

import json
import shlex
import sys
from pathlib import Path

# Clang's CUDA prelude includes these, which newer or smaller toolkits lack. Nothing here uses them.
ABSENT_HEADERS = ["texture_fetch_functions.h", "curand_mtgp32_kernel.h"]

# Intrinsics that nvcc has and Clang lacks.
ABSENT_INTRINSICS = """
template <class T> __device__ T __ldcs(const T*);
template <class T> __device__ T __ldcg(const T*);
template <class T> __device__ void __stcs(T*, T);
template <class T> __device__ void __stwb(T*, T);
"""

# Optimiser switches that only GCC has.
GCC_ONLY = ("-fno-thread-jumps", "-fno-tree-")


def is_own(source: Path) -> bool:
    root = Path(__file__).resolve().parent.parent
    return any(source.resolve().is_relative_to(root / folder) for folder in ("modules", "samples", "tests", "perf"))


def for_clang(entry: dict[str, str], stubs: Path) -> dict[str, str]:
    if not entry["file"].endswith(".cu"):
        known = (word for word in shlex.split(entry["command"]) if not word.startswith(GCC_ONLY))
        return entry | {"command": shlex.join(known)}
    nvcc, *words = shlex.split(entry["command"])
    toolkit = Path(nvcc).resolve().parent.parent
    kept = [word for word in words if word.startswith(("-D", "-I", "-isystem", "-std="))]
    command = [
        *("clang++", "-x", "cuda", "--cuda-host-only", "-nocudalib", "-Wno-unknown-cuda-version"),
        *(f"--cuda-path={toolkit}", f"-isystem{toolkit}/include/cccl", f"-idirafter{stubs}"),
        *("-include", "absent_intrinsics.h"),
        *(word.replace("-isystem=", "-isystem") for word in kept if word != "-isystem"),
        *(f"-isystem{folder}" for flag, folder in zip(words, words[1:], strict=False) if flag == "-isystem"),
        *("-c", entry["file"]),
    ]
    return entry | {"command": shlex.join(command)}


def main(build: Path, output: Path) -> None:
    output.mkdir(exist_ok=True)
    for header in ABSENT_HEADERS:
        (output / header).touch()
    (output / "absent_intrinsics.h").write_text(ABSENT_INTRINSICS)
    entries = json.loads((build / "compile_commands.json").read_text())
    # Of a file that is compiled twice, the later build is the one with CUDA, which has more of its code.
    own = {entry["file"]: entry for entry in entries if is_own(Path(entry["file"]))}
    rewritten = [for_clang(entry, output.resolve()) for entry in own.values()]
    (output / "compile_commands.json").write_text(json.dumps(rewritten, indent=1))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
