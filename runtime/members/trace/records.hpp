#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "runtime/support/clock.hpp"
#include "runtime/support/small_vector.hpp"
#include "scheduler/split.hpp"

/// What a trace says, as plain data. docs/tracing.md gives the meanings. Every `string_view` here
/// is of a literal.
namespace yoke::runtime::trace {

struct MemberRecord {
    std::string name;
    std::string_view kind;
    double peak_rate = 0;
    double weight = 0;
    bool shares_host_memory = false;
    std::uint64_t compute_units = 0;
    std::uint64_t capacity_bytes = 0;
    double slow = 1;
    double link_bytes_per_second = 0;  ///< Zero if it is not emulated.
};

struct Header {
    std::uint64_t origin_ns = 0;  ///< What the trace calls zero.
    std::uint64_t process = 0;
    std::string program;
    std::string policy;
    std::size_t lead = 0;
    std::vector<MemberRecord> members;
};

/// Some bytes of a buffer, in short.
struct Bytes {
    scheduler::Range hull;
    std::uint64_t total = 0;
};

struct BufferUse {
    std::uint64_t serial = 0;
    std::uint64_t size_bytes = 0;
    Bytes used;
    std::string_view access;
};

struct ShareRecord {
    std::size_t member = 0;
    scheduler::GroupBox groups;
    double predicted_seconds = 0;
    std::vector<Bytes> needs;  ///< Both are empty without footprints.
    std::vector<Bytes> writes;
};

struct Decision {
    std::string whole_reason;  ///< Empty for a split.
    bool is_about_kernel = false;
    double predicted_seconds = 0;
    std::uint64_t planning_ns = 0;
    SmallVector<ShareRecord, 1> shares;
};

/// The thread that runs the command fills it in. Once it has submitted anything, the number, name
/// and shape are fixed, since the writer reads those for each operation.
struct CommandRecord : std::enable_shared_from_this<CommandRecord> {
    std::uint64_t number = 0;
    std::string name;
    std::optional<scheduler::LaunchShape> shape;  ///< Of a launch.

    std::uint64_t queue = 0;
    std::uint64_t thread = 0;
    std::uint64_t enqueued_ns = 0;
    bool is_out_of_order = false;
    bool is_blocking = false;
    bool has_failed = false;
    std::vector<std::uint64_t> after;
    SmallVector<BufferUse, 4> buffers;
    scheduler::Chunks plan;  ///< As a policy dealt it along `plan_axis`, if one did.
    std::size_t plan_axis = 0;
    Decision decision;

    /// The command itself, and the records that name it and have not been written.
    std::atomic<unsigned> open_parts{1};
    std::atomic<bool> has_operations{false};
    TimeSpan parts_span;  ///< The writer's own.
};

enum class OperationKind : std::uint8_t { kernel, upload, download, copy, fill };

struct OperationRecord {
    OperationKind kind{};
    std::size_t member = 0;
    std::uint64_t amount = 0;  ///< Groups or bytes.
    scheduler::Triple global_offset{};
    scheduler::Triple global_size{};
    std::string_view purpose;
};

struct HostRecord {
    std::string name;
    std::string kernel;
};

struct WaitRecord {
    std::string_view name;
    std::uint64_t thread = 0;
    std::uint64_t queue = 0;  ///< Zero unless it was for a queue.
    SmallVector<std::uint64_t, 2> commands;
};

struct BufferRecord {
    std::string_view name;
    std::uint64_t serial = 0;
    std::uint64_t size_bytes = 0;
};

/// How a launch could be cut in two, whatever was done with it.
struct OutlineRecord {
    std::uint64_t command = 0;
    std::string whole_reason;
    bool needs_merge = false;
    std::vector<ShareRecord> shares;
};

/// The command has run, or never will. Its span is used if nothing else gives it one.
struct CommandEnd {};

struct Record {
    std::variant<OperationRecord, HostRecord, WaitRecord, BufferRecord, OutlineRecord, CommandEnd>
        what;
    TimeSpan span;  ///< Empty for an operation that failed.
    std::shared_ptr<CommandRecord> command;
    bool is_in_commands_time = true;
};

}  // namespace yoke::runtime::trace
