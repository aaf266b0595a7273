#pragma once

#include "runtime/core/share_submitter.hpp"

namespace yoke::runtime {

/// The arguments of a kernel that was rewritten for windows. Only making it needs the StorageLock.
class WindowedCall {
public:
    /// Binds each pointer to its storage's window on the member, if there is one. The launch and
    /// the kernel must outlive it.
    WindowedCall(const Launch& launch, const ShareSubmitter& submitter, Member& member,
                 MemberKernel& kernel, bool takes_share, const Execution& execution);
    WindowedCall(const WindowedCall&) = delete;
    WindowedCall& operator=(const WindowedCall&) = delete;

    void bind_to_slot(std::size_t argument, Allocation& slot, const scheduler::SlotWindow& window,
                      bool is_pitched);

    /// It is valid until the next call of either function.
    operation::Launch operation_for(const scheduler::GroupBox& groups);

private:
    const Launch& launch_;
    MemberKernel& kernel_;
    bool takes_share_;
    compiler::Specialisation form_;
    compiler::ShareArgument share_;
    ShareSubmitter::BoundArguments arguments_;
    std::map<std::size_t, compiler::WindowArgument> windows_;  ///< By argument.
};

}  // namespace yoke::runtime
