#include "blas/operations/reduction.hpp"

#include "blas/operations/vector_maps.hpp"

namespace yoke::blas {
namespace {

/// Enough to fill a large GPU twice, and few enough for one group to total.
constexpr Index max_tiles = 2048;

struct ReductionKind {
    const char* name;
    const char* macro;
    bool is_absolute = false;
    Index sign = 0;  ///< For a search, of the direction.
};

/// In the order of `Reduction::Kind`.
constexpr ReductionKind kinds[] = {{"blas_dot", "DOT"},
                                   {"blas_nrm2", "NRM2"},
                                   {"blas_asum", "SUM", true},
                                   {"blas_sum", "SUM"},
                                   {"blas_amax", "FIND", true, 1},
                                   {"blas_amin", "FIND", true, -1},
                                   {"blas_max", "FIND", false, 1},
                                   {"blas_min", "FIND", false, -1}};

/// The size of the kernel's `Partial`.
Index partial_bytes(Reduction::Kind kind, Precision precision) {
    if (kinds[kind].sign != 0) return 16;
    if (kind == Reduction::nrm2) return 4 * real_bytes(precision);
    return real_bytes(precision) * (kind == Reduction::dot ? parts_of(precision) : 1);
}

void enqueue(Chain& chain, Call& call, const Reduction& reduction, bool is_one_tile,
             const char* kernel, const std::vector<Argument>& arguments) {
    const ReductionKind& kind = kinds[reduction.kind];
    const bool has_unit_steps = reduction.x.places.step == 1 && reduction.y.places.step == 1;
    for (const Member& member : chain.members()) {
        const Index group = member.group_size(member.is_cpu ? 32 : 256);
        Program program(member, chain.precision(), {File::reduce}, false, has_unit_steps);
        program.define(kind.macro).define("ABSOLUTE", kind.is_absolute).define("SIGN", kind.sign);
        program.define("INDEX", reduction.result_bytes == 8 ? "ulong" : "uint");
        program.define("GROUP", group).define("ITEMS", member.is_cpu ? 4 : 8);
        program.define("ONE_TILE", is_one_tile);
        call.variants.push_back({member.mask,
                                 {{program,
                                   kernel,
                                   {group, 1, 1},
                                   {groups_along(0), one_group, one_group},
                                   arguments}}});
    }
    chain.enqueue(call);
}

}  // namespace

void reduce(Chain& chain, const Reduction& reduction) {
    const auto& [kind, x, y, result, result_bytes] = reduction;
    const Precision precision = chain.precision();
    const Index tile_size =
        rounded_up(divided_up(x.size + (x.size == 0), max_tiles), vector_tile_size);
    const Index tiles = std::max<Index>(divided_up(x.size, tile_size), 1);
    const auto use_result = [&](Call& call) {
        return use_records(call, "result", CL_ACCESS_OVERWRITE_YOKE, reduction.result,
                           reduction.result_bytes,
                           kinds[reduction.kind].sign == 0 ? stored_real_bytes(precision) : 0);
    };
    const Index bytes = partial_bytes(kind, precision);
    const ElementView partials{tiles > 1 ? chain.temporary(tiles * bytes) : nullptr};

    Call call{kinds[kind].name, {tiles, 1, 1}, x.size};
    // A search's partial results have padding, which is never written.
    const cl_uint partials_mode =
        kinds[kind].sign == 0 ? CL_ACCESS_OVERWRITE_YOKE : CL_ACCESS_UPDATE_YOKE;
    enqueue(
        chain, call, reduction, tiles == 1, "reduce_tiles",
        {Argument::tiles(), Argument::longs(x.size, tile_size),
         use(call, "x", precision, CL_ACCESS_READ_YOKE, x, {0, tile_size}),
         Argument::value(x.places),
         use(call, "y", precision, CL_ACCESS_READ_YOKE, y, {0, tile_size}),
         Argument::value(y.places),
         tiles == 1 ? use_result(call)
                    : use_records(call, "partials", partials_mode, partials, bytes,
                                  kinds[kind].sign == 0 ? real_bytes(precision) : 0, tiles, {0, 1}),
         Argument::longs(result.offset)});
    if (tiles == 1) return;

    Call total{"blas_total", {1, 1, 1}, tiles};
    enqueue(chain, total, reduction, false, "reduce_partials",
            {Argument::longs(tiles),
             use_records(total, "partials", CL_ACCESS_READ_YOKE, partials, bytes, 0, tiles),
             use_result(total), Argument::longs(result.offset)});
}

}  // namespace yoke::blas
