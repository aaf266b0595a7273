"""OpenCV's UMat against its own CPU code.

OpenCV falls back to that code in silence, so each test names the kernels that must have run.
"""

from application import ApplicationTest


class OpenCV(ApplicationTest):
    def check(self, suite: str, splits: str, runs: str = "") -> None:
        self.launch(
            *self.python_client("opencv_umat", suite),
            runs=runs.split(),
            splits=splits.split(),
            OPENCV_OPENCL_RAISE_ERROR="1",
        )

    def test_arithmetic(self) -> None:
        self.check("Arithmetic", "KF reduce minmaxloc gemm fft_multi_radix_rows")

    def test_filters(self) -> None:
        kernels = "row_filter col_filter boxFilter medianFilter5 bilateral morph pyrDown"
        self.check("Filters", kernels)

    def test_geometry_and_colour(self) -> None:
        self.check("GeometryAndColour", "resizeLN warpAffine", runs="RGB2HSV transpose")

    def test_analysis(self) -> None:
        others = "calculate_histogram integral_sum_rows stage2_hysteresis corner"
        self.check("Analysis", "lkSparse", runs=others)
