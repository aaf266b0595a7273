#pragma once

#include "runtime/core/result_comparison.hpp"
#include "runtime/core/share_submitter.hpp"
#include "runtime/memory/excerpt.hpp"

namespace yoke::runtime {

/// `--verify` for one split launch. Hold the StorageLock throughout. Calls may block.
class Verification {
public:
    /// Submits the launch whole where a member has no free room for all its buffers, and waits for
    /// it. Returns the member that ran it, or throws ApiError.
    using CrowdedRun = std::function<Member&(Member&)>;

    /// Runs the launch whole, keeps the result, and puts the buffers back. Null, with the reason
    /// logged, for a launch that cannot be run twice or whole.
    static std::unique_ptr<Verification> begin(const Launch& launch,
                                               const ShareSubmitter& submitter,
                                               CrowdedRun run_crowded);

    /// Compares what the submitted shares leave, and reports. After a difference that is more than
    /// the last bits, the program goes on with the whole launch's result.
    void judge(const scheduler::Split& split);

    Verification(const Launch& launch, const ShareSubmitter& submitter, CrowdedRun run_crowded);

private:
    /// An argument that the kernel may write through.
    struct Output {
        std::size_t argument;
        Storage& storage;
        scheduler::Range range;
        compiler::StoredType type;
    };
    using Outcome = std::vector<Excerpt>;  ///< One for each output.

    struct Difference {
        std::size_t output;
        std::size_t offset_bytes;
    };

    Outcome current_outcome();
    void restore(const Outcome& outcome);
    void wipe_copies_on(Member& member);
    Outcome run_whole(Member& member);
    Bytes bytes_of(const Outcome& outcome, std::size_t output) const;
    std::optional<Difference> compare(const Outcome& result, std::span<const Outcome> references,
                                      Tolerance tolerance) const;
    Verdict explain(const scheduler::Split& split, const Outcome& result, Difference& difference);
    void report(Verdict verdict, const Outcome& result, Difference difference) const;

    const Launch& launch_;
    const ShareSubmitter& submitter_;
    CrowdedRun run_crowded_;
    Tickets prerequisites_;
    Execution execution_;  ///< Its own, so that the command's event follows the shares alone.
    std::vector<Output> outputs_;
    Outcome before_;
    std::vector<Outcome> whole_;  ///< The first is the reference.
    Member* reference_member_ = nullptr;
};

}  // namespace yoke::runtime
