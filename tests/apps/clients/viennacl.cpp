// ViennaCL on the default OpenCL device, against plain loops. Inputs are small integers, so sums
// and products are exact in any order.
#define VIENNACL_WITH_OPENCL
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS

#include <gmock/gmock.h>

#include <map>
#include <numeric>
#include <random>
#include <vector>
#include <viennacl/compressed_matrix.hpp>
#include <viennacl/coordinate_matrix.hpp>
#include <viennacl/hyb_matrix.hpp>
#include <viennacl/linalg/cg.hpp>
#include <viennacl/linalg/inner_prod.hpp>
#include <viennacl/linalg/lu.hpp>
#include <viennacl/linalg/norm_inf.hpp>
#include <viennacl/linalg/prod.hpp>
#include <viennacl/matrix.hpp>
#include <viennacl/vector.hpp>

namespace {

namespace linalg = viennacl::linalg;
using testing::DoubleNear;
using testing::Pointwise;

using Vector = std::vector<double>;
using Dense = std::vector<Vector>;
using Sparse = std::vector<std::map<unsigned, double>>;

Vector random_vector(size_t size) {
    static std::mt19937 engine(1);
    Vector values(size);
    for (double& value : values) value = std::uniform_int_distribution(-9, 9)(engine);
    return values;
}

Dense random_matrix(size_t rows, size_t columns) {
    Dense matrix(rows);
    for (Vector& row : matrix) row = random_vector(columns);
    return matrix;
}

/// The five-point Laplacian of a square grid.
Sparse laplacian(unsigned side) {
    Sparse matrix(side * side);
    for (unsigned row = 0; row < matrix.size(); ++row) {
        matrix[row][row] = 4;
        if (row % side > 0) matrix[row][row - 1] = matrix[row - 1][row] = -1;
        if (row >= side) matrix[row][row - side] = matrix[row - side][row] = -1;
    }
    return matrix;
}

double dot(const Vector& x, const Vector& y) {
    return std::inner_product(x.begin(), x.end(), y.begin(), 0.0);
}

double dot(const Sparse::value_type& row, const Vector& x) {
    double sum = 0;
    for (const auto& [column, value] : row) sum += value * x[column];
    return sum;
}

template <class Matrix>
Vector times(const Matrix& matrix, const Vector& x) {
    Vector product;
    for (const auto& row : matrix) product.push_back(dot(row, x));
    return product;
}

viennacl::vector<double> on_device(const Vector& values) {
    viennacl::vector<double> vector(values.size());
    viennacl::copy(values, vector);
    return vector;
}

viennacl::matrix<double> on_device(const Dense& values) {
    viennacl::matrix<double> matrix(values.size(), values[0].size());
    viennacl::copy(values, matrix);
    return matrix;
}

Vector on_host(const viennacl::vector<double>& vector) {
    Vector values(vector.size());
    viennacl::copy(vector, values);
    return values;
}

TEST(Vectors, CombineAndReduce) {
    const Vector x = random_vector(100'003);
    Vector y = random_vector(x.size());
    y[77'777] = -50;
    const auto device_x = on_device(x);
    auto device_y = on_device(y);

    device_y = 2.0 * device_x - 3.0 * device_y;
    for (size_t i = 0; i < x.size(); ++i) y[i] = 2 * x[i] - 3 * y[i];
    EXPECT_EQ(on_host(device_y), y);
    EXPECT_EQ(double(linalg::inner_prod(device_x, device_y)), dot(x, y));
    EXPECT_EQ(double(linalg::norm_inf(device_y)), y[77'777]);
}

TEST(DenseMatrices, MultiplyAVector) {
    const Dense a = random_matrix(301, 199);
    const Vector x = random_vector(199);
    EXPECT_EQ(on_host(linalg::prod(on_device(a), on_device(x))), times(a, x));
}

TEST(DenseMatrices, MultiplyEachOther) {
    const Dense a = random_matrix(301, 199);
    const Dense b = random_matrix(150, 199);
    const viennacl::matrix<double> product = linalg::prod(on_device(a), trans(on_device(b)));
    Dense rows(a.size(), Vector(b.size()));
    viennacl::copy(product, rows);
    for (size_t row = 0; row < a.size(); ++row) ASSERT_EQ(rows[row], times(b, a[row])) << row;
}

TEST(DenseMatrices, SolveByLuFactors) {
    Dense a = random_matrix(100, 100);
    for (size_t i = 0; i < a.size(); ++i) a[i][i] = 1000;  // ViennaCL does not pivot.
    const Vector x = random_vector(a.size());
    auto factors = on_device(a);
    auto solution = on_device(times(a, x));
    linalg::lu_factorize(factors);
    linalg::lu_substitute(factors, solution);
    EXPECT_THAT(on_host(solution), Pointwise(DoubleNear(1e-11), x));
}

template <class Format>
Vector product_in(const Sparse& a, const Vector& x) {
    Format matrix;
    viennacl::copy(a, matrix);
    return on_host(linalg::prod(matrix, on_device(x)));
}

TEST(SparseMatrices, MultiplyAVectorInEachFormat) {
    Sparse a = laplacian(70);
    for (unsigned column = 0; column < a.size(); column += 2) a[1234][column] = 1;
    const Vector x = random_vector(a.size());
    EXPECT_EQ(product_in<viennacl::compressed_matrix<double>>(a, x), times(a, x));
    EXPECT_EQ(product_in<viennacl::coordinate_matrix<double>>(a, x), times(a, x));
    EXPECT_EQ(product_in<viennacl::hyb_matrix<double>>(a, x), times(a, x));
}

TEST(SparseMatrices, SolveByConjugateGradients) {
    const Sparse a = laplacian(40);
    const Vector x = random_vector(a.size());
    viennacl::compressed_matrix<double> matrix;
    viennacl::copy(a, matrix);
    const auto solution = linalg::solve(matrix, on_device(times(a, x)), linalg::cg_tag(1e-12, 500));
    EXPECT_THAT(on_host(solution), Pointwise(DoubleNear(1e-8), x));
}

}  // namespace
