"""Members with less memory than a job needs, as their drivers see them."""

from harness import BUILD, POCL, WORKLOADS, YOKE, ProgramTest

POOL = (BUILD / "bin/yoke-pool", "--cap", "128K", "--repeats", "1")
FAKE = ("--vendors", BUILD / "tests/libfake_driver.so")
CAP = 128 << 10


class PooledMemory(ProgramTest):
    def test_a_driver_is_never_asked_for_more_than_the_cap(self) -> None:
        options = (*FAKE, "--members", "fake:mem=128K")
        result, members, _ = self.on_yoke(
            options, *POOL, FAKE_DRIVER_MEMORY=str(CAP), YOKE_LOG="info"
        )
        self.assertNotIn("is taken to have", result.stderr)
        self.assertLessEqual(members[0]["peak_bytes"], CAP)

    def test_a_driver_that_runs_out_early_is_asked_for_less(self) -> None:
        options = (*FAKE, "--members", "fake:memory=private")
        result, _, _ = self.on_yoke(
            options, *POOL, "--stream", "2M", FAKE_DRIVER_MEMORY=str(CAP), YOKE_LOG="info"
        )
        self.assertIn("is taken to have", result.stderr)

    def test_oclgrind_sees_no_access_outside_a_window(self) -> None:
        options = ("--vendors", f"{POCL}:/usr/lib/oclgrind/liboclgrind-rt-icd.so")
        options += ("--members", "oclgrind:mem=48K")
        workloads = ("--size", "test", "--check-only", "--only", "transpose,heat_2d,saxpy")
        result, members, _ = self.on_yoke(options, WORKLOADS, *workloads)
        self.assertEqual(result.stderr, "")
        self.assertLessEqual(members[0]["peak_bytes"], 48 << 10)

    def test_the_device_offers_more_than_a_capped_member_has(self) -> None:
        result = self.succeed(YOKE, "run", "--members", "cpu:mem=1M", "--", "clinfo", "--raw")
        for name in ("CL_DEVICE_GLOBAL_MEM_SIZE", "CL_DEVICE_MAX_MEM_ALLOC_SIZE"):
            line = next(line for line in result.stdout.splitlines() if name in line)
            self.assertGreater(int(line.split()[-1]), 100 << 20)
