#include <bit>

#include "blas/operations/product_call.hpp"
#include "blas/tuning/gemm_candidates.hpp"
#include "blas/tuning/trial.hpp"

namespace yoke::blas {
namespace {

void transpose(Product& product) {
    const MatrixOperand left = product.b.transposed();
    product.b = product.a.transposed();
    product.a = left;
    product.c = product.c.transposed();
    std::swap(product.table.offsets[0], product.table.offsets[1]);
}

bool is_matrix_times_vector(const MatrixOperand& vector, Index columns, const Product& product) {
    return columns == 1 && product.batch == 1 && product.table.empty() && !vector.is_structured();
}

void multiply_vector(Chain& chain, const Product& product) {
    ProductCall call("blas_gemv", chain, product);
    for (const Member& member : chain.members())
        call.variants.push_back(gemv_variant(call, member));
    chain.enqueue(call);
}

/// These rest on one maker's assembly language and on its driver's habits, not on OpenCL.
bool uses_assembly(const Member& member, const GemmParameters& parameters) {
    return member.nvidia >= 80 &&
           (parameters.uses_tensor_cores || parameters.method != GemmParameters::Method::direct);
}

void multiply_matrices(Chain& chain, const Product& product) {
    ProductCall call("blas_gemm", chain, product);
    const Precision precision = chain.precision();
    for (const Member& member : chain.members()) {
        const GemmParameters* tuned = chain.device().tuning().find(member, precision, call.shape());
        GemmParameters best = tuned ? *tuned : default_parameters(member, precision, call.shape());
        const GemmParameters modest = modest_parameters(member, precision);
        if (uses_assembly(member, best) && !passes_trial(chain.device(), member, precision, best))
            best = modest;
        if (auto variant = gemm_variant(call, member, best))
            call.variants.push_back(std::move(*variant));
        // For a member that cannot build the best, or has no room for its scratch buffers.
        if (best != modest && (tuned || !member.is_cpu))
            call.variants.push_back(*gemm_variant(call, member, modest));
    }
    chain.enqueue(call);
}

}  // namespace

void multiply(Chain& chain, Product product) {
    auto& [alpha, a, b, beta, c, batch, table] = product;
    if (c.rows == 0 || c.columns == 0 || batch == 0) return;
    if (a.columns == 0 || (table.empty() && alpha == 0.0)) {
        if (table.empty() && beta == 1.0) return;
        alpha = 0;
        std::ranges::fill(table.alphas, 0);
        a = MatrixOperand::dense(nullptr, c.rows, 0, 0, 1);
        b = MatrixOperand::dense(nullptr, 0, c.columns, 0, 1);
    }
    if (is_matrix_times_vector(b, c.columns, product)) return multiply_vector(chain, product);
    const bool is_row = is_matrix_times_vector(a, c.rows, product);
    if (is_row || !c.has_contiguous_columns()) transpose(product);
    is_row ? multiply_vector(chain, product) : multiply_matrices(chain, product);
}

void multiply_with(Chain& chain, const Product& product, const Member& member,
                   const GemmParameters& parameters) {
    ProductCall call("blas_gemm", chain, product);
    std::optional<Variant> variant = gemm_variant(call, member, parameters);
    if (!variant) fail(CL_INVALID_VALUE, "the product is beyond the method's limits");
    call.variants.push_back(std::move(*variant));
    call.partition.resize(std::countr_zero(member.mask));
    call.partition.push_back(call.tiles[0]);
    chain.enqueue(call);
}

}  // namespace yoke::blas
