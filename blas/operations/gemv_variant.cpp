#include <algorithm>

#include "blas/operations/product_call.hpp"

namespace yoke::blas {
namespace {

struct GemvLayout {
    Index rows;
    Index walkers;
};

GemvLayout layout_for(const Member& member, bool is_along_depth, bool is_narrow, Index length) {
    const Index group = member.group_size(256);
    if (is_narrow) return {group, 1};
    if (member.is_cpu) return is_along_depth ? GemvLayout{4, 32} : GemvLayout{64, 1};
    const Index along_a_row = length >= 4096 ? 256 : length >= 256 ? 32 : 8;
    const Index walkers = std::min(is_along_depth ? along_a_row : 4, group);
    return {group / walkers, walkers};
}

}  // namespace

Variant gemv_variant(const ProductCall& call, const Member& member) {
    constexpr Index items = 8;
    const MatrixOperand& a = call.product.a;
    const Index band = a.places.high - a.places.low + 1;
    const Index length = std::min(a.columns, band);
    const bool is_along_depth = !a.has_contiguous_columns();
    const bool is_narrow = band <= 32;
    const auto [rows, walkers] = layout_for(member, is_along_depth, is_narrow, length);

    const Index wanted_groups = member.units * (member.is_cpu ? 2 : 16);
    const Index least_slice = walkers * items * (member.is_cpu ? 64 : 2);
    const Index slices = std::clamp<Index>(
        std::min(wanted_groups / divided_up(a.rows, rows), length / least_slice), 1, 128);

    Program program = call.program_for(member, {File::product, File::gemv}, slices > 1,
                                       call.product.b.places.row_step == 1);
    program.define("ROWS", rows).define("WALKERS", walkers).define("ITEMS", items);
    program.define("ALONG_DEPTH", is_along_depth).define("NARROW", is_narrow);
    Variant variant{member.mask,
                    {{program,
                      "gemv",
                      is_along_depth ? Triple{walkers, rows, 1} : Triple{rows, walkers, 1},
                      {groups_along(0, call.tile_rows, rows), one_group, groups_along(2, slices)},
                      call.arguments(call.whole_depth(), slices, {call.partials(slices)})}}};
    call.add_total(variant, member, slices);
    return variant;
}

}  // namespace yoke::blas
