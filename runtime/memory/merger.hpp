#pragma once

#include "runtime/memory/storage.hpp"
#include "scheduler/sharing.hpp"

namespace yoke::runtime {

/// Carries out one Merge of one launch. The StorageLock is held from first to last, the calls come
/// in the order below, and each may block.
class Merger {
public:
    virtual ~Merger() = default;

    /// When every share has its data, and none has started.
    virtual void prepare() = 0;

    struct Findings {
        std::vector<scheduler::MemoryId> changed;
        bool has_collision = false;  ///< Under the rule `lone_store`.
    };
    /// When every share has ended. It leaves the buffer as it is.
    virtual Findings inspect() = 0;

    /// Merges the copies, and records who holds the result.
    virtual void finish() = 0;
};

/// Before any data moves. `writers` run the merge's shares. The arguments must outlive the result.
std::unique_ptr<Merger> make_merger(Storage& storage, const scheduler::Merge& merge,
                                    std::span<Member* const> writers, Execution& execution);

}  // namespace yoke::runtime
