#include "scheduler/split.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

namespace yoke::scheduler {
namespace {

/// What moving one more separate range costs, in bytes of a long one.
constexpr double range_cost_bytes = 256;

struct Cut {
    std::vector<Share> shares;  ///< Without their accesses.
    std::vector<std::vector<BufferFootprint>> footprints;
    double slowest = 0;  ///< The most groups that a share has for its weight.
    Sharing sharing;
    std::size_t axis = 0;
};

/// The weights, with those of all but the `count` heaviest members made zero.
std::vector<double> heaviest(std::uint64_t count, std::span<const MemberWeight> weights) {
    std::vector<std::size_t> order(weights.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater{}, [&](auto i) { return weights[i].weight; });
    order.resize(std::min<std::uint64_t>(count, order.size()));

    std::vector<double> kept(weights.size());
    for (const std::size_t i : order) kept[i] = weights[i].weight;
    return kept;
}

Cut cut_along(std::size_t axis, const GroupBox& all_groups, std::span<const MemberWeight> weights,
              const FootprintsOf& footprints_of) {
    const std::vector<Range> parts = divide_by_weight(all_groups.size()[axis], weights);
    Cut cut{.axis = axis};
    for (std::size_t i = 0; i < parts.size(); ++i) {
        if (parts[i].empty()) continue;
        const GroupBox groups = slabs_of(all_groups, axis, parts[i]);
        cut.shares.push_back({weights[i].member, groups, {}});
        cut.footprints.push_back(footprints_of(groups));
        cut.slowest =
            std::max(cut.slowest, static_cast<double>(groups.group_count()) / weights[i].weight);
    }
    return cut;
}

double cost_of(const Region& region) {
    return static_cast<double>(region.size_bytes()) +
           range_cost_bytes * static_cast<double>(region.ranges().size());
}

/// Lower is better. Imbalance is squared, or fewer shares would win just by copying less.
std::tuple<bool, bool, double> rank_of(const Cut& cut) {
    double bytes = 1;
    for (const std::vector<BufferFootprint>& share : cut.footprints) {
        for (const BufferFootprint& footprint : share) {
            bytes += cost_of(footprint.may_read) + cost_of(footprint.all_written());
        }
    }
    return {cut.sharing.is_speculative(), cut.sharing.interact, bytes * cut.slowest * cut.slowest};
}

/// Whether no axis could do much better. Across the grain of memory, footprints have so many pieces
/// that judging them can take longer than the launch.
bool is_near_ideal(const Cut& cut, const GroupBox& all_groups,
                   std::span<const MemberWeight> weights, const FootprintsOf& footprints_of) {
    constexpr double slack = 1.05;
    double total_weight = 0;
    for (const MemberWeight& part : weights) total_weight += part.weight;
    const Cut ideal{
        .footprints = {footprints_of(all_groups)},
        .slowest = slack * static_cast<double>(all_groups.group_count()) / total_weight};
    return rank_of(cut) <= rank_of(ideal);
}

Split finished(Cut cut) {
    for (std::size_t index = 0; index < cut.shares.size(); ++index) {
        std::vector<BufferAccess>& accesses = cut.shares[index].accesses;
        for (const BufferFootprint& footprint : cut.footprints[index]) {
            // The share will own all that it may write, so bytes that it skips must be right
            // already.
            Region needed =
                unite(footprint.may_read, subtract(footprint.may_write, footprint.must_write));
            for (const AtomicRegion& atomic : footprint.atomics)
                needed = unite(needed, atomic.region);
            accesses.push_back({std::move(needed), footprint.all_written()});
        }
        for (const Merge& merge : cut.sharing.merges) {
            if (!merge.involves(index)) continue;
            auto& [needed, written] = accesses[merge.buffer];
            needed = is_combination(merge.rule) ? subtract(needed, merge.region)
                                                : unite(needed, merge.region);
            written = unite(written, merge.region);
        }
    }
    return {std::move(cut.shares), {}, std::move(cut.sharing), cut.axis};
}

}  // namespace

GroupBox slabs_of(const GroupBox& all_groups, std::size_t axis, Range slabs) {
    GroupBox groups = all_groups;
    groups.begin[axis] = all_groups.begin[axis] + slabs.begin;
    groups.end[axis] = all_groups.begin[axis] + slabs.end;
    return groups;
}

bool interact(const Share& one, const Share& other) {
    for (std::size_t buffer = 0; buffer < one.accesses.size(); ++buffer) {
        const auto& [needed, written] = one.accesses[buffer];
        const auto& [other_needed, other_written] = other.accesses[buffer];
        if (overlaps(written, other_written) || overlaps(written, other_needed) ||
            overlaps(needed, other_written)) {
            return true;
        }
    }
    return false;
}

std::vector<Range> divide_by_weight(std::uint64_t count, std::span<const MemberWeight> weights) {
    const std::vector<double> kept = heaviest(count, weights);
    const double total = std::accumulate(kept.begin(), kept.end(), 0.0);
    std::uint64_t members_left = std::min<std::uint64_t>(count, kept.size());

    std::vector<Range> parts;
    double covered = 0;
    std::uint64_t begin = 0;
    for (const double weight : kept) {
        std::uint64_t end = begin;
        if (weight > 0) {
            --members_left;
            covered += weight;
            const double boundary = std::round(covered / total * static_cast<double>(count));
            end = members_left == 0 ? count
                                    : std::clamp(static_cast<std::uint64_t>(boundary), begin + 1,
                                                 count - members_left);
        }
        parts.push_back({begin, end});
        begin = end;
    }
    return parts;
}

Split plan_split(const GroupBox& all_groups, std::span<const MemberWeight> weights,
                 const FootprintsOf& footprints_of, std::span<const std::string> buffer_names,
                 std::optional<std::size_t> only_axis) {
    if (weights.size() == 1) {
        return finished({.shares = {{weights[0].member, all_groups, {}}},
                         .footprints = {footprints_of(all_groups)},
                         .axis = only_axis.value_or(0)});
    }

    Cut best;
    std::string reason;
    // The last axis goes first and wins ties, as it is usually the slowest in memory.
    for (std::size_t axis = 3; axis-- > 0;) {
        if (all_groups.size()[axis] < 2 || axis != only_axis.value_or(axis)) continue;
        if (!best.shares.empty() && is_near_ideal(best, all_groups, weights, footprints_of)) break;
        Cut cut = cut_along(axis, all_groups, weights, footprints_of);
        cut.sharing = judge_sharing(cut.footprints, buffer_names);
        if (!cut.sharing.obstacle.empty()) {
            if (reason.empty()) reason = std::move(cut.sharing.obstacle);
        } else if (best.shares.empty() || rank_of(cut) < rank_of(best)) {
            best = std::move(cut);
        }
    }
    if (best.shares.empty()) return {{}, reason.empty() ? "it has one work-group" : reason};
    return finished(std::move(best));
}

Split plan_queue(const GroupBox& all_groups, std::size_t axis, std::span<const Chunk> chunks,
                 const FootprintsOf& footprints_of) {
    Cut cut{.axis = axis};
    std::vector<BufferAccess> so_far;
    for (const Chunk& chunk : chunks) {
        const GroupBox groups = slabs_of(all_groups, axis, chunk.slabs);
        cut.shares.push_back({chunk.member, groups, {}});
        const std::vector<BufferFootprint>& footprints =
            cut.footprints.emplace_back(footprints_of(groups));
        so_far.resize(footprints.size());
        for (std::size_t buffer = 0; buffer < footprints.size(); ++buffer) {
            auto& [touched, written] = so_far[buffer];
            const Region writes = footprints[buffer].all_written();
            if (overlaps(writes, touched) || overlaps(footprints[buffer].may_read, written))
                return {};
            touched = unite(touched, unite(writes, footprints[buffer].may_read));
            written = unite(written, writes);
        }
    }
    Split queue = finished(std::move(cut));
    queue.is_queue = true;
    return queue;
}

}  // namespace yoke::scheduler
