#pragma once

#include "blas/operations/operands.hpp"

namespace yoke::blas {

/// One call of a routine: the checks of its arguments, and then its chain of operations.
class Routine {
public:
    using Problem = Error::Problem;
    /// Wide enough for a product of two sizes.
    using Wide = __int128_t;
    enum Use { read, written };

    static constexpr Index max_size = Index{1} << 40;
    static constexpr Index max_batch = Index{1} << 24;

    /// `body(Routine&)` checks every argument before it enqueues anything.
    static void run(const char* name, const untyped::On& on, const auto& body) {
        named(name, [&] {
            Routine routine(on);
            body(routine);
            routine.chain.finish();
        });
    }

    /// Gives the routine's name to the errors of `body()`.
    static void named(const char* name, const auto& body) {
        try {
            body();
        } catch (const Error& error) {
            throw Error(error.problem, name, error.argument, error.reason, error.code);
        }
    }

    static void require(bool condition, Problem problem, const char* argument, const char* reason) {
        if (!condition) throw Error(problem, "", argument, reason);
    }

    static void require_size(const char* argument, const char* what, Index size, Index needed);
    static void require_count(const char* argument, Wide count, Index least = 0,
                              Index most = max_size);
    void require_real() const;

    Scalar scalar(Scalar x) const { return narrowed(x, chain.precision()); }

    /// The view is of a batch whose other members lie from `least_shift` to `most_shift` further
    /// on.
    struct Shifts {
        Wide least;
        Wide most;
    };

    VectorOperand vector(const char* argument, const VectorView& view, Use use = read,
                         Shifts shifts = {}) const;
    MatrixOperand matrix(const char* argument, const MatrixView& view, Use use = read,
                         Shifts shifts = {}) const;
    /// Dense and general.
    MatrixOperand plain_matrix(const char* argument, const MatrixView& view, Use use) const;
    MatrixOperand triangular_matrix(const char* argument, const MatrixView& view) const;
    /// Symmetric or Hermitian, and written.
    MatrixOperand mirrored_matrix(const char* argument, const MatrixView& view) const;

    /// `count` elements, of the routine's type unless `bytes` is given.
    void elements(const char* argument, ElementView first, Wide count = 1, Index bytes = 0) const;

    /// Checks an offset of each entry of a batch, and makes them a column of its table that counts
    /// from the least.
    template <class Entry>
    static Shifts collect(std::span<const Entry> batch, Index Entry::*offset,
                          std::vector<Index>& column) {
        for (const Entry& entry : batch) column.push_back(entry.*offset);
        return rebase(column);
    }

    Chain chain;

private:
    explicit Routine(const untyped::On& on);

    static Shifts rebase(std::vector<Index>& offsets);
    void check_range(const char* argument, cl_mem buffer, Wide begin, Wide end, Index bytes) const;
};

}  // namespace yoke::blas
