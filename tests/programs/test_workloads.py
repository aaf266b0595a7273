"""The benchmark's workloads and the examples, split three ways."""

import json

from harness import EXAMPLES, POCL, THREE_WAYS, WORKLOADS, ProgramTest

CHECK_ALL = (WORKLOADS, "--size", "test", "--check-only", "--json")


def hashes(result):
    return {row["name"]: row["hash"] for row in json.loads(result.stdout)["workloads"]}


class Workloads(ProgramTest):
    def test_give_pocls_bytes_and_really_split(self):
        result, members, kernels = self.on_yoke((*THREE_WAYS, "--verify"), *CHECK_ALL)
        self.assertEqual(result.stderr, "")
        self.assertEqual(json.loads(result.stdout)["device"], "Yoke")
        self.assertEqual(hashes(result), hashes(self.on_driver(POCL, *CHECK_ALL)))
        self.assert_regular_kernels_split(kernels)
        self.assertTrue(all(member["groups"] > 1000 for member in members), members)
        whole = [row for row in kernels.values() if row["split_launches"] == 0]
        self.assertEqual([row for row in whole if "one work-group" not in row["whole_reason"]], [])

    def test_are_right_on_the_engine_with_no_driver(self):
        _, members, _ = self.on_yoke(("--vendors", self.folder), *CHECK_ALL)
        self.assertEqual([member["name"][:10] for member in members], ["CPU engine"])

    def test_are_right_when_split_between_engines(self):
        _, _, kernels = self.on_yoke(("--members", "cpu,cpu", "--policy", "static"), *CHECK_ALL)
        self.assert_regular_kernels_split(kernels)

    def test_an_iterated_stencil_moves_only_its_halos(self):
        side, steps = 1024, 100
        grid_bytes, row_bytes = side * side * 4, side * 4
        _, members, kernels = self.on_yoke(THREE_WAYS, EXAMPLES / "heat")
        self.assertEqual(kernels["heat"]["split_launches"], steps)

        # The write goes to the lead, and the first step hands two thirds of it on. After that, a
        # row crosses each of the two cuts in each direction.
        start = grid_bytes * (1 + 2 / 3 + 0.02)
        halos = steps * 4 * row_bytes
        moved = sum(member["bytes_in"] for member in members)
        self.assertLess(moved, start + halos)
        self.assertGreater(moved, grid_bytes + halos * 0.9)
