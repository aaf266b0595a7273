#!/usr/bin/env python3
"""Times Yoke's BLAS beside cuBLAS, CLBlast and OpenBLAS, each in a process of its own."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from dataclasses import asdict, replace
from pathlib import Path

from cases import SUITES, Case

PAIR_MEMBER = "cpu:threads=1"
Contender = tuple[str, str]


class Runner:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options = options
        self.folder = folder
        self.times: dict[tuple[Contender, Case], list[float]] = defaultdict(list)
        self.has_failed = False

    def command_for(self, contender: Contender) -> list[str]:
        name, members = contender
        timer = [sys.executable, "-B", str(Path(__file__).with_name("timer.py"))]
        if name == "yoke":
            build = self.options.build
            run = [str(build / "bin/yoke"), "run", *(["--members", members] if members else [])]
            return [*run, "--", *timer, name, str(build / "lib/libyoke-clblast.so")]
        if name == "clblast":
            (self.folder / "peer.icd").write_text(self.options.driver)
            alone = ["env", "-u", "OCL_ICD_FILENAMES", f"OCL_ICD_VENDORS={self.folder}/"]
            return [*alone, *timer, name, self.options.clblast]
        return [*timer, name, self.options.openblas]

    def run(self, contender: Contender, cases: list[Case]) -> None:
        request = json.dumps([asdict(case) for case in cases])
        output = subprocess.run(
            self.command_for(contender), input=request, stdout=subprocess.PIPE, text=True
        ).stdout
        answers = [json.loads(line) for line in output.splitlines()]
        answers += [{"device": "?", "error": "it stopped"}] * (len(cases) - len(answers))
        print(f"{' '.join(contender).strip()}: {answers[0]['device']}", file=sys.stderr)
        for case, answer in zip(cases, answers, strict=True):
            if "error" in answer:
                self.has_failed = True
                print(f"{contender[0]}, {case.name}: {answer['error']}", file=sys.stderr)
            else:
                self.times[contender, case].append(answer["seconds"])

    def seconds(self, contender: Contender, case: Case) -> float:
        return statistics.median(self.times[contender, case] or [float("nan")])


def sides_of(suite: str, case: Case, members: str) -> list[tuple[Contender, Case]]:
    """Yoke's run of a case, and the run that it is set against."""
    peer = SUITES[suite][0]
    if peer == "one-member":
        return [(("yoke", f"{PAIR_MEMBER},{PAIR_MEMBER}"), case), (("yoke", PAIR_MEMBER), case)]
    yoke = ("yoke", "cpu" if suite.startswith("cpu") else members)
    return [(yoke, case), ((peer, ""), case) if peer else (yoke, replace(case, routine="gemm"))]


def report(runner: Runner, suite: str, members: str) -> None:
    peer, cases = SUITES[suite]
    print(f"\n{suite:28}{'ms':>10}{'GFLOP/s':>10}{peer or 'own GEMM':>11}{'ratio':>7}")
    ratios = []
    for case in cases:
        sides = sides_of(suite, case, members)
        ours, theirs = (side[1].flops / runner.seconds(*side) / 1e9 for side in sides)
        ratios.append(ours / theirs)
        milliseconds = runner.seconds(*sides[0]) * 1e3
        print(f"{case.name:28}{milliseconds:10.4f}{ours:10.1f}{theirs:11.1f}{ratios[-1]:7.2f}")
    print(f"{'geometric mean':59}{statistics.geometric_mean(ratios):7.2f}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="+", choices=SUITES)
    default_build = Path(os.path.abspath(__file__)).parents[2] / "build/release"
    parser.add_argument("--build", type=Path, default=default_build)
    parser.add_argument("--members", default="", help="Yoke's, but in the suites for CPUs")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--clblast", default="libclblast.so.1")
    parser.add_argument("--driver", default="libnvidia-opencl.so.1", help="for CLBlast")
    parser.add_argument("--openblas", default="libopenblas.so.0")
    options = parser.parse_args()

    work: dict[Contender, dict[Case, None]] = defaultdict(dict)
    for suite in options.suites:
        for case in SUITES[suite][1]:
            for contender, own_case in sides_of(suite, case, options.members):
                work[contender][own_case] = None
    with tempfile.TemporaryDirectory() as folder:
        runner = Runner(options, Path(folder))
        for _ in range(options.rounds):
            for contender, cases in work.items():
                runner.run(contender, list(cases))
    for suite in options.suites:
        report(runner, suite, options.members)
    return runner.has_failed


if __name__ == "__main__":
    sys.exit(main())
