"""Runs the built programs with a clean environment, and with caches that the build folder keeps."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from collections import defaultdict
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("YOKE_TEST_BUILD", SOURCE / "build/release")).resolve()
YOKE = BUILD / "bin/yoke"
LIBRARY = BUILD / "lib/libyoke.so"
WORKLOADS = BUILD / "bin/yoke-workloads"
EXAMPLES = BUILD / "bin/examples"
ODD = BUILD / "tests/libodd_icd.so"
POCL = "libpocl.so.2"
THREE_WAYS = ("--members", "pocl,pocl,pocl", "--policy", "static")

# The start of a PyOpenCL script.
PROLOGUE = """
import numpy as np, pyopencl as cl
context = cl.Context(cl.get_platforms()[0].get_devices())
queue = cl.CommandQueue(context)
def buffer(values):
    return cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=values)
def read(source, like):
    values = np.empty_like(like)
    cl.enqueue_copy(queue, values, source)
    return values
def kernel(source):
    return cl.Program(context, source).build().all_kernels()[0]
"""


def environment(**variables):
    inherited = {name: value for name, value in os.environ.items() if "YOKE_" not in name}
    caches = {
        "YOKE_CACHE_DIR": BUILD / "cache/yoke",
        "POCL_CACHE_DIR": BUILD / "cache/pocl",
        "XDG_CACHE_HOME": BUILD / "cache",
    }
    return inherited | caches | variables


def run(*command, cwd=None, **variables):
    own = environment(**variables)
    return subprocess.run(
        command, env=own, cwd=cwd, capture_output=True, text=True, timeout=800, check=False
    )


class ProgramTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def succeed(self, *command, **variables):
        result = run(*command, **variables)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        return result

    def refuse(self, *command, saying, **variables):
        result = run(*command, **variables)
        self.assertGreater(result.returncode, 0, "it succeeded or crashed: " + result.stderr)
        for words in saying:
            self.assertIn(words, result.stderr)

    def on_driver(self, library, *command):
        """Runs a program on one vendor's driver, under any loader."""
        (self.folder / "peer.icd").write_text(library)
        vendors = f"{self.folder}/"
        return self.succeed("env", "-u", "OCL_ICD_FILENAMES", *command, OCL_ICD_VENDORS=vendors)

    def on_yoke(self, options, *command, **variables):
        """Returns the result, the members' statistics, and the kernels' by name."""
        file = self.folder / "stats.json"
        result = self.succeed(YOKE, "run", *options, "--stats", file, "--", *command, **variables)
        stats = json.loads(file.read_text())
        return result, stats["members"], {kernel["name"]: kernel for kernel in stats["kernels"]}

    def traced(self, options: tuple[str, ...], script: str) -> dict[str, list[dict]]:
        """Runs a PyOpenCL script. Returns its events by category or else name, in order of time."""
        file = self.folder / "trace.json"
        command = (sys.executable, "-c", PROLOGUE + script)
        self.succeed(YOKE, "run", *options, "--trace", file, "--", *command)
        events = defaultdict(list)
        for event in sorted(json.loads(file.read_text()), key=lambda event: event.get("ts", 0)):
            events[event.get("cat", event["name"])].append(event)
        return events

    def assert_regular_kernels_split(self, kernels):
        listed = json.loads(self.succeed(WORKLOADS, "--list", "--json").stdout)["workloads"]
        self.assertGreaterEqual(len(listed), 20)
        for workload in listed:
            for name in workload["regular_kernels"]:
                self.assertGreater(kernels[name]["split_launches"], 0, kernels[name])
        for kernel in kernels.values():
            ran_whole = kernel["split_launches"] < kernel["launches"]
            self.assertEqual(ran_whole, kernel["whole_reason"] != "", kernel)
