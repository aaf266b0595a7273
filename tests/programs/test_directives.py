"""Directives, from a kernel's pragmas and from a file, as a program meets them."""

import sys

from harness import YOKE, ProgramTest, run

WORDS = 1 << 16
GROUP = "get_group_id(0) * 64, get_group_id(0) * 64 + 64"
HALF_GROUP = "get_group_id(0) * 64, get_group_id(0) * 64 + 32"
GATHER = "out[get_global_id(0)] = in[tile + 63 - get_local_id(0)]"
SCATTER = "out[tile + 63 - get_local_id(0)] = in[get_global_id(0)]"
WITH_HALO = GATHER + f" - (tile + 64 < {WORDS} ? in[tile + 65] - tile - 65 : 0)"
TWO_WAYS = ("--members", "cpu:memory=private,cpu:memory=private", "--policy", "static")

# Each group reverses its own tile, which it finds by a sum that analysis cannot follow.
PROGRAM = f"""
import sys, numpy as np, pyopencl as cl
context = cl.Context(cl.get_platforms()[0].get_devices())
queue = cl.CommandQueue(context)
source = '''kernel void reverse(global const int* in, global int* out) {{
    %s
    int tile = (int)sqrt((float)get_group_id(0) * get_group_id(0) + 0.5f) * 64;
    %s;
}}''' % tuple(sys.argv[1:])
built = cl.Program(context, source).build("-Werror", cache_dir=False)
program = cl.Program(context, context.devices, built.binaries).build()
values = np.arange({WORDS}, dtype=np.int32)
first = cl.Buffer(context, cl.mem_flags.USE_HOST_PTR, hostbuf=values)
second = cl.Buffer(context, 0, values.nbytes)
program.reverse(queue, values.shape, (64,), first, second)
result = np.empty_like(values)
cl.enqueue_copy(queue, result, second)
assert (result == values ^ 63).all()
"""


class Directives(ProgramTest):
    def uploads(self, pragma: str, *options: object) -> tuple[float, str]:
        """How many times the input's size the members were sent, and the log."""
        command = (sys.executable, "-c", PROGRAM, pragma, GATHER)
        result, stats, kernels = self.on_yoke((*TWO_WAYS, *options), *command)
        self.assertEqual(kernels["reverse"]["split_launches"], 1)
        return sum(member["bytes_in"] for member in stats) / (4 * WORDS), result.stderr

    def file_with(self, text: str) -> object:
        path = self.folder / "app.yoke"
        path.write_bytes(text.encode())
        return path

    def test_a_pragma_keeps_transfers_to_each_share(self) -> None:
        self.assertEqual(self.uploads("")[0], 2)
        self.assertEqual(self.uploads(f"#pragma yoke reads(in, {GROUP})"), (1, ""))

    def verified(self, directive: str, statement: str) -> tuple[dict[str, int], str]:
        """The verdicts and the log. The program checks that its own answer is right."""
        command = (sys.executable, "-c", PROGRAM, f"#pragma yoke {directive}", statement)
        result, _, kernels = self.on_yoke((*TWO_WAYS, "--verify"), *command)
        return kernels["reverse"]["verified"], result.stderr

    def test_verify_passes_true_directives(self) -> None:
        self.assertEqual(self.verified(f"reads(in, {GROUP})", GATHER), ({"same": 1}, ""))
        self.assertEqual(self.verified(f"writes(out, {GROUP})", SCATTER), ({"same": 1}, ""))

    def test_verify_names_the_first_byte_that_a_false_directive_spoils(self) -> None:
        # Shares lack half of each tile; or the second half of no tile is kept.
        for directive, statement, word in [
            (f"reads(in, {HALF_GROUP})", GATHER, 0),
            (f"writes(out, {HALF_GROUP})", SCATTER, 32),
            # Only the first share, whose member also runs the launch whole, misses this halo.
            (f"reads(in, {GROUP})", WITH_HALO, WORDS // 2 - 64),
        ]:
            verdicts, log = self.verified(directive, statement)
            self.assertEqual(verdicts, {"wrong": 1}, directive)
            self.assertRegex(log, rf"kernel reverse: buffer 'out' .* at byte offset {4 * word}:")

    def test_other_platforms_pass_over_the_pragma(self) -> None:
        command = (sys.executable, "-c", PROGRAM, f"#pragma yoke reads(in, {GROUP})", GATHER)
        self.assertEqual(self.on_driver("libpocl.so.2", *command).stderr, "")

    def test_a_file_does_the_same(self) -> None:
        file = self.file_with(
            "\ufeff# Tiles.\r\nyoke directives 1\r\n\r\nkernel other\r\n  reads(in, 0, 1)\r\n"
            "kernel\treverse // Ours.\r\n  reads(in, get_group_id(0) * 64, \\\r\n"
            "    get_group_id(0) * 64 + 32)  # Half.\r"
            "#pragma yoke reads(in, get_group_id(0) * 64 + 32, get_group_id(0) * 64 + 64)"
        )
        self.assertEqual(self.uploads("", "--directives", file), (1, ""))

    def test_a_malformed_directive_is_logged_and_ignored(self) -> None:
        file = self.file_with("yoke directives 1\nkernel reverse\nreads(in, 0, 1)\nreads(in, 1, n)")
        sent, log = self.uploads("", "--directives", file)
        self.assertEqual(sent, 2)
        self.assertIn(f"of 'reverse': {file}:4: use of undeclared identifier 'n'", log)

    def test_a_file_with_a_bad_frame_is_refused_with_its_line(self) -> None:
        for text, complaint in [
            ("", ":1: the file must"),
            ("\nkernel k\n", ":2: the file must"),
            ("yoke directives 2\n", ":1: only version 1"),
            ("yoke directives 1\nreads(a, 0, 1)\n", ":2: expected 'kernel NAME' before"),
            ("yoke directives 1\nkernel void k(\n", ":2: expected 'kernel NAME', with"),
            ("yoke directives 1" + "\n" * (1 << 20), " is larger than the limit"),
        ]:
            file = self.file_with(text)
            self.refuse(YOKE, "env", "--directives", file, saying=[f"{file}{complaint}"])
        self.refuse(YOKE, "env", "--directives", self.folder, saying=["cannot read"])

    def test_the_file_is_found_after_a_change_of_folder(self) -> None:
        file = self.file_with("yoke directives 1")
        exports = run(YOKE, "env", "--directives", "app.yoke", cwd=self.folder).stdout
        self.assertIn(f"YOKE_DIRECTIVES='{file}'", exports)
