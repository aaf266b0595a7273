#pragma once

#include <chrono>
#include <filesystem>

#include "runtime/members/trace/records.hpp"
#include "runtime/members/trace/spans.hpp"

/// The process's trace. A thread of its own writes records out as they end, so any other only adds
/// to a list, and waits only if that thread is far behind.
namespace yoke::runtime::trace {

/// Call it at most once, before any member has a lane in use. The file is made at the first record.
void start(std::filesystem::path file, Header header);

/// Needs is_on(). An operation comes with its ticket, whose signal will give the span.
void post(Record&& record, const Ticket& ticket = {}) noexcept;

/// Writes what has ended, and closes the file. Later records are dropped.
void stop(std::chrono::steady_clock::time_point deadline);

}  // namespace yoke::runtime::trace
