"""PyOpenCL's library against NumPy. tests/programs has plain arithmetic, sums and scans."""

from application import ApplicationTest


class PyOpenCL(ApplicationTest):
    def check(self, suite: str, *splits: str) -> None:
        self.launch(*self.python_client("pyopencl_library", suite), splits=splits)

    def test_arrays(self) -> None:
        self.check("Arrays", "exp_kernel", "divide", "take", "reduce_kernel_stage1")

    def test_scans(self) -> None:
        self.check("Scans", "scan_lev1", "scan_final_update")

    def test_sorts(self) -> None:
        self.check("Sorts", "scan_lev1", "run")

    def test_random_numbers(self) -> None:
        self.check("Random", "rng_gen_philox4x32_uniform", "rng_gen_threefry4x32_normal")
