#pragma once

#include <set>

#include "runtime/core/executable.hpp"
#include "runtime/core/stream_cache.hpp"
#include "runtime/core/windowed_code.hpp"
#include "scheduler/auto/choice.hpp"
#include "scheduler/speculation.hpp"

namespace yoke::runtime {

class KernelHistory;

inline bool is_written_image(const compiler::ArgumentInfo& argument) {
    return argument.access == compiler::ImageAccess::write_only ||
           argument.access == compiler::ImageAccess::read_write;
}

/// All that is known of one kernel of a built program, shared by its kernel objects. Everything is
/// made on first use. Any thread may use it.
class KernelCode {
public:
    KernelCode(Executable& executable, const compiler::KernelSignature& signature);

    Machine& machine() const { return executable_.machine(); }
    const compiler::KernelSignature& signature() const { return signature_; }
    /// Null unless it is an operation of `cl_yoke_variants`.
    VariantSet* variants() const { return executable_.variants(); }
    /// Or samplers. Launches of other kernels skip all that concerns them.
    bool takes_images() const { return takes_images_; }
    PlanCache& plans() { return plans_; }
    StreamCache& streams() { return streams_; }
    WindowedCode& windowed() { return windowed_; }
    /// Needs a machine with an Experience.
    KernelHistory& history() {
        const auto* known = history_.peek();
        return known ? **known : find_history();
    }

    /// The CPU engine needs no rewritten source to run a box of a launch's groups.
    Variant share_variant(const Member& member) const {
        return signature_.needs_share_argument && !member.profile().is_engine ? Variant::split
                                                                              : Variant::whole;
    }

    /// For a launch that can be split only on speculation.
    bool may_speculate();
    void note_speculation(bool has_held);

    /// True once for each size of launch.
    bool is_new_to_trace(scheduler::LaunchKey key);

    bool is_first_launch() {
        return !has_launched_.load(std::memory_order_relaxed) && !has_launched_.exchange(true);
    }

    /// Both may take seconds. The kernel is null if the member cannot build it.
    const compiler::KernelSummary& summary();
    MemberKernel* kernel_on(Member& member, Variant variant) {
        return made_on(member, variant).kernel.get();
    }

    const std::string& failure_on(Member& member) {
        return made_on(member, Variant::whole).failure;
    }

    /// The member that whole launches go to: the first that can run the kernel, trying the lead
    /// first. With none it is the lead, or an ApiError if that cannot even make the kernel.
    Member& home();

    /// Neither waits for a compiler. Both start the work in the background if it has not been done.
    const compiler::KernelSummary* summary_if_ready();
    bool is_ready_on(Member& member, Variant variant);

    const compiler::KernelSummary* summary_if_known() { return summary_.peek(); }

    /// As far as is known by now.
    bool may_write_through(std::size_t argument) const {
        return argument >= 64 ||
               ((unwritten_arguments_.load(std::memory_order_relaxed) >> argument) & 1) == 0;
    }

    /// Counts whole launches that brought the lead only part of their data. True now and then, when
    /// it is time to bring the rest, so that later ones find it all in place.
    bool has_planned_long_enough() { return ++partial_launches_ % 8 == 0; }

    /// True for the first launch that is too large for its home.
    bool is_first_overflow() { return !has_overflowed_.exchange(true); }

    /// For a kernel that built, but that the member then refused to launch as a share.
    /// A loss is not the kernel's fault, and forbids nothing.
    void forbid_splits(Member& member, const ApiError& failure);
    bool are_splits_forbidden() const { return splits_forbidden_; }

private:
    struct Made {
        std::unique_ptr<MemberKernel> kernel;
        std::string failure;
    };

    KernelHistory& find_history();
    const Made& made_on(Member& member, Variant variant);
    Made make_on(Member& member, Variant variant);
    Lazy<Made>& slot(Member& member, Variant variant) {
        // Engines run the same code, so one is ready as soon as another is.
        const bool is_shared = member.profile().is_engine && !variants();
        return member_kernels_[is_shared ? 0 : member.index() + 1]
                              [static_cast<std::size_t>(variant)];
    }

    void note_unwritten_arguments(const compiler::KernelSummary& summary);

    Executable& executable_;
    const compiler::KernelSignature& signature_;
    bool takes_images_;
    Lazy<compiler::KernelSummary> summary_;
    std::vector<std::array<Lazy<Made>, 2>> member_kernels_;
    Lazy<Member*> home_;
    std::atomic<bool> splits_forbidden_{false};
    std::atomic<bool> has_launched_{false};
    std::atomic<bool> has_overflowed_{false};
    std::atomic<std::uint64_t> unwritten_arguments_{0};  ///< A bit for each of the first 64.
    std::atomic<unsigned> partial_launches_{0};
    PlanCache plans_;
    WindowedCode windowed_{executable_, signature_};
    StreamCache streams_;
    Lazy<std::shared_ptr<KernelHistory>> history_;
    std::mutex mutex_;  ///< For the next two.
    scheduler::Speculation speculation_;
    std::set<scheduler::LaunchKey::SizeClass> traced_sizes_;
};

}  // namespace yoke::runtime
