"""PyOpenCL's generated kernels, and exact byte counts of what coherence moves."""

import sys

from harness import SOURCE, THREE_WAYS, ProgramTest

PROLOGUE = """
import numpy as np, pyopencl as cl
context = cl.Context(cl.get_platforms()[0].get_devices())
queue = cl.CommandQueue(context)
program = cl.Program(context, '''
kernel void iota(global int* out) { out[get_global_id(0)] = get_global_id(0); }
kernel void add(global const int* in, global int* out) {
    out[get_global_id(0)] += in[get_global_id(0)];
}''').build()
n = 3 * 1024
a, b = (cl.Buffer(context, 0, 4 * n) for _ in range(2))
def read(buffer, first, count):
    values = np.empty(count, np.int32)
    cl.enqueue_copy(queue, values, buffer, device_offset=4 * first)
    return list(values)
"""
THIRD = 4096


class PyOpenCL(ProgramTest):
    def test_arrays_reductions_and_scans_are_right_and_split(self):
        example = SOURCE / "examples/pyopencl_arrays.py"
        # Otherwise PoCL compiles each kernel again for shares that have an offset.
        unspecialised = {"POCL_WORK_GROUP_SPECIALIZATION": "0"}
        _, _, kernels = self.on_yoke(THREE_WAYS, sys.executable, example, **unspecialised)
        split = [name for name, kernel in kernels.items() if kernel["split_launches"] > 0]
        self.assertGreaterEqual(len(split), 4, kernels)

    def test_a_helper_shares_its_kernels_local_array_on_pocl(self):
        script = """
step = 't[i] += t[i ^ 1] * 0 + v; barrier(CLK_LOCAL_MEM_FENCE);'
for linkage in ('inline', 'static inline'):
    source = linkage + ' void add(local int* t, int v, int i) {' + step * 40 + '''}
    kernel void k(global int* o) {
        local int t[4];
        int i = get_local_id(0);
        t[i] = 100; add(t, o[8] + 1, i); add(t, o[9] + 2, i); o[i] = t[i];
    }'''
    cl.Program(context, source).build().k(queue, (4,), (4,), a)
    assert read(a, 0, 4) == [220] * 4, linkage
"""
        self.on_yoke(("--members", "libpocl"), sys.executable, "-c", PROLOGUE + script)

    def test_shares_that_overlap_in_time_do_not_trip_pocl(self):
        script = """
slow = cl.Program(context, '''kernel void slow(global int* out) {
    uint x = get_global_id(0);
    for (int i = 0; i < 2000000; ++i) x = x * x + 1;
    out[get_global_id(0)] += x == 12345 ? 2 : 1;
}''').build().slow
queues = [queue, cl.CommandQueue(context)]
for step in range(60):
    slow(queues[step % 2], (3,), (1,), (a, b)[step % 2], global_offset=(step % 2,))
queues[1].finish()
assert read(a, 0, 4) + read(b, 0, 4) == [30, 30, 30, 0, 0, 30, 30, 30]
"""
        _, _, kernels = self.on_yoke(THREE_WAYS, sys.executable, "-c", PROLOGUE + script)
        self.assertEqual(kernels["slow"]["split_launches"], 60)


class Coherence(ProgramTest):
    def check(self, script):
        return self.on_yoke(THREE_WAYS, sys.executable, "-c", PROLOGUE + script)[2]

    def test_a_finely_striped_buffer_is_copied_and_written_right(self):
        kernels = self.check("""
rows, width = 70000, 192
stripe = cl.Program(context, '''kernel void stripe(global int* out, int first, int rows) {
    for (int y = first; y < first + rows; ++y) out[y * 192 + get_global_id(0)] = y;
}''').build().stripe
a, b = (cl.Buffer(context, 0, 8 * rows * width) for _ in range(2))
for first in (0, rows):
    stripe(queue, (width,), (64,), a, np.int32(first), np.int32(rows))
values = np.repeat(np.arange(2 * rows, dtype=np.int32), width)
seen = np.empty_like(values)
cl.enqueue_copy(queue, b, a)
cl.enqueue_copy(queue, seen, b)
assert (seen == values).all()
cl.enqueue_copy(queue, a, -values)
cl.enqueue_copy(queue, seen, a)
assert (seen == -values).all()
""")
        self.assertEqual(kernels["stripe"]["split_launches"], 2)

    def test_a_local_size_left_open_is_the_same_wherever_the_data_is(self):
        self.check("""
source = 'kernel void size(global int* o) { *o = get_local_size(0); }'
size = cl.Program(context, source).build().size
for _ in range(3):
    size(queue, (1 << 16,), None, a)
    assert read(a, 0, 1) == [256]
""")

    def test_a_staging_buffer_outlives_transfers_from_its_map(self):
        self.check("""
spin = cl.Program(context, '''kernel void spin(global float* o) {
    for (int i = 0; i < 30000000; ++i) *o = *o * 0.5f + 1;
}''').build().spin
count = 3 << 18
staging = cl.Buffer(context, cl.mem_flags.ALLOC_HOST_PTR, 4 * count)
target = cl.Buffer(context, 0, 4 * count)
mapped, _ = cl.enqueue_map_buffer(queue, staging, cl.map_flags.WRITE, 0, count, np.int32)
mapped[:] = 7
spin(queue, (1,), (1,), a)
write = cl.enqueue_copy(queue, target, mapped, is_blocking=False)
mapped.base.release(queue)
staging.release()
assert read(target, count - 1, 1) == [7]
""")


class Traffic(ProgramTest):
    def traffic(self, script):
        _, members, _ = self.on_yoke(THREE_WAYS, sys.executable, "-c", PROLOGUE + script)
        return [[member[way] for member in members] for way in ("bytes_in", "bytes_out")]

    def test_fresh_buffers_move_nothing_and_a_small_read_moves_what_it_asks(self):
        script = """
program.iota(queue, (n,), (64,), a)
program.add(queue, (n,), (64,), a, b)
assert read(b, 2047, 3) == [2047, 2048, 2049]
"""
        self.assertEqual(self.traffic(script), [[0, 0, 0], [0, 4, 8]])

    def test_a_write_goes_to_each_bytes_last_user(self):
        script = """
program.add(queue, (n,), (64,), a, b)
cl.enqueue_copy(queue, a, np.full(n, 5, np.int32))
program.add(queue, (n,), (64,), a, b)
assert read(b, 0, n) == [5] * n
"""
        self.assertEqual(self.traffic(script), [[THIRD] * 3, [THIRD] * 3])

    def test_what_must_be_overwritten_is_not_fetched(self):
        script = """
cl.enqueue_copy(queue, a, np.ones(n, np.int32))
program.iota(queue, (n,), (64,), a)
assert read(a, n - 1, 1) == [n - 1]
"""
        self.assertEqual(self.traffic(script), [[3 * THIRD, 0, 0], [0, 0, 4]])

    def test_copies_and_fills_of_a_split_buffer_stay_on_its_members(self):
        script = """
program.iota(queue, (n,), (64,), a)
cl.enqueue_copy(queue, b, a)
cl.enqueue_fill_buffer(queue, a, np.int32(7), 0, 4 * n)
program.add(queue, (n,), (64,), a, b)
assert read(b, 1500, 1) == [1507]
"""
        self.assertEqual(self.traffic(script), [[0, 0, 0], [0, 4, 0]])
