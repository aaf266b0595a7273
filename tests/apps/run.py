"""Runs applications' tests under each member set, and prints what each of them launched."""

import argparse
import sys
import time
import unittest
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "programs"))

from application import MEMBER_SETS, ApplicationTest  # noqa: E402

ROW = "{:16}{:9}{:8}{:>7}{:>10}{:>8}{:>9}"


def tests_in(suite: unittest.TestSuite) -> Iterator[ApplicationTest]:
    for entry in suite:
        yield from tests_in(entry) if isinstance(entry, unittest.TestSuite) else [entry]


def print_coverage(kernels: list[dict]) -> None:
    """Counts the distinct kernels that had several groups, and says why some never split."""
    split = {kernel["name"] for kernel in kernels if kernel["split_launches"] > 0}
    whole = {
        kernel["name"]: kernel["whole_reason"]
        for kernel in kernels
        if kernel["name"] not in split and kernel["whole_reason"] != "it has one work-group"
    }
    print(f"{len(split)} of {len(split) + len(whole)} kernels with several groups were split.")
    for name, reason in sorted(whole.items()):
        print(f"  {name} ran whole: {reason}")
    verdicts = sum((Counter(kernel.get("verified", {})) for kernel in kernels), Counter())
    print("Verified launches:", dict(verdicts))
    for kernel in kernels:
        if kernel.get("verified", {}).keys() - {"same", "rounding"}:
            print(f"  {kernel['name']}: {kernel['verified']} {kernel.get('first_difference', '')}")
    sys.stdout.flush()


def run(name: str, member_set: str) -> tuple[bool, str]:
    """Whether the tests passed, and their row of the table."""
    application, _, pattern = name.partition(":")
    loader = unittest.TestLoader()
    loader.testNamePatterns = [f"*.test_*{pattern}*"]
    tests = list(tests_in(loader.loadTestsFromName("test_" + application.replace("-", "_"))))
    if loader.errors or not tests:
        sys.exit(
            "\n".join(loader.errors) or f"No test of {application} has '{pattern}' in its name."
        )
    for test in tests:
        test.member_set = member_set

    print(f"\n{name} with {' '.join(MEMBER_SETS[member_set])}", flush=True)
    start = time.monotonic()
    passed = unittest.TextTestRunner(verbosity=2).run(unittest.TestSuite(tests)).wasSuccessful()
    kernels = [kernel for test in tests for kernel in test.kernels]
    if member_set == "verify":
        print_coverage(kernels)
    return passed, ROW.format(
        application,
        member_set,
        "right" if passed else "FAILED",
        len(tests),
        sum(kernel["launches"] for kernel in kernels),
        sum(kernel["split_launches"] for kernel in kernels),
        round(time.monotonic() - start),
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+", metavar="APPLICATION[:PART_OF_A_TEST'S_NAME]")
    parser.add_argument("--only", choices=MEMBER_SETS, help="use one member set")
    arguments = parser.parse_args()

    member_sets = [arguments.only] if arguments.only else ["engine", "split"]
    results = [run(name, member_set) for name in arguments.names for member_set in member_sets]
    print()
    print(ROW.format("Application", "Members", "Result", "Tests", "Launches", "Split", "Seconds"))
    for _, row in results:
        print(row)
    return 0 if all(passed for passed, _ in results) else 1


if __name__ == "__main__":
    sys.exit(main())
