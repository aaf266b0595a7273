"""libyoke-netlib.so's copies, on arrays that end where readable memory does."""

import ctypes
import mmap
import unittest

import cblas
import numpy as np
from arrays import UNIT, Array, assert_matches
from places import NETLIB
from routines import ROUTINES, large_sizes, make_problem, small_sizes

netlib = ctypes.CDLL(str(NETLIB))
libc = ctypes.CDLL(None)


def fenced(array, is_written):
    """A copy that is cut after its last element that counts, and is read-only unless written."""
    counts = ~np.isnan(array.values.real) | is_written
    end = array.places[counts].max(initial=-1) + 1
    size = -(-array.data.nbytes // mmap.PAGESIZE) * mmap.PAGESIZE
    pages = np.frombuffer(mmap.mmap(-1, size + mmap.PAGESIZE), np.uint8)
    data = pages[size - end * array.data.itemsize : size].view(array.data.dtype)
    data[:] = array.data[:end]
    for start, length, access in ((size, mmap.PAGESIZE, 0), (0, size, 3 if is_written else 1)):
        place = ctypes.c_void_p(pages.ctypes.data + start)
        assert libc.mprotect(place, ctypes.c_size_t(length), access) == 0
    return Array(data, array.offset, array.step, array.places)


class HostArrays(unittest.TestCase):
    def setUp(self):
        self.rng = np.random.default_rng(11)

    def check(self, problem, absent=()):
        routine, expected = problem.routine, cblas.answers(problem)
        values = {
            name: fenced(value, name in routine.written) if isinstance(value, Array) else value
            for name, value in problem.values.items()
        }
        for name in absent:
            values[name] = Array(
                np.empty(0), -np.empty(0).ctypes.data // 8, values[name].step, None
            )
        cblas.call(netlib, routine.precision.lower() + routine.name, *values.values())
        for name in routine.written:
            before = problem.values[name].copy(
                lambda data, name=name: data[: values[name].data.size]
            )
            assert_matches(str(problem), values[name].data, before, expected[name], problem.depth)

    def routines(self):
        for (precision, name), routine in ROUTINES.items():
            is_subroutine = routine.written[0] not in ("result", "index")
            if (
                precision in "SZ"
                and is_subroutine
                and hasattr(netlib, f"cblas_{precision.lower()}{name}")
            ):
                yield routine

    def test_only_what_the_reference_refers_to_is_touched(self):
        for routine in self.routines():
            with self.subTest(routine.precision + routine.name):
                options = routine.all_options()
                given = {"incx": 3} if routine.name == "scal" else {}
                for chosen in options:
                    sizes = small_sizes(self.rng, routine)
                    self.check(make_problem(self.rng, routine, **chosen, **sizes, **given))
                chosen = self.rng.choice(options) | {"diag": UNIT} | large_sizes(self.rng, routine)
                self.check(make_problem(self.rng, routine, **chosen, **given))

    def test_what_a_zero_multiplies_may_be_missing(self):
        for routine in self.routines():
            if "alpha" in routine.parameters and routine.name != "scal":
                with self.subTest(routine.precision + routine.name):
                    chosen = routine.all_options()[-1] | small_sizes(self.rng, routine)
                    problem = make_problem(self.rng, routine, alpha=0, **chosen)
                    self.check(
                        problem, set("abxy") & set(routine.parameters) - set(routine.written)
                    )

    def test_real_scalar_keeps_parts_apart(self):
        x = np.array([complex(np.inf, 1), 5, 2j], np.complex64)
        cblas.call(netlib, "csscal", 2, np.float32(2), x.ctypes, 2)
        self.assertEqual(x.tolist(), [complex(np.inf, 2), 5, 4j])

    def test_sdsdot_and_dsdot_sum_in_double_precision(self):
        x, y = np.array([2**25, 1, -(2**24)], np.float32), np.array([2, 1, 1], np.float32)
        words = (3, x.ctypes, 1, y.ctypes, -1)
        self.assertEqual(cblas.call(netlib, "dsdot", *words, result=ctypes.c_double), 1)
        for n, expected in ((3, 1.5), (0, 0.5)):
            total = cblas.call(
                netlib, "sdsdot", n, np.float32(0.5), *words[1:], result=ctypes.c_float
            )
            self.assertEqual(total, expected)


if __name__ == "__main__":
    unittest.main()
