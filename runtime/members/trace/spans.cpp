#include "runtime/members/trace/spans.hpp"

#include "runtime/members/member.hpp"
#include "runtime/members/trace/recorder.hpp"
#include "runtime/support/worker_pool.hpp"

namespace yoke::runtime::trace {
namespace {

constexpr std::string_view work_names[] = {"merge", "staging", "verify", "build", "analysis"};

/// Plain data, since the main thread may go on after its thread-local objects have been destroyed.
struct ThreadState {
    CommandRecord* command = nullptr;
    const HostSpan* outermost_span = nullptr;
    HostWork purpose{};  ///< That span's.
};
thread_local ThreadState this_thread;

std::string_view name_of(HostWork work) {
    return work_names[static_cast<std::size_t>(work)];
}

bool is_compiling(HostWork work) {
    return work == HostWork::build || work == HostWork::analysis;
}

/// Gives the record to this thread's command, if it has one.
Record for_this_thread(Record&& record) {
    if (!this_thread.command) return std::move(record);
    record.command = this_thread.command->shared_from_this();
    ++record.command->open_parts;
    record.is_in_commands_time &=
        !this_thread.outermost_span || this_thread.purpose != HostWork::verify;
    return std::move(record);
}

struct Describe {
    using enum OperationKind;
    std::size_t member;

    OperationRecord operator()(const operation::Launch& launch) const {
        const scheduler::LaunchShape& shape = launch.shape;
        return {kernel, member, shape.all_groups().group_count(), shape.global_offset,
                shape.global_size};
    }
    OperationRecord operator()(const operation::Write& write) const {
        return {upload, member, write.block.extent.size_bytes()};
    }
    OperationRecord operator()(const operation::Read& read) const {
        return {download, member, read.block.extent.size_bytes()};
    }
    OperationRecord operator()(const operation::Copy& between) const {
        return {copy, member, between.block.extent.size_bytes()};
    }
    OperationRecord operator()(const operation::Fill& range) const {
        return {fill, member, range.range.size()};
    }
    OperationRecord operator()(const operation::FillPixels& box) const {
        return {fill, member, box.pixels.extent.size_bytes()};
    }
    OperationRecord operator()(const operation::Marker& /*marker*/) const { return {}; }
};

}  // namespace

void note_operation(const Operation& operation, const Ticket& ticket) {
    OperationRecord described = std::visit(Describe{ticket.lane->member().index()}, operation);
    if (this_thread.outermost_span) described.purpose = name_of(this_thread.purpose);
    if (this_thread.command)
        this_thread.command->has_operations.store(true, std::memory_order_relaxed);
    post(for_this_thread({described}), ticket);
}

CommandRecord* current_command() {
    return this_thread.command;
}

CommandScope::CommandScope(CommandRecord* command)
    : outer_(std::exchange(this_thread.command, command)) {}

CommandScope::~CommandScope() {
    this_thread.command = outer_;
}

void HostSpan::begin() {
    // Nothing waits for those.
    if (is_compiling(work_) && (builders().owns_this_thread() || analysts().owns_this_thread()))
        return;
    start_ns_ = host_time_ns();
    if (this_thread.outermost_span || is_compiling(work_)) return;
    this_thread.outermost_span = this;
    this_thread.purpose = work_;
}

void HostSpan::end() noexcept {
    const TimeSpan span{start_ns_, host_time_ns()};
    if (!is_compiling(work_) || span.end_ns - span.start_ns >= least_notable_ns) {
        const HostRecord work{std::string(name_of(work_)), std::string(kernel_)};
        post(for_this_thread({work, span, nullptr, !is_compiling(work_)}));
    }
    if (this_thread.outermost_span == this) this_thread.outermost_span = nullptr;
}

}  // namespace yoke::runtime::trace
