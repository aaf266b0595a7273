#pragma once

#include "runtime/core/launch_plan.hpp"

/// Finds how a share can run within its member's capacity, whatever the member holds now. The
/// functions may wait for a compiler, and need no lock but for `read_indices`, which may be null.
namespace yoke::runtime {

struct Fitting {
    /// By storage: the least window that the member must hold. Empty for none.
    std::vector<scheduler::Range> windows;
    /// Null if those cover all arguments, or if it is streamed.
    MemberKernel* windowed_kernel = nullptr;
    std::shared_ptr<const Stream> stream;  ///< Null if it runs in one piece.
};

/// The member's capacity, less what the launch's views of images take.
scheduler::MemoryBudget budget_for(const Launch& launch, Member& member);

/// Whether every byte of the launch's arguments fits at once. It waits for nothing.
bool arguments_fit(const Launch& launch, Member& member);

/// With all that the share touches on the member at once.
std::optional<Fitting> fit_at_once(const Launch& launch, const scheduler::Share& share);

/// At once if that can be, and else in slices.
std::optional<Fitting> fit_share(const Launch& launch, const PlanCache::Plan& split,
                                 std::size_t share, const compiler::IndexReader& read_indices);

/// Why no share of the launch may be cut into slices, whatever its footprints. Empty if they may.
std::string_view obstacle_to_slices(const Launch& launch);

}  // namespace yoke::runtime
