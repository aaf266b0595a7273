"""Habits of real applications and drivers, each of which has broken some platform."""

import shutil
import sys

from harness import BUILD, LIBRARY, POCL, YOKE, ProgramTest

FAKE = BUILD / "tests/libfake_driver.so"

PROLOGUE = """
import os, sys, numpy as np, pyopencl as cl
device = cl.get_platforms()[0].get_devices()[0]
context = cl.Context([device])
queue = cl.CommandQueue(context, properties=cl.command_queue_properties.PROFILING_ENABLE)
source = 'kernel void k(global int* out) { out[get_global_id(0)] = get_group_id(0); }'
def build(text):
    return cl.Program(context, text).build(cache_dir=False)
def run(kernel):
    out, values = cl.Buffer(context, 0, 4 * 64), np.empty(64, np.int32)
    event = kernel(queue, (64,), (16,), out)
    cl.enqueue_copy(queue, values, out)
    assert list(values) == [i // 16 for i in range(64)]
    return event
"""


class HabitTest(ProgramTest):
    def on(self, members: str, script: str, *options: object, fault: str = "") -> str:
        chosen = ("--vendors", f"{POCL}:{FAKE}", "--members", members, "--policy", "static")
        command = (sys.executable, "-c", PROLOGUE + script)
        result = self.succeed(
            YOKE, "run", *chosen, *options, "--", *command, cwd=self.folder, FAKE_DRIVER_FAULT=fault
        )
        return str(result.stdout + result.stderr)


class StoredBinaries(HabitTest):
    def test_the_driver_version_names_the_build(self) -> None:
        def version(library: object) -> list[str]:
            rows = self.succeed("clinfo", "--raw", OCL_ICD_VENDORS=library).stdout.splitlines()
            return [row for row in rows if "CL_DRIVER_VERSION" in row]

        copy = shutil.copytree(BUILD / "lib", self.folder / "lib") / LIBRARY.name
        self.assertEqual(version(copy), version(LIBRARY))
        with copy.open("ab") as file:
            file.write(b"another build")
        self.assertNotEqual(version(copy), version(LIBRARY))

    def test_work_with_other_members_or_are_invalid(self) -> None:
        self.on("cpu", "open('k.bin', 'wb').write(build(source).binaries[0])")
        load = "cl.Program(context, [device], [open('k.bin', 'rb').read()]).build()"
        self.on("libpocl,libpocl", f"run({load}.k)")
        refused = f"try: {load}\nexcept cl.Error as error: print('code', error.code)"
        self.assertIn("code -42", self.on("fake", refused, fault="build"))


class StartUp(HabitTest):
    def test_only_a_kernel_that_is_launched_is_compiled(self) -> None:
        script = """
program = build(source + source.replace(' k(', ' unused('))
for kernel in program.all_kernels():
    for name in ('WORK_GROUP_SIZE', 'LOCAL_MEM_SIZE', 'PREFERRED_WORK_GROUP_SIZE_MULTIPLE'):
        kernel.get_work_group_info(getattr(cl.kernel_work_group_info, name), device)
assert not os.listdir('dump')
run(program.k)
assert {name.split('.')[0] for name in os.listdir('dump')} == {'k'}
"""
        self.on("cpu", script, "--cpu-dump", "dump")

    def test_a_new_buffer_and_an_idle_finish_do_not_reach_the_driver(self) -> None:
        self.on("fake:memory=private", "cl.Buffer(context, 0, 1 << 20)", fault="allocate")
        self.on("fake:memory=private", "queue.finish()", fault="wait")

    def test_a_refused_call_is_logged_only_when_asked(self) -> None:
        script = "try: cl.Buffer(context, 0, 0)\nexcept cl.Error: pass"
        self.assertEqual(self.on("cpu", script), "")
        self.assertIn(
            "CL_INVALID_BUFFER_SIZE (-61): the size", self.on("cpu", script, "--log=info")
        )


class OddDrivers(HabitTest):
    def test_a_static_destructors_release_does_not_reach_a_driver(self) -> None:
        options = ("--vendors", FAKE, "--members", "fake")
        program = (BUILD / "tests/api_tests", "--gtest_filter=Kernels.AnswerEveryQuery")
        self.assertIn("1 test", self.succeed(YOKE, "run", *options, "--", *program).stdout)

    def test_stamps_are_on_the_hosts_clock_whatever_a_members_says(self) -> None:
        script = """
kernel = build(source).k
before = device.host_timer()
times = run(kernel).profile
assert before <= times.queued <= times.start <= times.end, (before, times.start, times.end)
assert times.end < device.host_timer() + 600 * 10**9
"""
        self.on("cpu,fake:memory=private", script, fault="clock")

    def test_a_driver_that_may_spin_is_waited_for_after_the_engine(self) -> None:
        script = """
import mmap
values = np.frombuffer(mmap.mmap(-1, 4096), np.uint32)
out = cl.Buffer(context, cl.mem_flags.USE_HOST_PTR, hostbuf=values)
slow = build('''kernel void slow(global uint* out, int rounds) {
    uint x = get_global_id(0);
    for (int i = 0; i < rounds * get_global_id(0); ++i) x = x * x + 1;
    out[get_global_id(0)] = rounds ? x | 1 : 0;
}''').slow
for wait in (lambda event: event.wait(), lambda event: queue.finish()):
    slow(queue, (2,), (1,), out, np.int32(0)).wait()
    event = slow(queue, (2,), (1,), out, np.int32(50_000_000))
    os.environ['FAKE_DRIVER_WAITS_NEED'] = str(values.ctypes.data + 4)
    wait(event)
    del os.environ['FAKE_DRIVER_WAITS_NEED']
"""
        self.on("fake,cpu", script)
