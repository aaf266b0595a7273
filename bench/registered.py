#!/usr/bin/python3
"""Times what a registered Yoke costs a program that does not choose it.

The program is `clinfo --list`, which asks every platform and device for its name. It runs by turns
with and without Yoke's .icd file, beside the system's drivers and then beside none.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def run_ms(vendors: Path) -> float:
    environment = {"PATH": os.environ["PATH"], "OCL_ICD_VENDORS": f"{vendors}/"}
    start = time.perf_counter()
    listed = subprocess.run(("clinfo", "--list"), env=environment, capture_output=True, check=True)
    elapsed_ms = (time.perf_counter() - start) * 1e3
    if (b"Yoke" in listed.stdout) != (vendors / "yoke.icd").exists():
        raise SystemExit(f"the wrong platforms were listed: {listed.stdout!r}")
    return elapsed_ms


def compare(label: str, others: list[Path], library: Path, runs: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        without, registered = folders = Path(scratch, "without"), Path(scratch, "registered")
        for folder in folders:
            folder.mkdir()
            for file in others:
                shutil.copy(file, folder)
        (registered / "yoke.icd").write_text(f"{library}\n")
        pairs = [(run_ms(without), run_ms(registered)) for _ in range(runs)]
    before_ms = statistics.median(before for before, _ in pairs)
    added_ms = statistics.median(after - before for before, after in pairs)
    print(f"Beside {label}: {before_ms:.1f} ms without Yoke, and {added_ms:.1f} ms more with it")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--library", type=Path, default=ROOT / "build/release/lib/libyoke.so")
    parser.add_argument("--runs", type=int, default=101)
    options = parser.parse_args()
    system = [file for file in Path("/etc/OpenCL/vendors").glob("*.icd") if file.stem != "yoke"]
    for label, others in (("the system's drivers", system), ("no driver", [])):
        compare(label, others, options.library.resolve(), options.runs)


if __name__ == "__main__":
    main()
