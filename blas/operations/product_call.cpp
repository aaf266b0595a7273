#include "blas/operations/product_call.hpp"

namespace yoke::blas {
namespace {

/// The kernels' `Product`.
struct ProductPlaces {
    cl_long rows, columns, tile_rows, tile_columns, depth_begin, depth_end, slices;
    MatrixOperand::Places a, b, c;
};

}  // namespace

ProductCall::ProductCall(const char* name, Chain& chain, const Product& product)
    : Call{name},
      product(product),
      precision(chain.precision()),
      tile_rows(std::min(product.c.rows, matrix_tile_size)),
      tile_columns(std::min(product.c.columns, matrix_tile_size)) {
    const auto& [alpha, a, b, beta, c, batch, entries] = product;
    tiles = {divided_up(c.rows, tile_rows), divided_up(c.columns, tile_columns), batch};
    // A work-item of a GPU's kernel does about this many steps.
    constexpr double steps_per_item = 16;
    const double steps = 1.0 * c.rows * c.columns * batch * (a.columns + steps_per_item);
    work = static_cast<Index>(std::min(steps / steps_per_item, 0x1p60));

    const Division down{0, tile_rows};
    const Division across{1, tile_columns};
    const bool overwrites = beta == 0.0 && !c.is_structured() && entries.empty();
    use(*this, "a", precision, CL_ACCESS_READ_YOKE, a, down, {}, {2, entries.offsets[0]});
    use(*this, "b", precision, CL_ACCESS_READ_YOKE, b, {}, across, {2, entries.offsets[1]});
    use(*this, "c", precision, overwrites ? CL_ACCESS_OVERWRITE_YOKE : CL_ACCESS_UPDATE_YOKE, c,
        down, across, {2, entries.offsets[2]});
    table = entries.add_to(*this, chain, 2);
}

GemmShape ProductCall::shape() const {
    return {product.c.rows, product.c.columns, product.a.columns, product.batch};
}

Program ProductCall::program_for(const Member& member, std::initializer_list<File> files,
                                 bool is_sliced, bool has_unit_steps) const {
    Program program(member, precision, files,
                    product.a.is_structured() || product.b.is_structured(), has_unit_steps);
    program.define("BATCHED", !product.table.empty()).define("SLICED", is_sliced);
    return program;
}

void ProductCall::define_directions(Program& program) const {
    program.define("LEFT_ALONG_DEPTH", !product.a.has_contiguous_columns());
    program.define("RIGHT_ALONG_DEPTH", product.b.has_contiguous_columns());
}

std::vector<Argument> ProductCall::arguments(Depth depth, Index slices,
                                             std::vector<Argument> more) const {
    const ProductPlaces places{product.c.rows,  product.c.columns, tile_rows,
                               tile_columns,    depth.begin,       depth.end,
                               slices,          product.a.places,  product.b.transposed().places,
                               product.c.places};
    more.insert(
        more.begin(),
        {Argument::tiles(), Argument::value(places), Argument::scalar(product.alpha, precision),
         Argument::scalar(depth.begin == 0 ? product.beta : 1.0, precision), Argument::operand(0),
         Argument::operand(1), Argument::operand(2), table});
    return more;
}

void ProductCall::add_total(Variant& variant, const Member& member, Index slices) const {
    if (slices == 1) return;
    const Index adders = member.group_size(tile_rows >= 256 && !member.is_cpu ? 256 : 64);
    Program program(member, precision, {File::product});
    program.define("BATCHED", !product.table.empty()).define("SLICED").define("ADDERS", adders);
    variant.steps.push_back(
        {program,
         "add_slices",
         {adders, 1, 1},
         {groups_along(0, tile_rows, adders), groups_along(1, tile_columns), groups_along(2)},
         arguments(whole_depth(), slices, {partials(slices)})});
    const Index sum_bytes = real_bytes(precision) * parts_of(precision);
    variant.scratch.push_back(
        {static_cast<cl_ulong>(tile_rows * tile_columns * slices * sum_bytes), 7});
}

}  // namespace yoke::blas
