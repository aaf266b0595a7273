"""Every routine of the C API against the reference BLAS or NumPy, on the first OpenCL device.

    yoke run --members gpu -- python3 check_routines.py [-k sgemm] [Small] [Large] [Extras]

Each test is named after its precision and routine, such as test_Sgemm.
"""

import unittest
import zlib
from ctypes import byref, c_size_t

import arrays
import cblas
import clblast
import numpy as np
import opencl
from arrays import TYPES, Array, block, widened
from clblast import Batch
from routines import ROUTINES, large_sizes, make_problem, small_sizes

queue = opencl.Queue()


class Small(unittest.TestCase):
    """Every combination of options."""


class Large(unittest.TestCase):
    """Sizes at which launches split."""


class Extras(unittest.TestCase):
    """The routines that have no place in the table of routines."""


def add(group, name, body, *arguments):
    seed = zlib.crc32(f"{group.__name__}{name}".encode())
    setattr(group, f"test_{name}", lambda _: body(np.random.default_rng(seed), *arguments))


def small(rng, routine):
    options = routine.all_options()
    for chosen in options * max(1, 8 // len(options)):
        clblast.check_problem(
            queue, make_problem(rng, routine, **chosen, **small_sizes(rng, routine))
        )


def large(rng, routine):
    for layout, increment in ((101, 1), (102, -2)):
        chosen = rng.choice(routine.all_options()) | {"layout": layout, "incx": increment}
        chosen |= {"incy": increment, "incz": increment, "flag": -1}
        clblast.check_problem(
            queue, make_problem(rng, routine, **chosen, **large_sizes(rng, routine))
        )


def rotation(rng, precision, name, starts):
    for start in starts:
        sizes = (1, 1, 1, 1) if name == "rotg" else (1, 1, 1, 1, 5)
        values = {f"p{i}": block(rng, TYPES[precision], size) for i, size in enumerate(sizes)}
        for array, value in zip(values.values(), start, strict=False):
            array.data[array.offset] = value
        # ROTMG rescales at bounds that depend on the precision, so the reference has the same.
        copies = {key: array.copy() for key, array in values.items()}
        words = copies | ({"p3": copies["p3"].values[0]} if name == "rotmg" else {})
        cblas.call(cblas.reference, precision.lower() + name, *words.values())
        expected = {key: widened(array.values) for key, array in copies.items()}
        clblast.check(queue, f"CLBlast{precision}{name}", values, expected, 4)


def joined(rng, problems, name, is_strided):
    """One array for a batch, with each problem's array of that name in a slot of its own."""
    parts = [problem.values[name] for problem in problems]
    stride = max(part.data.size for part in parts) + 8
    slots = np.arange(len(parts)) if is_strided else rng.permutation(len(parts))
    offsets = 8 + slots * stride + (0 if is_strided else rng.integers(0, 4, len(parts)))
    places = [part.places - part.offset + at for part, at in zip(parts, offsets, strict=True)]
    array = arrays.poisoned(rng, parts[0].data.dtype, np.concatenate(places), parts[0].step, True)
    array.data[array.places] = np.concatenate([part.values for part in parts])
    array.offset = int(offsets[0])
    return (array, stride) if is_strided else (Batch(array, offsets.astype(np.uintp)), None)


def variation(rng, problem, keeps_scalars):
    """The same shapes and steps, with other numbers."""
    values = dict(problem.values)
    for name, value in values.items():
        if isinstance(value, Array):
            values[name] = value.copy()
            values[name].data[value.places] = arrays.uniform(
                rng, value.data.dtype, value.places.size
            )
        elif isinstance(value, np.inexact) and not keeps_scalars:
            values[name] = arrays.uniform(rng, value.dtype, 1)[0] * value.dtype.type(
                rng.random() < 0.8
            )
    return type(problem)(problem.routine, values, problem.depth)


def batched(rng, routine, suffix):
    is_strided = suffix == "StridedBatched"
    for sizes, count in [(small_sizes, 1), (small_sizes, 5), (small_sizes, 40), (large_sizes, 3)]:
        options = rng.choice(routine.all_options())
        first = make_problem(rng, routine, **options, **sizes(rng, routine))
        problems = [variation(rng, first, is_strided) for _ in range(count)]
        values = {}
        for name, value in first.values.items():
            values[name] = value
            if isinstance(value, Array):
                values[name], stride = joined(rng, problems, name, is_strided)
                values |= {name + "_stride": stride} if is_strided else {}
            elif isinstance(value, np.inexact) and not is_strided:
                values[name] = np.array([problem.values[name] for problem in problems])
        (output,) = routine.written
        expected = np.concatenate([cblas.answers(problem)[output] for problem in problems])
        symbol = f"CLBlast{routine.precision}{routine.name}{suffix}"
        clblast.check(queue, symbol, values | {"count": count}, {output: expected}, first.depth)


# Channels, then the height and width of the image, kernel, padding, stride and dilation.
CONVOLUTIONS = [
    (1, 1, 1, 1, 1, 0, 0, 1, 1, 1, 1),
    (3, 9, 14, 3, 2, 1, 2, 2, 1, 1, 3),
    (2, 8, 7, 2, 3, 0, 3, 4, 2, 2, 2),
    (2, 2, 3, 4, 5, 0, 0, 1, 1, 1, 1),
    (4, 50, 41, 3, 3, 1, 1, 1, 1, 1, 1),
]


def pixels(mode, channels, *axes):
    """For each element of the columns, its pixel, or one past the last if it is in the padding."""
    taps = []
    for image, kernel, padding, stride, dilation in (axes[0::2], axes[1::2]):
        count = max(image + 2 * padding - dilation * (kernel - 1) - 1, 0) // stride + 1
        order = np.arange(kernel)[:: -1 if mode == 152 else 1]
        taps.append(order[:, None] * dilation + np.arange(count) * stride - padding)
    row, column = taps[0][:, None, :, None], taps[1][None, :, None, :]
    height, width = axes[:2]
    pixel = np.arange(channels).reshape(-1, 1, 1, 1, 1) * height * width + row * width + column
    is_inside = (row >= 0) & (row < height) & (column >= 0) & (column < width)
    pixel = np.where(is_inside, pixel, channels * height * width)
    return pixel.reshape(channels * axes[2] * axes[3], -1)


def convolution(rng, precision, name):
    for shape, mode in ((shape, mode) for shape in CONVOLUTIONS for mode in (151, 152)):
        dtype, pixel, size = TYPES[precision], pixels(mode, *shape), int(np.prod(shape[:3]))
        values = dict(enumerate((mode, *shape)))
        count, kernels = (3, 5) if name == "convgemm" else (1, 1)
        image, columns = block(rng, dtype, count * size), block(rng, dtype, pixel.size)
        padded = np.pad(widened(image.values).reshape(count, size), ((0, 0), (0, 1)))
        if name == "im2col":
            values |= {"image": image, "out": columns}
            expected = padded[0, pixel]
        elif name == "col2im":
            values |= {"columns": columns, "out": image}
            np.add.at(padded[0], pixel.ravel(), widened(columns.values))
            expected = padded[0, :-1]
        else:
            weights = block(rng, dtype, kernels * len(pixel))
            expected = widened(weights.values).reshape(kernels, -1) @ padded[:, pixel]
            values |= {"kernels": kernels, "count": count, "image": image, "weights": weights}
            values["out"] = block(rng, dtype, expected.size)
        clblast.check(
            queue, f"CLBlast{precision}{name}", values, {"out": expected.ravel()}, len(pixel)
        )


def temp_buffer_size(_, precision):
    size, symbol = c_size_t(7), f"CLBlast{precision}GemmTempBufferSize"
    words = map(c_size_t, (102, 111, 111, 900, 900, 900, 0, 900, 0, 900, 0, 900))
    status = getattr(clblast.library, symbol)(*words, byref(queue.handle), byref(size))
    assert (status, size.value) == (0, 0)


ROTG = [(3, 4), (4, -3), (-4, 3), (0, 2), (-2, 0), (0, 0), (1e30, 2e30), (1e-30, -2e-30)]
ROTMG = [(2, 3, 5, 0.5), (2, 3, 0.5, 5), (-1, 1, 1, 1), (1, 0, 1, 1), (1, -2, 1, 3)]
ROTMG += [
    (1e-10, 2e-2, 1e5, 10),
    (4e10, 2e-2, 1e-5, 10),
    (2e-10, 4e-2, 1e5, 10),
    (2e10, 4e-2, 1e-5, 10),
]

for (precision, name), routine in ROUTINES.items():
    add(Small, precision + name, small, routine)
    add(Large, precision + name, large, routine)
for precision in "SD":
    add(Extras, precision + "rotg", rotation, precision, "rotg", ROTG)
    add(Extras, precision + "rotmg", rotation, precision, "rotmg", ROTMG)
for precision in TYPES:
    for name, suffix in (("axpy", "Batched"), ("gemm", "Batched"), ("gemm", "StridedBatched")):
        add(Extras, precision + name + suffix, batched, ROUTINES[precision, name], suffix)
    for name in ("im2col", "col2im") + (("convgemm",) if precision in "SDH" else ()):
        add(Extras, precision + name, convolution, precision, name)
    add(Extras, precision + "GemmTempBufferSize", temp_buffer_size, precision)

if __name__ == "__main__":
    unittest.main()
