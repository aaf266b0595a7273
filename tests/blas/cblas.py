"""Runs problems through a CBLAS. The reference BLAS, in double precision, gives the answers."""

import ctypes
from ctypes import c_double, c_float, c_size_t, c_void_p

import numpy as np
from arrays import Array, widened
from places import REFERENCE

# It keeps to its own symbols, even when libyoke-netlib.so is preloaded.
DEEP_BIND = 8
reference = ctypes.CDLL(str(REFERENCE), mode=DEEP_BIND)


def marshal(value):
    if isinstance(value, Array):
        start = c_void_p(value.data.ctypes.data + value.offset * value.data.itemsize)
        return [start] if value.step is None else [start, value.step]
    if isinstance(value, np.complexfloating):
        return [np.array([value]).ctypes]
    if isinstance(value, np.floating):
        return [c_float(value) if isinstance(value, np.float32) else c_double(value)]
    return [value]


def call(library, symbol, *values, result=None):
    function = getattr(library, "cblas_" + symbol)
    function.restype = result
    return function(*(word for value in values for word in marshal(value)))


def reduction(name, x, y=None):
    """The reference takes no negative increment in most of these, so it gets the bare elements."""
    is_complex = np.iscomplexobj(x.data)
    n, letter, elements = x.places.size, "z" if is_complex else "d", x.values
    bare = Array(elements, 0, 1, None)
    if name in ("dotu", "dotc"):
        result = np.zeros(1, np.complex128)
        call(reference, f"z{name}_sub", n, x, y, result.ctypes)
        return result[0]
    if name == "dot":
        return call(reference, "ddot", n, x, y, result=c_double)
    if name in ("nrm2", "asum"):
        return call(reference, ("dz" if is_complex else "d") + name, n, bare, result=c_double)
    if name == "amax":
        return call(reference, f"i{letter}amax", n, bare, result=c_size_t)
    if name == "sum":
        return elements.sum()
    if is_complex or name == "amin":
        elements = np.abs(elements.real) + np.abs(elements.imag)
    return elements.argmax() if name == "max" else elements.argmin()


def scaled(scalar, values):
    return scalar * values if scalar != 0 else np.zeros_like(values)


def omatcopy(layout, transa, m, n, alpha, a, b):
    lines = a.values.reshape((m, n) if layout == 101 else (n, m))
    lines = {111: lines, 112: lines.T, 113: lines.conj().T}[transa]
    return scaled(alpha, lines.ravel())


def answers(problem):
    """The values that the written arrays should get, by name."""
    routine = problem.routine
    wide = {
        name: value.copy(widened) if isinstance(value, Array) else value
        for name, value in problem.values.items()
    }
    wide |= {name: widened(value) for name, value in wide.items() if isinstance(value, np.inexact)}
    if routine.written[0] in ("result", "index"):
        result = np.array([reduction(routine.name, wide["x"], wide.get("y"))])
        return {routine.written[0]: result}
    if routine.name == "had":
        product = scaled(wide["alpha"], wide["x"].values * wide["y"].values)
        return {"z": product + scaled(wide["beta"], wide["z"].values)}
    if routine.name == "omatcopy":
        return {"b": omatcopy(**wide)}
    if routine.name == "scal":
        wide["x"].step = abs(wide["x"].step)
    letter = "z" if routine.precision in "CZ" else "d"
    call(reference, letter + routine.name.removesuffix("WithTempBuffer"), *wide.values())
    return {name: wide[name].values for name in routine.written}
