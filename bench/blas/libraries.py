"""The BLAS libraries behind one interface, through ctypes."""

import ctypes
from collections.abc import Callable
from ctypes import byref, c_double, c_float, c_int, c_longlong, c_size_t, c_uint16, c_void_p
from typing import Any, Protocol

from cases import Array, Case

SCALARS: dict[str, Callable[[float], Any]] = {
    "H": lambda x: c_uint16(0x3C00 if x == 1 else 0),
    "S": c_float,
    "D": c_double,
}
COLUMN_MAJOR, PLAIN, TRANSPOSED, LOWER, NON_UNIT, LEFT = 102, 111, 112, 122, 131, 141


class Library(Protocol):
    device: str

    def upload(self, values: Array) -> Any: ...
    def download(self, memory: Any, into: Array) -> None: ...
    def release(self, memory: Any) -> None: ...
    def finish(self) -> None: ...
    def bind(self, case: Case, memories: list[Any]) -> Callable[[], None]: ...


def check(status: int) -> None:
    if status != 0:
        raise RuntimeError(f"a call failed with status {status}")


def address(values: Array) -> c_void_p:
    return c_void_p(values.ctypes.data)


class ClblastApi:
    """Yoke's library or CLBlast itself, on the first device of the first platform."""

    def __init__(self, path: str) -> None:
        self.cl = ctypes.CDLL("libOpenCL.so.1")
        self.blas = ctypes.CDLL(path)
        for maker in (
            self.cl.clCreateContext,
            self.cl.clCreateCommandQueue,
            self.cl.clCreateBuffer,
        ):
            maker.restype = c_void_p
        platform, device, name = c_void_p(), c_void_p(), ctypes.create_string_buffer(256)
        check(self.cl.clGetPlatformIDs(1, byref(platform), None))
        check(self.cl.clGetDeviceIDs(platform, c_size_t(0xFFFFFFFF), 1, byref(device), None))
        check(self.cl.clGetDeviceInfo(device, 0x102B, c_size_t(256), name, None))
        self.device = name.value.decode()
        self.context = c_void_p(self.cl.clCreateContext(None, 1, byref(device), None, None, None))
        self.queue = c_void_p(self.cl.clCreateCommandQueue(self.context, device, c_size_t(0), None))

    def transfer(self, function: Any, memory: Any, values: Array) -> None:
        sizes = (c_size_t(0), c_size_t(values.nbytes))
        check(function(self.queue, memory, 1, *sizes, address(values), 0, None, None))

    def upload(self, values: Array) -> Any:
        size = c_size_t(values.nbytes)
        memory = c_void_p(self.cl.clCreateBuffer(self.context, c_size_t(1), size, None, None))
        self.transfer(self.cl.clEnqueueWriteBuffer, memory, values)
        return memory

    def download(self, memory: Any, into: Array) -> None:
        self.transfer(self.cl.clEnqueueReadBuffer, memory, into)

    def release(self, memory: Any) -> None:
        check(self.cl.clReleaseMemObject(memory))

    def finish(self) -> None:
        check(self.cl.clFinish(self.queue))

    def bind(self, case: Case, memories: list[Any]) -> Callable[[], None]:
        m, n, k = case.m, case.n, case.k
        one, zero = (SCALARS[case.precision](x) for x in (1, 0))
        a, b, c = ((memory, 0) for memory in (*memories, None)[:3])
        gemm = (COLUMN_MAJOR, PLAIN, PLAIN, m, n, k, one)
        triangle = (COLUMN_MAJOR, LEFT, LOWER, PLAIN, NON_UNIT, m, n, one, *a, m, *b, m)
        gemv = (m, n, one, *a, m, *b, 1, zero, *c, 1)
        name, arguments = (
            case.routine.removesuffix("_t"),
            {
                "gemm": (*gemm, *a, m, *b, k, zero, *c, m),
                "syrk": (COLUMN_MAJOR, LOWER, PLAIN, m, k, one, *a, m, zero, *b, m),
                "trmm": triangle,
                "trsm": triangle,
                "gemv": (COLUMN_MAJOR, PLAIN, *gemv),
                "gemv_t": (COLUMN_MAJOR, TRANSPOSED, *gemv),
                "axpy": (m, one, *a, 1, *b, 1),
                "dot": (m, *c, *a, 1, *b, 1),
                "nrm2": (m, *b, *a, 1),
            }[case.routine],
        )
        if case.batch > 1:
            name = "gemmStridedBatched"
            arguments = (*gemm, *a, m, m * k, *b, k, k * n, zero, *c, m, m * n, case.batch)
        function = getattr(self.blas, f"CLBlast{case.precision}{name}")
        typed = [c_size_t(x) if isinstance(x, int) else x for x in arguments]
        queue = byref(self.queue)
        return lambda: check(function(*typed, queue, None))


class Cublas:
    """In its default mode: true single precision, and sums of halves in single precision."""

    def __init__(self) -> None:
        self.cuda = ctypes.CDLL("libcudart.so")
        self.blas = ctypes.CDLL("libcublas.so")
        self.handle = c_void_p()
        check(self.blas.cublasCreate_v2(byref(self.handle)))
        self.device = "CUDA's first device"

    def upload(self, values: Array) -> Any:
        memory, size = c_void_p(), c_size_t(values.nbytes)
        check(self.cuda.cudaMalloc(byref(memory), size))
        check(self.cuda.cudaMemcpy(memory, address(values), size, 1))
        return memory

    def download(self, memory: Any, into: Array) -> None:
        check(self.cuda.cudaMemcpy(address(into), memory, c_size_t(into.nbytes), 2))

    def release(self, memory: Any) -> None:
        check(self.cuda.cudaFree(memory))

    def finish(self) -> None:
        check(self.cuda.cudaDeviceSynchronize())

    def bind(self, case: Case, memories: list[Any]) -> Callable[[], None]:
        m, n, k = case.m, case.n, case.k
        scalar = c_double if case.precision == "D" else c_float
        one, zero = byref(scalar(1)), byref(scalar(0))
        a, b, c = (*memories, None)[:3]
        # A result that stays on the device needs no wait, as with the others.
        check(self.blas.cublasSetPointerMode_v2(self.handle, case.routine in ("dot", "nrm2")))
        if case.routine == "gemm":
            kind = {"H": 2, "S": 0, "D": 1}[case.precision]
            sums = 70 if case.precision == "D" else 68
            steps = [c_longlong(size) for size in (m * k, k * n, m * n)]
            factors = (a, kind, m, steps[0], b, kind, k, steps[1])
            rest = (zero, c, kind, m, steps[2], case.batch, sums, c_int(-1))
            function = self.blas.cublasGemmStridedBatchedEx
            arguments: tuple[Any, ...] = (0, 0, m, n, k, one, *factors, *rest)
            if case.batch == 1:
                function = self.blas.cublasGemmEx
                arguments = (0, 0, m, n, k, one, a, kind, m, b, kind, k, zero, c, kind, m, sums, -1)
        else:
            function = getattr(self.blas, f"cublas{case.precision}{case.routine[:4]}_v2")
            gemv = (case.routine == "gemv_t", m, n, one, a, m, b, 1, zero, c, 1)
            level_1 = {
                "axpy": (m, one, a, 1, b, 1),
                "dot": (m, a, 1, b, 1, c),
                "nrm2": (m, a, 1, b),
            }
            arguments = level_1.get(case.routine, gemv)
        return lambda: check(function(self.handle, *arguments))


class Openblas:
    def __init__(self, path: str) -> None:
        self.blas = ctypes.CDLL(path)
        self.blas.openblas_get_config.restype = ctypes.c_char_p
        threads = self.blas.openblas_get_num_threads()
        self.device = f"{self.blas.openblas_get_config().decode()}, {threads} threads"

    def upload(self, values: Array) -> Any:
        return values.copy()

    def download(self, memory: Any, into: Array) -> None:
        into[:] = memory

    def release(self, memory: Any) -> None:
        """NumPy frees it."""

    def finish(self) -> None:
        """Its calls have ended when they return."""

    def bind(self, case: Case, memories: list[Any]) -> Callable[[], None]:
        m, n, k = case.m, case.n, case.k
        one, zero = (SCALARS[case.precision](x) for x in (1, 0))
        a, b, c = map(address, memories)
        gemm = getattr(self.blas, f"cblas_{case.precision.lower()}gemm")
        gemm.restype = None
        return lambda: gemm(COLUMN_MAJOR, PLAIN, PLAIN, m, n, k, one, a, m, b, k, zero, c, m)
