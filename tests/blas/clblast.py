"""Calls the C API with arrays that it copies to buffers and back."""

import ctypes
from ctypes import byref, c_double, c_float, c_size_t, c_uint16, c_void_p
from dataclasses import dataclass

import cblas
import numpy as np
import opencl
from arrays import Array, assert_matches
from places import CLBLAST

library = ctypes.CDLL(str(CLBLAST))


class Float2(ctypes.Union):
    """A cl_float2 is a union with a vector, and is passed as one."""

    _fields_ = [("both", c_double)]


class Double2(ctypes.Structure):
    _fields_ = [("real", c_double), ("imaginary", c_double)]


@dataclass
class Batch:
    """An array of which each entry of a batch has its own part."""

    array: Array
    offsets: np.ndarray


def symbol_of(precision, name):
    if name in ("amax", "amin", "max", "min"):
        return f"CLBlasti{precision}{name}"
    if name in ("nrm2", "asum", "sum"):
        precision = {"C": "Sc", "Z": "Dz"}.get(precision, precision)
    return f"CLBlast{precision}{name}"


def by_value(value):
    if isinstance(value, np.ndarray):
        return value.ctypes
    if isinstance(value, np.inexact):
        kinds = {"e": c_uint16, "f": c_float, "d": c_double, "F": Float2, "D": Double2}
        return kinds[value.dtype.char].from_buffer_copy(value.tobytes())
    return c_size_t(value) if isinstance(value, int) else value


def call(queue, symbol, values, after=(), handles=None):
    """Returns the status, and each array's contents by name. `handles` stand in for buffers."""
    buffers, words = {}, []
    for name, value in values.items():
        array = value.array if isinstance(value, Batch) else value
        if not isinstance(array, Array):
            words.append(value)
            continue
        buffers[name] = opencl.Buffer(queue, array.data)
        words.append((handles or {}).get(name, buffers[name].handle))
        words.append(value.offsets if isinstance(value, Batch) else array.offset)
        words += [] if array.step is None else [array.step]
    event = c_void_p()
    function = getattr(library, symbol)
    status = function(*map(by_value, words), byref(queue.handle), byref(event), *after)
    if status == 0:
        opencl.wait_and_release(event)
    else:
        assert not event, "a refused call gave an event"
    contents = {name: buffer.read() for name, buffer in buffers.items()}
    for buffer in buffers.values():
        buffer.release()
    return status, contents


def check(queue, symbol, values, expected, depth, after=()):
    status, contents = call(queue, symbol, values, after)
    assert status == 0, f"the status is {status}"
    for name, actual in contents.items():
        before = values[name].array if isinstance(values[name], Batch) else values[name]
        assert_matches(name, actual, before, expected.get(name), depth)


def check_problem(queue, problem):
    routine = problem.routine
    expected = cblas.answers(problem)
    if routine.name in ("nrm2", "asum") and routine.precision in "CZ":
        expected["result"] = expected["result"] + 1j * problem.values["result"].values.imag
    after = [None] if routine.name == "gemmWithTempBuffer" else []
    symbol = symbol_of(routine.precision, routine.name)
    try:
        check(queue, symbol, problem.values, expected, problem.depth, after)
    except AssertionError as error:
        raise AssertionError(f"{problem}: {error}") from None
