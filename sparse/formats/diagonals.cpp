// The layout of kernels/diagonal_gpu.cl.

#include "sparse/formats/part.hpp"

namespace yoke::sparse {

void store_diagonals(const Target& target, const Rows& rows, Part& part,
                     std::vector<std::uint8_t>& marks) {
    const std::vector<std::int32_t>& diagonals = part.recipe.diagonals;
    std::vector<std::array<std::int32_t, 2>> bands;
    for (const std::int32_t offset : diagonals) {
        if (part.recipe.format == Format::bdia && !bands.empty() &&
            bands.back()[0] + bands.back()[1] == offset)
            ++bands.back()[1];
        else
            bands.push_back({offset, 1});
    }
    const Index width = std::ssize(diagonals);
    const Index slice = part.slice = target.slice();
    const Index bytes = rows.entry_bytes;
    const Index slices = divided_up(rows.count, slice);
    StoreWriter store(target, part);
    part.places = {.rows = rows.count,
                   .count = std::ssize(bands),
                   .width = width,
                   .values = store.reserve(slices * slice * width * bytes),
                   .starts = store.reserve(std::ssize(bands) * 8)};
    part.workload = {.values = 1.0 * slices * slice * width,
                     .rows = 1.0 * rows.count,
                     .serial_steps = 1.0 * width};
    store.open();
    store.put(part.places.starts, bands);

    marks.resize(rows.entries());
    const auto store_row = [&](Index row, std::byte* lane) {
        Index d = 0;
        for (Index entry = rows.begin(row); entry < rows.end(row); ++entry) {
            const Index offset = rows.column[entry] - (rows.first_row + row);
            while (d < width && diagonals[d] < offset) ++d;
            if (d == width || diagonals[d] != offset) continue;
            copy_value(lane + d * slice * bytes, rows.value(entry), bytes);
            marks[entry - rows.begin(0)] = 1;
        }
    };
    in_parallel(rows, slice, [&](Index begin, Index end) {
        for (Index index = begin; index < end; ++index) {
            std::byte* values =
                store.at<std::byte>(part.places.values) + index * width * slice * bytes;
            std::memset(values, 0, width * slice * bytes);
            for (Index lane = 0; lane < std::min(slice, rows.count - index * slice); ++lane)
                store_row(index * slice + lane, values + lane * bytes);
        }
    });
}

}  // namespace yoke::sparse
