"""What becomes of kernels that the CPU engine cannot compile, and what it reports of the rest."""

import sys

from harness import YOKE, ProgramTest

PROLOGUE = """
import sys, numpy as np, pyopencl as cl
context = cl.Context(cl.get_platforms()[0].get_devices())
queue = cl.CommandQueue(context)
def build(source, options=()):
    return cl.Program(context, source).build(list(options), cache_dir=False)
def run(kernel, items=64, group=16):
    out = cl.Buffer(context, 0, 4 * items)
    kernel(queue, (items,), (group,), out).wait()
    values = np.empty(items, np.int32)
    cl.enqueue_copy(queue, values, out)
    return list(values)
def build_log(source, options=()):
    try:
        build(source, options)
    except cl.RuntimeError as error:
        assert error.code == cl.status_code.BUILD_PROGRAM_FAILURE, error
        return str(error)
    sys.exit('it built')
assembly = '''kernel void k(global int* out) {
    if (LIVE) __asm__ volatile("nop");
    out[get_global_id(0)] = get_global_id(0);
}'''
"""


class Engine(ProgramTest):
    def on(self, members, script, **variables):
        command = (sys.executable, "-c", PROLOGUE + script)
        return self.succeed(YOKE, "run", "--members", members, "--", *command, **variables)

    def test_a_missing_feature_fails_the_build_and_is_named(self):
        script = """
print(build_log(assembly, ['-DLIVE=1']))
print(build_log('''int f(int n) { return n < 2 ? n : f(n - 1) + f(n - 2); }
    kernel void tree(global int* out) { *out = f(*out); }'''))
print(build_log('global int n; kernel void count(global int* out) { *out = n++; }',
                ['-cl-std=CL2.0']))
"""
        log = self.on("cpu", script).stdout
        for words in ("cannot compile k: ", "inline assembly", "compile tree", "compile count"):
            self.assertIn(words, log)

    def test_one_such_kernel_leaves_the_others_usable(self):
        script = """
program = build(assembly + 'kernel void good(global int* out) { *out = 7; }', ['-DLIVE=1'])
assert run(program.good, 1, 1) == [7] and len(program.all_kernels()) == 2
print(program.get_build_info(context.devices[0], cl.program_build_info.LOG))
"""
        self.assertIn("cannot compile k: ", self.on("cpu", script).stdout)

    def test_a_kernel_blind_to_its_groups_is_compiled_twice_for_any_number_of_sizes(self):
        script = """
program = build('''
void put(global int* out, size_t i, size_t unused) { out[i] = 3 * i; }
kernel void blind(global int* out) { put(out, get_global_id(0), get_local_id(0)); }
kernel void seeing(global int* out) { out[get_global_id(0)] = get_local_size(0); }''')
for group in (256, 128, 96, 64, 32):
    assert run(program.blind, 768, group) == list(range(0, 3 * 768, 3))
    assert run(program.seeing, 768, group) == [group] * 768
"""
        cache = self.folder / "cache"
        self.on("cpu", script, YOKE_CACHE_DIR=cache)
        entries = [path for path in cache.rglob("*") if path.is_file()]
        builds, blind, seeing = 1, 2, 5
        self.assertEqual(len(entries), builds + blind + seeing, entries)

    def test_a_missing_feature_in_dead_code_does_no_harm(self):
        self.on("cpu", "assert run(build(assembly, ['-DLIVE=0']).k) == list(range(64))")

    def test_another_member_takes_the_kernel(self):
        script = PROLOGUE + "assert run(build(assembly, ['-DLIVE=1']).k) == list(range(64))"
        for policy in ("auto", "static"):
            options = ("--members", "cpu,libpocl", "--policy", policy)
            _, members, _ = self.on_yoke(options, sys.executable, "-c", script)
            self.assertEqual([member["groups"] for member in members], [0, 4])

    def test_a_launch_past_a_limit_fails_alone(self):
        script = """
program = build('''kernel void k(global int* out) {
    int big[1 << 21], id = get_global_id(0);
    big[out[id]] = id;
    barrier(CLK_GLOBAL_MEM_FENCE);
    out[id] = big[out[id]];
}''')
try:
    run(program.k, 1024, 1024)
    sys.exit('it ran')
except cl.Error:
    queue = cl.CommandQueue(context)
assert run(program.k, 2, 2) == [0, 1]
"""
        self.assertIn("the CPU engine cannot compile k", self.on("cpu", script).stderr)

    def test_local_memory_counts_called_kernels_and_no_private_data(self):
        script = """
program = build('''
kernel void inner(global int* out) { local int a[100]; a[*out] = 1; *out = a[0]; }
kernel void outer(global int* out) { local char b[7]; int c[999]; inner(out); inner(out); }''')
name, device = cl.kernel_work_group_info.LOCAL_MEM_SIZE, context.devices[0]
print([k.get_work_group_info(name, device) for k in (program.inner, program.outer)])
"""
        self.assertEqual(self.on("cpu", script).stdout, "[400, 407]\n")
