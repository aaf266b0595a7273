#pragma once

#include <map>
#include <optional>
#include <span>
#include <tuple>

#include "compiler/summary/footprint.hpp"
#include "compiler/summary/interval.hpp"

namespace yoke::compiler {

/// Puts one evaluation's questions to an IndexReader, each at most once.
class IndexArrays {
public:
    IndexArrays(const IndexReader& reader, std::span<const ArgumentValue> arguments)
        : reader_(reader), arguments_(arguments) {}

    /// The most bytes that the next answers could take off a footprint.
    void set_stake(Wide bytes) { stake_bytes_ = bytes; }

    /// Signed bounds of the aligned integers at those offsets. Nothing if one may lie outside the
    /// buffer, if the scan is not worth the stake, or if the reader declines.
    std::optional<Interval> bounds(std::uint64_t argument, std::uint32_t width_bytes,
                                   const Interval& offsets);

private:
    std::optional<Interval> ask(const IndexQuery& query) const;

    const IndexReader& reader_;
    std::span<const ArgumentValue> arguments_;
    Wide stake_bytes_ = 0;
    std::map<std::tuple<std::uint32_t, std::uint32_t, std::uint64_t, std::uint64_t>,
             std::optional<Interval>>
        answers_;
};

}  // namespace yoke::compiler
