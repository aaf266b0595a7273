#pragma once

#include <cstdint>
#include <vector>

namespace yoke::cli {

/// One operation, or several short ones that lie close together on a track.
struct Span {
    std::uint32_t track = 0;
    std::uint32_t label = 0;  ///< Of several, that of the part that took longest.
    double start_us = 0;
    double end_us = 0;
    double busy_us = 0;
    double amount = 0;  ///< Work-groups or bytes.
    std::uint64_t count = 1;
    bool is_mixed = false;  ///< Its operations have different labels.
};

/// Takes any number of spans in any order, and keeps a bounded number. While there are too many, it
/// doubles its grain, and joins the spans that are shorter than that and start in the same grain.
class Timeline {
public:
    static constexpr std::size_t max_spans = 40'000;

    void add(const Span& span);

    /// Call it after the last add(). The spans are then in order of track and start.
    void finish();

    const std::vector<Span>& spans() const { return spans_; }

    /// 0 if nothing was joined.
    double grain_us() const { return grain_us_; }

private:
    void join_short_spans();

    std::vector<Span> spans_;
    double grain_us_ = 0;
};

/// The time that a set of periods covers, counting overlaps once. They may come in any order, but
/// for one that comes 100,000 periods late an overlap may be counted twice.
class Coverage {
public:
    void add(double start_us, double end_us);
    double total_us();

private:
    void settle_all_but(std::size_t kept);

    std::vector<std::pair<double, double>> recent_;
    double settled_us_ = 0;
};

}  // namespace yoke::cli
