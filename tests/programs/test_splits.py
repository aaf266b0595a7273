"""What index arrays spare a split, and what --verify says of one."""

import sys

from harness import PROLOGUE, ProgramTest

TWO_ENGINES = ("--members", "cpu,cpu", "--policy", "static")
UNLIKE_MEMBERS = ("--members", "cpu,libpocl", "--policy", "static")

# A band of nine entries a row. `shift` moves it, in place, between launches.
ROWS = 1 << 14
SPARSE_PRODUCT = f"""
product = kernel('''kernel void product(global const int* start, global const int* column,
        global const int* value, global const int* x, global int* y) {{
    int row = get_global_id(0), sum = 0;
    for (int j = start[row]; j < start[row + 1]; ++j) sum += value[j] * x[column[j]];
    y[row] = sum;
}}''')
shift = kernel('''kernel void shift(global int* column, int n) {{
    column[get_global_id(0)] = (column[get_global_id(0)] + n / 2) % n;
}}''')
n = {ROWS}
column = np.clip(np.arange(n)[:, None] + np.arange(-4, 5), 0, n - 1).astype(np.int32)
value = np.arange(9 * n, dtype=np.int32).reshape(n, 9) % 11
x = np.arange(n, dtype=np.int32)
buffers = [buffer(array) for array in (9 * np.arange(n + 1, dtype=np.int32), column, value, x, x)]
def check():
    product(queue, (n,), (64,), *buffers)
    assert (read(buffers[-1], x) == (value * x[column]).sum(axis=1)).all()
"""


class Splits(ProgramTest):
    def python(self, options, script):
        return self.on_yoke(options, sys.executable, "-c", PROLOGUE + script)

    def test_a_sparse_product_moves_each_members_rows_once(self):
        _, members, kernels = self.python(
            TWO_ENGINES, SPARSE_PRODUCT + "for _ in range(5): check()"
        )
        self.assertEqual(kernels["product"]["split_launches"], 5)
        half_of_the_inputs = (1 + 9 + 9 + 1) * ROWS * 4 / 2
        self.assertAlmostEqual(members[1]["bytes_in"], half_of_the_inputs, delta=256)

    def test_an_index_array_is_scanned_again_after_any_change(self):
        script = """
check()
shift(queue, (9 * n,), None, buffers[1], np.int32(n))
column = (column + n // 2) % n
x += 1
cl.enqueue_copy(queue, buffers[3], x)
check()
column = column[::-1] // 2
cl.enqueue_copy(queue, buffers[1], column)
check()
mapped, _ = cl.enqueue_map_buffer(queue, buffers[1], cl.map_flags.WRITE, 0, (n, 9), np.int32)
mapped[:] = column = n - 1 - column
mapped.base.release()
x += 1
cl.enqueue_copy(queue, buffers[3], x)
check()
"""
        _, _, kernels = self.python(TWO_ENGINES, SPARSE_PRODUCT + script)
        self.assertEqual(kernels["product"]["split_launches"], 4)

    def verify(self, options, body, check="pass"):
        script = f"""
first = np.linspace(1, 2, 256, dtype=np.float32)
a, b = buffer(first), buffer(first)
kernel('''kernel void k(global const float* in, global float* out) {{
{body}
}}''')(queue, (256,), (16,), a, b)
out = read(b, first)
{check}
"""
        result, _, kernels = self.python((*options, "--verify"), script)
        self.assertEqual(kernels["k"]["split_launches"], 1)
        return result, kernels["k"]

    def test_verify_applies_an_update_once_and_says_nothing(self):
        body = "out[get_global_id(0)] += in[get_global_id(0)];"
        result, row = self.verify(TWO_ENGINES, body, "assert (out == 2 * first).all()")
        self.assertEqual((result.stderr, row["verified"]), ("", {"same": 1}))

    def test_verify_takes_unlike_members_rounding_for_what_it_is(self):
        body = """float x = in[get_global_id(0)];
            for (int i = 0; i < 20; ++i) x = pow(exp(sin(x)), 1.01f) + tgamma(x) / 16;
            out[get_global_id(0)] = get_global_id(0) ? x - floor(x) : 4;"""
        result, row = self.verify(UNLIKE_MEMBERS, body)
        self.assertEqual((result.stderr, row["verified"]), ("", {"rounding": 1}))

    def test_verify_blames_the_members_for_a_total_of_their_roundings(self):
        body = "atomic_add((global uint*)out, (uint)(1e7f * tgamma(sin(in[get_global_id(0)]))));"
        _, row = self.verify(UNLIKE_MEMBERS, body)
        self.assertEqual(row["verified"], {"members_differ": 1})

    def test_verify_checks_a_launch_that_is_too_large_for_any_member(self):
        capped = ("--members", "cpu:mem=256K,cpu:mem=256K", "--policy", "static", "--verify")
        result, _, kernels = self.python(capped, SPARSE_PRODUCT + "check(); check()")
        self.assertEqual((result.stderr, kernels["product"]["verified"]), ("", {"same": 2}))

    def test_verify_does_not_print_twice(self):
        result, row = self.verify(TWO_ENGINES, 'if (get_global_id(0) == 200) printf("once");')
        self.assertEqual((result.stdout, row["verified"]), ("once", {"unverified": 1}))
        self.assertIn("k is not checked", result.stderr)
