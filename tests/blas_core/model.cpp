#include "tests/blas_core/model.hpp"

namespace yoke::blas::test {
namespace {

const Scalar poison(NAN, NAN);

}  // namespace

Dense product(Scalar alpha, const Dense& a, const Dense& b, Scalar beta, const Dense& c) {
    Dense result(c.rows, c.columns);
    for (Index j = 0; j < c.columns; ++j) {
        for (Index k = 0; k < a.columns; ++k) {
            const Scalar factor = alpha * b.at(k, j);
            for (Index i = 0; factor != 0.0 && i < c.rows; ++i)
                result.at(i, j) += a.at(i, k) * factor;
        }
        for (Index i = 0; i < c.rows; ++i) result.at(i, j) += beta * c.at(i, j);
    }
    return result;
}

StoredMatrix::StoredMatrix(Precision precision, MatrixView described, std::mt19937& random)
    : view(described), meaning(view.rows, view.columns), precision_(precision) {
    const bool is_general = view.structure == Structure::general;
    if (!is_general)
        (view.triangle == Triangle::upper ? view.diagonals_below : view.diagonals_above) = 0;
    const Index line = view.storage == Storage::banded
                           ? view.diagonals_below + view.diagonals_above + 1
                       : view.layout == Layout::row_major ? view.columns
                                                          : view.rows;
    // Half of the matrices are aligned for the widest loads and stores.
    const bool is_aligned = random() % 2 == 0;
    view.offset = is_aligned ? 8 : 3;
    view.leading = is_aligned ? rounded_up(line + 1, 8) : line + 3;
    size_ =
        view.offset + *view.leading * (view.layout == Layout::row_major ? view.rows : view.columns);

    const auto small = [&] { return static_cast<double>(random() % 3) - 1; };
    for (Index j = 0; j < view.columns; ++j) {
        for (Index i = 0; i < view.rows; ++i) {
            const bool is_hermitian = view.structure == Structure::hermitian;
            const bool is_pivot = i == j && view.structure == Structure::triangular;
            if (place_of(i, j) < 0 && !is_pivot) continue;
            Scalar x(small(), is_complex(precision) && !(i == j && is_hermitian) ? small() : 0);
            if (is_pivot) x = view.diagonal == Diagonal::unit || random() % 2 == 0 ? 1 : -1;
            meaning.at(i, j) = x;
            if (is_hermitian || view.structure == Structure::symmetric)
                meaning.at(j, i) = is_hermitian ? std::conj(x) : x;
        }
    }
    buffer_ = make_buffer(context(), size_ * element_bytes(precision));
    view.buffer = buffer_.get();
    assign(meaning);
}

Index StoredMatrix::place_of(Index i, Index j) const {
    const bool is_upper = view.triangle == Triangle::upper;
    if (view.structure != Structure::general && (is_upper ? i > j : i < j)) return -1;
    if (view.structure == Structure::triangular && view.diagonal == Diagonal::unit && i == j)
        return -1;
    const bool by_rows = view.layout == Layout::row_major;
    const Index line = by_rows ? i : j;
    const Index along = by_rows ? j : i;
    if (view.storage == Storage::dense) return view.offset + line * *view.leading + along;
    if (view.storage == Storage::packed) {
        return view.offset + along +
               (is_upper != by_rows ? line * (line + 1) : line * (2 * view.rows - line - 1)) / 2;
    }
    if (i - j > view.diagonals_below || j - i > view.diagonals_above) return -1;
    return view.offset + line * *view.leading + along - line +
           (by_rows ? view.diagonals_below : view.diagonals_above);
}

std::vector<Scalar> StoredMatrix::image_of(const Dense& matrix) const {
    std::vector<Scalar> image(size_, poison);
    for (Index j = 0; j < view.columns; ++j) {
        for (Index i = 0; i < view.rows; ++i) {
            if (const Index place = place_of(i, j); place >= 0)
                image.at(place) = view.is_conjugated ? std::conj(matrix.at(i, j)) : matrix.at(i, j);
        }
    }
    return image;
}

void StoredMatrix::assign(const Dense& matrix) {
    const auto bytes = encoded(image_of(matrix), precision_);
    check(clEnqueueWriteBuffer(queue(), view.buffer, CL_TRUE, 0, bytes.size(), bytes.data(), 0,
                               nullptr, nullptr),
          "write");
}

testing::AssertionResult StoredMatrix::holds(const Dense& expected) const {
    const std::vector<Scalar> actual = contents(view.buffer, size_, precision_);
    const std::vector<Scalar> image = image_of(expected);
    for (Index place = 0; place < size_; ++place) {
        if (std::isnan(image[place].real()) ? std::isnan(actual[place].real())
                                            : image[place] == actual[place])
            continue;
        return testing::AssertionFailure()
               << "place " << place - view.offset << " with a leading dimension of "
               << *view.leading << " has " << actual[place] << ", not " << image[place];
    }
    return testing::AssertionSuccess();
}

}  // namespace yoke::blas::test
