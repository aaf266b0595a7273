// Matrix Market files. Both functions throw std::runtime_error, with the file, the line and the
// cause.

#pragma once

#include <filesystem>
#include <yoke/sparse/untyped.hpp>

namespace yoke::sparse {

/// A matrix as a list of entries, whose indices start at 0. Duplicates stand for their sum.
struct Triplets {
    Index rows = 0;
    Index columns = 0;
    bool is_complex = false;
    std::vector<std::int32_t> row;
    std::vector<std::int32_t> column;
    std::vector<double> values;  ///< If complex, each real part is followed by the imaginary one.

    Arrays arrays() const {
        return {Arrays::Kind::coo,
                is_complex ? Precision::complex_f64 : Precision::f64,
                rows,
                columns,
                static_cast<Index>(row.size()),
                row.data(),
                column.data(),
                values.data()};
    }
};

/// How a file spells a matrix.
struct MarketForm {
    enum class Layout { coordinate, array };
    /// `natural` is real or complex, as the matrix is.
    enum class Field { natural, integer, pattern };
    enum class Symmetry { general, symmetric, skew_symmetric, hermitian };

    Layout layout = Layout::coordinate;
    Field field = Field::natural;
    Symmetry symmetry = Symmetry::general;
};

/// The file may be compressed with gzip, or be a .tar.gz of the SuiteSparse collection. Symmetries
/// are expanded. If `form` is not null, it receives the file's.
YOKE_BLAS_API Triplets read_matrix_market(const std::filesystem::path& path,
                                          MarketForm* form = nullptr);

/// A name that ends in .gz or .tar.gz is packed that way. A matrix that does not have the form is
/// refused.
YOKE_BLAS_API void write_matrix_market(const std::filesystem::path& path, const Triplets& matrix,
                                       const MarketForm& form = {});

}  // namespace yoke::sparse
