"""clFFT's transforms against NumPy's."""

from application import ApplicationTest


class ClFFT(ApplicationTest):
    def test_transforms_of_one_kernel(self) -> None:
        self.launch(*self.python_client("clfft", "OneKernel"), splits=["fft_fwd", "fft_back"])

    def test_transforms_of_several_kernels(self) -> None:
        self.launch(*self.python_client("clfft", "SeveralKernels"), splits=["transpose_gcn"])
