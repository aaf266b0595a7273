"""What kernels print reaches standard output."""

import sys

from harness import ProgramTest

SCRIPT = r"""
import pyopencl as cl
context = cl.Context(cl.get_platforms()[0].get_devices())
queue = cl.CommandQueue(context)
source = r'''kernel void k(global int* out) {
    int i = get_global_id(0);
    out[i] = i;
    if (i % 5 == 0) printf("%d in %d\n", i, (int)get_group_id(0));
}'''
kernel = cl.Program(context, source).build(cache_dir=False).k
kernel(queue, (384,), (16,), cl.Buffer(context, 0, 4 * 384)).wait()
"""


class Printf(ProgramTest):
    def test_a_split_launch_prints_each_line_once(self) -> None:
        options = ("--members", "cpu,libpocl,libpocl", "--policy", "static")
        result, members, _ = self.on_yoke(options, sys.executable, "-c", SCRIPT)
        self.assertEqual([member["groups"] for member in members], [8, 8, 8])
        expected = [f"{i} in {i // 16}" for i in range(0, 384, 5)]
        self.assertCountEqual(result.stdout.splitlines(), expected)
