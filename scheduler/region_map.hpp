#pragma once

#include <algorithm>
#include <cassert>
#include <iterator>
#include <map>
#include <optional>

#include "scheduler/region.hpp"

namespace yoke::scheduler {

/// A value for each byte of a buffer, stored as runs of equal values.
template <class Value>
class RegionMap {
public:
    RegionMap(std::uint64_t size_bytes, Value initial) : size_bytes_(size_bytes) {
        runs_.emplace(0, initial);
    }

    /// The value that every byte of a non-empty range has, if they agree.
    std::optional<Value> uniform(Range range) const {
        const auto run = run_at(range.begin);
        return end_of(run) >= range.end ? std::optional(run->second) : std::nullopt;
    }

    Value at(std::uint64_t offset) const { return run_at(offset)->second; }

    /// Calls `visit(Range, Value)` for each run within `range`, in rising order.
    void for_each(Range range, auto&& visit) const {
        for (auto run = run_at(range.begin); !range.empty(); ++run) {
            const std::uint64_t end = std::min(end_of(run), range.end);
            visit(Range{range.begin, end}, run->second);
            range.begin = end;
        }
    }

    /// Replaces each value within `range` by `change(value)`.
    void update(Range range, auto&& change) {
        assert(range.end <= size_bytes_);
        if (range.empty()) return;
        if (const auto value = uniform(range); value && change(*value) == *value) return;

        const auto first = cut(range.begin);
        const auto last = cut(range.end);
        for (auto run = first; run != last; ++run) run->second = change(run->second);
        join(first, last);
    }

    void assign(Range range, Value value) {
        update(range, [value](Value) { return value; });
    }

    void assign(const Region& region, Value value) {
        for (const Range& range : region.ranges()) assign(range, value);
    }

    std::size_t run_count() const { return runs_.size(); }

private:
    using Runs = std::map<std::uint64_t, Value>;  // By first byte.
    using Run = typename Runs::iterator;
    using ConstRun = typename Runs::const_iterator;

    ConstRun run_at(std::uint64_t offset) const { return std::prev(runs_.upper_bound(offset)); }

    std::uint64_t end_of(ConstRun run) const {
        return ++run == runs_.end() ? size_bytes_ : run->first;
    }

    /// The run that starts at `offset`, made if need be.
    Run cut(std::uint64_t offset) {
        if (offset == size_bytes_) return runs_.end();
        const auto run = run_at(offset);
        return runs_.try_emplace(std::next(run), offset, run->second);
    }

    /// Merges equal neighbours, from the run before `first` up to and including `last`.
    void join(Run first, Run last) {
        if (first == runs_.begin()) ++first;
        if (last != runs_.end()) ++last;
        while (first != last) {
            const bool same = std::prev(first)->second == first->second;
            first = same ? runs_.erase(first) : std::next(first);
        }
    }

    std::uint64_t size_bytes_;
    Runs runs_;
};

}  // namespace yoke::scheduler
