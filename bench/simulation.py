#!/usr/bin/env python3
"""Sets the simulator's predictions beside real runs of the workloads on emulated pairs."""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
from pathlib import Path

RECORDED_SLOW = 1


def pair(slow: int) -> str:
    return f"cpu:threads=1,cpu:threads=1:slow={slow}"


class Runner:
    def __init__(self, programs: Path, folder: Path, repeats: int) -> None:
        self.programs = programs
        self.trace = folder / "trace.json"
        self.repeats = repeats
        self.environment = {**os.environ, "YOKE_CACHE_DIR": str(folder / "cache")}

    def output_of(self, program: str, *arguments: str | Path) -> str:
        command = [self.programs / program, *arguments]
        return subprocess.run(
            command, env=self.environment, stdout=subprocess.PIPE, text=True, check=True
        ).stdout

    def record(self, workload: str, slow: int) -> None:
        suite = ("--only", workload, "--repeats", str(self.repeats))
        options = ("--members", pair(slow), "--trace", self.trace)
        self.output_of("yoke", "run", *options, "--", self.programs / "yoke-workloads", *suite)

    def device_ms(self, side: str, slow: int) -> float:
        """Of the last recording: as it was `recorded`, or as `predicted` for that pair."""
        options = ("--warm", "--json", "--members", pair(slow))
        result = json.loads(self.output_of("yoke", "simulate", self.trace, *options))
        return float(result[side]["device_ms"])


def compare(runner: Runner, workload: str, slows: list[int], rounds: int) -> list[float]:
    """For each pair, the median prediction over the median real time."""
    real: dict[int, list[float]] = {slow: [] for slow in slows}
    predicted: dict[int, list[float]] = {slow: [] for slow in slows}
    for slow in slows:
        runner.record(workload, slow)
    for _ in range(rounds):
        runner.record(workload, RECORDED_SLOW)
        for slow in slows:
            predicted[slow].append(runner.device_ms("predicted", slow))
        for slow in slows:
            runner.record(workload, slow)
            real[slow].append(runner.device_ms("recorded", slow))
    return [statistics.median(predicted[slow]) / statistics.median(real[slow]) for slow in slows]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    default_programs = Path(__file__).resolve().parents[1] / "build/release/bin"
    parser.add_argument("--programs", type=Path, default=default_programs)
    parser.add_argument("--only", help="comma-separated workloads; by default all")
    parser.add_argument("--slow", type=int, nargs="+", default=[1, 3, 50])
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        runner = Runner(options.programs, Path(folder), options.repeats)
        listed = runner.output_of("yoke-workloads", "--list").split()
        print("Predicted over real device time, from other runs with slow=1")
        print(f"{'workload':16}" + "".join(f"{f'slow={slow}':>9}" for slow in options.slow))
        errors: list[float] = []
        for workload in options.only.split(",") if options.only else listed:
            ratios = compare(runner, workload, options.slow, options.rounds)
            errors += (abs(ratio - 1) for ratio in ratios)
            print(f"{workload:16}" + "".join(f"{ratio:9.2f}" for ratio in ratios), flush=True)
    within = sum(error <= 0.15 for error in errors)
    print(f"{within} of {len(errors)} are within 15%.", end=" ")
    print(f"The median error is {statistics.median(errors):.1%}, and the worst {max(errors):.1%}.")


if __name__ == "__main__":
    main()
