"""The C API on one member, split over several, and on another platform.

BLAS_TEST_MEMBER, BLAS_TEST_MEMBERS and BLAS_TEST_REFERENCE choose the one member, the several,
and the reference libblas.so.3. Only `OnAnotherPlatform` needs more than that, NumPy and a loader.
"""

import sys

from places import HERE, ONE_MEMBER, POCL, SPLIT, ProgramTest

ROUTINES = (sys.executable, "-B", HERE / "check_routines.py")
EDGES = (sys.executable, "-B", HERE / "check_edges.py")
SERIAL_KERNELS = {"blas_rotg", "blas_rotmg", "blas_total"}


class EveryRoutine:
    def check(self, members, *groups):
        chosen = (f"-ktest_{precision}" for precision in self.precisions)
        return self.on_yoke(members, *ROUTINES, *chosen, *groups)[1:]

    def test_on_one_member(self):
        _, kernels = self.check(ONE_MEMBER)
        self.assertIn("blas_gemm", kernels)

    def test_split(self):
        members, kernels = self.check(SPLIT, "Large")
        self.assertGreater(len(members), 1)
        for member in members:
            self.assertGreater(member["groups"], 0, member)
        for name, kernel in kernels.items():
            self.assertIn(kernel["whole_reason"], ("", "it has one work-group"), kernel)
            self.assertTrue(kernel["split_launches"] or name in SERIAL_KERNELS, kernel)

    def test_extras_split(self):
        _, kernels = self.check(SPLIT, "Extras")
        for name in ("blas_axpy", "blas_gemm", "blas_im2col", "blas_col2im"):
            self.assertGreater(kernels[name]["split_launches"], 0, kernels[name])


class Real(EveryRoutine, ProgramTest):
    precisions = "SDH"


class Complex(EveryRoutine, ProgramTest):
    precisions = "CZ"


class Edges(ProgramTest):
    def test_pitfalls_and_refusals_on_one_member(self):
        self.on_yoke(ONE_MEMBER, *EDGES)

    def test_pitfalls_split(self):
        _, _, kernels = self.on_yoke(SPLIT, *EDGES, "Pitfalls")
        for name in ("amax", "amin", "max", "min", "nrm2", "gemv", "gemm"):
            self.assertGreater(kernels[f"blas_{name}"]["split_launches"], 0, name)


class OnAnotherPlatform(ProgramTest):
    def test_a_sample_matches_the_reference_on_pocl(self):
        names = ("Saxpy", "Dnrm2", "Camax", "Sgemv", "Zhpmv", "Dtbsv", "Sgemm", "Hgemm", "Dtrsm")
        self.on_driver(POCL, *ROUTINES, *(f"Large.test_{name}" for name in names))
