#include "scheduler/region.hpp"

#include <algorithm>
#include <cassert>
#include <iterator>

namespace yoke::scheduler {

Region Region::from_ranges(std::vector<Range> ranges) {
    if (!std::ranges::is_sorted(ranges, {}, &Range::begin)) {
        std::ranges::sort(ranges, {}, &Range::begin);
    }
    Region region;
    for (const Range& range : ranges) region.append(range);
    return region;
}

void Region::append(Range range) {
    if (range.empty()) return;
    if (ranges_.empty() || range.begin > ranges_.back().end) {
        ranges_.push_back(range);
        return;
    }
    assert(range.begin >= ranges_.back().begin);
    ranges_.back().end = std::max(ranges_.back().end, range.end);
}

std::uint64_t Region::size_bytes() const {
    std::uint64_t total = 0;
    for (const Range& range : ranges_) total += range.size();
    return total;
}

Range Region::hull() const {
    return empty() ? Range{} : Range{ranges_.front().begin, ranges_.back().end};
}

Region unite(const Region& a, const Region& b) {
    std::vector<Range> merged;
    std::ranges::merge(a.ranges(), b.ranges(), std::back_inserter(merged), {}, &Range::begin,
                       &Range::begin);
    return Region::from_ranges(std::move(merged));
}

Region subtract(const Region& from, const Region& taken) {
    Region rest;
    auto hole = taken.ranges().begin();
    for (Range range : from.ranges()) {
        for (; hole != taken.ranges().end() && hole->begin < range.end; ++hole) {
            rest.append({range.begin, hole->begin});
            range.begin = std::max(range.begin, hole->end);
            if (hole->end > range.end) break;  // It may cut the next range too.
        }
        rest.append(range);
    }
    return rest;
}

Region intersect(const Region& a, const Region& b) {
    return subtract(a, subtract(a, b));
}

Region in_whole_cells(const Region& region, std::uint64_t cell_bytes, std::uint64_t limit) {
    Region wider;
    for (const auto& [begin, end] : region.ranges()) {
        wider.append({begin - begin % cell_bytes,
                      std::min((end + cell_bytes - 1) / cell_bytes * cell_bytes, limit)});
    }
    return wider;
}

bool overlaps(const Region& a, const Region& b) {
    auto left = a.ranges().begin();
    auto right = b.ranges().begin();
    while (left != a.ranges().end() && right != b.ranges().end()) {
        if (left->end <= right->begin) {
            ++left;
        } else if (right->end <= left->begin) {
            ++right;
        } else {
            return true;
        }
    }
    return false;
}

}  // namespace yoke::scheduler
