#pragma once

#include "runtime/core/fitting.hpp"
#include "runtime/core/stream_run.hpp"

namespace yoke::runtime {

/// Holds a launch's buffers, and the memory that its shares need on their members: whole copies if
/// there is free room for them, and else windows or slots. Its execution must be free to block.
/// Shares are named by their place in the split, and the calls come in the order below.
class Reservation {
public:
    /// Locks the buffers once the execution's prerequisites have ended.
    Reservation(const Launch& launch, const ShareSubmitter& submitter, Execution& execution);

    /// Evicts what it must, for which it lets go of the buffers for a while. Returns null, or a
    /// member that its share does not fit in any way.
    [[nodiscard]] Member* secure(PlanCache::Plan split);

    void bring_data(std::size_t share);

    /// Gives the execution one ticket. If it throws, the share has done nothing.
    void submit(std::size_t share);

    /// Runs the submitted streams to their ends, side by side, and records where the submitted
    /// shares leave the data.
    void finish();

    void release();

    bool has_streams() const;

    /// For a launch that failed after some of its groups had started. It locks the buffers again if
    /// it must.
    void note_lost(std::span<const scheduler::Share> shares);

    /// All the steps from secure() on, for a split of one share. False if it does not fit.
    [[nodiscard]] bool run_alone(PlanCache::Plan split);

private:
    struct Part {
        Member& member;
        Fitting fitting;
        std::vector<scheduler::Range> windows;  ///< By storage, as last chosen.
        std::unique_ptr<StreamRun> stream;
        bool is_submitted = false;
    };

    void lock();
    Member* fit_shares();
    void claim_ledgers();
    bool place_all();
    std::optional<std::uint64_t> choose_windows_for(Part& part);
    bool make_room(Member& member, std::uint64_t size_bytes) const;
    bool allocate(Part& part);
    const scheduler::Share& resident_part(std::size_t share) const;
    void run_streams();

    const Launch& launch_;
    const ShareSubmitter& submitter_;
    PlanCache::Plan split_;
    Execution& execution_;
    Storages storages_;
    std::vector<std::unique_lock<Ledger>> claims_;
    std::optional<StorageLock> lock_;
    std::vector<Part> parts_;
};

}  // namespace yoke::runtime
