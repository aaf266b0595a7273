"""Debian's builds of the Netlib test programs, with every call sent to the device."""

import json
import re

from places import DEBIAN_BLAS, NETLIB, ONE_MEMBER, YOKE, ProgramTest, run


class NetlibSuite(ProgramTest):
    def check(self, program, data, passes, least_launches):
        stats = self.folder / "stats.json"
        script = f"exec {DEBIAN_BLAS / program} < {DEBIAN_BLAS / data if data else '/dev/null'}"
        result = run(
            *(YOKE, "run", *ONE_MEMBER, "--stats", stats, "--", "sh", "-c", script),
            cwd=self.folder,
            LD_PRELOAD=NETLIB,
            LD_LIBRARY_PATH=DEBIAN_BLAS,
            YOKE_BLAS_OFFLOAD="always",
        )
        text = result.stdout + "".join(file.read_text() for file in self.folder.glob("*.out"))
        self.assertEqual(result.returncode, 0, text + result.stderr)
        # A call that fell back on the reference would pass too, but says so.
        self.assertNotIn("yoke:", result.stderr)
        self.assertIsNone(re.search(r"FAIL|FATAL|SUSPECT|\*\*\*\*", text), text)
        self.assertEqual(len(re.findall("PASSED|- PASS -", text)), passes, text)
        launches = sum(kernel["launches"] for kernel in json.loads(stats.read_text())["kernels"])
        self.assertGreaterEqual(launches, least_launches)


def add(program, *arguments):
    setattr(NetlibSuite, f"test_{program}", lambda self: self.check(program, *arguments))


for letter in "sdcz":
    is_real = letter in "sd"
    routines = {2: 16 if is_real else 17, 3: 6 if is_real else 9}
    add(f"xblat1{letter}", None, 13 if is_real else 10, 100)
    add(f"x{letter}cblat1", None, 10, 100)
    for level, count in routines.items():
        # Each routine passes its error exits, and its sums in each layout.
        add(f"xblat{level}{letter}", f"{letter}blat{level}.in", 2 * count, 10_000)
        add(f"x{letter}cblat{level}", f"{letter}in{level}", 3 * count, 10_000)
