#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

/// What a trace holds, as plain data. docs/tracing.md gives each field's meaning. Names are the
/// traced program's own, and may hold any character.
namespace yoke::trace {

using Triple = std::array<std::uint64_t, 3>;

struct Member {
    std::string name;
    std::string kind;
    double peak_rate = 0;
    double weight = 1;
    double slow = 1;
    double link_bytes_per_second = 0;  ///< 0 unless the link is emulated.
    bool shares_host_memory = false;
    std::uint64_t compute_units = 0;
    std::uint64_t capacity_bytes = 0;
};

struct Header {
    std::string program;
    std::string policy;
    std::vector<Member> members;  ///< Never empty. Every member index in the trace is valid.
    std::size_t lead = 0;
};

struct Period {
    double start_us = 0;
    double duration_us = 0;

    double end_us() const { return start_us + duration_us; }
};

struct GroupBox {
    std::uint64_t groups = 0;
    Triple begin{};
    Triple end{};
};

enum class OperationKind : std::uint8_t { kernel, fill, copy, upload, download };

/// Something that a member or its link did.
struct Operation {
    OperationKind kind = OperationKind::kernel;
    std::string name;
    Period period;
    std::size_t member = 0;
    std::uint64_t command = 0;  ///< 0 if it served none.
    std::uint64_t bytes = 0;
    GroupBox box;
    std::string purpose;  ///< Empty unless it was part of host work, such as a merge.
};

struct HostWork {
    std::string name;
    Period period;
    std::uint64_t command = 0;
    std::string kernel;  ///< For a build or an analysis.
};

/// `bytes` bytes, somewhere in [begin, end).
struct ByteHull {
    std::uint64_t begin = 0;
    std::uint64_t end = 0;
    std::uint64_t bytes = 0;
};

struct BufferUse {
    std::uint64_t buffer = 0;
    std::uint64_t size_bytes = 0;
    ByteHull used;
    bool is_read = false;
    bool is_written = false;
};

struct Command {
    std::string name;
    Period period;
    std::uint64_t number = 0;
    std::uint64_t queue = 0;
    std::uint64_t thread = 0;
    double enqueued_us = 0;
    bool is_out_of_order = false;
    bool is_blocking = false;
    bool has_failed = false;
    std::vector<std::uint64_t> after;
    std::vector<BufferUse> buffers;
};

struct Share {
    std::size_t member = 0;
    GroupBox box;
    std::optional<double> predicted_us;
    /// One for each of the command's buffers, or none if the launch ran without footprints.
    std::vector<ByteHull> needs;
    std::vector<ByteHull> writes;
};

struct Launch {
    Command command;  ///< Named after the kernel.
    std::string policy;
    std::uint64_t dimensions = 1;
    Triple offset{};
    Triple global_size{};
    Triple local_size{};
    bool is_split = false;
    std::string whole_reason;
    bool is_unsplittable = false;
    std::optional<double> predicted_us;
    std::vector<Share> shares;
};

/// How a launch could be cut in two, or why it cannot.
struct Outline {
    std::uint64_t command = 0;
    std::string whole_reason;
    bool needs_merge = false;
    std::vector<Share> shares;
};

struct Wait {
    std::string name;
    Period period;
    std::uint64_t thread = 0;
    std::uint64_t queue = 0;
    std::vector<std::uint64_t> commands;
};

struct BufferChange {
    bool is_release = false;  ///< Otherwise the buffer was made with contents.
    double time_us = 0;
    std::uint64_t buffer = 0;
    std::uint64_t size_bytes = 0;
};

using Event = std::variant<Operation, HostWork, Command, Launch, Outline, Wait, BufferChange>;

}  // namespace yoke::trace
