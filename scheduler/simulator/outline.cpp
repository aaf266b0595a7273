#include "scheduler/simulator/outline.hpp"

#include <algorithm>
#include <cmath>

#include "scheduler/window.hpp"

namespace yoke::scheduler {
namespace {

double real(std::uint64_t count) {
    return static_cast<double>(count);
}

Region region_between(double begin, double end, Range within) {
    const auto place = [&](double offset) {
        return within.begin +
               static_cast<std::uint64_t>(
                   std::clamp(std::round(offset - real(within.begin)), 0.0, real(within.size())));
    };
    return Region(Range{place(begin), place(end)});
}

Region region_for(const Outline& outline, const Outline::Bytes& first, const Outline::Bytes& last,
                  double from, double to) {
    const Range all = hull(first.hull, last.hull);
    const auto is_dense = [](const Outline::Bytes& bytes) {
        return !bytes.hull.empty() && bytes.total >= bytes.hull.size() / 4 * 3;
    };
    if (is_dense(first) && is_dense(last) && first.hull.begin <= last.hull.begin) {
        // A halo is as wide at every cut, though the buffer's ends hide it there.
        const bool is_halo = first.hull.end <= last.hull.begin + all.size() / 4;
        const double begin_slope =
            is_halo ? real(all.size())
                    : real(last.hull.begin - first.hull.begin) / outline.last.from;
        const double end_slope =
            is_halo ? real(all.size())
                    : (real(last.hull.end) - real(first.hull.end)) / (1 - outline.first.to);
        const double begin = real(last.hull.begin) + (from - outline.last.from) * begin_slope;
        const double end = real(first.hull.end) + (to - outline.first.to) * end_slope;
        return region_between(from > 0 ? begin : real(all.begin), to < 1 ? end : real(all.end),
                              all);
    }
    // Columns, and parts that run backwards, cost as much to move as rows in order would.
    const double bytes =
        (real(first.total) + real(last.total)) / (outline.first.to + 1 - outline.last.from);
    const double start = real(all.begin);
    const double span = std::min(bytes, real(all.size()));
    return region_between(start + from * span, start + to * span, all);
}

}  // namespace

Share Outline::share_of(MemberId member, const GroupBox& all_groups, Range slabs) const {
    const double count = real(all_groups.size()[axis]);
    const double from = real(slabs.begin) / count;
    const double to = real(slabs.end) / count;
    Share share{member, slabs_of(all_groups, axis, slabs)};
    for (std::size_t buffer = 0; buffer < first.needs.size(); ++buffer) {
        share.accesses.push_back(
            {region_for(*this, first.needs[buffer], last.needs[buffer], from, to),
             region_for(*this, first.writes[buffer], last.writes[buffer], from, to)});
    }
    return share;
}

Split Outline::split_by(const GroupBox& all_groups, std::span<const MemberWeight> weights) const {
    if (!whole_reason.empty()) return {{}, whole_reason};
    Split split{.axis = axis};
    const std::vector<Range> parts = divide_by_weight(all_groups.size()[axis], weights);
    for (std::size_t index = 0; index < parts.size(); ++index) {
        if (!parts[index].empty())
            split.shares.push_back(share_of(weights[index].member, all_groups, parts[index]));
    }
    if (!needs_merge || split.shares.size() < 2) return split;

    split.sharing.interact = true;
    const std::uint64_t all_shares = ~std::uint64_t{0} >> (64 - split.shares.size());
    for (std::size_t buffer = 0; buffer < first.writes.size(); ++buffer) {
        Region shared = intersect(split.shares.front().accesses[buffer].written,
                                  split.shares.back().accesses[buffer].written);
        if (!shared.empty())
            split.sharing.merges.push_back(
                {buffer, std::move(shared), MergeRule::any_store, 1, all_shares});
    }
    return split;
}

}  // namespace yoke::scheduler
