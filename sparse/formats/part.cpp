#include "sparse/formats/part.hpp"

#include <algorithm>

#include "sparse/formats/blocks.hpp"

namespace yoke::sparse {
namespace {

/// Empty if it keeps them all.
std::vector<std::uint8_t> marks_of_short_rows(const Recipe& recipe, const Rows& rows) {
    std::vector<std::uint8_t> marks;
    for (Index row = 0; row < rows.count; ++row) {
        const Index kept = kept_length(recipe, rows.length(row));
        if (kept == rows.length(row)) continue;
        marks.resize(rows.entries(), 1);
        std::fill_n(&marks[rows.begin(row) + kept - rows.begin(0)], rows.length(row) - kept, 0);
    }
    return marks;
}

}  // namespace

Index Target::ways(double rows, double mean_length, Block block) const {
    const double wanted_lanes = member.is_cpu ? slice() : 1024.0 * member.units;
    const double least_steps = block.area() > 1 ? 2 : 6;
    Index ways = 1;
    while (ways < slice() && rows * ways < wanted_lanes && mean_length >= 2 * ways * least_steps)
        ways *= 2;
    return ways;
}

std::string Part::details() const {
    using std::to_string;
    const Family family = family_of(recipe.format);
    if (family == Family::diagonal) {
        return to_string(places.width) + " diagonals" +
               (recipe.format == Format::bdia ? " in " + to_string(places.count) + " bands" : "");
    }
    std::string text;
    if (is_blocked(recipe.format))
        text = to_string(recipe.block.rows) + "x" + to_string(recipe.block.columns) + " blocks, ";
    text += is_narrow ? "16-bit indices" : "32-bit indices";
    if (is_sorted) text += ", sorted rows";
    if (ways > 1) text += ", " + to_string(ways) + " lanes a row";
    return text;
}

StoreWriter::~StoreWriter() {
    if (memory_)
        clEnqueueUnmapMemObject(target_.queue, part_.store.get(), memory_, 0, nullptr, nullptr);
}

cl_long StoreWriter::reserve(Index bytes) {
    constexpr Index line_bytes = 128;
    return std::exchange(part_.bytes,
                         part_.bytes + rounded_up(bytes + (part_.bytes == 0), line_bytes));
}

void StoreWriter::open() {
    cl_int code = CL_SUCCESS;
    part_.store.reset(
        clCreateBuffer(target_.context, CL_MEM_READ_ONLY, part_.bytes, nullptr, &code));
    blas::check(code, "there is no room for the matrix");
    memory_ = static_cast<std::byte*>(clEnqueueMapBuffer(target_.queue, part_.store.get(), CL_TRUE,
                                                         CL_MAP_WRITE_INVALIDATE_REGION, 0,
                                                         part_.bytes, 0, nullptr, nullptr, &code));
    blas::check(code, "there is no room for the matrix");
}

Part make_part(const Target& target, const Recipe& recipe, Rows& rows, bool is_first) {
    Part part{recipe};
    const Family family = family_of(recipe.format);
    std::vector<std::uint8_t> marks;
    if (family == Family::diagonal) {
        store_diagonals(target, rows, part, marks);
    } else {
        const Rows entries = is_blocked(recipe.format) ? blocks_of(rows, recipe, marks) : rows;
        if (family == Family::tiles) store_tiles(target, entries, part, !is_first);
        if (family == Family::sliced) store_slices(target, entries, part);
        if (family == Family::sliced && !is_blocked(recipe.format))
            marks = marks_of_short_rows(recipe, rows);
    }
    const double written_bytes = part.workload.rows * recipe.block.rows * target.value_bytes();
    part.workload.bytes = part.bytes + written_bytes * (is_first ? 1 : 2);

    if (std::ranges::find(marks, 0) == marks.end())
        rows = rows.part(0, 0);
    else
        rows = left_over(rows, marks);
    return part;
}

}  // namespace yoke::sparse
