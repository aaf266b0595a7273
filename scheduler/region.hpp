#pragma once

#include <cstdint>
#include <vector>

namespace yoke::scheduler {

/// The bytes `[begin, end)`.
struct Range {
    std::uint64_t begin = 0;
    std::uint64_t end = 0;

    std::uint64_t size() const { return end - begin; }
    bool empty() const { return end <= begin; }
    bool operator==(const Range&) const = default;
};

/// Strided sets with more pieces than this are widened rather than listed.
inline constexpr std::uint64_t max_listed_ranges = 1 << 17;

/// A set of bytes, kept as rising ranges that neither overlap nor touch.
class Region {
public:
    Region() = default;
    explicit Region(Range range) { append(range); }

    /// The union of ranges in any order.
    static Region from_ranges(std::vector<Range> ranges);

    /// Adds a range that begins no earlier than every range already here.
    void append(Range range);

    const std::vector<Range>& ranges() const { return ranges_; }
    bool empty() const { return ranges_.empty(); }
    std::uint64_t size_bytes() const;

    /// The smallest range that covers the region.
    Range hull() const;

    bool operator==(const Region&) const = default;

private:
    std::vector<Range> ranges_;
};

Region unite(const Region& a, const Region& b);
Region subtract(const Region& from, const Region& taken);
Region intersect(const Region& a, const Region& b);
bool overlaps(const Region& a, const Region& b);

/// Widens each range to multiples of `cell_bytes`, but not past `limit`.
Region in_whole_cells(const Region& region, std::uint64_t cell_bytes, std::uint64_t limit);

}  // namespace yoke::scheduler
