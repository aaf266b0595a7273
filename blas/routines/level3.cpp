#include <algorithm>

#include "blas/operations/product.hpp"
#include "blas/operations/triangular.hpp"
#include "blas/routines/routine.hpp"

namespace yoke::blas::untyped {
namespace {

using Problem = Error::Problem;

void require_dense(const MatrixView& c) {
    Routine::require(c.storage == Storage::dense && c.structure != Structure::triangular,
                     Problem::structure, "c", "it must be dense, and not triangular");
}

Product checked_product(const Routine& routine, const MatrixView& a, const MatrixView& b,
                        const MatrixView& c, const std::array<Routine::Shifts, 3>& shifts = {}) {
    require_dense(c);
    Product product{.a = routine.matrix("a", a, Routine::read, shifts[0]),
                    .b = routine.matrix("b", b, Routine::read, shifts[1]),
                    .c = routine.matrix("c", c, Routine::written, shifts[2])};
    Routine::require_size("b", "rows", b.rows, a.columns);
    Routine::require_size("c", "rows", c.rows, a.rows);
    Routine::require_size("c", "columns", c.columns, b.columns);
    return product;
}

/// A batch whose entries differ by steps needs no table, which would be a new buffer for each call.
void drop_table_if_regular(Product& product) {
    const auto& [offsets, alphas, betas] = product.table;
    const auto is_constant = [](const auto& list) {
        return std::ranges::adjacent_find(list, std::not_equal_to{}) == list.end();
    };
    const auto step_of = [](const std::vector<Index>& list) {
        return list.size() > 1 ? list[1] : 0;
    };
    const auto is_regular = [&](const std::vector<Index>& list) {
        return list[0] == 0 && std::ranges::adjacent_find(list, [&](Index first, Index second) {
                                   return second - first != step_of(list);
                               }) == list.end();
    };
    if (!is_constant(alphas) || !is_constant(betas) || !std::ranges::all_of(offsets, is_regular))
        return;
    product.alpha = alphas[0];
    product.beta = betas[0];
    product.a.places.batch_step = step_of(offsets[0]);
    product.b.places.batch_step = step_of(offsets[1]);
    product.c.places.batch_step = step_of(offsets[2]);
    product.table = {};
}

void apply_triangle(const char* name, const On& on, Side side, Scalar alpha, const MatrixView& a,
                    const MatrixView& b, decltype(solve) operation) {
    Routine::run(name, on, [&](Routine& routine) {
        const MatrixOperand triangle = routine.triangular_matrix("a", a);
        const MatrixOperand matrix = routine.plain_matrix("b", b, Routine::written);
        if (side == Side::left) {
            Routine::require_size("b", "rows", b.rows, a.rows);
            return operation(routine.chain, routine.scalar(alpha), triangle, matrix);
        }
        Routine::require_size("b", "columns", b.columns, a.rows);
        operation(routine.chain, routine.scalar(alpha), triangle.transposed(), matrix.transposed());
    });
}

}  // namespace

void gemm(const On& on, Scalar alpha, const MatrixView& a, const MatrixView& b, Scalar beta,
          const MatrixView& c) {
    Routine::run("gemm", on, [&](Routine& routine) {
        Product product = checked_product(routine, a, b, c);
        product.alpha = routine.scalar(alpha);
        product.beta = routine.scalar(beta);
        multiply(routine.chain, std::move(product));
    });
}

void gemm_batched(const On& on, const MatrixView& a, const MatrixView& b, const MatrixView& c,
                  std::span<const GemmEntry> batch) {
    Routine::run("gemm_batched", on, [&](Routine& routine) {
        Routine::require_count("batch", batch.size(), 0, Routine::max_batch);
        if (batch.empty()) return;
        BatchTable table;
        Product product =
            checked_product(routine, a, b, c,
                            {Routine::collect(batch, &GemmEntry::a_offset, table.offsets[0]),
                             Routine::collect(batch, &GemmEntry::b_offset, table.offsets[1]),
                             Routine::collect(batch, &GemmEntry::c_offset, table.offsets[2])});
        for (const GemmEntry& entry : batch) {
            table.alphas.push_back(routine.scalar(entry.alpha));
            table.betas.push_back(routine.scalar(entry.beta));
        }
        product.batch = batch.size();
        product.table = std::move(table);
        drop_table_if_regular(product);
        multiply(routine.chain, std::move(product));
    });
}

void gemm_strided_batched(const On& on, Scalar alpha, const MatrixView& a, const MatrixView& b,
                          Scalar beta, const MatrixView& c, Strides strides, Index batch) {
    Routine::run("gemm_strided_batched", on, [&](Routine& routine) {
        Routine::require_count("batch", batch, 0, Routine::max_batch);
        if (batch == 0) return;
        const auto shifts_of = [batch](const char* argument, Index stride, Index least) {
            Routine::require(stride >= least || batch == 1, Problem::stride, argument,
                             "its stride is negative, or makes the results coincide");
            return Routine::Shifts{0, Routine::Wide{stride} * (batch - 1)};
        };
        Product product =
            checked_product(routine, a, b, c,
                            {shifts_of("a", strides.a, 0), shifts_of("b", strides.b, 0),
                             shifts_of("c", strides.c, c.rows > 0 && c.columns > 0)});
        product.alpha = routine.scalar(alpha);
        product.beta = routine.scalar(beta);
        product.batch = batch;
        product.a.places.batch_step = strides.a;
        product.b.places.batch_step = strides.b;
        product.c.places.batch_step = strides.c;
        multiply(routine.chain, std::move(product));
    });
}

void syrk(const On& on, Scalar alpha, const MatrixView& a, Scalar beta, const MatrixView& c) {
    Routine::run("syrk", on, [&](Routine& routine) {
        const bool is_hermitian = c.structure == Structure::hermitian;
        require_dense(c);
        const MatrixOperand factor = routine.matrix("a", a);
        const MatrixOperand result = routine.mirrored_matrix("c", c);
        Routine::require_size("c", "rows", c.rows, a.rows);
        multiply(routine.chain, {routine.scalar(is_hermitian ? alpha.real() : alpha), factor,
                                 factor.transposed().conjugated_if(is_hermitian),
                                 routine.scalar(is_hermitian ? beta.real() : beta), result});
    });
}

void syr2k(const On& on, Scalar alpha, const MatrixView& a, const MatrixView& b, Scalar beta,
           const MatrixView& c) {
    Routine::run("syr2k", on, [&](Routine& routine) {
        const bool is_hermitian = c.structure == Structure::hermitian;
        require_dense(c);
        const MatrixOperand first = routine.matrix("a", a);
        const MatrixOperand second = routine.matrix("b", b);
        const MatrixOperand result = routine.mirrored_matrix("c", c);
        Routine::require_size("b", "rows", b.rows, a.rows);
        Routine::require_size("b", "columns", b.columns, a.columns);
        Routine::require_size("c", "rows", c.rows, a.rows);
        multiply(routine.chain,
                 {routine.scalar(alpha), first, second.transposed().conjugated_if(is_hermitian),
                  routine.scalar(is_hermitian ? beta.real() : beta), result});
        multiply(routine.chain, {routine.scalar(is_hermitian ? std::conj(alpha) : alpha), second,
                                 first.transposed().conjugated_if(is_hermitian), 1, result});
    });
}

void trmm(const On& on, Side side, Scalar alpha, const MatrixView& a, const MatrixView& b) {
    apply_triangle("trmm", on, side, alpha, a, b, multiply_in_place);
}

void trsm(const On& on, Side side, Scalar alpha, const MatrixView& a, const MatrixView& b) {
    apply_triangle("trsm", on, side, alpha, a, b, solve);
}

}  // namespace yoke::blas::untyped
