#pragma once

#include <atomic>
#include <cstdint>
#include <string_view>

#include "runtime/members/lane.hpp"

/// The calls by which members and memory tell the trace what they do.
namespace yoke::runtime::trace {

struct CommandRecord;

inline std::atomic<bool> is_started{false};
inline bool is_on() {
    return is_started.load(std::memory_order_relaxed);
}

/// Needs is_on(), an operation other than a marker, and a ticket whose signal will know its times.
void note_operation(const Operation& operation, const Ticket& ticket);

/// The command that this thread is running, if the trace is on; else null.
CommandRecord* current_command();

/// While it lives, what this thread submits serves `command`, which must not end meanwhile. A
/// thread that helps another with a command makes one from the other's current_command().
class CommandScope {
public:
    explicit CommandScope(CommandRecord* command);
    CommandScope(const CommandScope&) = delete;
    CommandScope& operator=(const CommandScope&) = delete;
    ~CommandScope();

private:
    CommandRecord* outer_;
};

enum class HostWork : std::uint8_t { merge, staging, verify, build, analysis };

/// Spans shorter than this are left out where they would mostly say that nothing had to be done.
inline constexpr std::uint64_t least_notable_ns = 50'000;

/// Records its own life as work on the host, and as the purpose of what this thread submits.
class HostSpan {
public:
    /// `kernel` must outlive it.
    explicit HostSpan(HostWork work, std::string_view kernel = {}) : work_(work), kernel_(kernel) {
        if (is_on()) begin();
    }
    HostSpan(const HostSpan&) = delete;
    HostSpan& operator=(const HostSpan&) = delete;
    ~HostSpan() {
        if (start_ns_ != 0) end();
    }

private:
    void begin();
    void end() noexcept;

    HostWork work_;
    std::string_view kernel_;
    std::uint64_t start_ns_ = 0;
};

}  // namespace yoke::runtime::trace
