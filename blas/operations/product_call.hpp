#pragma once

#include "blas/operations/product.hpp"

namespace yoke::blas {

/// A call of the kernels that start with kernels/product.cl, to which variants are then added.
struct ProductCall : Call {
    struct Depth {
        Index begin;
        Index end;
    };

    ProductCall(const char* name, Chain& chain, const Product& product);

    GemmShape shape() const;

    /// With the options of product.cl.
    Program program_for(const Member& member, std::initializer_list<File> files,
                        bool is_sliced = false, bool has_unit_steps = false) const;
    /// Adds those of factor.cl.
    void define_directions(Program& program) const;

    /// PRODUCT_PARAMETERS, and then `more`.
    std::vector<Argument> arguments(Depth depth, Index slices, std::vector<Argument> more) const;
    Depth whole_depth() const { return {0, product.a.columns}; }

    /// For a kernel's `partials`.
    Argument partials(Index slices) const { return slices > 1 ? Argument::scratch(0) : table; }
    /// If there are several slices, adds their scratch buffer and the step that totals them.
    void add_total(Variant& variant, const Member& member, Index slices) const;

    const Product& product;
    Precision precision;
    Index tile_rows;
    Index tile_columns;
    Argument table;
};

Variant gemv_variant(const ProductCall& call, const Member& member);

/// Nothing if the product is beyond that method's limits.
std::optional<Variant> gemm_variant(const ProductCall& call, const Member& member,
                                    const GemmParameters& parameters);

}  // namespace yoke::blas
