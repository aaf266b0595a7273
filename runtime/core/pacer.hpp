#pragma once

#include <atomic>
#include <memory>
#include <utility>

#include "runtime/members/lane.hpp"

namespace yoke::runtime {

class Event;

/// Keeps a program that never waits from running far ahead of its queue, since each unfinished
/// command holds memory, here or in a driver. Now and then the queue's state is noted, and the
/// enqueuing thread waits for the state noted the time before, so members never run dry.
class Pacer {
public:
    static constexpr unsigned commands_between_marks = 2048;

    /// What has to end for the commands up to some point to be complete.
    struct Mark {
        Tickets tickets;
        std::weak_ptr<Event> unresolved;

        /// Reports no failure, and gives up on a command that may be waiting for the application.
        void wait() noexcept;
    };

    /// Counts a command. Threads may miss each other's counts, which only delays a mark.
    bool is_mark_due() {
        const unsigned count = count_.load(std::memory_order_relaxed) + 1;
        count_.store(count, std::memory_order_relaxed);
        return count % commands_between_marks == 0;
    }

    /// Returns the mark before. The caller holds the queue's lock.
    Mark exchange(Mark mark) { return std::exchange(mark_, std::move(mark)); }

private:
    std::atomic<unsigned> count_{0};
    Mark mark_;
};

}  // namespace yoke::runtime
