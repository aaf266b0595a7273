#pragma once

#include "scheduler/split.hpp"

namespace yoke::scheduler {

/// A launch's footprints in short: those of a first and a last stretch of slabs, from which any
/// other stretch's are drawn in straight lines.
struct Outline {
    struct Bytes {
        Range hull;
        std::uint64_t total = 0;
        bool operator==(const Bytes&) const = default;
    };
    struct Stretch {
        double from = 0;  ///< Along the axis, from 0 to 1.
        double to = 1;
        std::vector<Bytes> needs;  ///< Both are by buffer.
        std::vector<Bytes> writes;
        bool operator==(const Stretch&) const = default;
    };

    std::string whole_reason;  ///< If there is one, the rest is empty.
    std::size_t axis = 0;
    Stretch first;
    Stretch last;
    bool needs_merge = false;

    Share share_of(MemberId member, const GroupBox& all_groups, Range slabs) const;
    Split split_by(const GroupBox& all_groups, std::span<const MemberWeight> weights) const;

    bool operator==(const Outline&) const = default;
};

}  // namespace yoke::scheduler
