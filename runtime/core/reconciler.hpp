#pragma once

#include "runtime/core/launch_plan.hpp"
#include "runtime/memory/excerpt.hpp"
#include "runtime/memory/merger.hpp"

namespace yoke::runtime {

/// Makes one result of shares that touch each other's bytes, or undoes a speculation that failed.
/// It does nothing for shares that keep apart. Hold the StorageLock throughout. Calls may block.
class Reconciler {
public:
    /// Before any data moves.
    Reconciler(const Launch& launch, const scheduler::Split& split, Execution& execution);

    /// When every share has its data, and none has started.
    void prepare();

    /// When the shares have been submitted and their accesses noted. False if they conflicted; all
    /// that a whole launch depends on is then as it was before them.
    [[nodiscard]] bool finish();

    /// The same after a failure, once the shares have ended. It can only if they were speculative,
    /// or one was on another machine.
    void undo() const;

private:
    struct Saved {
        scheduler::Region region;
        Excerpt bytes;
    };

    void save_for_replay(std::size_t buffer);
    bool has_conflict();

    const scheduler::Split& split_;
    Execution& execution_;
    Storages storages_;
    std::vector<std::unique_ptr<Merger>> mergers_;  ///< In the order of the split's merges.
    std::vector<Saved> saved_;
    bool may_replay_;
};

}  // namespace yoke::runtime
