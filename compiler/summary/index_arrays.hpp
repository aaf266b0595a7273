#pragma once

#include <optional>
#include <span>
#include <vector>

#include "compiler/summary/footprint.hpp"
#include "compiler/summary/interval.hpp"

namespace yoke::compiler {

/// Puts one evaluation's questions to an IndexReader, each at most once.
class IndexArrays {
public:
    /// Aligned integers of one argument, from the first to the last by their index.
    struct Elements {
        std::uint64_t argument = 0;
        std::uint32_t width_bytes = 4;
        Interval indices;
    };

    IndexArrays(const IndexReader& reader, std::span<const ArgumentValue> arguments)
        : reader_(reader), arguments_(arguments) {}

    /// The most bytes that the next answers could take off a footprint.
    void set_stake(Wide bytes) { stake_bytes_ = bytes; }

    /// Signed bounds of those that lie `stride` apart. Nothing if one may be outside the buffer, if
    /// the scan is not worth the stake, or if the reader declines.
    std::optional<Interval> bounds(const Elements& wanted, Wide stride);

private:
    struct Answer {
        Elements elements;
        std::optional<Interval> values;
    };

    const Answer* answer_near(const Elements& wanted, Wide distance) const;
    std::optional<Interval> scan(const Elements& wanted);

    const IndexReader& reader_;
    std::span<const ArgumentValue> arguments_;
    Wide stake_bytes_ = 0;
    std::vector<Answer> answers_;
};

}  // namespace yoke::compiler
