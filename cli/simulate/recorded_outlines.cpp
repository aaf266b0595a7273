#include "cli/simulate/recorded_outlines.hpp"

#include <fmt/core.h>

#include <stdexcept>

namespace yoke::cli {
namespace {

using scheduler::GroupBox;
using scheduler::Outline;

constexpr std::uint64_t max_work_items = std::uint64_t{1} << 50;

Outline::Stretch stretch_of(const trace::Share& share, std::size_t axis, const GroupBox& all) {
    const auto slabs = static_cast<double>(all.size()[axis]);
    Outline::Stretch stretch{static_cast<double>(share.box.begin[axis]) / slabs,
                             static_cast<double>(share.box.end[axis]) / slabs};
    for (const auto& [begin, end, bytes] : share.needs)
        stretch.needs.push_back({{begin, end}, bytes});
    for (const auto& [begin, end, bytes] : share.writes)
        stretch.writes.push_back({{begin, end}, bytes});
    return stretch;
}

std::optional<Outline> outline_of(const std::vector<trace::Share>& shares, const GroupBox& all,
                                  bool needs_merge) {
    for (std::size_t axis = 0; axis < 3 && shares.size() > 1; ++axis) {
        const auto [first, last] = std::ranges::minmax_element(
            shares, {}, [axis](const trace::Share& share) { return share.box.begin[axis]; });
        Outline outline{
            {}, axis, stretch_of(*first, axis, all), stretch_of(*last, axis, all), needs_merge};
        const auto is_inside = [](double position) { return position > 0 && position < 1; };
        if (is_inside(outline.first.to) && is_inside(outline.last.from)) return outline;
    }
    return std::nullopt;
}

}  // namespace

GroupBox groups_of(const trace::Launch& launch) {
    std::uint64_t items = 1;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const std::uint64_t global = launch.global_size[axis];
        const std::uint64_t local = launch.local_size[axis];
        if (local == 0 || global == 0 || global % local != 0 || global > max_work_items / items) {
            throw std::runtime_error(
                fmt::format("launch {} has an impossible shape", launch.command.number));
        }
        items *= global;
    }
    return scheduler::LaunchShape{.global_size = launch.global_size,
                                  .local_size = launch.local_size}
        .all_groups();
}

std::optional<Outline> outline_in(const TracedCommand& launch) {
    const trace::Launch& call = *launch.call;
    const GroupBox all = groups_of(call);
    // Pieces that ran before the analysis was ready have no footprints of their own.
    const bool has_shares =
        call.is_split && std::ranges::all_of(call.shares, [&](const trace::Share& share) {
            return std::ranges::count(call.shares, share.member, &trace::Share::member) == 1;
        });
    if (has_shares) return outline_of(call.shares, all, launch.merge_us > 0);
    if (launch.outline && launch.outline->whole_reason.empty())
        return outline_of(launch.outline->shares, all, launch.outline->needs_merge);
    if (launch.outline) return Outline{launch.outline->whole_reason};
    if (call.is_unsplittable) return Outline{call.whole_reason};
    const bool is_queue = call.is_split && call.policy != "auto";
    return is_queue ? outline_of(call.shares, all, false) : std::nullopt;
}

bool suits(const Outline& outline, const scheduler::Step& launch) {
    if (!outline.whole_reason.empty()) return true;
    const auto lies_within = [&](const std::vector<Outline::Bytes>& by_buffer) {
        return std::ranges::equal(by_buffer, launch.uses, [](const auto& bytes, const auto& use) {
            return bytes.hull.end <= use.size_bytes;
        });
    };
    return launch.groups.size()[outline.axis] > 1 && lies_within(outline.first.needs) &&
           lies_within(outline.first.writes) && lies_within(outline.last.needs) &&
           lies_within(outline.last.writes);
}

Outline guessed_outline(const scheduler::Step& launch) {
    if (launch.groups.group_count() == 1) return {"it has one work-group"};
    const scheduler::Triple size = launch.groups.size();
    Outline outline{{},
                    static_cast<std::size_t>(std::ranges::max_element(size) - size.begin()),
                    {0, 0.5},
                    {0.5, 1}};
    for (const scheduler::Step::Use& use : launch.uses) {
        const std::uint64_t middle = use.range.begin + use.range.size() / 2;
        for (const auto& [stretch, half] :
             {std::pair(&outline.first, scheduler::Range{use.range.begin, middle}),
              std::pair(&outline.last, scheduler::Range{middle, use.range.end})}) {
            stretch->needs.push_back({half, half.size()});
            stretch->writes.push_back(use.is_written ? stretch->needs.back() : Outline::Bytes{});
        }
    }
    return outline;
}

}  // namespace yoke::cli
