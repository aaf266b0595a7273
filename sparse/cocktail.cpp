#include "sparse/cocktail.hpp"

#include <algorithm>
#include <mutex>

#include "sparse/planning/chooser.hpp"

namespace yoke::sparse {
namespace {

/// The caller's queue may be held up by its other work.
class Loader {
public:
    Loader(const blas::Device& device, Precision precision)
        : device_(device),
          precision_(precision),
          queue_(blas::make_queue(device.context(), device.id())) {}

    Target target_for(const Allotment& rows) const {
        return {device_.context(), queue_.get(), precision_, device_.all_members()[rows.member]};
    }

    void finish() const { blas::check(clFinish(queue_.get()), "the matrix could not be stored"); }

private:
    const blas::Device& device_;
    Precision precision_;
    blas::Owned<cl_command_queue> queue_;
};

/// A few ranges that hold all of the rows' columns.
std::vector<std::pair<Index, Index>> column_ranges(const Rows& rows, bool is_whole_matrix) {
    constexpr std::size_t max_ranges = 4;
    constexpr Index cells = 1 << 14;
    if (rows.entries() == 0) return {};
    if (is_whole_matrix) return {{0, rows.columns}};
    const int shift = std::bit_width<std::uint64_t>(rows.columns / cells);
    std::vector<std::atomic<bool>> is_read(cells);
    in_parallel(rows, 1, [&](Index begin, Index end) {
        for (Index entry = rows.begin(begin); entry < rows.begin(end); ++entry) {
            std::atomic<bool>& cell = is_read[rows.column[entry] >> shift];
            if (!cell.load(std::memory_order_relaxed)) cell = true;
        }
    });
    std::vector<std::pair<Index, Index>> ranges;
    for (Index cell = 0; cell < cells; ++cell) {
        if (!is_read[cell]) continue;
        if (cell == 0 || !is_read[cell - 1]) ranges.emplace_back(cell << shift, 0);
        ranges.back().second = std::min((cell + 1) << shift, rows.columns);
        if (ranges.size() <= max_ranges) continue;
        const auto gap_before = [&](std::size_t i) {
            return ranges[i].first - ranges[i - 1].second;
        };
        std::size_t least = 1;
        for (std::size_t i = 2; i < ranges.size(); ++i)
            least = gap_before(i) < gap_before(least) ? i : least;
        ranges[least - 1].second = ranges[least].second;
        ranges.erase(ranges.begin() + least);
    }
    return ranges;
}

std::vector<Index> density_of(const Rows& rows, Index all_rows, const Report& report) {
    std::vector<Index> density(report.density_rows * report.density_columns);
    for (Index row = 0; row < rows.count && !density.empty(); ++row) {
        Index* line = &density[(rows.first_row + row) * report.density_rows / all_rows *
                               report.density_columns];
        for (Index entry = rows.begin(row); entry < rows.end(row); ++entry)
            ++line[rows.column[entry] * report.density_columns / rows.columns];
    }
    return density;
}

}  // namespace

Cocktail::Cocktail(const blas::Device& device, Precision precision, const Rows& all,
                   const Options& options, std::span<const Allotment> allotments,
                   std::span<const Measurement> measurements)
    : rows(all.count), columns(all.columns), precision(precision), report{all.entries()} {
    const Index longer = std::max({rows, columns, options.density_cells, Index{1}});
    report.density_rows = divided_up(rows * options.density_cells, longer);
    report.density_columns = divided_up(columns * options.density_cells, longer);

    const Loader loader(device, precision);
    for (const Allotment& allotment : allotments) {
        const Target target = loader.target_for(allotment);
        Rows left = all.part(allotment.first_row, allotment.row_count);
        const Speeds speeds(target.member, precision, left.entries(), measurements);
        Shard& shard =
            shards.emplace_back(Shard{allotment, {}, column_ranges(left, allotments.size() == 1)});
        while (left.entries() > 0) {
            const Recipe recipe =
                choose_recipe(target, speeds, options, left, std::ssize(shard.parts));
            PartReport told{target.member.name, allotment.first_row, allotment.row_count,
                            recipe.format};
            told.entries = left.entries();
            told.density = density_of(left, rows, report);
            const Part& part =
                shard.parts.emplace_back(make_part(target, recipe, left, shard.parts.empty()));

            told.entries -= left.entries();
            std::ranges::transform(told.density, density_of(left, rows, report),
                                   told.density.begin(), std::minus{});
            told.details = part.details();
            told.reason = recipe.reason;
            told.stored_values = static_cast<Index>(part.workload.values);
            told.bytes = part.bytes;
            told.predicted_seconds =
                target.member.slowdown * speeds.seconds(recipe.format, part.workload);
            report.parts.push_back(std::move(told));
        }
    }
    loader.finish();
}

Cocktail::Cocktail(const blas::Device& device, const Cocktail& old, const Rows& all)
    : rows(old.rows), columns(old.columns), precision(old.precision), report(old.report) {
    const Loader loader(device, precision);
    for (const Shard& before : old.shards) {
        const Target target = loader.target_for(before.rows);
        Rows left = all.part(before.rows.first_row, before.rows.row_count);
        Shard& shard = shards.emplace_back(
            Shard{before.rows, {}, column_ranges(left, old.shards.size() == 1)});
        for (const Part& part : before.parts) {
            if (left.entries() > 0)
                shard.parts.push_back(make_part(target, part.recipe, left, shard.parts.empty()));
        }
        if (left.entries() > 0)
            throw Error(Error::Problem::structure, "", "arrays",
                        "their pattern is not the matrix's");
    }
    loader.finish();
}

}  // namespace yoke::sparse
