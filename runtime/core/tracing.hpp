#pragma once

#include <memory>
#include <span>

#include "runtime/core/whole_reason.hpp"
#include "runtime/members/trace/spans.hpp"
#include "scheduler/split.hpp"

namespace yoke::runtime {
class Event;
class Execution;
class Queue;
class Storage;
class Work;
struct CommandRequest;
struct Launch;
struct Machine;
}  // namespace yoke::runtime

/// The calls by which commands tell the trace what they do. Unless one says that it needs is_on(),
/// it only tests that flag when there is no trace.
namespace yoke::runtime::trace {

/// Starts the trace if the settings ask for one. Call it before the machine is used.
void start_for(Machine& machine);

/// Needs is_on(). Replaces `work` by one that is traced, and returns the command's number.
std::uint64_t adopt_command(Queue& queue, const CommandRequest& request,
                            std::unique_ptr<Work>& work);

enum class Access : std::uint8_t { read, write, read_write };

namespace when_on {
void note_access(const Storage& storage, const scheduler::Extent& extent,
                 const scheduler::Layout& layout, Access access);
void note_launch(const Launch& launch);
void note_plan(const scheduler::Chunks& plan, std::size_t axis);
void note_share(const scheduler::Share& share);
void note_planning(std::uint64_t start_ns);
void note_decision(Execution& execution, WholeReason reason, double predicted_seconds);
void note_buffer(std::string_view what, const Storage& storage);
}  // namespace when_on

// The next six are for one thread at a time, in a Work's run() or in its CommandScope. An attempt
// starts with a clean slate.

inline void note_access(const Storage& storage, const scheduler::Extent& extent,
                        const scheduler::Layout& layout, Access access) {
    if (is_on()) when_on::note_access(storage, extent, layout, access);
}

/// Comes before the launch submits anything.
inline void note_launch(const Launch& launch) {
    if (is_on()) when_on::note_launch(launch);
}

/// A policy's chunks, for their predictions. It outlasts the attempt.
inline void note_plan(const scheduler::Chunks& plan, std::size_t axis) {
    if (is_on()) when_on::note_plan(plan, axis);
}

/// When a launch has been placed. It outlasts the attempt.
inline void note_planning(std::uint64_t start_ns) {
    if (is_on()) when_on::note_planning(start_ns);
}

/// For each share or chunk whose result stands, with its footprints.
inline void note_share(const scheduler::Share& share) {
    if (is_on()) when_on::note_share(share);
}

/// Once the launch has been submitted. There is no reason for a split. A whole launch needs no
/// note_share(): its member is that of the execution's last ticket. A prediction of zero leaves it
/// to the plan's.
inline void note_decision(Execution& execution, WholeReason reason, double predicted_seconds) {
    if (is_on()) when_on::note_decision(execution, reason, predicted_seconds);
}

/// `what` is a literal.
inline void note_buffer(std::string_view what, const Storage& storage) {
    if (is_on()) when_on::note_buffer(what, storage);
}

/// Records its own life as a time in which the application's thread was blocked.
class Wait {
public:
    /// `name` is a literal, or empty to record nothing. The rest say what it is for, and must
    /// outlive it.
    struct Cause {
        std::string_view name;
        const Queue* queue = nullptr;
        std::uint64_t command = 0;
        std::span<const std::shared_ptr<Event>> events;
    };

    explicit Wait(const Cause& cause)
        : cause_(cause), start_ns_(is_on() && !cause.name.empty() ? host_time_ns() : 0) {}
    Wait(const Wait&) = delete;
    Wait& operator=(const Wait&) = delete;
    ~Wait() {
        if (start_ns_ != 0) end();
    }

private:
    void end() noexcept;

    Cause cause_;
    std::uint64_t start_ns_;
};

}  // namespace yoke::runtime::trace
