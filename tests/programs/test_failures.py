"""A member that fails at each of its driver's calls in turn, played by failing_driver.cpp.

YOKE_TEST_STRIDE=1 tries every call in every case. By default most cases try a seeded part of them.
"""

import os
import random
import shutil
import subprocess
from collections import defaultdict

from harness import BUILD, LIBRARY, ProgramTest, environment

DRIVER = BUILD / "tests/libfailing_driver.so"
WORKLOAD = BUILD / "tests/failing_workload"
SEED = int(os.environ.get("YOKE_TEST_SEED", "1"))
MANNERS = ("refuses", "dies", "fades")
SLOTS = 6
SURVIVABLE = {"clBuildProgram", "clCreateBuffer", "clCreateKernel", "clEnqueueNDRangeKernel"}


class Failures(ProgramTest):
    def setUp(self):
        super().setUp()
        (self.folder / "yoke").symlink_to(BUILD / "lib/yoke")
        self.backend = shutil.copy(LIBRARY, self.folder)

    def attempt(self, settings, manner, call):
        """Returns the lines that the workload printed, by their first word, and Yoke's warnings."""
        variables = environment(
            OCL_ICD_VENDORS=LIBRARY,
            YOKE_VENDORS=DRIVER,
            FAILING_DRIVER_BACKEND=self.backend,
            FAILING_DRIVER=manner,
            FAILING_DRIVER_CALL=str(call),
            **settings,
        )
        # A member keeps the three buffers for reuse, and the slots of a stream if it seemed to be
        # short of memory. Auto keeps up to four timings of each kernel.
        buffers = 3 + SLOTS * (manner == "refuses")
        events = 12 * settings["YOKE_POLICY"].startswith("auto")
        command = (WORKLOAD, str(SEED), DRIVER, str(buffers), str(events))
        result = subprocess.run(
            command, env=variables, capture_output=True, text=True, timeout=60, check=False
        )
        lines = defaultdict(list)
        for line in result.stdout.splitlines():
            kind, rest = line.split(" ", 1)
            lines[kind].append(rest)
        # A member that is asked for by name must be there at the start.
        if "no device matches" not in result.stderr:
            self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        return lines, [line for line in result.stderr.splitlines() if "yoke: warning" in line]

    def check(self, settings, manner, call):
        lines, warnings = self.attempt(settings, manner, call)
        said = f"{dict(lines)} {warnings}"
        losses = sum(" is lost" in warning for warning in warnings)
        # A driver that has died may first seem only to refuse.
        self.assertLessEqual(max(losses, len(warnings) - losses), 1, said)
        # A read that is refused in the middle of a merge loses the launch's result.
        if lines["error"] and (manner, lines["call"]) != ("refuses", ["clEnqueueReadBuffer"]):
            self.assertEqual(losses, 1, said)
        if manner == "refuses" and set(lines["call"]) & SURVIVABLE:
            self.assertEqual(losses, 0, said)
        return lines

    def sweep(self, members, policy, stride=6, leads=False):
        settings = {"YOKE_MEMBERS": members, "YOKE_POLICY": policy}
        settings |= {"FAILING_DRIVER_LEADS": "1"} if leads else {}
        clean, warnings = self.attempt(settings, "", 0)
        self.assertEqual((clean["error"], clean["FAILED"], warnings), ([], [], []))
        self.assertIn("clEnqueueNDRangeKernel", clean["call"])
        stride = int(os.environ.get("YOKE_TEST_STRIDE", stride))
        chance = random.Random(SEED)
        outcomes = []
        for manner in MANNERS:
            for call in range(1 + chance.randrange(stride), len(clean["call"]) + 1, stride):
                with self.subTest(manner=manner, call=call):
                    outcomes.append(self.check(settings, manner, call))
        self.assertTrue(any(lines["error"] for lines in outcomes))

    def test_a_helper_with_memory_of_its_own(self):
        self.sweep("cpu,failing:memory=private", "static", stride=1)

    def test_a_share_whose_inputs_are_intact_runs_again_unseen(self):
        settings = {"YOKE_MEMBERS": "cpu,failing:memory=private", "YOKE_POLICY": "static"}
        for manner in MANNERS:
            with self.subTest(manner):
                lines, warnings = self.attempt(settings, manner, "clEnqueueNDRangeKernel")
                self.assertEqual((lines["error"], len(warnings)), ([], 1), warnings)

    def test_a_helper_on_the_hosts_memory(self):
        self.sweep("cpu,failing", "static")

    def test_a_helper_that_takes_chunks(self):
        self.sweep("cpu,failing:memory=private", "dynamic:chunks=4")

    def test_a_lead_that_shares(self):
        self.sweep("cpu,failing:memory=private", "static", leads=True)

    def test_a_lead_alone(self):
        self.sweep("cpu,failing:memory=private", "single", leads=True)

    def test_a_lead_on_the_hosts_memory(self):
        self.sweep("cpu,failing", "single", leads=True)

    def test_a_lead_under_auto(self):
        self.sweep("cpu,failing:memory=private", "auto:history=off", leads=True)
