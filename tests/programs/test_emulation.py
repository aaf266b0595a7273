"""The keys slow= and link=. A busy machine can only add time, so every bound is a lower one."""

import sys

from harness import PROLOGUE, WORKLOADS, YOKE, ProgramTest

KINDS = ("cpu", "libpocl")

ROUND_TRIP = """
import time
queue = cl.CommandQueue(context, properties=cl.command_queue_properties.PROFILING_ENABLE)
twice = kernel("kernel void twice(global int* a) { a[get_global_id(0)] *= 2; }")
values = np.arange(1 << 16, dtype=np.int32)
a = cl.Buffer(context, 0, values.nbytes)
"""


class Emulation(ProgramTest):
    def test_transfers_take_their_time_on_the_link_and_keep_their_order(self) -> None:
        script = """
start, result = time.monotonic(), np.empty_like(values)
up = cl.enqueue_copy(queue, a, values, is_blocking=False)
launch = twice(queue, values.shape, None, a)
down = cl.enqueue_copy(queue, result, a)
assert time.monotonic() - start >= 2 / 16 and (result == 2 * values).all()
for transfer in (up, down):
    assert transfer.profile.end - transfer.profile.start >= 1e9 / 16
assert up.profile.end <= launch.profile.start and launch.profile.end <= down.profile.start
"""
        for kind in KINDS:
            with self.subTest(kind):
                events = self.traced(("--members", f"{kind}:link=4M"), ROUND_TRIP + script)
                self.assertGreaterEqual(events["upload"][0]["dur"], 1e6 / 16)
                member = events["yoke_trace"][0]["args"]["members"][0]
                self.assertEqual(member["link_bytes_per_second"], 4 << 20)

    def test_a_slow_upload_holds_up_neither_its_thread_nor_kernels_nor_downloads(self) -> None:
        # The upload would take two minutes, so the program leaves without it.
        script = """
import os
other = cl.CommandQueue(context)
b = cl.Buffer(context, 0, 64)
twice(queue, (16,), None, b).wait()
large, c = np.zeros(2 << 20, np.uint8), cl.Buffer(context, 0, 2 << 20)
up = cl.enqueue_copy(other, c, large, is_blocking=False)
other.flush()
twice(queue, (16,), None, b)
assert (read(b, values[:16]) == 0).all() and up.command_execution_status > 0
os._exit(0)
"""
        command = (sys.executable, "-c", PROLOGUE + ROUND_TRIP + script)
        self.succeed(YOKE, "run", "--members", "cpu:link=16K", "--", *command)

    def test_a_slow_kernel_shows_in_its_event_and_in_the_trace(self) -> None:
        # No core doubles 65,536 numbers in under half a microsecond.
        script = """
launch = twice(queue, values.shape, None, a)
launch.wait()
assert launch.profile.end - launch.profile.start >= 500 * 2000
"""
        for kind in KINDS:
            with self.subTest(kind):
                options = ("--members", f"{kind}:slow=2000")
                events = self.traced(options, ROUND_TRIP + script)
                self.assertGreaterEqual(events["kernel"][0]["dur"], 0.5 * 2000)

    def test_the_unslowed_twin_leads(self) -> None:
        events = self.traced(("--members", "cpu:slow=4,cpu"), "queue.finish()")
        header = events["yoke_trace"][0]["args"]
        slowed, twin = header["members"]
        self.assertEqual((header["lead"], slowed["slow"]), (1, 4))
        self.assertAlmostEqual(slowed["peak_rate"] / twin["peak_rate"], 1 / 4, delta=0.2)

    def test_every_workload_is_right_on_an_emulated_machine(self) -> None:
        members = "cpu:threads=1,cpu:threads=1:slow=2:link=1G,cpu:slow=1.5"
        options = ("--members", members, "--policy", "static")
        self.succeed(YOKE, "run", *options, "--", WORKLOADS, "--size", "test", "--check-only")
