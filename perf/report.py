"""Runs the benchmarks and their Python peers, and prints one Markdown table."""

import argparse
import importlib.util
import json
import subprocess
import sys
from typing import Any


def run_workloads(binary: str, pattern: str) -> dict[str, Any]:
    command = [binary, f"--benchmark_filter={pattern}", "--benchmark_format=json"]
    finished = subprocess.run(command, stdout=subprocess.PIPE, check=False)
    if finished.returncode != 0:
        sys.exit(finished.returncode)
    results: dict[str, Any] = json.loads(finished.stdout)
    return results


def name_of(workload: dict[str, Any]) -> str:
    return str(workload["name"]).partition("/iterations:")[0]


def time_python_peers(names: list[str]) -> dict[str, dict[str, float]]:
    if importlib.util.find_spec("torch") is None:
        print("PyTorch is not installed, so the Python peers are left out", file=sys.stderr)
        return {}
    import python_peers

    return {name: python_peers.milliseconds_of(name) for name in names}


def failure_of(workload: dict[str, Any]) -> str:
    return str(workload.get("error_message", "" if "verified" in workload else "the result was not verified"))


def table_row(workload: dict[str, Any], python_peers: dict[str, float], bytes_per_second: float) -> list[str]:
    group, _, description = name_of(workload).partition("/")
    if failure := failure_of(workload):
        return [group, description, "failed", "", "", failure]
    ours = workload["real_time"]
    peers = {key.removeprefix("peer "): ms for key, ms in workload.items() if key.startswith("peer ")} | python_peers
    ranked = sorted(peers, key=peers.__getitem__)
    return [
        group,
        description,
        f"{ours:.3g}",
        f"{100 * workload['bytes'] / bytes_per_second / (ours / 1e3):.0f}%",
        f"{peers[ranked[0]] / ours:.2f}×" if ranked else "",
        "; ".join(f"{name} {peers[name]:.3g}" for name in ranked),
    ]


def print_cliffs(sweeps: list[dict[str, Any]]) -> None:
    """A cliff is a variant that takes more than 1.5 times plus 10 microseconds the time of its sweep point."""
    pairs = [
        (name_of(point).partition("/")[2], key.removeprefix("variant "), point["real_time"], ms)
        for point in sweeps
        for key, ms in point.items()
        if key.startswith("variant ") and key != "variant random"
    ]
    cliffs = [pair for pair in pairs if pair[3] > 1.5 * pair[2] + 0.01]
    print(f"{len(cliffs)} cliffs among {len(pairs)} variants of {len(sweeps)} sweep points")
    for name, variant, usual, ms in cliffs:
        print(f"  {name}: {usual:.3g} ms, but {variant} {ms:.3g} ms ({ms / usual:.2f}×)")
    for point in filter(failure_of, sweeps):
        print(f"  {name_of(point)}: {failure_of(point)}")


def print_losses(sweeps: list[dict[str, Any]], python_peers: dict[str, dict[str, float]]) -> None:
    """Rivals are named "variant: peer"."""
    races = [
        (name_of(point).partition("/")[2], rival, point["variant " + rival.partition(":")[0]], ms)
        for point in sweeps
        for rival, ms in (
            {key.removeprefix("rival "): ms for key, ms in point.items() if key.startswith("rival ")}
            | python_peers.get(name_of(point), {})
        ).items()
    ]
    losses = [race for race in races if race[2] > 1.1 * race[3]]
    print(f"{len(losses)} losses by more than a tenth among {len(races)} races with a peer")
    for name, rival, ours, ms in losses:
        print(f"  {name}, {rival}: {ms:.3g} ms, against {ours:.3g} ms ({ours / ms:.2f}×)")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", help="the imgstats_perf program")
    parser.add_argument(
        "pattern",
        nargs="?",
        default="-^(Sweep|Call)",
        help="a regular expression that selects workloads; Sweep looks for cliffs",
    )
    parser.add_argument("--no-python", action="store_true", help="leave out PyTorch, JAX and CuPy")
    arguments = parser.parse_args()

    results = run_workloads(arguments.binary, arguments.pattern)
    context, everything = results["context"], results["benchmarks"]
    sweeps = [workload for workload in everything if name_of(workload).startswith("Sweep")]
    workloads = [workload for workload in everything if workload not in sweeps]
    python_peers = {} if arguments.no_python else time_python_peers([name_of(workload) for workload in everything])
    bytes_per_second = float(context["copy_bytes_per_second"])

    print(f"{context['device']}; {context['build']}; copy at {bytes_per_second / 1e9:.0f} GB/s\n")
    if workloads:
        print("| Id | Workload | ms | Of limit | Over best peer | Peers, ms |\n|---|---|--:|--:|--:|---|")
    for workload in sorted(workloads, key=lambda workload: name_of(workload).partition("/")[0]):
        print("|", " | ".join(table_row(workload, python_peers.get(name_of(workload), {}), bytes_per_second)), "|")
    if sweeps:
        print_cliffs(sweeps)
        print_losses(sweeps, python_peers)
    return 1 if any(map(failure_of, everything)) else 0


if __name__ == "__main__":
    sys.exit(main())
