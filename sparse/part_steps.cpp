#include "sparse/part_steps.hpp"

#include <algorithm>

namespace yoke::sparse {
namespace {

using blas::Argument;
using blas::Program;

// clang-format off
constexpr const char* scale_text =
#include "part.cl.inc"
#include "scale.cl.inc"
    ;

/// In the order of `Family`.
constexpr const char* gpu_texts[] = {
#include "part.cl.inc"
#include "gpu.cl.inc"
#include "diagonal_gpu.cl.inc"
    ,
#include "part.cl.inc"
#include "gpu.cl.inc"
#include "sliced_gpu.cl.inc"
    ,
#include "part.cl.inc"
#include "tiles.cl.inc"
#include "gpu.cl.inc"
#include "tiles_gpu.cl.inc"
};

constexpr const char* cpu_texts[] = {
#include "part.cl.inc"
#include "packs.cl.inc"
#include "diagonal_cpu.cl.inc"
    ,
#include "part.cl.inc"
#include "packs.cl.inc"
#include "sliced_cpu.cl.inc"
    ,
#include "part.cl.inc"
#include "tiles.cl.inc"
#include "tiles_cpu.cl.inc"
};
// clang-format on

/// The values that make a CPU's work-group worth its start.
constexpr double batch_values = 1 << 14;

}  // namespace

Program PartSteps::program_for(const char* text, const Part& part) const {
    Program program(member_, product_.a.precision, text);
    program.define("VECTORS", product_.y.columns).define("UNIT_X", product_.x.places.row_step == 1);
    program.define("CONJUGATES", product_.conjugates).define("NARROW", part.is_narrow);
    program.define("BLOCK_ROWS", part.recipe.block.rows)
        .define("BLOCK_COLUMNS", part.recipe.block.columns);
    program.define("RAGGED", product_.a.columns < part.recipe.block.columns);
    return program;
}

void PartSteps::add_step(const Program& program, const char* kernel, const Part& part,
                         const Argument& store, Index group, Index groups) {
    const auto& x = product_.x.places;
    const auto& y = product_.y.places;
    const Precision precision = product_.a.precision;
    steps_.push_back(
        {program,
         kernel,
         {group, 1, 1},
         {{{CL_NO_AXIS_YOKE, static_cast<cl_ulong>(groups), 1}, blas::one_group, blas::one_group}},
         {store, Argument::value(part.places),
          Argument::longs(x.offset, x.row_step, x.column_step,
                          y.offset + rows_.first_row * y.row_step, y.row_step, y.column_step,
                          rows_.first_row, rows_.row_count, product_.a.columns),
          Argument::scalar(product_.alpha, precision),
          Argument::scalar(has_applied_beta_ ? 1.0 : product_.beta, precision),
          Argument::operand(0), Argument::operand(1),
          part.carries > 0 ? Argument::scratch(0) : Argument::operand(1)},
         tile_ + 1});
}

void PartSteps::add_scaling() {
    const Part nothing;
    const Index group = member_.group_size(256);
    add_step(program_for(scale_text, nothing), "scale_rows", nothing, Argument::operand(0), group,
             divided_up(rows_.row_count, group));
    has_applied_beta_ = true;
}

void PartSteps::add_batches(Program& program, const char* kernel, const Part& part,
                            const Argument& store) {
    const Index count = part.places.count;
    const auto batch = static_cast<Index>(
        std::ceil(batch_values * count / (part.workload.values + part.workload.rows)));
    add_step(program, kernel, part, store, 1, divided_up(count, batch));
    steps_.back().arguments.push_back(Argument::longs(batch));
}

void PartSteps::add(const Part& part, const Argument& store) {
    const Format format = part.recipe.format;
    const Family family = family_of(format);
    Program program =
        program_for((member_.is_cpu ? cpu_texts : gpu_texts)[static_cast<int>(family)], part);
    const Index group =
        member_.group_size(family == Family::tiles ? std::min<Index>(part.slice, 256) : 128);
    // No query gives the size of a GPU's last cache, so this is an H100's.
    constexpr double cache_bytes = 48e6;
    if (!member_.is_cpu) program.define("STREAMED", part.workload.bytes > cache_bytes);
    program.define("GROUP", group).define(family == Family::tiles ? "TILE" : "SLICE", part.slice);
    if (family == Family::diagonal) {
        constexpr Index cpu_rows = 1024;
        program.define("BANDED", format == Format::bdia)
            .define("BATCH", member_.is_cpu ? cpu_rows : 4);
        add_step(program, "diagonal", part, store, member_.is_cpu ? 1 : group,
                 divided_up(part.places.rows, member_.is_cpu ? cpu_rows : group));
    } else if (family == Family::sliced) {
        program.define("UNIFORM", format == Format::ell || format == Format::bell)
            .define("WAYS", part.ways);
        if (!member_.is_cpu) program.define("BATCH", batch_steps(part.recipe.block.area()));
        program.define("SORTED", part.is_sorted).define("WINDOW", Target::window);
        if (member_.is_cpu) add_batches(program, "sliced", part, store);
        if (!member_.is_cpu)
            add_step(program, "sliced", part, store, group,
                     divided_up(part.places.count * part.slice, group));
    } else if (part.places.count > 0) {
        program.define("COO", format == Format::coo).define("LISTS_ROWS", part.lists_rows);
        if (member_.is_cpu) add_batches(program, "tiles", part, store);
        if (!member_.is_cpu) add_step(program, "tiles", part, store, group, part.places.count);
        const Index adders = member_.group_size(32);
        if (part.carries > 0)
            add_step(program, "add_carries", part, store, adders,
                     divided_up(part.places.run_count, adders));
    }
    has_applied_beta_ = true;
}

}  // namespace yoke::sparse
