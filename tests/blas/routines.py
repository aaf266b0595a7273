"""The BLAS routines' parameters, and random problems for them."""

import itertools
from dataclasses import dataclass

import arrays
import numpy as np
from arrays import ADJOINT, LEFT, PLAIN, TRANSPOSED, TYPES, UNIT, UPPER

# Names with their precisions, and parameters. A star marks what is written, and r a real scalar.
VECTORS = {
    "swap:SDCZH": "n *x *y",
    "scal:SDCZH": "n alpha *x",
    "copy:SDCZH": "n x *y",
    "axpy:SDCZH": "n alpha x *y",
    "rot:SD": "n *x *y ralpha rbeta",
    "rotm:SD": "n *x *y param",
    "had:SDCZH": "n alpha x y beta *z",
    "dot:SDH dotu:CZ dotc:CZ": "n *result x y",
    "nrm2:SDCZH asum:SDCZH sum:SDCZH": "n *result x",
    "amax:SDCZH amin:SDCZH max:SDCZH min:SDCZH": "n *index x",
}
LEVEL2 = {
    "gemv:SDCZH": "layout transa m n alpha a x beta *y",
    "gbmv:SDCZH": "layout transa m n kl ku alpha a x beta *y",
    "symv:SDH hemv:CZ spmv:SDH hpmv:CZ": "layout uplo n alpha a x beta *y",
    "sbmv:SDH hbmv:CZ": "layout uplo n k alpha a x beta *y",
    "trmv:SDCZH tpmv:SDCZH trsv:SDCZ tpsv:SDCZ": "layout uplo transa diag n a *x",
    "tbmv:SDCZH tbsv:SDCZ": "layout uplo transa diag n k a *x",
    "ger:SDH geru:CZ gerc:CZ": "layout m n alpha x y *a",
    "syr:SDH spr:SDH her:CZ hpr:CZ": "layout uplo n ralpha x *a",
    "syr2:SDH spr2:SDH her2:CZ hpr2:CZ": "layout uplo n alpha x y *a",
}
LEVEL3 = {
    "gemm:SDCZH gemmWithTempBuffer:SDCZH": "layout transa transb m n k alpha a b beta *c",
    "symm:SDCZH hemm:CZ": "layout side uplo m n alpha a b beta *c",
    "syrk:SDCZH": "layout uplo transa n k alpha a beta *c",
    "herk:CZ": "layout uplo transa n k ralpha a rbeta *c",
    "syr2k:SDCZH": "layout uplo transa n k alpha a b beta *c",
    "her2k:CZ": "layout uplo transa n k alpha a b rbeta *c",
    "trmm:SDCZH trsm:SDCZ": "layout side uplo transa diag m n alpha a *b",
    "omatcopy:SDCZH": "layout transa m n alpha a *b",
}
OPTIONS = {
    "layout": (101, 102),
    "transa": (111, 112, 113),
    "transb": (111, 112, 113),
    "uplo": (121, 122),
    "diag": (131, 132),
    "side": (141, 142),
}


@dataclass
class Routine:
    name: str
    precision: str
    level: int
    parameters: list[str]
    written: list[str]

    @property
    def dtype(self):
        return TYPES[self.precision]

    @property
    def storage(self):
        if self.level != 2:
            return "dense"
        return {"b": "banded", "p": "packed"}.get(self.name[1], "dense")

    def all_options(self):
        choices = {name: OPTIONS[name] for name in self.parameters if name in OPTIONS}
        if self.name.endswith("k") and self.precision in "CZ":
            choices["transa"] = (PLAIN, ADJOINT if self.name[0] == "h" else TRANSPOSED)
        return [
            dict(zip(choices, row, strict=True)) for row in itertools.product(*choices.values())
        ]


ROUTINES = {
    (precision, name): Routine(
        name,
        precision,
        level,
        parameters.replace("*", "").split(),
        [word[1:] for word in parameters.split() if word[0] == "*"],
    )
    for level, table in enumerate((VECTORS, LEVEL2, LEVEL3), 1)
    for names, parameters in table.items()
    for name, precisions in (word.split(":") for word in names.split())
    for precision in precisions
}


@dataclass
class Problem:
    routine: Routine
    values: dict  # By parameter, in their order: integers, NumPy scalars and arrays.
    depth: float = 1

    def __str__(self):
        shown = {
            name: f"<offset {value.offset}, step {value.step}>"
            if isinstance(value, arrays.Array)
            else value
            for name, value in self.values.items()
        }
        return f"{self.routine.precision}{self.routine.name} {shown}"


def shapes_of(routine, values):
    """As stored, and which matrix is the one that is not general."""
    m, n, k = (values.get(size) for size in "mnk")

    def turned(option, *shape):
        return shape if values.get(option, PLAIN) == PLAIN else shape[::-1]

    if routine.level == 1:
        return dict.fromkeys("xyz", n), None
    if routine.level == 2:
        y, x = turned("transa", m or n, n)
        x, y = (y, x) if routine.name.startswith("ger") else (x, y)
        return {"a": (m or n, n), "x": x, "y": y}, "a" if m is None else None
    if "side" in values:
        order = m if values["side"] == LEFT else n
        return {"a": (order, order), "b": (m, n), "c": (m, n)}, "a"
    if "uplo" in values:
        return {"a": turned("transa", n, k), "b": turned("transa", n, k), "c": (n, n)}, "c"
    if k is None:
        return {"a": (m, n), "b": turned("transa", m, n)}, None
    return {"a": turned("transa", m, k), "b": turned("transb", k, n), "c": (m, n)}, None


def make_matrix(rng, routine, values, shape, is_special):
    band = (values["kl"], values["ku"]) if "kl" in values else None
    if is_special:
        width = values["k"] if routine.storage == "banded" else shape[0]
        band = (0, width) if values["uplo"] == UPPER else (width, 0)
    gap = int(rng.choice([0, 3]))
    array, diagonal = arrays.matrix(
        rng, routine.dtype, shape, values["layout"], routine.storage, band, gap
    )
    if is_special and routine.name[0] == "h":
        array.data.imag[diagonal] = np.nan
    if is_special and routine.name[0] == "t" and routine.name[2] == "s":
        array.data[array.places] /= min(max(band), shape[0]) + 1  # This keeps it well conditioned.
        array.data[diagonal] += 2
    if is_special and values.get("diag") == UNIT:
        array.data[diagonal] = np.nan
    return array


def make_problem(rng, routine, **given):
    """`given` has the options and sizes, and may have scalars and increments, such as `incx`."""
    values = {name: given.get(name) for name in routine.parameters}
    shapes, special = shapes_of(routine, values)
    dtype = routine.dtype
    for name in routine.parameters:
        if name.endswith(("alpha", "beta")):
            kind = arrays.real_type(dtype) if name[0] == "r" else dtype
            chosen = given.get(name.removeprefix("r"))
            values[name] = arrays.uniform(rng, kind, 1)[0] if chosen is None else kind(chosen)
        elif name in ("x", "y", "z"):
            increment = given.get("inc" + name) or int(rng.choice([1, 1, -1, 2, -3]))
            values[name] = arrays.vector(rng, dtype, shapes[name], increment)
        elif name in ("a", "b", "c"):
            values[name] = make_matrix(rng, routine, values, shapes[name], name == special)
        elif name in ("result", "index"):
            values[name] = arrays.block(rng, np.uint32 if name == "index" else dtype, 1)
        elif name == "param":
            values[name] = arrays.block(rng, dtype, 5)
            values[name].data[values[name].offset] = given.get("flag", rng.integers(-2, 2))
    return Problem(routine, values, depth_of(routine, values))


def depth_of(routine, values):
    if routine.level == 1:
        return values["n"] if "result" in values else 1
    if routine.name == "omatcopy" or "a" in routine.written:
        return 1
    longest = (
        values["k"]
        if routine.level == 3 and "k" in values
        else max(values.get("m", 0), values["n"])
    )
    return np.sqrt(longest) if routine.name[0] == "t" and routine.name[2] == "s" else 2 * longest


def small_sizes(rng, routine):
    """Around the kernels' vector widths and blocks."""
    choices = [1, 2, 7, 16, 33, 70] if routine.level > 1 else [1, 2, 7, 64, 257, 2049]
    sizes = {name: int(rng.choice(choices)) for name in "mnk"}
    if routine.storage == "banded":
        sizes |= {name: int(rng.choice([0, 1, 5, 80])) for name in ("k", "kl", "ku")}
    return sizes


def large_sizes(rng, routine):
    """More than two tiles of the result each way, so that three members all get some."""
    if routine.level == 1:
        return {"n": int(rng.integers(6200, 9000))}
    sizes = {name: int(rng.integers(520, 600)) for name in "mn"}
    return sizes | {name: int(rng.integers(20, 70)) for name in ("k", "kl", "ku")}
