"""ViennaCL's vectors, dense and sparse matrices and solvers, against plain loops."""

from application import ApplicationTest


class ViennaCL(ApplicationTest):
    def check(self, suite: str, *splits: str) -> None:
        self.launch(self.cpp_client("viennacl"), f"--gtest_filter={suite}.*", splits=splits)

    def test_vectors(self) -> None:
        self.check("Vectors", "avbv_cpu_cpu", "inner_prod1")

    def test_dense_matrices(self) -> None:
        self.check("DenseMatrices", "vec_mul", "_prod_TN", "lower_solve")

    def test_sparse_matrices(self) -> None:
        self.check("SparseMatrices", "vec_mul", "cg_csr_prod", "cg_vector_update")
