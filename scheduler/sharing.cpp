#include "scheduler/sharing.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <map>
#include <numeric>

namespace yoke::scheduler {
namespace {

using Regions = std::vector<Region>;  ///< One for each share.

/// Whether one share's region of `a` meets another share's of `b`.
bool cross(const Regions& a, const Regions& b) {
    for (std::size_t i = 0; i < a.size(); ++i) {
        for (std::size_t j = 0; j < b.size(); ++j) {
            if (i != j && overlaps(a[i], b[j])) return true;
        }
    }
    return false;
}

Region union_of(const Regions& regions) {
    return std::accumulate(regions.begin(), regions.end(), Region(), unite);
}

/// The regions' bytes, by the set of shares that have them.
std::map<std::uint64_t, Region> by_owners(const Regions& regions) {
    std::map<std::uint64_t, Region> parts;
    for (std::size_t share = 0; share < regions.size(); ++share) {
        const std::uint64_t bit = std::uint64_t{1} << share;
        std::map<std::uint64_t, Region> finer{{bit, regions[share]}};
        for (const auto& [owners, part] : parts) {
            finer[owners] = subtract(part, regions[share]);
            finer[owners | bit] = intersect(part, regions[share]);
            finer[bit] = subtract(finer[bit], part);
        }
        std::erase_if(finer, [](const auto& entry) { return entry.second.empty(); });
        parts = std::move(finer);
    }
    return parts;
}

/// How the shares use one buffer.
class BufferUse {
public:
    BufferUse(std::span<const std::vector<BufferFootprint>> shares, std::size_t buffer)
        : shares_(shares),
          buffer_(buffer),
          reads_(each(&BufferFootprint::may_read)),
          writes_(each(&BufferFootprint::all_written)),
          ordered_(shares.size()),
          is_contested_(cross(writes_, writes_) || cross(writes_, reads_)) {
        if (is_contested_) sort_writes();
    }

    bool is_contested() const { return is_contested_; }

    std::string obstacle(const std::string& name) const {
        if (!is_contested_) return {};
        if (cross(each(&BufferFootprint::known_read), each(&BufferFootprint::known_write))) {
            return "a work-group may read bytes of '" + name + "' that another writes";
        }
        if (first().can_merge) return {};
        return "work-groups may share bytes of '" + name + "', whose copies cannot be merged";
    }

    /// Whether shares could have seen each other through an atomic.
    bool has_ordered_atomics() const { return cross(ordered_, writes_) || cross(ordered_, reads_); }

    void add_merges(bool is_ordered, std::vector<Merge>& merges) const {
        if (!is_contested_) return;
        for (const auto& [kind, regions] : combined_) {
            add_shared(regions, kind.first, kind.second, merges);
        }
        if (is_ordered) return add_watches(merges);
        // With stores of several widths, a cell changed twice may be a race or two neighbours.
        const MergeRule rule =
            unit_bytes_ == cell_bytes_ ? MergeRule::any_store : MergeRule::lone_store;
        add_shared(writes_, rule, cell_bytes_, merges);
    }

private:
    using AtomicKind = std::pair<MergeRule, std::uint64_t>;

    const BufferFootprint& first() const { return shares_.front()[buffer_]; }

    Regions each(auto&& region_of) const {
        Regions regions;
        for (const auto& share : shares_) regions.push_back(std::invoke(region_of, share[buffer_]));
        return regions;
    }

    /// Takes the atomics that can be combined out of the writes, and widens stores to whole cells.
    void sort_writes() {
        for (std::size_t share = 0; share < shares_.size(); ++share) {
            const BufferFootprint& footprint = shares_[share][buffer_];
            unit_bytes_ = std::gcd(unit_bytes_, footprint.store_unit_bytes);
            cell_bytes_ =
                std::lcm(cell_bytes_, std::max<std::uint64_t>(footprint.store_cell_bytes, 1));
            for (const auto& [rule, width, region] : footprint.atomics) {
                Region& all =
                    combined_.try_emplace({rule, width}, shares_.size()).first->second[share];
                all = unite(all, in_whole_cells(region, width, footprint.size_bytes));
            }
        }
        writes_ = each([this](const BufferFootprint& footprint) {
            return in_whole_cells(footprint.may_write, cell_bytes_, footprint.size_bytes);
        });

        for (const AtomicKind& kind : kinds_that_cannot_combine()) {
            const Regions regions = std::move(combined_.extract(kind).mapped());
            for (std::size_t share = 0; share < regions.size(); ++share) {
                ordered_[share] = unite(ordered_[share], regions[share]);
                writes_[share] = unite(writes_[share], regions[share]);
            }
        }
    }

    std::vector<AtomicKind> kinds_that_cannot_combine() const {
        const Region plain = unite(union_of(reads_), union_of(writes_));
        std::vector<AtomicKind> kinds;
        for (const auto& [kind, regions] : combined_) {
            Region rest = plain;
            for (const auto& other : combined_) {
                if (other.first != kind) rest = unite(rest, union_of(other.second));
            }
            if (!is_combination(kind.first) || overlaps(union_of(regions), rest)) {
                kinds.push_back(kind);
            }
        }
        return kinds;
    }

    void add_shared(const Regions& regions, MergeRule rule, std::uint64_t cell_bytes,
                    std::vector<Merge>& merges) const {
        for (auto& [owners, part] : by_owners(regions)) {
            if (std::popcount(owners) > 1) {
                merges.push_back({buffer_, std::move(part), rule, cell_bytes, owners});
            }
        }
    }

    /// Shares that change nothing that another could see may as well have run first, one by one.
    /// So the outcome is one that a single device could give if at most one does.
    void add_watches(std::vector<Merge>& merges) const {
        add_shared(writes_, MergeRule::lone_copy, cell_bytes_, merges);
        for (const auto& [owners, part] : by_owners(writes_)) {
            if (std::popcount(owners) > 1) continue;
            Regions others = reads_;
            others[std::countr_zero(owners)] = {};
            if (Region seen = intersect(part, union_of(others)); !seen.empty()) {
                seen = intersect(part, in_whole_cells(seen, cell_bytes_, first().size_bytes));
                merges.push_back(
                    {buffer_, std::move(seen), MergeRule::lone_copy, cell_bytes_, owners});
            }
        }
    }

    std::span<const std::vector<BufferFootprint>> shares_;
    std::size_t buffer_;
    Regions reads_;
    Regions writes_;   ///< If the buffer is contested, without `combined_`.
    Regions ordered_;  ///< Atomics that cannot be combined.
    bool is_contested_;
    std::map<AtomicKind, Regions> combined_;
    std::uint64_t unit_bytes_ = 0;
    std::uint64_t cell_bytes_ = 1;
};

}  // namespace

Region BufferFootprint::all_written() const {
    Region all = may_write;
    for (const AtomicRegion& atomic : atomics) all = unite(all, atomic.region);
    return all;
}

bool Sharing::is_speculative() const {
    return std::ranges::any_of(merges, may_conflict, &Merge::rule);
}

Sharing judge_sharing(std::span<const std::vector<BufferFootprint>> shares,
                      std::span<const std::string> buffer_names) {
    std::vector<BufferUse> uses;
    for (std::size_t buffer = 0; buffer < buffer_names.size(); ++buffer) {
        std::string obstacle = uses.emplace_back(shares, buffer).obstacle(buffer_names[buffer]);
        if (!obstacle.empty()) return {std::move(obstacle)};
    }
    Sharing sharing{.interact = std::ranges::any_of(uses, &BufferUse::is_contested)};
    const bool is_ordered = std::ranges::any_of(uses, &BufferUse::has_ordered_atomics);
    for (const BufferUse& use : uses) use.add_merges(is_ordered, sharing.merges);
    return sharing;
}

}  // namespace yoke::scheduler
