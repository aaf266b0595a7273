#include <algorithm>

#include "blas/operations/product_call.hpp"

namespace yoke::blas {
namespace {

using Method = GemmParameters::Method;

/// The most scratch memory for one packed factor, and for the sums of slices.
constexpr Index max_scratch_bytes = Index{288} << 20;

class GemmVariant {
public:
    GemmVariant(const ProductCall& call, const Member& member, const GemmParameters& parameters)
        : call_(call), member_(member), p_(parameters), parts_(parts_of(call.precision)) {}

    Variant on_cpu() const {
        Program program = call_.program_for(member_, {File::product, File::factor, File::gemm_cpu});
        define_sizes(program, 1);
        call_.define_directions(program);
        program.define("PANEL_ROWS", p_.panel_rows);
        program.define("LANES", member_.vector_bytes / real_bytes(call_.precision));
        const auto [rows, columns] = cpu_block();
        return {member_.mask,
                {{program,
                  "gemm_cpu",
                  {1, 1, 1},
                  groups(rows, columns),
                  call_.arguments(call_.whole_depth(), 1, {Argument::longs(rows, columns)})}}};
    }

    Variant direct() const {
        const GemmShape shape = call_.shape();
        const double slice_bytes = 1.0 * call_.tiles[0] * call_.tile_rows * call_.tiles[1] *
                                   call_.tile_columns * shape.batch * parts_ *
                                   real_bytes(call_.precision);
        const auto slices =
            static_cast<Index>(std::clamp<double>(max_scratch_bytes / slice_bytes, 1, p_.slices));
        Program program = call_.program_for(member_,
                                            {File::product, File::factor, core(), File::gemm_tile,
                                             File::gemm_stages, File::gemm_direct},
                                            slices > 1);
        define_sizes(program, threads());
        call_.define_directions(program);
        limit_registers(program);
        Variant variant{member_.mask,
                        {{program,
                          "gemm_direct",
                          {threads(), 1, 1},
                          groups(p_.rows / parts_, p_.columns, slices),
                          call_.arguments(call_.whole_depth(), slices, {call_.partials(slices)})}}};
        variant.max_tiles = {1 << 9, 1 << 7, std::max<Index>((1 << 15) / slices, 1)};
        call_.add_total(variant, member_, slices);
        return variant;
    }

    std::optional<Variant> packed() const {
        constexpr Index max_passes = 1024;
        const Index depth = call_.whole_depth().end;
        const Index stage_depth = p_.depth / parts_;
        const Index left_bytes = stage_bytes(call_.tile_rows * parts_, p_.rows);
        const Index right_bytes = stage_bytes(call_.tile_columns, p_.columns);
        // Each part of the grid packs its factors again, so the depth is cut before parts get
        // small.
        const Index least_bytes = std::max(left_bytes * std::min<Index>(call_.tiles[0], 8),
                                           right_bytes * std::min<Index>(call_.tiles[1], 8));
        const Index passes =
            divided_up(divided_up(depth, stage_depth), max_scratch_bytes / least_bytes);
        if (passes == 0 || passes > max_passes) return std::nullopt;
        if (p_.method == Method::hopper && !call_.product.table.empty()) return std::nullopt;
        const Index stages = divided_up(divided_up(depth, stage_depth), passes);

        Variant variant{member_.mask};
        variant.scratch = {{static_cast<cl_ulong>(left_bytes * stages), 5},
                           {static_cast<cl_ulong>(right_bytes * stages), 6}};
        const auto fitting = [&](Index bytes, Index limit) {
            return std::clamp<Index>(max_scratch_bytes / (bytes * stages), 1, limit);
        };
        variant.max_tiles = {
            fitting(left_bytes, 1 << 9), fitting(right_bytes, 1 << 7),
            fitting(std::max(left_bytes * call_.tiles[0], right_bytes * call_.tiles[1]), 1 << 15)};
        for (Index first = 0; first < depth; first += stages * stage_depth)
            add_pass(variant, {first, std::min(first + stages * stage_depth, depth)}, stages);
        return variant;
    }

private:
    File core() const {
        if (!p_.uses_tensor_cores) return File::core_fma;
        return is_double(call_.precision) ? File::core_mma_double : File::core_mma_half;
    }

    Index threads() const { return p_.threads(); }

    void define_sizes(Program& program, Index threads) const {
        program.define("THREADS", threads);
        program.define("ROWS", p_.rows).define("COLUMNS", p_.columns).define("DEPTH", p_.depth);
        program.define("ITEM_ROWS", p_.item_rows).define("ITEM_COLUMNS", p_.item_columns);
    }

    void limit_registers(Program& program) const {
        if (p_.registers > 0 && member_.nvidia > 0) program.limit_registers(p_.registers);
    }

    std::array<cl_group_count_yoke, 3> groups(Index rows, Index columns, Index slices = 1) const {
        return {groups_along(0, call_.tile_rows, rows),
                groups_along(1, call_.tile_columns, columns), groups_along(2, slices)};
    }

    /// The largest block that keeps the cores evenly busy. A smaller one packs more often.
    std::pair<Index, Index> cpu_block() const {
        const GemmShape shape = call_.shape();
        const Index cores = member_.units;
        const double share_stored = call_.product.c.is_structured() ? 0.5 : 1;
        Index rows = p_.rows / parts_;
        Index columns = p_.columns;
        while (rows > 32 || columns > 32) {
            const double blocks = share_stored * divided_up(shape.rows, rows) *
                                  divided_up(shape.columns, columns) * shape.batch;
            if (blocks >= 0.85 * std::ceil(blocks / cores) * cores || cores == 1) break;
            const bool is_taller = std::min(rows, shape.rows) > std::min(columns, shape.columns);
            (columns <= 32 || (is_taller && rows > 32) ? rows : columns) /= 2;
        }
        return {rows, columns};
    }

    /// Of one stage for a tile of the grid, which has `size` real rows of a factor.
    Index stage_bytes(Index size, Index extent) const {
        return divided_up(size, extent) * p_.stage_bytes(extent, call_.precision);
    }

    void add_pass(Variant& variant, ProductCall::Depth depth, Index stages) const {
        const Index packed_stages = std::max<Index>(32 / p_.depth, 1);
        Program packer =
            call_.program_for(member_, {File::product, File::factor, core(), File::gemm_tile,
                                        File::gemm_stages, File::gemm_pack});
        const Index packers = member_.group_size(
            std::clamp<Index>(std::max(p_.rows, p_.columns) * p_.depth / 8, 64, 512));
        define_sizes(packer, packers);
        call_.define_directions(packer);
        packer.define("PACKED_STAGES", packed_stages);
        const auto [down, across, batch] = groups(p_.rows / parts_, p_.columns);
        const cl_group_count_yoke along{
            CL_NO_AXIS_YOKE, static_cast<cl_ulong>(divided_up(stages, packed_stages)), 1};
        const Argument left = Argument::scratch(0);
        const Argument right = Argument::scratch(1);
        variant.steps.push_back({packer,
                                 "pack_left",
                                 {packers, 1, 1},
                                 {down, along, batch},
                                 call_.arguments(depth, stages, {left})});
        variant.steps.push_back({packer,
                                 "pack_right",
                                 {packers, 1, 1},
                                 {across, along, batch},
                                 call_.arguments(depth, stages, {right})});

        Step step{Program::hopper_gemm(call_.precision),
                  "gemm_hopper",
                  {threads() + (is_double(call_.precision) ? 0 : 32), 1, 1},
                  {down, across, batch},
                  call_.arguments(depth, stages, {left, right})};
        if (p_.method == Method::packed) {
            step.program = call_.program_for(
                member_, {File::product, core(), File::gemm_tile, File::gemm_packed});
            define_sizes(step.program, threads());
            limit_registers(step.program.define("STAGES", p_.stages));
            step.kernel = "gemm_packed";
            step.local_size[0] = threads();
        }
        variant.steps.push_back(std::move(step));
    }

    const ProductCall& call_;
    const Member& member_;
    const GemmParameters& p_;
    Index parts_;
};

}  // namespace

std::optional<Variant> gemm_variant(const ProductCall& call, const Member& member,
                                    const GemmParameters& parameters) {
    const GemmVariant variant(call, member, parameters);
    switch (parameters.method) {
        case Method::cpu: return variant.on_cpu();
        case Method::direct: return variant.direct();
        default: return variant.packed();
    }
}

}  // namespace yoke::blas
