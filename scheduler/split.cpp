#include "scheduler/split.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace yoke::scheduler {
namespace {

/// What moving one more separate range costs, in bytes of a long one.
constexpr double range_cost_bytes = 256;

struct Candidate {
    Share share;
    std::vector<BufferFootprint> footprints;
    double weight = 0;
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

std::vector<Candidate> cut_along(std::size_t axis, const GroupBox& all_groups,
                                 std::span<const MemberWeight> weights,
                                 const FootprintsOf& footprints_of) {
    const std::vector<Range> parts = divide_by_weight(all_groups.size()[axis], weights);
    std::vector<Candidate> cut;
    for (std::size_t i = 0; i < parts.size(); ++i) {
        if (parts[i].empty()) continue;
        GroupBox groups = all_groups;
        groups.begin[axis] = all_groups.begin[axis] + parts[i].begin;
        groups.end[axis] = all_groups.begin[axis] + parts[i].end;
        cut.push_back({{weights[i].member, groups, {}}, footprints_of(groups), weights[i].weight});
    }
    return cut;
}

/// Why two shares may not run on separate copies of a buffer. Empty when they may.
std::string conflict(const BufferFootprint& a, const BufferFootprint& b, const std::string& name) {
    if (overlaps(a.may_write, b.may_write)) {
        return a.writes_unbounded || b.writes_unbounded
                   ? "where it writes '" + name + "' cannot be told before it runs"
                   : "work-groups may write the same bytes of '" + name + "'";
    }
    if (overlaps(a.may_write, b.may_read) || overlaps(a.may_read, b.may_write)) {
        return "a work-group may read bytes of '" + name + "' that another writes";
    }
    return {};
}

std::string first_conflict(std::span<const Candidate> cut, std::span<const std::string> names) {
    for (std::size_t buffer = 0; buffer < names.size(); ++buffer) {
        for (std::size_t a = 0; a < cut.size(); ++a) {
            for (std::size_t b = 0; b < a; ++b) {
                std::string reason =
                    conflict(cut[a].footprints[buffer], cut[b].footprints[buffer], names[buffer]);
                if (!reason.empty()) return reason;
            }
        }
    }
    return {};
}

double cost_of(const Region& region) {
    return static_cast<double>(region.size_bytes()) +
           range_cost_bytes * static_cast<double>(region.ranges().size());
}

/// Lower is better. Imbalance is squared, or fewer shares would win just by copying less.
double cost_of(std::span<const Candidate> cut) {
    double bytes = 1;
    double slowest = 0;
    for (const Candidate& candidate : cut) {
        const auto groups = static_cast<double>(candidate.share.groups.group_count());
        slowest = std::max(slowest, groups / candidate.weight);
        for (const BufferFootprint& footprint : candidate.footprints) {
            bytes += cost_of(footprint.may_read) + cost_of(footprint.may_write);
        }
    }
    return bytes * slowest * slowest;
}

Share finished(Candidate candidate) {
    for (BufferFootprint& footprint : candidate.footprints) {
        // The share will own all that it may write, so bytes that it skips must be right already.
        const Region perhaps_skipped = subtract(footprint.may_write, footprint.must_write);
        candidate.share.accesses.push_back(
            {unite(footprint.may_read, perhaps_skipped), std::move(footprint.may_write)});
    }
    return std::move(candidate.share);
}

}  // namespace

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
                 const FootprintsOf& footprints_of, std::span<const std::string> buffer_names) {
    if (weights.size() == 1) {
        return {{finished({{weights[0].member, all_groups, {}}, footprints_of(all_groups)})}, {}};
    }

    std::vector<Candidate> best;
    double best_cost = std::numeric_limits<double>::infinity();
    std::string reason;
    // The last axis goes first and wins ties, as it is usually the slowest in memory.
    for (std::size_t axis = 3; axis-- > 0;) {
        if (all_groups.size()[axis] < 2) continue;
        std::vector<Candidate> cut = cut_along(axis, all_groups, weights, footprints_of);
        if (std::string found = first_conflict(cut, buffer_names); !found.empty()) {
            if (reason.empty()) reason = std::move(found);
        } else if (const double cost = cost_of(cut); cost < best_cost) {
            best_cost = cost;
            best = std::move(cut);
        }
    }

    Split split;
    for (Candidate& candidate : best) split.shares.push_back(finished(std::move(candidate)));
    if (best.empty()) split.whole_reason = reason.empty() ? "it has one work-group" : reason;
    return split;
}

}  // namespace yoke::scheduler
