"""PyOpenCL's arrays, scans, sorts and random numbers, against NumPy."""

import unittest

import numpy as np
import pyopencl as cl
import pyopencl.array as cl_array
from numpy.testing import assert_allclose, assert_array_equal
from pyopencl import algorithm, clmath, clrandom
from pyopencl.bitonic_sort import BitonicSort
from pyopencl.scan import GenericScanKernel

COUNT = 100_003

context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
random = np.random.default_rng(1)


def on_device(values: np.ndarray) -> cl_array.Array:
    return cl_array.to_device(queue, values)


class Arrays(unittest.TestCase):
    def test_functions_in_both_precisions(self) -> None:
        for dtype in (np.float32, np.float64):
            values = random.uniform(0.1, 9, COUNT).astype(dtype)
            for name in ("exp", "log", "sin", "tanh"):
                result = getattr(clmath, name)(on_device(values)).get()
                expected = getattr(np, name)(values.astype(np.longdouble))
                assert_allclose(result, expected, rtol=5 * np.finfo(dtype).eps, err_msg=name)

    def test_complex_arithmetic(self) -> None:
        x, y = random.normal(size=(2, 2 * COUNT)).view(np.complex128)
        assert_allclose((on_device(x) / on_device(y)).get(), x / y, rtol=1e-14)
        assert_allclose(cl_array.vdot(on_device(x), on_device(y)).get(), np.vdot(x, y), rtol=1e-10)

    def test_slices_gathers_and_extremes(self) -> None:
        values = random.integers(-(10**12), 10**12, COUNT)
        places = random.permutation(COUNT).astype(np.int32)
        array = on_device(values)
        array[7:5000] += array[10001:14994]
        values[7:5000] += values[10001:14994]
        assert_array_equal(cl_array.take(array, on_device(places)).get(), values[places])
        self.assertEqual(cl_array.max(array).get(), values.max())


class Scans(unittest.TestCase):
    def test_a_segmented_sum(self) -> None:
        values = random.integers(0, 100, COUNT, dtype=np.int32)
        starts = random.random(COUNT) < 0.001
        starts[0] = True
        scan = GenericScanKernel(
            context,
            np.int32,
            arguments="int* values, char* starts",
            input_expr="values[i]",
            is_segment_start_expr="starts[i]",
            scan_expr="across_seg_boundary ? b : a + b",
            neutral="0",
            output_statement="values[i] = item",
        )
        array = on_device(values)
        scan(array, on_device(starts.astype(np.int8)))
        segments = np.split(values, np.flatnonzero(starts))
        assert_array_equal(array.get(), np.concatenate([np.cumsum(part) for part in segments]))

    def test_compaction(self) -> None:
        values = random.integers(0, 1000, COUNT, dtype=np.int32)
        kept, count, _ = algorithm.copy_if(on_device(values), "ary[i] % 3 == 0")
        assert_array_equal(kept.get()[: count.get()], values[values % 3 == 0])


class Sorts(unittest.TestCase):
    def test_radix_sort_is_stable(self) -> None:
        keys = random.integers(0, 1 << 12, COUNT, dtype=np.int32)
        sort = algorithm.RadixSort(context, "int* keys, int* places", "keys[i]", ["keys", "places"])
        places = cl_array.arange(queue, COUNT, dtype=np.int32)
        (sorted_keys, order), _ = sort(on_device(keys), places, key_bits=12)
        assert_array_equal(sorted_keys.get(), np.sort(keys))
        assert_array_equal(order.get(), np.argsort(keys, kind="stable"))

    def test_bitonic_sort(self) -> None:
        rows = random.random((6, 4096), dtype=np.float32)
        result, _ = BitonicSort(context)(on_device(rows), axis=1)
        assert_array_equal(result.get(), np.sort(rows))


def philox(counter: list[np.ndarray], key: list[np.ndarray]) -> np.ndarray:
    """Philox4x32-10, the counter-based generator, for many counters and keys at once."""
    a, b, c, d = np.array(counter, np.uint32)
    key_0, key_1 = np.array(key, np.uint32)
    for _ in range(10):
        high_a, low_a = np.uint32(np.divmod(np.uint64(a) * 0xD2511F53, 1 << 32))
        high_c, low_c = np.uint32(np.divmod(np.uint64(c) * 0xCD9E8D57, 1 << 32))
        a, b, c, d = high_c ^ b ^ key_0, low_c, high_a ^ d ^ key_1, low_a
        key_0, key_1 = key_0 + 0x9E3779B9, key_1 + 0xBB67AE85
    return np.array([a, b, c, d])


class Random(unittest.TestCase):
    def test_philox_gives_the_published_generators_numbers(self) -> None:
        generator = clrandom.PhiloxGenerator(context, key=[77], counter=[0, 1, 2, 3])
        values = generator.uniform(queue, COUNT, np.int32, a=0, b=1 << 30).get()
        # A work-item makes four numbers a step. Its id is in the key, and its step in the counter.
        (items,), _ = cl_array._splay(queue.device, COUNT)
        step, item = np.divmod(np.arange(COUNT // 4 + 1), items)
        words = philox(np.broadcast_arrays(step, 1, 2, 3), np.broadcast_arrays(item, 77))
        assert_array_equal(values, words.T.ravel()[:COUNT] >> 2)

    def test_threefry_gives_a_normal_distribution(self) -> None:
        generator = clrandom.ThreefryGenerator(context, seed=1)
        values = generator.normal(queue, COUNT, np.float64, mu=3, sigma=2).get()
        self.assertEqual(len(np.unique(values)), COUNT)
        expected = np.quantile(random.normal(3, 2, 10 * COUNT), np.linspace(0.05, 0.95, 19))
        assert_allclose(np.quantile(values, np.linspace(0.05, 0.95, 19)), expected, atol=0.05)


if __name__ == "__main__":
    unittest.main()
