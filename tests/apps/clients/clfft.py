"""Calls clFFT's C interface on PyOpenCL's buffers, and compares with NumPy."""

import ctypes
import unittest
from ctypes import byref, c_size_t, c_void_p

import numpy as np
import pyopencl as cl
import pyopencl.array as cl_array

FORWARD, BACKWARD = -1, 1
SINGLE, DOUBLE = 1, 2
COMPLEX, HERMITIAN, REAL = 1, 3, 5
OUT_OF_PLACE = 2

library = ctypes.CDLL("libclFFT.so.2")
queue = cl.CommandQueue(cl.create_some_context(interactive=False))
random = np.random.default_rng(1)


def call(function: str, *arguments: object) -> None:
    status = getattr(library, "clfft" + function)(*arguments)
    assert status == 0, f"clfft{function} returned {status}"


def setUpModule() -> None:
    call("Setup", None)
    unittest.addModuleCleanup(call, "Teardown")


def transform(batch: np.ndarray, direction: int) -> np.ndarray:
    """Transforms each entry of a batch. Real entries give half a spectrum, and have one axis."""
    lengths = batch.shape[:0:-1]
    plan = c_size_t()
    context = c_void_p(queue.context.int_ptr)
    call("CreateDefaultPlan", byref(plan), context, len(lengths), (c_size_t * 3)(*lengths))
    call("SetPlanPrecision", plan, SINGLE if batch.real.dtype == np.float32 else DOUBLE)
    call("SetPlanBatchSize", plan, c_size_t(len(batch)))
    call("SetResultLocation", plan, OUT_OF_PLACE)
    shape = batch.shape
    if np.isrealobj(batch):
        shape = (len(batch), lengths[0] // 2 + 1)
        call("SetLayout", plan, REAL, HERMITIAN)
        call("SetPlanDistance", plan, c_size_t(lengths[0]), c_size_t(shape[1]))

    source = cl_array.to_device(queue, batch)
    target = cl_array.empty(queue, shape, np.result_type(batch, np.complex64))
    queues, sources, targets = (
        byref(c_void_p(handle.int_ptr)) for handle in (queue, source.data, target.data)
    )
    call("EnqueueTransform", plan, direction, 1, queues, 0, None, None, sources, targets, None)
    result = target.get()
    call("DestroyPlan", byref(plan))
    return result


def noise(dtype: type, *shape: int) -> np.ndarray:
    return (random.normal(size=shape) + 1j * random.normal(size=shape)).astype(dtype)


def assert_near(result: np.ndarray, expected: np.ndarray) -> None:
    tolerance = 20 * np.finfo(result.dtype).eps * np.abs(expected).max()
    np.testing.assert_allclose(result, expected, rtol=0, atol=tolerance)


class OneKernel(unittest.TestCase):
    def test_a_power_of_two_forwards(self) -> None:
        batch = noise(np.complex64, 50, 256)
        assert_near(transform(batch, FORWARD), np.fft.fft(batch))

    def test_mixed_radices_backwards_in_double_precision(self) -> None:
        batch = noise(np.complex128, 50, 60)
        assert_near(transform(batch, BACKWARD), np.fft.ifft(batch))


class SeveralKernels(unittest.TestCase):
    def test_real_input(self) -> None:
        batch = random.normal(size=(9, 16384)).astype(np.float32)
        assert_near(transform(batch, FORWARD), np.fft.rfft(batch))

    def test_a_length_beyond_local_memory(self) -> None:
        batch = noise(np.complex64, 2, 1 << 17)
        assert_near(transform(batch, FORWARD), np.fft.fft(batch))

    def test_two_dimensions(self) -> None:
        batch = noise(np.complex128, 3, 128, 256)
        assert_near(transform(batch, FORWARD), np.fft.fft2(batch))

    def test_three_dimensions(self) -> None:
        batch = noise(np.complex64, 2, 14, 27, 40)
        assert_near(transform(batch, BACKWARD), np.fft.ifftn(batch, axes=(1, 2, 3)))


if __name__ == "__main__":
    unittest.main()
