#include "cli/report/timeline.hpp"

#include <algorithm>
#include <cmath>

namespace yoke::cli {
namespace {

constexpr std::size_t unsettled_periods = 100'000;

void absorb(Span& span, const Span& other) {
    span.is_mixed |= other.is_mixed || other.label != span.label;
    if (other.busy_us > span.busy_us) span.label = other.label;
    span.end_us = std::max(span.end_us, other.end_us);
    span.busy_us += other.busy_us;
    span.amount += other.amount;
    span.count += other.count;
}

}  // namespace

void Timeline::add(const Span& span) {
    spans_.push_back(span);
    if (spans_.size() >= 2 * max_spans) finish();
}

void Timeline::finish() {
    std::ranges::sort(spans_, {},
                      [](const Span& span) { return std::pair(span.track, span.start_us); });
    if (grain_us_ > 0) join_short_spans();
    while (spans_.size() > max_spans) {
        grain_us_ = std::max(2 * grain_us_, 1.0);
        join_short_spans();
    }
}

void Timeline::join_short_spans() {
    const auto cell_of = [&](const Span& span) {
        return std::pair(span.track, std::floor(span.start_us / grain_us_));
    };
    Span* open = nullptr;
    std::size_t kept = 0;
    for (const Span& span : spans_) {
        const bool is_short = span.count > 1 || span.busy_us < grain_us_;
        if (is_short && open != nullptr && cell_of(*open) == cell_of(span)) {
            absorb(*open, span);
            continue;
        }
        if (is_short) open = &spans_[kept];
        spans_[kept++] = span;
    }
    spans_.resize(kept);
}

void Coverage::add(double start_us, double end_us) {
    recent_.emplace_back(start_us, end_us);
    if (recent_.size() >= 2 * unsettled_periods) settle_all_but(unsettled_periods);
}

double Coverage::total_us() {
    settle_all_but(0);
    return settled_us_;
}

void Coverage::settle_all_but(std::size_t kept) {
    std::ranges::sort(recent_);
    std::vector<std::pair<double, double>> apart;
    for (const auto& [start, end] : recent_) {
        if (apart.empty() || start > apart.back().second) apart.emplace_back(start, end);
        apart.back().second = std::max(apart.back().second, end);
    }
    const std::size_t settled = apart.size() - std::min(apart.size(), kept);
    for (std::size_t at = 0; at < settled; ++at) settled_us_ += apart[at].second - apart[at].first;
    recent_.assign(apart.begin() + settled, apart.end());
}

}  // namespace yoke::cli
