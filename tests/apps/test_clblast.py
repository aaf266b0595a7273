"""CLBlast's own test programs, which compare every precision with the system's BLAS."""

import re

from application import ApplicationTest

COLOUR = re.compile(r"\x1b\[\d+m")
REAL, COMPLEX = "SDH", "CZ"


class CLBlast(ApplicationTest):
    def check(self, routine: str, precisions: str, *splits: str) -> None:
        output = COLOUR.sub("", self.launch(f"clblast_test_x{routine}", splits=splits))
        reports = output.split("* Starting tests for the '")[1:]
        self.assertEqual({report[0] for report in reports}, set(precisions), output)
        for report in reports:
            self.assertRegex(report, r"\n +[1-9]\d* test\(s\) passed\n")
            self.assertRegex(report, r"\n +0 test\(s\) failed\n")

    def test_level_1_axpy(self) -> None:
        self.check("axpy", REAL + COMPLEX, "Xaxpy")

    def test_level_1_dot(self) -> None:
        self.check("dot", REAL, "Xdot")

    def test_level_1_nrm2(self) -> None:
        self.check("nrm2", REAL, "Xnrm2")

    def test_level_2_gemv(self) -> None:
        self.check("gemv", REAL + COMPLEX)

    def test_level_2_ger(self) -> None:
        self.check("ger", REAL)

    def test_level_2_her2(self) -> None:
        self.check("her2", COMPLEX)

    def test_level_2_trsv(self) -> None:
        self.check("trsv", "SD" + COMPLEX)

    def test_level_3_gemm(self) -> None:
        self.check("gemm", REAL + COMPLEX)

    def test_level_3_syrk(self) -> None:
        self.check("syrk", REAL + COMPLEX)

    def test_level_3_trsm(self) -> None:
        self.check("trsm", "SD" + COMPLEX)

    def test_extra_omatcopy(self) -> None:
        self.check("omatcopy", REAL + COMPLEX)

    def test_extra_im2col(self) -> None:
        self.check("im2col", REAL + COMPLEX)
