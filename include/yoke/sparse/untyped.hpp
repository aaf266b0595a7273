// Sparse matrices whose precision is known at run time. <yoke/sparse.hpp> gives them types, and
// docs/sparse.md describes them. Functions throw `blas::Error`.

#pragma once

#include <array>
#include <functional>
#include <memory>
#include <string_view>
#include <vector>
#include <yoke/blas/untyped.hpp>

namespace yoke::sparse {

using blas::Error;
using blas::Index;
using blas::Precision;
using blas::Submission;
using blas::untyped::Scalar;

/// Signed integers of 4 or 8 bytes.
struct Indices {
    Indices() = default;
    Indices(const std::int32_t* data) : data(data), bytes(4) {}
    Indices(const std::int64_t* data) : data(data), bytes(8) {}

    const void* data = nullptr;
    Index bytes = 4;
};

/// A matrix in the caller's memory. Entries may come in any order, and duplicates are summed.
struct Arrays {
    enum class Kind { csr, coo };

    Kind kind = Kind::csr;
    Precision precision = Precision::f64;  ///< Not half.
    Index rows = 0;
    Index columns = 0;
    Index entries = 0;
    /// For CSR, where each row starts, and then where the last ends. For COO, each entry's row.
    Indices row;
    Indices column;
    const void* values = nullptr;
    Index base = 0;  ///< The first index: 0 or 1.
};

/// `hyb` is ELL with COO for what long rows have left over.
enum class Format { automatic, dia, bdia, ell, sell, csr, coo, hyb, bcsr, bell, sbell };

inline constexpr std::array<std::string_view, 11> format_names{
    "auto", "dia", "bdia", "ell", "sell", "csr", "coo", "hyb", "bcsr", "bell", "sbell"};

enum class Operation { plain, transposed, adjoint };

struct Options {
    Format format = Format::automatic;
    /// Of a blocked format, each up to 8. Zeros leave the shape open.
    Index block_rows = 0;
    Index block_columns = 0;
    /// A format is chosen only if its conversion repays itself in so many products.
    Index expected_products = 10'000;
    /// Which copies are stored. The second serves transposes and adjoints.
    bool stores_plain = true;
    bool stores_transpose = false;
    /// If not zero, each part's report has a `density` of up to this many cells a side.
    Index density_cells = 0;
};

/// One term of the sum that the matrix is stored as.
struct PartReport {
    std::string member;
    Index first_row = 0;  ///< Of the member's rows that it is a part of.
    Index row_count = 0;
    Format format = Format::csr;
    std::string details;  ///< Its block shape, index width and the like.
    std::string reason;
    Index entries = 0;
    Index stored_values = 0;  ///< With padding.
    Index bytes = 0;
    double predicted_seconds = 0;
    /// Its entries in each cell of a grid over the whole matrix, row by row.
    std::vector<Index> density;
};

struct Report {
    Index entries = 0;  ///< With duplicates summed.
    Index density_rows = 0;
    Index density_columns = 0;
    std::vector<PartReport> parts;
};

struct SolverOptions {
    enum class Method { cg, bicgstab };

    Method method = Method::cg;
    bool uses_jacobi = true;
    /// Of the residual's norm, as a part of the right-hand side's.
    double tolerance = 1e-8;
    Index max_iterations = 10'000;
    /// Called after each iteration, with that ratio.
    std::function<void(Index iteration, double residual)> progress;
};

struct Solution {
    enum class Outcome { converged, out_of_iterations, broke_down };

    Outcome outcome = Outcome::converged;
    Index iterations = 0;
    double residual = 0;  ///< Computed afresh from the result.
};

/// A matrix that is stored on a device. Any thread may use its const functions.
class YOKE_BLAS_API UntypedMatrix {
public:
    /// For the queue's device and context. It has done with the arrays when it returns.
    UntypedMatrix(cl_command_queue queue, const Arrays& arrays, const Options& options = {});
    UntypedMatrix(UntypedMatrix&&) noexcept;
    UntypedMatrix& operator=(UntypedMatrix&&) noexcept;
    ~UntypedMatrix();

    Index rows() const;
    Index columns() const;
    Precision precision() const;

    /// Of the plain copy, or of the transpose's if `operation` needs that.
    const Report& report(Operation operation = Operation::plain) const;

    /// y = alpha op(a) x + beta y, for each column of the dense `x` and `y`, which must not
    /// overlap.
    void multiply(const Submission& submission, Scalar alpha, const blas::MatrixView& x,
                  Scalar beta, const blas::MatrixView& y,
                  Operation operation = Operation::plain) const;
    void multiply(const Submission& submission, Scalar alpha, const blas::VectorView& x,
                  Scalar beta, const blas::VectorView& y,
                  Operation operation = Operation::plain) const;

    /// Takes new values without a new analysis. Products that are enqueued keep the old ones.
    void update_values(const Arrays& arrays);

    /// Solves a x = b, starting from `x`, and returns when it has ended. CG needs a Hermitian,
    /// positive definite matrix.
    Solution solve(cl_command_queue queue, const blas::VectorView& b, const blas::VectorView& x,
                   const SolverOptions& options = {}) const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace yoke::sparse
