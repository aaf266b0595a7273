#include "scheduler/window.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <numeric>

namespace yoke::scheduler {
namespace {

using Windows = std::vector<Range>;

std::uint64_t total_cost(const Windows& windows, const MemoryBudget& budget) {
    std::uint64_t total = 0;
    for (const Range& window : windows) total += budget.cost_of(window.size());
    return total;
}

bool fit(const Windows& windows, const MemoryBudget& budget) {
    const auto is_too_large = [&](Range window) {
        return window.size() > budget.max_allocation_bytes;
    };
    return total_cost(windows, budget) <= budget.total_bytes &&
           std::ranges::none_of(windows, is_too_large);
}

/// Keeps the windows that serve, and gives the others `replace(WindowRequest)`.
Windows keep_or(std::span<const WindowRequest> requests, const MemoryBudget& budget,
                auto&& replace) {
    Windows windows;
    for (const WindowRequest& request : requests) {
        const bool serves = covers(request.held, request.needed);
        windows.push_back(request.needed.empty() ? Range{}
                          : serves               ? request.held
                                                 : budget.aligned(replace(request)));
    }
    return windows;
}

/// Buffers that change roles from launch to launch need slightly different parts in turn.
Range with_earlier_need(const WindowRequest& request) {
    const Range both = hull(request.needed, request.held);
    return both.size() <= request.needed.size() / 4 * 5 ? both : request.needed;
}

Range with_margins(const WindowRequest& request) {
    const Range range = with_earlier_need(request);
    const std::uint64_t margin = range.size() / 32;
    return {range.begin - std::min(range.begin, margin),
            std::min(range.end + margin, request.buffer_bytes)};
}

/// Cuts windows down to `least(WindowRequest)`, those with most to spare first, until all fit.
std::optional<Windows> trimmed(Windows windows, std::span<const WindowRequest> requests,
                               const MemoryBudget& budget, auto&& least) {
    Windows smaller = windows;
    std::vector<std::size_t> order;
    for (std::size_t i = 0; i < windows.size(); ++i) {
        smaller[i] =
            budget.aligned(least(WindowRequest{requests[i].buffer_bytes, requests[i].needed}));
        if (smaller[i].size() < windows[i].size()) order.push_back(i);
    }
    std::ranges::stable_sort(order, std::greater{},
                             [&](std::size_t i) { return windows[i].size() - smaller[i].size(); });
    for (const std::size_t i : order) {
        if (!fit(windows, budget)) windows[i] = smaller[i];
    }
    return fit(windows, budget) ? std::optional(std::move(windows)) : std::nullopt;
}

/// The ranges that start a row: the first, and those after gaps of at least `1 / part` of the
/// widest.
std::vector<std::size_t> row_heads(std::span<const Range> ranges, std::uint64_t part) {
    const auto gap_before = [&](std::size_t i) { return ranges[i].begin - ranges[i - 1].end; };
    std::uint64_t widest = 0;
    for (std::size_t i = 1; i < ranges.size(); ++i) widest = std::max(widest, gap_before(i));
    std::vector<std::size_t> heads{0};
    for (std::size_t i = 1; i < ranges.size(); ++i) {
        if (gap_before(i) >= widest / part) heads.push_back(i);
    }
    return heads;
}

std::vector<std::uint64_t> distances_between(std::span<const Range> ranges,
                                             std::span<const std::size_t> heads) {
    std::vector<std::uint64_t> distances;
    for (std::size_t i = 1; i < heads.size(); ++i)
        distances.push_back(ranges[heads[i]].begin - ranges[heads[i - 1]].begin);
    return distances;
}

/// Rows at that pitch, none of which is cut by the byte `in_gap`. Nothing if a range would be.
std::optional<SlotWindow> rows_around(const Region& region, std::uint64_t pitch,
                                      std::uint64_t in_gap, std::uint64_t alignment) {
    const std::uint64_t shift = pitch - in_gap % pitch;
    const auto column_of = [&](std::uint64_t offset) { return (offset + shift) % pitch; };
    Range columns;
    for (const Range& range : region.ranges()) {
        const std::uint64_t column = column_of(range.begin);
        columns = hull(columns, {column, column + range.size()});
    }
    // Unsigned arithmetic wraps to the right answer for an origin before the buffer.
    const Range all = region.hull();
    const std::uint64_t first = all.begin - (column_of(all.begin) - columns.begin);
    const std::uint64_t origin = first & -alignment;
    const std::uint64_t least_width = columns.size() + (first - origin);
    const std::uint64_t width = least_width + (pitch - least_width) % alignment;
    if (columns.end > pitch || width >= pitch) return std::nullopt;
    return SlotWindow{static_cast<std::int64_t>(origin), width, pitch,
                      (all.end - 1 - origin) / pitch + 1};
}

}  // namespace

Range hull(Range a, Range b) {
    if (a.empty() || b.empty()) return a.empty() ? b : a;
    return {std::min(a.begin, b.begin), std::max(a.end, b.end)};
}

std::optional<Windows> choose_windows(std::span<const WindowRequest> requests,
                                      const MemoryBudget& budget, std::uint64_t free_bytes) {
    for (const WindowRequest& request : requests) free_bytes += budget.cost_of(request.held.size());
    Windows windows = keep_or(requests, budget, [](const auto& request) {
        return Range{0, request.buffer_bytes};
    });
    if (fit(windows, budget) && total_cost(windows, budget) <= free_bytes) return windows;
    if (auto roomy =
            trimmed(keep_or(requests, budget, with_margins), requests, budget, with_margins))
        return roomy;
    return trimmed(keep_or(requests, budget, with_earlier_need), requests, budget,
                   std::mem_fn(&WindowRequest::needed));
}

SlotWindow linear_window(const Region& region, std::uint64_t alignment_bytes) {
    const Range all = region.hull();
    const std::uint64_t origin = all.begin & -alignment_bytes;
    const std::uint64_t width = std::max<std::uint64_t>(all.end - origin, 1);
    // A kernel that takes it for a pitched one tells rows apart best by a wide gap.
    const std::uint64_t gap = std::bit_ceil(std::max(width, alignment_bytes));
    return {static_cast<std::int64_t>(origin), width, width + gap};
}

SlotWindow pitched_window(const Region& region, std::uint64_t alignment_bytes) {
    const SlotWindow linear = linear_window(region, alignment_bytes);
    const std::span<const Range> ranges = region.ranges();
    if (ranges.size() < 2) return linear;

    SlotWindow best = linear;
    std::vector<std::size_t> heads = row_heads(ranges, 2);
    const auto consider = [&](std::uint64_t pitch) {
        const std::size_t index = heads[heads.size() / 2];
        const Range head = ranges[index];
        if (pitch <= head.size()) return;
        const std::uint64_t gap = std::min(head.begin - ranges[index - 1].end, pitch - head.size());
        const auto rows = rows_around(region, pitch, head.begin - (gap + 1) / 2, alignment_bytes);
        if (rows && rows->size_bytes() < std::min(best.size_bytes(), linear.size_bytes() / 8 * 7))
            best = *rows;
    };

    // The first and last rows of a stencil's footprint are narrower, so the median is taken.
    std::vector<std::uint64_t> distances = distances_between(ranges, heads);
    const auto median = distances.begin() + std::ssize(distances) / 2;
    std::ranges::nth_element(distances, median);
    consider(*median);
    if (best.size_bytes() <= 2 * region.size_bytes()) return best;

    // Some planes of a buffer may be left out, and the others have halos.
    heads = row_heads(ranges, 64);
    distances = distances_between(ranges, heads);
    consider(std::reduce(distances.begin(), distances.end(), std::uint64_t{0},
                         std::gcd<std::uint64_t, std::uint64_t>));
    for (const std::uint64_t rows : {1, 2, 3})
        consider(std::ranges::min(distances) / rows / alignment_bytes * alignment_bytes);
    return best;
}

std::vector<Block> blocks_through(const SlotWindow& window, const Region& region) {
    std::vector<Block> blocks;
    for (const Range& range : region.ranges()) {
        const std::uint64_t offset = range.begin - static_cast<std::uint64_t>(window.origin);
        const std::uint64_t in_slot =
            offset / window.pitch_bytes * window.width_bytes + offset % window.pitch_bytes;
        append_row(blocks, {in_slot, in_slot + range.size()}, range.begin);
    }
    return blocks;
}

}  // namespace yoke::scheduler
