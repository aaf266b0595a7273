"""The runtime as it is in a build without LLVM."""

import sys

from harness import EXAMPLES, ODD, PROLOGUE, YOKE, ProgramTest

PAIR = ("--compiler", "driver", "--members", "pocl,pocl", "--policy", "static")
ON_ODD = ("--compiler", "driver", "--vendors", ODD)

ARGUMENTS = """
values = np.zeros(64, np.int32)
out, table = buffer(values), buffer(np.int32([100]))
k = kernel('''typedef struct { int a, b, c; } Three;
__attribute__((reqd_work_group_size(8, 1, 1)))
kernel void k(char small, global int* out, Three three, local int* row, constant int* table,
              long wide) {
    row[get_local_id(0)] = small + three.c + *table + (wide >> 32);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = row[0] + get_local_size(0);
}''')
k.set_arg(2, np.zeros(9, np.int32))
k(queue, (64,), None, np.int8(1), out, np.int32([0, 0, 20]), cl.LocalMemory(32), table,
  np.int64(3000 << 32))
assert list(read(out, values)) == [3129] * 64
"""

IMAGE = """
pixels = np.float32([[1, 2], [3, 4]])
out = buffer(np.float32([0]))
kernel('''kernel void k(read_only image2d_t in, sampler_t how, global float* out) {
    *out = read_imagef(in, how, (int2)(5, 0)).x;
}''')(queue, (1,), None, cl.image_from_array(context, pixels), cl.Sampler(
    context, False, cl.addressing_mode.CLAMP_TO_EDGE, cl.filter_mode.NEAREST), out)
assert read(out, np.float32([0])) == 2
"""


class WithoutCompiler(ProgramTest):
    def script(self, options, script, **variables):
        command = (sys.executable, "-c", PROLOGUE + script)
        return self.on_yoke(options, *command, PYOPENCL_NO_CACHE="1", **variables)


class Whole(WithoutCompiler):
    def test_launches_run_whole_on_a_drivers_cpu_and_say_why(self):
        _, members, kernels = self.on_yoke(("--compiler", "driver"), EXAMPLES / "heat")
        self.assertNotIn("CPU engine", [member["name"][:10] for member in members])
        _, members, kernels = self.on_yoke(PAIR, EXAMPLES / "saxpy")
        self.assertEqual(members[1]["groups"], 0)
        self.assertIn("YOKE_SUMMARIES", kernels["saxpy"]["whole_reason"])
        self.refuse(
            YOKE, "devices", "--compiler", "driver", "--members", "cpu", saying=["compiler"]
        )

    def test_independent_launches_of_a_plain_kernel_go_to_different_members(self):
        script = """
spin = kernel('''kernel void spin(global uint* state) { /** It is not volatile. */
    EXTRA
    uint x = *state;
    for (uint round = 0; round < 100000; ++round) x = x * 1664525u + 1;
    state[get_local_id(0)] = x;
}''')
queues = [queue, cl.CommandQueue(context)]
states = [buffer(np.ones(1, np.uint32)) for _ in queues]
for step in range(STEPS):
    for each, state in zip(queues, states): spin(each, (1,), (1,), state)
    for each in queues if step % 4 == 2 else (): each.finish()
for each in queues: each.finish()
count, modulus = STEPS * 100000, 1664524 << 32
x = (pow(1664525, count + 1, modulus) - 1) // 1664524
assert [read(state, np.ones(1, np.uint32))[0] for state in states] == [x, x]
"""
        options = (*PAIR[:3], "pocl:slow=40,pocl:slow=40", "--policy", "auto:history=off")
        for extra, moves in (("", True), ("atomic_add(state, 0);", False)):
            text = script.replace("EXTRA", extra).replace("STEPS", "120" if moves else "40")
            _, members, _ = self.script(options, text)
            self.assertEqual(members[1]["groups"] > 0, moves, extra)

    def test_every_kind_of_argument_is_passed_with_or_without_argument_info(self):
        for oddities in ("", "no-argument-info", "1.1", "slow", "slow"):
            with self.subTest(oddities):
                self.script(ON_ODD, ARGUMENTS, ODD_DRIVER=oddities)

    def test_images_need_argument_info(self):
        self.script(ON_ODD, IMAGE)
        command = (YOKE, "run", *ON_ODD, "--", sys.executable, "-c", PROLOGUE + IMAGE)
        self.refuse(*command, saying=["with images needs"], ODD_DRIVER="no-argument-info")

    def test_a_failed_build_has_the_drivers_log(self):
        script = PROLOGUE + "kernel('kernel void k() { misspelt(); }')"
        self.refuse(YOKE, "run", *PAIR, "--", sys.executable, "-c", script, saying=["misspelt"])


class Summaries(WithoutCompiler):
    def splits(self, script, options=PAIR, **variables):
        options += ("--summaries", self.folder / "summaries")
        return self.script(options, script, **variables)[2]["k"]["split_launches"]

    def export(self, script):
        self.splits(script, ("--members", "cpu"))

    @staticmethod
    def numbering(prelude, expected, build="program.build()"):
        return f"""
values = np.zeros(4096, np.int32)
out = buffer(values)
program = cl.Program(context, '''{prelude}
kernel void k(global int* p) {{ p[get_global_id(0)] = get_group_id(0) + EXTRA; }}''')
{build}.k(queue, values.shape, (64,), out)
assert list(read(out, values)) == [item // 64 + {expected} for item in range(4096)]
"""

    def test_a_kernel_that_was_analysed_elsewhere_is_split_also_from_its_binary(self):
        script = self.numbering("#define EXTRA 1", 1)
        self.export(script)
        self.assertEqual(self.splits(script), 1)
        again = "cl.Program(context, context.devices, program.build().binaries).build()"
        self.assertEqual(self.splits(self.numbering("#define EXTRA 1", 1, again)), 1)
        for file in (self.folder / "summaries").iterdir():
            file.write_bytes(file.read_bytes()[:-1])
        self.assertEqual(self.splits(script), 0)

    def test_one_for_other_headers_is_not_used(self):
        header = self.folder / "extra.h"
        header.write_text("#define EXTRA 1")
        self.export(self.numbering(f'#include "{header}"', 1))
        header.write_text("#define EXTRA 2")
        self.assertEqual(self.splits(self.numbering(f'#include "{header}"', 2)), 0)
        header.unlink()
        self.assertEqual(self.splits(self.numbering(f'#include "{header}"', 1)), 1)

    def test_a_missing_extension_matters_only_to_programs_that_mention_it(self):
        options = (*ON_ODD, "--members", "odd,odd", "--policy", "static")
        for prelude, splits in (("", 1), ("#ifdef cl_khr_fp64\n#endif\n", 0)):
            script = self.numbering(prelude + "#define EXTRA 0", 0)
            self.export(script)
            self.assertEqual(self.splits(script, options, ODD_DRIVER="no-doubles"), splits)
