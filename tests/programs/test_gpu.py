"""A real GPU, alone and beside PoCL's CPU."""

from harness import BUILD, WORKLOADS, YOKE, ProgramTest, run

TOGETHER = ("--members", "gpu,pocl", "--policy", "static")


class Gpu(ProgramTest):
    def setUp(self):
        super().setUp()
        if run(YOKE, "devices", "--members", "gpu").returncode != 0:
            self.skipTest("there is no GPU on this machine")

    def test_workloads_split_across_gpu_and_cpu(self):
        for size in ("test", "cpu"):
            with self.subTest(size):
                _, members, kernels = self.on_yoke(
                    TOGETHER, WORKLOADS, "--size", size, "--check-only"
                )
                self.assert_regular_kernels_split(kernels)
                self.assertTrue(all(member["groups"] > 1000 for member in members), members)

    def test_workloads_split_across_gpu_and_engine(self):
        options = ("--policy", "static")
        _, members, _ = self.on_yoke(options, WORKLOADS, "--size", "test", "--check-only")
        self.assertEqual([member["groups"] > 1000 for member in members], [True, True])

    def test_the_api_with_the_defaults(self):
        self.succeed(YOKE, "run", "--", BUILD / "tests/api_tests")

    def test_the_api_across_gpu_and_cpu(self):
        command = (YOKE, "run", *TOGETHER, "--", BUILD / "tests/api_tests")
        self.succeed(*command, API_TESTS_MUST_SPLIT="1", POCL_WORK_GROUP_SPECIALIZATION="0")
