#include "sparse/formats/part.hpp"

#include <algorithm>

#include "sparse/formats/blocks.hpp"

namespace yoke::sparse {
namespace {

/// What a sliced part leaves of long rows.
Rows tails_of(const Rows& rows, const Recipe& recipe) {
    if (recipe.longest == INT64_MAX) return rows.part(0, 0);
    const auto lengths = fresh_array<Index>(rows.count + 1);
    for (Index row = 0; row < rows.count; ++row)
        lengths[row] = rows.length(row) - kept_length(recipe, rows.length(row));
    const NewRows made(rows, lengths);
    in_parallel(made.rows, 1, [&](Index begin, Index end) {
        for (Index row = begin; row < end; ++row) {
            const Index count = made.rows.length(row);
            if (count == 0) continue;
            const Index first = rows.end(row) - count;
            std::copy_n(&rows.column[first], count, made.column + made.rows.begin(row));
            std::copy_n(rows.value(first), count * rows.entry_bytes,
                        made.values + made.rows.begin(row) * rows.entry_bytes);
        }
    });
    return made.rows;
}

}  // namespace

Index Target::ways(double rows, double mean_length, double longest, Block block) const {
    const double wanted_lanes = member.is_cpu ? slice() : 512.0 * member.units;
    const double least_steps = block.area() > 1 ? 2 : 6;
    // A unit reads this much while a lane takes about eight batches.
    constexpr double unit_bytes = 128 << 10;
    const double bytes = rows * mean_length * (block.area() * value_bytes() + 2);
    const double most_steps =
        batch_steps(block.area()) * std::max(bytes / member.units / unit_bytes, 12.0);
    const auto wants_more = [&](Index ways) {
        return rows * ways < wanted_lanes || (!member.is_cpu && longest > ways * most_steps);
    };
    Index ways = 1;
    while (ways < slice() && wants_more(ways) && mean_length >= 2 * ways * least_steps) ways *= 2;
    return ways;
}

Index Target::longest_piece(const Rows& rows, Index tile) const {
    if (member.is_cpu) return tile;
    // A GPU's group that starts first ends so much in time, which spares a launch for the carries.
    const Index in_time = rounded_up(rows.entries() / (5 * member.units), tile);
    Index longest = 0;
    Index in_long_rows = 0;
    for (Index row = 0; row < rows.count; ++row) {
        longest = std::max(longest, rows.length(row));
        in_long_rows += rows.length(row) > 4 * tile ? rows.length(row) : 0;
    }
    // If they are many, short pieces in the order of their columns share x in the cache.
    return longest <= in_time && in_long_rows < rows.entries() / 2 ? in_time : 2 * tile;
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
    part_.places.tops = reserve(static_cast<Index>(tops_.size_bytes()));
    cl_int code = CL_SUCCESS;
    part_.store.reset(
        clCreateBuffer(target_.context, CL_MEM_READ_ONLY, part_.bytes, nullptr, &code));
    blas::check(code, "there is no room for the matrix");
    memory_ = static_cast<std::byte*>(clEnqueueMapBuffer(target_.queue, part_.store.get(), CL_TRUE,
                                                         CL_MAP_WRITE_INVALIDATE_REGION, 0,
                                                         part_.bytes, 0, nullptr, nullptr, &code));
    blas::check(code, "there is no room for the matrix");
    std::ranges::copy(tops_, at<std::uint32_t>(part_.places.tops));
}

Part make_part(const Target& target, const Recipe& recipe, Rows& rows, bool is_first) {
    Part part{recipe};
    const Family family = family_of(recipe.format);
    std::vector<std::uint8_t> marks;
    if (family == Family::diagonal) {
        store_diagonals(target, rows, part, marks);
    } else {
        std::vector<std::uint32_t> tops;
        if (is_blocked(recipe.format)) tops = tops_of(rows, recipe.block.rows);
        const Rows entries = tops.empty() ? rows : blocks_of(rows, tops, recipe, marks);
        if (recipe.block.rows == 1) tops = {};
        StoreWriter store(target, part, tops);
        if (family == Family::tiles) store_tiles(target, entries, part, store, !is_first);
        if (family == Family::sliced) store_slices(target, entries, part, store);
    }
    const double written_bytes = part.workload.rows * recipe.block.rows * target.value_bytes();
    part.workload.bytes = part.bytes + written_bytes * (is_first ? 1 : 2);
    part.workload.scattered = recipe.scattered_share * part.workload.indices;

    if (family == Family::sliced && !is_blocked(recipe.format))
        rows = tails_of(rows, recipe);
    else if (std::ranges::find(marks, 0) == marks.end())
        rows = rows.part(0, 0);
    else
        rows = left_over(rows, marks);
    return part;
}

}  // namespace yoke::sparse
