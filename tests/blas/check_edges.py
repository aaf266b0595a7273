"""What BLAS libraries get wrong, and what the C API refuses, on the first OpenCL device."""

import contextlib
import os
import tempfile
import unittest
from ctypes import byref, c_char_p, c_size_t, c_void_p

import clblast
import numpy as np
import opencl
from arrays import TYPES, Array, block, real_type
from routines import ROUTINES, large_sizes, make_problem

queue = opencl.Queue()
LONG = 9000  # Each of three members gets a part.


class Edge(unittest.TestCase):
    def setUp(self):
        self.rng = np.random.default_rng(7)

    def problem(self, name, **given):
        routine = ROUTINES[name[0], name[1:]]
        sizes = {"m": 5, "n": 6, "k": 4, "kl": 1, "ku": 2}
        return make_problem(self.rng, routine, **routine.all_options()[0] | sizes | given)


class Pitfalls(Edge):
    def test_zero_beta_clears_nan(self):
        for (precision, name), routine in ROUTINES.items():
            if not {"beta", "rbeta"} & set(routine.parameters) or name == "rot":
                continue
            for sizes in [{}] + [large_sizes(self.rng, routine)] * (precision in "SZ"):
                with self.subTest(precision + name):
                    problem = self.problem(precision + name, beta=0, **sizes)
                    problem.values[routine.written[0]].data[:] = np.nan
                    clblast.check_problem(queue, problem)

    def test_zero_alpha_reads_no_factor(self):
        for (precision, name), routine in ROUTINES.items():
            if routine.level == 1 or "alpha" not in routine.parameters or precision not in "SZ":
                continue
            with self.subTest(precision + name):
                problem = self.problem(precision + name, alpha=0)
                for key, value in problem.values.items():
                    is_factor = key not in routine.written or name in ("trmm", "trsm")
                    if isinstance(value, Array) and is_factor:
                        value.data[:] = np.nan
                    elif isinstance(value, Array) and np.iscomplexobj(value.data):
                        value.data[value.places] = np.nan_to_num(value.values)
                clblast.check_problem(queue, problem)

    def result_of(self, name, values, increment=1):
        problem = self.problem(name, n=len(values), incx=increment)
        problem.values["x"].data[problem.values["x"].places] = values
        status, contents = clblast.call(queue, clblast.symbol_of(name[0], name[1:]), problem.values)
        self.assertEqual(status, 0)
        (output,) = problem.routine.written
        return contents[output][problem.values[output].offset].real

    def test_first_of_equals_is_found(self):
        for precision in TYPES:
            for name, rest, tie in (("amax", 1, -2), ("amin", 2, 1), ("max", 1, 2), ("min", 2, 1)):
                for ties in (
                    [3, 4, 8999],
                    [2047, 2048],
                    [4000, 4064, 8000],
                    [8998, 8999],
                    range(LONG),
                ):
                    values = np.full(LONG, rest)
                    values[ties] = tie
                    for increment in (1, -2):
                        with self.subTest(precision + name, first=ties[0], increment=increment):
                            found = self.result_of(precision + name, values, increment)
                            self.assertEqual(found, ties[0])

    def test_amax_of_complex_numbers_adds_their_parts(self):
        self.assertEqual(self.result_of("Camax", [5, 3 - 3j, 5.5j]), 1)

    def test_nrm2_neither_overflows_nor_underflows(self):
        for precision, dtype in TYPES.items():
            limits = np.finfo(dtype)
            for size in (float(limits.max) / 128, float(limits.tiny) * 2):
                for others in (size, 0, size * float(limits.eps) ** 2):
                    values = np.full(LONG, others, float)
                    values[[5, 8000]] = size
                    values = values.astype(real_type(dtype))
                    expected = np.linalg.norm(values.astype(float) / size) * size
                    with self.subTest(precision, size=size, others=others):
                        ratio = float(self.result_of(precision + "nrm2", values)) / expected
                        self.assertAlmostEqual(
                            ratio, 1, delta=max(limits.eps, 100 * min(limits.eps, 1.2e-7))
                        )

    def test_nrm2_keeps_nan_and_infinity(self):
        self.assertEqual(self.result_of("Snrm2", [1, np.inf, -np.inf] + [1] * LONG), np.inf)
        self.assertTrue(np.isnan(self.result_of("Dnrm2", [0] * LONG + [np.nan, 1e300])))

    def test_event_stands_for_the_whole_routine_on_an_out_of_order_queue(self):
        unordered = opencl.Queue(opencl.OUT_OF_ORDER)
        for name in ("Csum", "Snrm2", "Strsm", "Strmv", "Ssyr2k"):
            sizes = large_sizes(self.rng, ROUTINES[name[0], name[1:]])
            clblast.check_problem(unordered, self.problem(name, **sizes))

    def test_routines_work_after_the_cache_is_cleared(self):
        clblast.check_problem(queue, self.problem("Sgemm"))
        self.assertEqual(clblast.library.CLBlastClearCache(), 0)
        self.assertEqual(clblast.library.CLBlastFillCache(queue.device), 0)
        clblast.check_problem(queue, self.problem("Sgemm"))


class Refusals(Edge):
    @contextlib.contextmanager
    def assert_says(self, words):
        with tempfile.TemporaryFile("w+") as file:
            kept = os.dup(2)
            os.dup2(file.fileno(), 2)
            try:
                yield
            finally:
                os.dup2(kept, 2)
                os.close(kept)
            file.seek(0)
            self.assertIn(words, file.read())

    def assert_refused(self, symbol, values, status, argument, **more):
        with self.subTest(symbol, argument=argument), self.assert_says(f"{symbol}: {argument}"):
            actual, contents = clblast.call(queue, symbol, values, **more)
            self.assertEqual(actual, status)
            for name, data in contents.items():
                before = getattr(values[name], "array", values[name])
                self.assertEqual(data.tobytes(), before.data.tobytes())

    def each_routine(self):
        """With sizes for which the last place in each buffer counts."""
        for (precision, name), routine in ROUTINES.items():
            if precision in "SZ" and name != "gemmWithTempBuffer":
                for options in (routine.all_options()[0], routine.all_options()[-1]):
                    values = self.problem(precision + name, **options).values
                    yield clblast.symbol_of(precision, name), routine, values

    def test_zero_and_negative_sizes(self):
        for symbol, routine, values in self.each_routine():
            for name in {"m", "n", "k", "kl", "ku"} & set(values):
                self.assert_refused(symbol, values | {name: -1}, -1017, name + ":")
                if name in "mn" or routine.storage != "banded":
                    self.assert_refused(symbol, values | {name: 0}, -1017, name + ":")

    def test_unknown_options(self):
        names = {
            "uplo": "triangle",
            "transa": "a_transpose",
            "transb": "b_transpose",
            "diag": "diagonal",
        }
        for symbol, routine, values in self.each_routine():
            for name in routine.all_options()[0]:
                self.assert_refused(symbol, values | {name: 7}, -30, names.get(name, name) + ":")

    def test_bad_arrays(self):
        # The statuses for an invalid buffer, a small one, and a bad step.
        statuses = {
            "a": (-1022, -1011, -1016),
            "b": (-1021, -1010, -1015),
            "c": (-1020, -1009, -1014),
        }
        statuses |= {
            "x": (-1019, -1008, -1013),
            "y": (-1018, -1007, -1012),
            "z": (-1018, -1007, -1012),
        }
        for symbol, routine, values in self.each_routine():
            for key, array in values.items():
                if not isinstance(array, Array):
                    continue
                invalid, too_small, bad_step = statuses.get(key, (-2043, -2042, None))
                name = "ap" if key == "a" and routine.storage == "packed" else key
                name = {"index": "result", "param": "sparam"}.get(name, name)
                self.assert_refused(symbol, values, invalid, name + "_buffer", handles={key: None})
                one_too_far = int(array.offset + array.data.size - array.places.max())
                for offset in (one_too_far, 2**62 + 1, 2**63 - 1):
                    moved = Array(array.data, offset, array.step, array.places)
                    self.assert_refused(symbol, values | {key: moved}, too_small, name + "_buffer")
                if array.step is not None:
                    step, suffix = (0, "_inc") if key in "xyz" else (2, "_ld")
                    narrow = Array(array.data, array.offset, step, array.places)
                    self.assert_refused(symbol, values | {key: narrow}, bad_step, name + suffix)

    def test_buffer_of_another_context(self):
        values = self.problem("Saxpy").values
        foreign = opencl.Buffer(opencl.Queue(), values["y"].data)
        self.assert_refused(
            "CLBlastSaxpy", values, -1018, "y_buffer", handles={"y": foreign.handle}
        )

    def test_a_batch_is_refused_whole(self):
        def batch(*offsets):
            array = block(self.rng, np.float32, 40)
            array.step = 1
            return clblast.Batch(array, np.array(offsets, np.uintp))

        values = {
            "n": 8,
            "alphas": np.ones(2, np.float32),
            "x": batch(8, 16),
            "y": batch(8, 16),
            "count": 2,
        }
        symbol = "CLBlastSaxpyBatched"
        self.assert_refused(symbol, values | {"y": batch(8, 50)}, -1007, "y_buffer")
        self.assert_refused(symbol, values | {"count": 0}, -2049, "batch_count")
        self.assert_refused(symbol, values | {"alphas": None}, -30, "alphas")

    def test_bad_convolutions(self):
        shape = dict(enumerate((151, 2, 4, 4, 3, 3, 1, 1, 1, 1, 1, 1)))
        values = shape | {
            "im": block(self.rng, np.float32, 32),
            "col": block(self.rng, np.float32, 100),
        }
        self.assert_refused("CLBlastSim2col", values, -1010, "col_buffer")
        self.assert_refused("CLBlastSim2col", values | {8: 0}, -1017, "stride_h")
        self.assert_refused("CLBlastSim2col", values | {0: 150}, -30, "kernel_mode")

    def test_null_queue(self):
        for pointer in (None, byref(c_void_p())):
            with self.assert_says("CLBlastScopy: queue"):
                words = map(c_size_t, (1, 0, 0, 1, 0, 0, 1))
                self.assertEqual(clblast.library.CLBlastScopy(*words, pointer, None), -36)

    def test_overriding_parameters(self):
        def override(kernel, count):
            lists = byref(c_char_p(b"WGS")), byref(c_size_t(64))
            return clblast.library.CLBlastOverrideParameters(
                queue.device, kernel, 32, c_size_t(count), *lists
            )

        self.assertEqual(override(b"Xaxpy", 1), 0)
        with self.assert_says("kernel_name"):
            self.assertEqual(override(b"Xnothing", 1), -2048)
        with self.assert_says("parameters_names"):
            self.assertEqual(override(b"Xaxpy", 0), -2047)


if __name__ == "__main__":
    unittest.main()
