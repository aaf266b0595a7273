"""Runs clang-tidy on every compiled file that has not passed before with the same contents.

Usage, from the project's root: tidy.py BUILD_FOLDER CACHE_FOLDER
"""

import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TIDY = "clang-tidy-16"
ROOT = Path.cwd()


def output_of(*command: str) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def parse_flags(command: str) -> list[str]:
    """What shapes the parse. GCC's warnings and precompiled headers mean nothing to Clang."""
    words = shlex.split(command)
    return [
        word
        for previous, word in zip(["", *words], words, strict=False)
        if word.startswith(("-D", "-I", "-std=", "-isystem")) or previous == "-isystem"
    ]


def key_of(file: str, flags: list[str], setup: str) -> str:
    """Covers the file and the project's headers that it includes, wherever the checkout is."""
    rule = output_of("c++", "-MM", *flags, file).replace("\\\n", " ")
    digest = hashlib.sha256((setup + " ".join(flags)).replace(str(ROOT), "").encode())
    for dependency in shlex.split(rule)[1:]:
        digest.update(Path(dependency).read_bytes())
    return digest.hexdigest()


def passes(entry: dict[str, str], cache: Path, setup: str) -> bool:
    flags = parse_flags(entry["command"])
    stamp = cache / key_of(entry["file"], flags, setup)
    if stamp.exists():
        return True
    command = [TIDY, "--quiet", entry["file"], "--", *flags]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(result.stdout or result.stderr, flush=True)
        return False
    stamp.touch()
    return True


def main(build: Path, cache: Path) -> int:
    cache.mkdir(parents=True, exist_ok=True)
    setup = output_of(TIDY, "--version") + (ROOT / ".clang-tidy").read_text()
    entries = json.loads((build / "compile_commands.json").read_text())
    sources = {e["file"]: e for e in entries if not Path(e["file"]).is_relative_to(build.resolve())}
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(lambda entry: passes(entry, cache, setup), sources.values()))
    print(f"clang-tidy: {sum(results)} of {len(results)} files are clean")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), Path(sys.argv[2])))
