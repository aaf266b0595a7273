#pragma once

#include <CL/cl.h>

#include <algorithm>
#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "runtime/members/operation.hpp"
#include "runtime/support/clock.hpp"
#include "runtime/support/small_vector.hpp"

namespace yoke::runtime {

class Lane;
class Member;

/// Follows one operation. Signals cost microseconds, so most operations have none.
class Signal {
public:
    virtual ~Signal() = default;

    /// As CL_EVENT_COMMAND_EXECUTION_STATUS.
    virtual cl_int status() = 0;

    /// Throws ApiError if the operation failed.
    virtual void wait() = 0;

    /// On the host's clock. Needs a completed operation on a timed lane.
    virtual TimeSpan times() = 0;

    /// `action` runs once, on any thread, and must neither block nor call the member.
    virtual void when_ended(std::function<void()> action) = 0;

    /// The lane's own signal, if this one only wraps it.
    virtual std::shared_ptr<Signal> stands_for() { return nullptr; }
};

using Signals = std::vector<std::shared_ptr<Signal>>;

/// A place in a lane: it is done when everything up to there is.
struct Ticket {
    Lane* lane = nullptr;
    std::uint64_t sequence = 0;
    std::shared_ptr<Signal> signal;
    /// All that it stands for and is unfinished only moves data for a command that has yet to run.
    bool is_preparation = false;

    /// Does not ask the member, so it may say no for work that has ended.
    bool is_known_done() const;

    /// As CL_EVENT_COMMAND_EXECUTION_STATUS. Asks the member if there is a signal.
    cl_int status() const;

    /// Throws ApiError if the work failed.
    void wait() const;
    /// The same, for a caller that goes on either way.
    bool has_succeeded() const;

    /// Whether its member was lost before it was known to be done. It has then ended.
    bool has_failed() const;

    /// Adds a signal if there is none. It may come after later work in the lane.
    void ensure_signal();
};

using TicketList = SmallVector<Ticket, 2>;

/// An in-order queue of one member. Everything in it can run without the application's help, so
/// every wait for it ends. Lanes live as long as the process, and any thread may use them.
class Lane {
public:
    explicit Lane(Member& member) : member_(member) {}
    virtual ~Lane() = default;

    Member& member() const { return member_; }

    /// `after` holds signals from the same member's other lanes. Throws ApiError.
    Ticket submit(const Operation& operation, const Signals& after = {}, bool wants_signal = false);

    /// For all that has been submitted so far.
    Ticket latest() { return {this, submitted_}; }

    /// Makes sure that what has been submitted gets under way. A failure shows in its tickets.
    void flush();

    /// Throws ApiError if any of the work failed.
    void finish();

protected:
    virtual std::shared_ptr<Signal> enqueue(const Operation& operation, const Signals& after,
                                            bool wants_signal) = 0;
    virtual void flush_member() = 0;
    virtual void finish_member() = 0;
    /// True if the member knows, at no cost, that all of the lane's work has succeeded.
    virtual bool is_idle() const { return false; }

    static void raise_to(std::atomic<std::uint64_t>& value, std::uint64_t floor) {
        std::uint64_t seen = value.load();
        while (seen < floor && !value.compare_exchange_weak(seen, floor)) {
        }
    }

private:
    friend struct Ticket;
    friend class EmulatedLane;

    void wait_until(std::uint64_t sequence, auto&& wait);
    void note_done(std::uint64_t sequence);
    void count_traffic(const Operation& operation);

    Member& member_;
    std::mutex mutex_;  // Keeps sequence numbers in the member's order.
    std::atomic<std::uint64_t> submitted_{0};
    std::atomic<std::uint64_t> flushed_{0};
    std::atomic<std::uint64_t> done_{0};
};

/// The latest ticket of each of some lanes.
class Tickets {
public:
    void add(const Ticket& ticket);
    void add(std::span<const Ticket> tickets);

    void drop_if(auto&& is_dropped) {
        tickets_.erase(std::remove_if(tickets_.begin(), tickets_.end(), is_dropped),
                       tickets_.end());
    }
    void drop_known_done();
    /// True if one that it dropped stood for more than preparation.
    bool drop_failed();

    /// The order to wait in: some drivers spin meanwhile, and would take a core from an engine.
    void put_engines_first();

    /// Waits for all, even if one fails, and is empty afterwards unless it throws.
    void wait();

    bool empty() const { return tickets_.empty(); }
    TicketList& list() { return tickets_; }
    const TicketList& list() const { return tickets_; }

private:
    TicketList tickets_;
};

}  // namespace yoke::runtime
