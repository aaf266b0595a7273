"""Random BLAS arrays in which every element that a routine must not touch is poisoned."""

from dataclasses import dataclass

import numpy as np

TYPES = {"S": np.float32, "D": np.float64, "C": np.complex64, "Z": np.complex128, "H": np.float16}
ROW_MAJOR, COLUMN_MAJOR = 101, 102
PLAIN, TRANSPOSED, ADJOINT = 111, 112, 113
UPPER, LOWER = 121, 122
STORED, UNIT = 131, 132
LEFT, RIGHT = 141, 142


def real_type(dtype):
    return np.finfo(dtype).dtype.type


def widened(values):
    return values.astype(np.complex128 if np.iscomplexobj(values) else np.float64)


def uniform(rng, dtype, count):
    values = rng.uniform(-1, 1, count)
    if np.issubdtype(dtype, np.complexfloating):
        values = values + 1j * rng.uniform(-1, 1, count)
    return values.astype(dtype)


@dataclass
class Array:
    data: np.ndarray
    offset: int
    step: int | None  # The increment or the leading dimension.
    places: np.ndarray  # Of the elements that count, in `data`. A vector's are in their order.

    @property
    def values(self):
        return self.data[self.places]

    def copy(self, convert=np.copy):
        return Array(convert(self.data), self.offset, self.step, self.places)


def poisoned(rng, dtype, places, step=None, is_tight=None):
    """Half of all arrays start and end with their buffer, to try the checks of its size."""
    is_tight = rng.integers(2) if is_tight is None else is_tight
    offset, tail = (0, 0) if is_tight else (int(rng.integers(1, 9)), 5)
    places = np.asarray(places) + offset
    if np.issubdtype(dtype, np.integer):
        return Array(np.full(places.max() + 1 + tail, 0xDEAD, dtype), offset, step, places)
    # Each NaN has its own payload, so that one that is moved or computed with is seen to differ.
    data = np.full(places.max() + 1 + tail, np.nan, dtype)
    parts = data.view(real_type(dtype))
    bits = parts.view(f"u{parts.itemsize}")
    parts[:] = np.nan
    bits |= rng.integers(1, 256, bits.size, bits.dtype)
    data[places] = uniform(rng, dtype, places.size)
    return Array(data, offset, step, places)


def block(rng, dtype, size):
    return poisoned(rng, dtype, np.arange(size))


def vector(rng, dtype, size, increment):
    places = np.arange(size) * abs(increment)
    return poisoned(rng, dtype, places if increment > 0 else places[::-1], increment)


def matrix(rng, dtype, shape, layout, storage="dense", band=None, gap=0):
    """`band` is the diagonals below and above. Returns the array and its diagonal's places."""
    rows, columns = shape
    below, above = band or shape
    if layout == ROW_MAJOR:
        rows, columns, below, above = columns, rows, above, below
    j, i = np.ogrid[:columns, :rows]
    j, i = np.nonzero((i - j <= below) & (j - i <= above))
    if storage == "packed":
        leading, places, end = None, np.arange(i.size), i.size
    elif storage == "banded":
        leading = below + above + 1 + gap
        places, end = j * leading + above + i - j, leading * columns - gap
    else:
        leading = rows + gap
        places, end = j * leading + i, leading * columns - gap
    # The buffer has to hold the whole of a band's last column.
    array = poisoned(rng, dtype, np.append(places, end - 1), leading)
    array.places = array.places[:-1]
    if places.max() != end - 1:
        array.data[array.offset + end - 1] = np.nan
    return array, array.places[i == j]


def assert_matches(name, actual, before, expected, depth):
    """`depth` is the length of the sums. `expected` is None if the array is only read."""
    untouched = np.ones(actual.size, bool)
    if expected is not None:
        untouched[before.places] = False
    if actual[untouched].tobytes() != before.data[untouched].tobytes():
        raise AssertionError(f"{name}: something that must be left alone has changed")
    if expected is None:
        return
    actual = actual[before.places]
    bound = 0
    if not np.issubdtype(actual.dtype, np.integer):
        stored = float(np.finfo(actual.dtype).eps)
        summed = min(stored, float(np.finfo(np.float32).eps))
        largest = np.nanmax(np.abs(expected), initial=0)
        bound = summed * (depth + 8 + np.sqrt(depth) * largest) + 2 * stored * largest
    are_both_nan = np.isnan(expected) & np.isnan(actual)
    wrong = np.flatnonzero(~((np.abs(widened(actual) - expected) <= bound) | are_both_nan))
    if wrong.size:
        first = wrong[0]
        raise AssertionError(
            f"{name}: {wrong.size} of {actual.size} are wrong; number {first} is {actual[first]}, "
            f"not {expected[first]} within {bound:.2g}"
        )
