#!/usr/bin/python3
"""Times the first start of darktable and of hashcat, on Yoke's CPU engine and on another driver.

Each run has a new home folder, so the driver's caches and the application's own are empty.
`scripts/test --apps darktable hashcat` installs both.
"""

import argparse
import hashlib
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.append(str(ROOT / "tests/apps"))

from photograph import BAYER, develop_command, write_raw  # noqa: E402

PASSWORD = "cold42"
# PoCL 3.1 cannot follow darktable's quoted -I, but it finds headers in the working folder.
DARKTABLE_KERNELS = Path("/usr/share/darktable/kernels")


@dataclass
class Job:
    command: list[str]
    proof: str  # A pattern that the output matches only if the device did the work.
    folder: Path


def darktable(home: Path, device_name: str) -> Job:
    """Builds all its programs, benchmarks the device, and develops a raw file of 2 megapixels."""
    write_raw(home / "in.dng", 1728, 1152, BAYER)
    # darktable refuses CPU devices and PoCL unless its settings already know them. These are its
    # defaults for a device.
    device = "cldevice_v4_" + re.sub("[^a-z0-9]", "", device_name.lower())
    known = ("--conf", f"{device}=0 250 0 16 16 128 0 0 0 0")
    command = develop_command([home / "in.dng", home / "out.pfm"], home / "config", *known)
    return Job(command, r"spent .* seconds in colorout", DARKTABLE_KERNELS)


def hashcat(home: Path, _device_name: str) -> Job:
    """Builds, tests and tunes its MD5 kernels, and searches a mask of 67,600 passwords."""
    digest = hashlib.md5(PASSWORD.encode()).hexdigest()
    command = f"hashcat --quiet --force -D 1,2 -m 0 -a 3 {digest} co?l?l?d?d"
    return Job(command.split(), f"{digest}:{PASSWORD}", home)


APPLICATIONS: dict[str, Callable[[Path, str], Job]] = {"darktable": darktable, "hashcat": hashcat}


def output_of(command: list[str], home: Path, folder: Path) -> str:
    unset = ("XDG_", "YOKE_", "POCL_", "OCL_ICD_")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(unset)}
    environment.update(HOME=str(home), XDG_CACHE_HOME=f"{home}/cache", XDG_DATA_HOME=f"{home}/data")
    result = subprocess.run(command, env=environment, cwd=folder, capture_output=True, text=True)
    if result.returncode != 0:
        sys.exit(f"{' '.join(command)} failed:\n{result.stdout}{result.stderr}")
    return result.stdout + result.stderr


def cold_seconds(application: str, platform: list[str]) -> float:
    """`platform` is what goes before a command to give it one OpenCL platform."""
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        listing = output_of([*platform, "clinfo", "--list"], home, home)
        job = APPLICATIONS[application](home, listing.partition("Device #0: ")[2].splitlines()[0])
        start = time.monotonic()
        output = output_of([*platform, *job.command], home, job.folder)
        seconds = time.monotonic() - start
    if not re.search(job.proof, output):
        sys.exit(f"{application} did not use the device:\n{output}")
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=APPLICATIONS, help="time one application")
    parser.add_argument("--yoke", type=Path, default=ROOT / "build/release/bin/yoke")
    parser.add_argument("--peer", default="libpocl.so.2", help="the other driver's library")
    parser.add_argument("--rounds", type=int, default=3, help="runs on each platform, alternating")
    arguments = parser.parse_args()
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")

    yoke = [str(arguments.yoke.resolve()), "run", "--members", "cpu", "--"]
    peer = ["env", f"OCL_ICD_VENDORS={arguments.peer}"]
    for application in [arguments.only] if arguments.only else APPLICATIONS:
        rounds = []
        for _ in range(arguments.rounds):
            ours, theirs = cold_seconds(application, yoke), cold_seconds(application, peer)
            print(f"  {application}: Yoke {ours:.1f} s, peer {theirs:.1f} s", flush=True)
            rounds.append((ours, theirs))
        ours, theirs = map(statistics.median, zip(*rounds, strict=True))
        print(f"{application}: Yoke {ours:.1f} s, peer {theirs:.1f} s, ratio {ours / theirs:.2f}")


if __name__ == "__main__":
    main()
