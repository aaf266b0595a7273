"""The little of OpenCL that the tests need, for machines that have no PyOpenCL."""

import ctypes
from ctypes import byref, c_int, c_size_t, c_uint64, c_void_p

import numpy as np

cl = ctypes.CDLL("libOpenCL.so.1")
OUT_OF_ORDER = 1


def check(status):
    if status != 0:
        raise RuntimeError(f"OpenCL error {status}")


def create(function, *arguments):
    function.restype = c_void_p
    status = c_int()
    handle = c_void_p(function(*arguments, byref(status)))
    check(status.value)
    return handle


class Queue:
    """On the first platform's first device, in a context of its own."""

    def __init__(self, properties=0):
        platform, self.device = c_void_p(), c_void_p()
        check(cl.clGetPlatformIDs(1, byref(platform), None))
        check(cl.clGetDeviceIDs(platform, c_uint64(0xFFFFFFFF), 1, byref(self.device), None))
        self.context = create(cl.clCreateContext, None, 1, byref(self.device), None, None)
        self.handle = create(
            cl.clCreateCommandQueue, self.context, self.device, c_uint64(properties)
        )


class Buffer:
    def __init__(self, queue, values):
        self.queue, self.like = queue, values
        copy_host_ptr, size = c_uint64(1 << 5), c_size_t(values.nbytes)
        self.handle = create(cl.clCreateBuffer, queue.context, copy_host_ptr, size, values.ctypes)

    def read(self):
        values = np.empty_like(self.like)
        where = (c_size_t(0), c_size_t(values.nbytes), values.ctypes)
        check(cl.clEnqueueReadBuffer(self.queue.handle, self.handle, 1, *where, 0, None, None))
        return values

    def release(self):
        check(cl.clReleaseMemObject(self.handle))


def wait_and_release(event):
    check(cl.clWaitForEvents(1, byref(event)))
    check(cl.clReleaseEvent(event))
