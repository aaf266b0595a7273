#pragma once

#include <condition_variable>

#include "runtime/core/windowed_call.hpp"
#include "runtime/members/trace/spans.hpp"

namespace yoke::runtime {

/// Takes one share's slices through its member. One thread uploads and launches while another
/// downloads. The StorageLock is held throughout, and the calls come in the order below.
class StreamRun {
public:
    /// The member must have its resident windows. All the arguments must outlive this.
    StreamRun(const Launch& launch, const ShareSubmitter& submitter, const Stream& stream,
              Execution& execution);

    /// What take_slots() needs of the member's memory.
    static std::uint64_t slot_cost_bytes(const Stream& stream);
    /// False if there is no free room.
    [[nodiscard]] bool take_slots();

    /// Brings what passes through slots to the host, before any share starts.
    void gather();

    /// Submits the first slice as the execution's next ticket. If it throws, nothing has changed.
    void start();

    /// Runs the other slices. It touches nothing that other streams do, so any thread may call it.
    void run();

    /// Records where the data is, and makes the ticket stand for the whole stream.
    void conclude();

private:
    struct Slot {
        Lease lease;
        std::optional<Ticket> last_use;
    };

    /// One operand's way through its slots.
    struct Channel {
        const scheduler::Passage& passage;
        Storage& storage;
        std::vector<std::size_t> arguments;
        std::vector<Slot> slots;
        std::size_t loads_begun = 0;
        std::size_t loads_drained = 0;

        Slot& slot_of(std::size_t load) { return slots[load % slots.size()]; }
    };

    bool load_slots(std::size_t slice);
    bool wait_for_slot(Channel& channel);
    void clear_padding(Channel& channel, const scheduler::SlotLoad& load, Allocation& slot);
    void pass_on(const Ticket& slice);
    void feed();
    void drain();
    void download(Channel& channel, std::size_t slice);
    void abort_on_failure(auto&& stage);

    const Launch& launch_;
    const ShareSubmitter& submitter_;
    const Stream& stream_;
    Execution& execution_;
    Member& member_;
    Storages storages_;
    std::vector<Channel> channels_;  ///< Those with uploads first.
    std::optional<WindowedCall> call_;
    Lane* lane_ = nullptr;
    std::size_t ticket_index_ = 0;
    Ticket last_ticket_;
    TimeSpan times_;
    trace::CommandRecord* traced_command_ = trace::current_command();

    std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<Ticket> submitted_;  ///< Slices that have yet to be drained.
    std::size_t drained_slices_ = 0;
    bool is_aborted_ = false;
};

}  // namespace yoke::runtime
