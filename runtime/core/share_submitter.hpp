#pragma once

#include "runtime/core/launch_plan.hpp"

namespace yoke::runtime {

/// The steps that take a launch, or a share of it, to a member. Hold the StorageLock for all.
class ShareSubmitter {
public:
    using BoundArguments = SmallVector<BoundArgument, 16>;

    /// The launch must outlive it.
    explicit ShareSubmitter(const Launch& launch);

    /// The launch's storages, as StorageLock takes them.
    std::span<Storage* const> lock_order() const { return lock_order_; }

    /// In the order of a share's accesses.
    std::span<Storage* const> storages() const { return storages_; }

    bool has_mapped_buffer() const;
    bool has_lost_bytes() const;

    /// When the member has all the bytes, and alone has those that the kernel could write, it does
    /// not matter which the kernel touches.
    bool is_in_place_on(Member& member) const;

    /// Whether no other member has been given any part of the buffers.
    bool is_sole_user(const Member& member) const;

    /// Whether the member's windows cover the arguments.
    bool is_covered_on(Member& member) const;

    /// Sees to it that they do, with whole copies, if the member has the free room for all.
    [[nodiscard]] bool finds_room_on(Member& member, const Execution& execution) const;
    /// The same for the views that images need, once it has their windows.
    [[nodiscard]] bool finds_room_for_images(Member& member, const Execution& execution) const;

    std::uint64_t bytes_to_move(const scheduler::Share& share) const;

    /// Gives the member those write-only images that nothing has been written to yet, uncleared.
    /// Pipelines make one for each step, and clearing it would add a pass over its memory.
    void claim_fresh_images(Member& member, const Execution& execution) const;

    /// False if that would have to block.
    [[nodiscard]] bool bring_data(const scheduler::Share& share, Execution& execution) const;
    /// For an execution that may block.
    void bring_data_now(const scheduler::Share& share, Execution& execution) const;

    /// Both expect the member's windows to cover the arguments.
    void submit_whole(Member& member, Execution& execution) const;
    void submit_share(const scheduler::Share& share, Execution& execution) const;

    /// For a kernel of the caller's choosing. Without `binds_pointers` only images get memory.
    BoundArguments arguments_on(Member& member, const Execution& execution,
                                bool binds_pointers = true) const;
    void submit(Member& member, operation::Launch operation, Execution& execution) const;

    /// Records where the shares, which have been submitted, leave the data.
    void note_accesses(std::span<const scheduler::Share* const> shares) const;
    /// For groups that have run only in part, so that what they write is neither old nor new.
    void note_lost(const scheduler::Share& share) const;

private:
    void note_whole_writes(const Ticket& ticket) const;
    bool is_needed_on(const Storage& storage, const Member& member) const;
    void submit_tiles(Member& member, const scheduler::GroupBox& tiles, Execution& execution) const;

    const Team& team() const { return launch_.code->machine().team; }

    const Launch& launch_;
    Storages storages_;
    Storages lock_order_;
};

}  // namespace yoke::runtime
