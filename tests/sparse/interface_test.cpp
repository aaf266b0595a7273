// Hand-worked cases through the typed and the C interface, and refusals.

#include <gmock/gmock.h>
#include <yoke/sparse.h>

#include <yoke/sparse.hpp>

#include "tests/sparse/samples.hpp"

namespace yoke::sparse::test {
namespace {

using enum Precision;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

// [1 0 2; 0 0 0; 0 3 4], with its first row out of order and its last entry in two halves.
const std::int64_t starts[] = {0, 2, 2, 5};
const std::int32_t columns[] = {2, 0, 1, 2, 2};
const std::vector<double> values{2, 1, 3, 2, 2};

TEST(Typed, CsrMayBeOutOfOrderWithDuplicates) {
    auto a = Matrix<double>::from_csr(queue(), 3, 3, starts, columns, values);
    EXPECT_EQ(a.report().entries, 4);
    const auto memory = buffer_of({1, 10, 100, 7, 7, 7}, f64);
    const blas::Vector<double> x(memory.get(), 3), backwards(memory.get(), 3, 3, -1);
    a.multiply(queue(), 2, x, 1, backwards);
    EXPECT_THAT(contents(memory, 6, f64), ElementsAre(1., 10., 100., 867., 7., 409.));
    a.update_values(starts, columns, std::vector<double>(5, 1));
    a.multiply(queue(), 1, x, 0, backwards);
    EXPECT_THAT(contents(memory, 6, f64), ElementsAre(1., 10., 100., 210., 0., 101.));
}

TEST(Typed, BadArgumentsAreNamed) {
    const auto refusal = [](const char* text) { return ThrowsMessage<Error>(HasSubstr(text)); };
    EXPECT_THAT([] { Matrix<double>::from_csr(queue(), 3, 2, starts, columns, values); },
                refusal("matrix: column: entry 0 lies outside the matrix"));
    const std::int32_t falling[] = {0, 3, 2, 5};
    EXPECT_THAT([&] { Matrix<double>::from_csr(queue(), 3, 3, falling, columns, values); },
                refusal("start 2 does not"));
    EXPECT_THAT([] { Matrix<double>::from_csr(queue(), 2, 3, starts, columns, values); },
                refusal("does not end with the entries"));
    EXPECT_THAT([] { Matrix<double>::from_coo(queue(), 2, 3, columns, columns, values); },
                refusal("row: entry 0"));

    auto a = Matrix<double>::from_csr(queue(), 3, 3, starts, columns, values);
    const auto memory = buffer_of(Numbers(6), f64);
    const blas::Vector<double> x(memory.get(), 3), y(memory.get(), 3, 3);
    EXPECT_THAT([&] { a.multiply(queue(), 1, x, 0, x); }, refusal("y: it overlaps x"));
    EXPECT_THAT([&] { a.multiply(queue(), 1, blas::Vector<double>(memory.get(), 2), 0, y); },
                refusal("x: it has 2 rows"));
    EXPECT_THAT([&] { a.multiply(queue(), 1, x, 0, y, Operation::transposed); },
                refusal("stores_transpose"));
    const std::int32_t distinct[] = {2, 0, 0, 1, 2};
    EXPECT_THAT([&] { a.update_values(starts, distinct, values); },
                refusal("update_values: arrays: it has 5 entries"));
}

TEST(CInterface, TakesOneBasedCooAndReportsErrors) {
    const std::int64_t row[] = {1, 2, 2};
    const std::int32_t column[] = {1, 1, 2};
    const float numbers[] = {2, 1, 4};
    const yoke_sparse_arrays arrays{
        YOKE_SPARSE_COO, YOKE_SPARSE_SINGLE, 2, 2, 3, row, column, numbers, 8, 4, 1};
    yoke_sparse_matrix* a = nullptr;
    EXPECT_EQ(yoke_sparse_create(queue(), &arrays, "jagged", 0, 1, &a), CL_INVALID_VALUE);
    EXPECT_THAT(yoke_sparse_error(), HasSubstr("no such format"));
    ASSERT_EQ(yoke_sparse_create(queue(), &arrays, "sell", 0, 1, &a), CL_SUCCESS);

    const auto x = buffer_of({1, 0, 10, 1}, f32);
    const auto y = buffer_of(Numbers(4), f32);
    const float one = 1, zero = 0;
    cl_event done = nullptr;
    ASSERT_EQ(yoke_sparse_multiply(a, YOKE_SPARSE_TRANSPOSED, 2, &one, {x.get(), 0, 2, 1}, &zero,
                                   {y.get(), 0, 1, 2}, queue(), 0, nullptr, &done),
              CL_SUCCESS);
    EXPECT_EQ(clWaitForEvents(1, &done), CL_SUCCESS);
    clReleaseEvent(done);
    EXPECT_THAT(contents(y, 4, f32), ElementsAre(12., 40., 1., 4.));

    double residual = 1;
    ASSERT_EQ(yoke_sparse_solve(a, YOKE_SPARSE_BICGSTAB, {y.get(), 0, 1}, {x.get(), 0, 1}, 1e-6, 9,
                                queue(), nullptr, &residual),
              CL_SUCCESS);
    EXPECT_LE(residual, 1e-6);
    EXPECT_NEAR(contents(x, 2, f32)[1].real(), 8.5, 1e-4);
    yoke_sparse_release(a);
}

}  // namespace
}  // namespace yoke::sparse::test
