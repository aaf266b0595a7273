#pragma once

#include "runtime/members/member.hpp"

namespace yoke::runtime {

/// One attempt to carry out a command: what it must come after, and what it has submitted.
///
/// The first attempt is on the application's thread, and may not block unless the call does. Every
/// function that would have to then returns false, and the command is tried again on a worker.
class Execution {
public:
    struct Options {
        std::size_t lane_slot = 0;
        bool timed = false;
        bool wants_signals = false;
        bool may_block = false;
        /// The application waits for the command, so a transfer may block in the member's call.
        bool caller_waits = false;
        bool is_in_order = false;    ///< It follows all that its queue was given before.
        bool moves_aside = false;    ///< Its uploads must not queue behind kernels.
        bool leaves_a_core = false;  ///< Its kernels do, on the CPU engine.
    };

    /// `prerequisites` is kept up to date for the next attempt.
    Execution(Tickets& prerequisites, Options options)
        : prerequisites_(prerequisites), options_(options) {}

    const Options& options() const { return options_; }
    Lane& lane_on(Member& member) const { return member.lane(options_.lane_slot, options_.timed); }

    /// Makes the signals of what is submitted from now on know their times.
    void time_operations() { options_.timed = options_.wants_signals = true; }

    /// For work that was found to need no long wait.
    void allow_blocking() { options_.may_block = true; }

    /// A GPU's driver spins while it waits, and its transfers need a thread that is never late.
    void leave_a_core() { options_.leaves_a_core = true; }
    /// For each member that may take part in a launch.
    void note_taker(const Member& member) {
        if (!member.profile().is_cpu()) leave_a_core();
    }

    const TicketList& prerequisites() const { return prerequisites_.list(); }

    /// Adds prerequisites. Those on other lanes get signals in place, to be told done later.
    void come_after(Tickets& tickets);

    /// What is_clear_for() would find, without waiting.
    bool has_prerequisites_only_on(const Member& member) const {
        return std::ranges::all_of(prerequisites(), [&](const Ticket& ticket) {
            return &ticket.lane->member() == &member || ticket.is_known_done();
        });
    }

    /// Sees to it that `member` alone has prerequisites left, which its lane can wait for.
    [[nodiscard]] bool is_clear_for(const Member& member);

    /// Sees to it that every prerequisite has ended.
    [[nodiscard]] bool is_clear();

    /// The same, whether or not the execution may block.
    void wait_until_clear() { prerequisites_.wait(); }

    /// Forgets the prerequisites that a lost member had. Throws LossError if the command was to
    /// follow another that failed with them.
    void pass_over_losses();

    /// For another try after a failure, which comes after what this one has submitted.
    void start_again();

    /// Submits part of the command itself. Expects is_clear_for(member).
    const Ticket& submit(Member& member, const Operation& operation);

    /// Submits something that only prepares for the command. Expects is_clear_for(member).
    Ticket submit_preparation(Member& member, const Operation& operation);

    /// For a command that only moves data: what prepares for other commands is its own work.
    void count_preparation_as_work() {
        preparation_is_the_work_ = true;
        begin_host_work();
    }

    /// For a command with nothing to submit: makes it end when its prerequisites have.
    [[nodiscard]] bool follow_prerequisites();

    /// Notes that the command's own work starts now, on the host, or after its next wait.
    void begin_host_work() { host_start_ns_ = options_.timed ? host_time_ns() : 0; }
    std::uint64_t host_start_ns() const { return host_start_ns_; }

    /// The command is complete when these are done; at once, if there are none.
    TicketList& submitted() { return submitted_; }
    const TicketList& submitted() const { return submitted_; }

private:
    Ticket submit_to_lane(Member& member, const Operation& operation, bool wants_signal);
    bool waits_for_all_but(const Member* member);

    Tickets& prerequisites_;
    Options options_;
    TicketList submitted_;
    bool preparation_is_the_work_ = false;
    std::uint64_t host_start_ns_ = 0;
};

}  // namespace yoke::runtime
