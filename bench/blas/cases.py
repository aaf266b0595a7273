"""What the BLAS benchmark runs, and how each result is checked."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

Array = Any
TYPES = {"H": np.float16, "S": np.float32, "D": np.float64}
TOLERANCES = {"H": 2e-3, "S": 1e-4, "D": 1e-12}


@dataclass(frozen=True)
class Case:
    """Matrices are column-major, and none is transposed but in `gemv_t`. Triangles are lower."""

    routine: str
    precision: str
    m: int
    n: int = 1
    k: int = 1
    batch: int = 1

    @property
    def name(self) -> str:
        sizes = {"gemm": (self.m, self.n, self.k), "gemv": (self.m, self.n)}
        text = "x".join(map(str, sizes.get(self.routine[:4], (self.m,))))
        return f"{self.precision}{self.routine.upper()} {text}" + f" x{self.batch}" * (
            self.batch > 1
        )

    @property
    def flops(self) -> float:
        return self.m * self.n * self.k * self.batch * (1 if self.routine in TRIANGULAR else 2)

    def arrays(self) -> list[Array]:
        """In the order of the routine's parameters. The result is the last."""
        m, n, k = self.m, self.n, self.k
        counts = {
            "gemm": (m * k * self.batch, k * n * self.batch, m * n * self.batch),
            "syrk": (m * k, m * m),
            "trmm": (m * m, m * n),
            "trsm": (m * m, m * n),
            "gemv": (m * n, n, m),
            "gemv_t": (m * n, m, n),
            "axpy": (m, m),
            "dot": (m, m, 1),
            "nrm2": (m, 1),
        }[self.routine]
        pool = normal_numbers(self.precision)
        arrays = [np.resize(pool[1000 * i :], count) for i, count in enumerate(counts)]
        if self.routine in ("trmm", "trsm"):
            # Near the identity, so that repeats neither overflow nor vanish.
            arrays[0] *= 1 / m
            arrays[0][:: m + 1] = 1
        return arrays

    def is_right(self, before: list[Array], result: Array) -> bool:
        """Compares a seeded sample of the result with double precision."""
        random = np.random.default_rng(1)
        for _ in range(1 if self.routine in ("dot", "nrm2") else 24):
            i, j, entry = (int(random.integers(size)) for size in (self.m, self.n, self.batch))
            actual, left, right = self.sample(before, result, i, j, entry)
            left, right = left.astype(np.float64), right.astype(np.float64)
            expected = left @ right
            scale = abs(expected) + np.sqrt(np.square(left * right).sum())
            if not abs(actual - expected) <= TOLERANCES[self.precision] * scale:
                return False
        return True

    def sample(
        self, before: list[Array], result: Array, i: int, j: int, entry: int
    ) -> tuple[float, Array, Array]:
        """A number that should be the dot product of two vectors."""
        m, n, k = self.m, self.n, self.k
        a, b = before[0], before[1]

        def matrix(values: Array, rows: int, columns: int) -> Array:
            return values.reshape(-1, columns, rows)[entry].T

        def solved() -> tuple[float, Array, Array]:
            return b[i + j * m], matrix(a, m, m)[i, : i + 1], matrix(result, m, n)[: i + 1, j]

        low, high = max(i, j), min(i, j)
        samples: dict[str, Callable[[], tuple[float, Array, Array]]] = {
            "gemm": lambda: (matrix(result, m, n)[i, j], matrix(a, m, k)[i], matrix(b, k, n)[:, j]),
            "syrk": lambda: (result[low + high * m], a[low::m], a[high::m]),
            "trmm": lambda: (result[i + j * m], a[i::m][: i + 1], b[j * m :][: i + 1]),
            "trsm": solved,
            "gemv": lambda: (result[i], a[i::m], b),
            "gemv_t": lambda: (result[j], matrix(a, m, n)[:, j], b),
            "axpy": lambda: (result[i], np.array([a[i], b[i]]), np.ones(2)),
            "dot": lambda: (result[0], a, b),
            "nrm2": lambda: (float(result[0]) ** 2, a, a),
        }
        return samples[self.routine]()


TRIANGULAR = ("syrk", "trmm", "trsm")


@cache
def normal_numbers(precision: str) -> Array:
    return np.random.default_rng(0).standard_normal(4_000_037).astype(TYPES[precision])


def cubes(routines: tuple[str, ...], precisions: str, sides: tuple[int, ...]) -> list[Case]:
    return [Case(r, p, n, n, n) for r in routines for p in precisions for n in sides]


SWEEP = [
    *((n, n, n, 1) for n in (64, 256, 512, 1024, 2048, 4096)),
    *((n, n, n, 1) for n in (127, 777, 1531, 3001)),
    (4096, 16, 4096, 1),
    (32, 8192, 2048, 1),
    (8192, 128, 1024, 1),
    (4096, 4096, 32, 1),
    (64, 64, 65536, 1),
    (16, 16, 16, 8192),
    (32, 32, 32, 4096),
    (100, 100, 100, 512),
    (256, 256, 256, 64),
    (1024, 1024, 64, 16),
]

# Each suite has its peer, or none to be set against Yoke's own GEMM.
SUITES: dict[str, tuple[str | None, list[Case]]] = {
    "gemm": ("cublas", cubes(("gemm",), "SDH", (4096, 8192))),
    "memory": (
        "cublas",
        [Case(r, p, 1 << 26) for r in ("axpy", "dot", "nrm2") for p in "SD"]
        + [Case(r, p, 8192, 8192) for r in ("gemv", "gemv_t") for p in "SD"],
    ),
    "triangular": (None, cubes(TRIANGULAR, "SD", (4096, 8192))),
    "sweep": ("clblast", [Case("gemm", p, *shape) for p in "SD" for shape in SWEEP]),
    "cpu": ("openblas", cubes(("gemm",), "SD", (2048,))),
    "cpu-triangular": (None, cubes(TRIANGULAR, "SD", (2048,))),
    "pair": ("one-member", cubes(("gemm",), "SD", (2048, 4096))),
}
