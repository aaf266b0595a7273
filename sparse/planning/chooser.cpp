#include "sparse/planning/chooser.hpp"

#include <tbb/task_arena.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "sparse/planning/survey.hpp"

namespace yoke::sparse {
namespace {

constexpr Block usual_blocks[] = {{2, 2}, {3, 3}, {4, 4}, {6, 6}, {1, 2}, {3, 1}};

/// A format that the user names may pad up to this, or to eight times its entries.
constexpr double allowed_bytes = 256 << 20;

/// Longer rows of blocks suit a GPU only if there are many, and never as `bcsr`.
constexpr double long_row_length = 256;

/// A recipe, with the time of a product with it and with all that it leaves.
struct Candidate {
    Recipe recipe;
    double seconds = 0;
    double conversion_ns = 0;  ///< For each entry, on one core, beyond CSR's.
    double taken = 0;
};

class Chooser {
public:
    Chooser(const Target& target, const Speeds& speeds, const Options& options, const Rows& rows,
            bool is_first)
        : target_(target),
          speeds_(speeds),
          options_(options),
          is_first_(is_first),
          is_forced_(options.format != Format::automatic),
          bytes_(target.value_bytes()),
          lengths_(rows, target.slice()),
          sample_(rows, false),
          narrow_share_(sample_.narrow_share()),
          scattered_share_(target.member.is_cpu ? 0 : sample_.scattered_share()),
          allowed_values_(std::min(std::max(allowed_bytes / (bytes_ + 4), 8 * lengths_.entries),
                                   0.5 * target.member.max_buffer_bytes / (bytes_ + 4))),
          rows_(rows) {}

    Recipe forced() {
        const Format format = options_.format;
        if (family_of(format) == Family::diagonal) add_diagonals(format);
        if (format == Format::csr || format == Format::coo) add_tiles(format);
        if (format == Format::ell)
            add_ell(std::min<double>(lengths_.longest, allowed_values_ / lengths_.rows));
        if (format == Format::hyb) add_ell(lengths_.common);
        if (format == Format::sell) add_sell(lengths_.padded > allowed_values_);
        if (is_blocked(format)) add_blocks({format});
        Recipe recipe = std::ranges::min(candidates_, {}, &Candidate::seconds).recipe;
        recipe.reason = "it was asked for";
        return recipe;
    }

    Recipe best() {
        add_tiles(Format::csr);
        add_tiles(Format::coo);
        // What the first part leaves is often in few rows, which the other formats all visit.
        if (lengths_.entries > 0 && lengths_.filled_rows > lengths_.rows / 8) {
            add_ell(lengths_.longest);
            if (lengths_.common < lengths_.longest) add_ell(lengths_.common);
            add_sell(false);
            if (lengths_.unusual_rows > 0) add_sell(true);
            add_diagonals(Format::automatic);
            add_blocks({Format::bcsr, Format::bell, Format::sbell});
        }
        const double cores = std::min(tbb::this_task_arena::max_concurrency(), 8);
        const auto total_seconds = [&](const Candidate& candidate) {
            return candidate.seconds * options_.expected_products +
                   candidate.conversion_ns * 1e-9 * lengths_.entries / cores;
        };
        Candidate chosen = std::ranges::min(candidates_, {}, total_seconds);
        chosen.recipe.reason = reason_for(chosen);
        return chosen.recipe;
    }

private:
    std::string reason_for(const Candidate& chosen) const {
        const double fastest = std::ranges::min(candidates_, {}, &Candidate::seconds).seconds;
        const Format format = chosen.recipe.format;
        if (fastest < 0.9 * chosen.seconds) return "a faster format would not repay its conversion";
        if (format == Format::csr || format == Format::coo) {
            return is_first_ ? "no diagonals, blocks or even rows make another format faster"
                             : "it is the quickest for what is left";
        }
        const char* where = family_of(format) == Family::diagonal ? "on dense diagonals"
                            : is_blocked(format)                  ? "in dense blocks"
                                                 : "in rows that need little padding";
        char text[128];
        std::snprintf(
            text, sizeof text, "%.0f%% of the %s are %s, which promises %.2f times CSR's speed",
            std::min(100 * chosen.taken / lengths_.entries, 100.0), is_first_ ? "entries" : "rest",
            where, candidates_.front().seconds / chosen.seconds);
        return text;
    }

    /// With the bridges that narrow indices need, if those are still smaller.
    double index_bytes(Block block = {}) const {
        return std::min(4.0, (2.0 + bytes_ * block.area()) / narrow_share_ - bytes_ * block.area());
    }

    double y_bytes(double rows) const { return rows * bytes_ * (is_first_ ? 1 : 2); }

    void add(Recipe recipe, Workload workload, double left_entries, double conversion_ns) {
        recipe.scattered_share = scattered_share_;
        workload.scattered = scattered_share_ * workload.indices;
        double seconds = speeds_.seconds(recipe.format, workload);
        if (left_entries >= 1) {
            const bool are_long_rows = recipe.longest != INT64_MAX && lengths_.unusual_rows > 0 &&
                                       recipe.format == Format::sell;
            const double rows =
                are_long_rows ? lengths_.unusual_rows : std::min(left_entries, lengths_.rows);
            Workload rest = csr_workload(rows, left_entries, bytes_);
            rest.bytes += rows * bytes_;
            // Diagonals take none of the scattered reads.
            const bool is_diagonal = family_of(recipe.format) == Family::diagonal;
            rest.scattered = std::min(
                left_entries, scattered_share_ * (is_diagonal ? lengths_.entries : left_entries));
            // A second part reads x again.
            rest.bytes += std::min<double>(left_entries, rows_.columns) * bytes_;
            seconds += speeds_.seconds(Format::csr, rest);
            conversion_ns += 1;
        }
        candidates_.push_back(
            {std::move(recipe), seconds, conversion_ns, lengths_.entries - left_entries});
    }

    void add_tiles(Format format) {
        const bool skips_rows =
            !is_first_ && (format == Format::coo || lengths_.filled_rows < lengths_.rows / 2);
        const double rows = skips_rows ? lengths_.filled_rows : lengths_.rows;
        const double entries = lengths_.entries;
        // A tile's columns must all be near each other.
        const double index = rows_.columns <= UINT16_MAX || narrow_share_ == 1 ? 2 : 4;
        const double row_bytes = format == Format::coo
                                     ? 2 * entries + (is_first_ ? y_bytes(2 * rows) : 0)
                                     : rows * (skips_rows ? 6 : 2);
        add({format},
            {entries * (bytes_ + index) + row_bytes + y_bytes(rows), entries, entries, rows}, 0, 0);
    }

    void add_slices(const Recipe& recipe, double rows, double padded, double longest,
                    double left_entries) {
        const double area = recipe.block.area();
        const double ways = target_.ways(rows, padded / rows, longest, recipe.block);
        padded += rows * (ways - 1) / 2;
        const double index =
            std::min(4 * padded, index_bytes(recipe.block) * padded + 4 * rows * ways);
        add(recipe,
            {padded * area * bytes_ + index + y_bytes(rows * recipe.block.rows), padded * area,
             padded, rows, longest / ways},
            left_entries, area > 1 ? 7 : 2);
    }

    void add_ell(Index width) {
        const double left = width >= lengths_.longest ? 0 : lengths_.beyond_common;
        add_slices({.format = Format::ell, .longest = width}, lengths_.rows, lengths_.rows * width,
                   width, left);
    }

    void add_sell(bool leaves_long_rows) {
        if (!leaves_long_rows)
            return add_slices({Format::sell}, lengths_.rows, lengths_.padded, lengths_.longest, 0);
        add_slices({.format = Format::sell, .longest = lengths_.usual}, lengths_.rows,
                   lengths_.padded_usual, lengths_.usual, lengths_.unusual_entries);
    }

    /// The places of those diagonals that lie in the matrix.
    double inside_values(std::span<const std::int32_t> offsets) const {
        double count = 0;
        for (const std::int32_t offset : offsets) {
            const Index first = rows_.first_row + offset;
            count += std::min(first + rows_.count, rows_.columns) - std::max<Index>(first, 0);
        }
        return count;
    }

    void add_diagonals(Format format) {
        std::vector<Sample::Diagonal> diagonals =
            is_forced_ ? Sample(rows_, true).diagonals() : sample_.diagonals();
        if (is_forced_) {
            std::ranges::sort(diagonals, std::greater{}, &Sample::Diagonal::entries);
            diagonals.resize(std::min<double>(diagonals.size(), allowed_values_ / lengths_.rows));
        } else {
            // An emptier one takes more bytes than its entries would with their indices.
            const double least = lengths_.rows * bytes_ / (bytes_ + 5);
            std::erase_if(diagonals, [&](const Sample::Diagonal& one) {
                return std::min(one.entries, inside_values({&one.offset, 1})) < least;
            });
            if (diagonals.empty()) return;
        }
        std::ranges::sort(diagonals, {}, &Sample::Diagonal::offset);
        Recipe recipe{format};
        double taken = 0;
        Index bands = 0;
        for (const auto& [offset, entries] : diagonals) {
            bands += recipe.diagonals.empty() || recipe.diagonals.back() + 1 != offset;
            recipe.diagonals.push_back(offset);
            taken += entries;
        }
        const Index width = std::ssize(diagonals);
        if (!is_forced_) recipe.format = width >= 3 * bands ? Format::bdia : Format::dia;
        const double values = lengths_.rows * width;
        taken =
            std::min(taken, inside_values(recipe.diagonals) * sample_.entries() / lengths_.entries);
        add(std::move(recipe),
            {values * bytes_ + y_bytes(lengths_.rows), values, 0, lengths_.rows, 1.0 * width},
            left_of(taken, sample_.entries()), 2);
    }

    /// The sample's entries, scaled up, need not be as many as the matrix has.
    double left_of(double taken, double sampled) const {
        return taken >= sampled * (1 - 1e-9) ? 0 : (1 - taken / sampled) * lengths_.entries;
    }

    /// A block of one row reads as many lines of x as its entries would. Long rows of blocks must
    /// be enough to fill the GPU with a warp each.
    bool suits_a_gpu(Block block) const {
        const bool are_long = lengths_.entries > long_row_length * lengths_.rows;
        return is_forced_ || (block.rows > 1 && (!are_long || lengths_.rows / block.rows >=
                                                                  32.0 * target_.member.units));
    }

    void add_blocks(std::initializer_list<Format> formats) {
        std::vector<Block> shapes(std::begin(usual_blocks), std::end(usual_blocks));
        // A CPU keeps the sums of eight rows of blocks in at most half of its registers, and a
        // GPU's lane a whole block.
        std::erase_if(shapes, [&](Block block) {
            if (!target_.member.is_cpu) return block.area() > 16 || !suits_a_gpu(block);
            return block.rows > 3 && block.rows * bytes_ > target_.member.vector_bytes;
        });
        if (options_.block_rows > 0) shapes = {{options_.block_rows, options_.block_columns}};
        for (const Block block : shapes) {
            const Sample::Blocks blocks = sample_.blocks(block);
            const Index paying_fill = std::ceil(1.0 * block.area() * bytes_ / (bytes_ + 5));
            for (const Format format : formats) {
                add_blocks(format, block, blocks, 1);
                if (!is_forced_ && paying_fill > 1) add_blocks(format, block, blocks, paying_fill);
            }
        }
    }

    void add_blocks(Format format, Block block, const Sample::Blocks& found, Index least_fill) {
        double blocks = 0;
        double taken = 0;
        for (Index fill = least_fill; fill <= block.area(); ++fill) {
            blocks += found.by_fill[fill];
            taken += fill * found.by_fill[fill];
        }
        if (!is_forced_ && taken < sample_.entries() / 4) return;
        const double left = left_of(taken, sample_.entries());
        blocks *= lengths_.entries / std::max(sample_.entries(), 1.0);
        const double rows = std::ceil(found.rows);
        Recipe recipe{format, block, least_fill};
        if (format == Format::bcsr) {
            if (!is_forced_ && !target_.member.is_cpu && blocks > long_row_length * rows) return;
            const double values = blocks * block.area();
            const double bytes = values * bytes_ + 3 * blocks + 2 * rows + y_bytes(lengths_.rows);
            // A GPU's memory idles at a tile's barriers.
            return add(recipe, {bytes * (target_.member.is_cpu ? 1 : 1.04), values, blocks, rows},
                       left, 6);
        }
        // The sample may have missed the longest rows.
        const double longest =
            std::max<double>(found.longest, 1.0 * lengths_.longest / block.columns);
        const double padding = lengths_.padded / std::max(lengths_.entries, 1.0);
        const double padded =
            format == Format::bell ? rows * longest : blocks * (1 + (padding - 1) * block.rows);
        if (format == Format::bell || padded * block.area() > allowed_values_)
            recipe.longest = allowed_values_ / block.area() / rows;
        add_slices(recipe, rows, padded, longest, left);
    }

    const Target& target_;
    const Speeds& speeds_;
    const Options& options_;
    bool is_first_;
    bool is_forced_;
    Index bytes_;
    LengthSurvey lengths_;
    Sample sample_;
    double narrow_share_;
    double scattered_share_;
    double allowed_values_;
    const Rows& rows_;
    std::vector<Candidate> candidates_;
};

}  // namespace

Workload csr_workload(double rows, double entries, Index value_bytes) {
    return {entries * (value_bytes + 4) + rows * (value_bytes + 2), entries, entries, rows};
}

Recipe choose_recipe(const Target& target, const Speeds& speeds, const Options& options,
                     const Rows& rows, Index parts) {
    if (options.format == Format::automatic) {
        if (parts + 1 == max_parts) return {.reason = "it takes whatever is left"};
        return Chooser(target, speeds, options, rows, parts == 0).best();
    }
    if (parts == 0) return Chooser(target, speeds, options, rows, true).forced();
    return {.format = Format::coo,
            .reason = options.format == Format::hyb
                          ? "it has what long rows have left over"
                          : "the format that was asked for would pad these too much"};
}

}  // namespace yoke::sparse
