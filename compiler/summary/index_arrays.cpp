#include "compiler/summary/index_arrays.hpp"

namespace yoke::compiler {
namespace {

/// Indices are scanned once and then serve many launches, so a scan may be far longer than the
/// transfer that it saves. A table of a few bins under an image is still not worth one.
constexpr Wide max_scanned_per_byte_at_stake = 256;
constexpr std::size_t max_scans = 256;

}  // namespace

std::optional<Interval> IndexArrays::bounds(const Elements& wanted, Wide stride) {
    const auto& [argument, width_bytes, indices] = wanted;
    if (argument >= arguments_.size()) return std::nullopt;
    const Interval inside{0, Wide{arguments_[argument].buffer_size_bytes / width_bytes} - 1};
    if (indices.empty() || !inside.contains(indices)) return std::nullopt;

    // The scan for one lane of many vectors has met all of another lane but an end.
    const Answer* lane = indices.count() > stride ? answer_near(wanted, stride - 1) : nullptr;
    if (!lane || lane->elements.indices.low == indices.low) return scan(wanted);
    const auto [elements, values] = *lane;
    const Interval rest = elements.indices.low < indices.low
                              ? Interval{elements.indices.high + 1, indices.high}
                              : Interval{indices.low, elements.indices.low - 1};
    const std::optional<Interval> more = values ? scan({argument, width_bytes, rest}) : values;
    return more ? std::optional(hull(*values, *more)) : std::nullopt;
}

/// One for as many elements, that start no further away than `distance`.
const IndexArrays::Answer* IndexArrays::answer_near(const Elements& wanted, Wide distance) const {
    const auto found = std::ranges::find_if(answers_, [&](const Answer& answer) {
        const auto& [argument, width_bytes, indices] = answer.elements;
        return argument == wanted.argument && width_bytes == wanted.width_bytes &&
               indices.count() == wanted.indices.count() &&
               magnitude(indices.low - wanted.indices.low) <= distance;
    });
    return found == answers_.end() ? nullptr : &*found;
}

std::optional<Interval> IndexArrays::scan(const Elements& wanted) {
    if (const Answer* known = answer_near(wanted, 0)) return known->values;
    const auto& [argument, width_bytes, indices] = wanted;
    if (answers_.size() == max_scans ||
        indices.count() * width_bytes > stake_bytes_ * max_scanned_per_byte_at_stake) {
        return std::nullopt;
    }
    const std::optional<IndexBounds> found =
        reader_({.argument = static_cast<std::uint32_t>(argument),
                 .begin_bytes = static_cast<std::uint64_t>(indices.low * width_bytes),
                 .end_bytes = static_cast<std::uint64_t>((indices.high + 1) * width_bytes),
                 .width_bytes = width_bytes,
                 .is_signed = true});
    std::optional<Interval> values;
    if (found)
        values = {static_cast<std::int64_t>(found->low), static_cast<std::int64_t>(found->high)};
    if (values && values->empty()) values.reset();
    answers_.push_back({wanted, values});
    return values;
}

}  // namespace yoke::compiler
