#include "compiler/summary/index_arrays.hpp"

namespace yoke::compiler {
namespace {

/// Indices are scanned once and then serve many launches, so a scan may be far longer than the
/// transfer that it saves. A table of a few bins under an image is still not worth one.
constexpr Wide max_scanned_per_byte_at_stake = 256;
constexpr std::size_t max_questions = 256;

}  // namespace

std::optional<Interval> IndexArrays::bounds(std::uint64_t argument, std::uint32_t width_bytes,
                                            const Interval& offsets) {
    if (argument >= arguments_.size()) return std::nullopt;
    const Interval indices = offsets.unscaled(width_bytes);
    const Interval inside{0, Wide{arguments_[argument].buffer_size_bytes / width_bytes} - 1};
    if (indices.empty() || !inside.contains(indices)) return std::nullopt;

    const IndexQuery query{
        .argument = static_cast<std::uint32_t>(argument),
        .begin_bytes = static_cast<std::uint64_t>(indices.low * width_bytes),
        .end_bytes = static_cast<std::uint64_t>((indices.high + 1) * width_bytes),
        .width_bytes = width_bytes,
        .is_signed = true};
    const std::tuple key{query.argument, width_bytes, query.begin_bytes, query.end_bytes};
    if (const auto known = answers_.find(key); known != answers_.end()) return known->second;
    if (answers_.size() == max_questions ||
        indices.count() * width_bytes > stake_bytes_ * max_scanned_per_byte_at_stake) {
        return std::nullopt;
    }
    return answers_[key] = ask(query);
}

std::optional<Interval> IndexArrays::ask(const IndexQuery& query) const {
    const std::optional<IndexBounds> answer = reader_(query);
    if (!answer) return std::nullopt;
    const Interval values{static_cast<std::int64_t>(answer->low),
                          static_cast<std::int64_t>(answer->high)};
    return values.empty() ? std::nullopt : std::optional(values);
}

}  // namespace yoke::compiler
