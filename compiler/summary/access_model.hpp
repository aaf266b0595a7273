#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "compiler/summary/footprint.hpp"

namespace yoke::compiler {

using NodeId = std::uint32_t;
using LoopId = std::uint32_t;

/// Loop 0 stands for the kernel's body, which runs once.
constexpr LoopId kernel_body = 0;

/// Arithmetic wraps at the node's width. Division by zero and over-long shifts give any value.
enum class Op : std::uint8_t {
    constant,      ///< `immediate`.
    argument,      ///< The bytes of a value or sampler that `immediate`, an ArgumentField, names.
    is_null,       ///< Whether pointer argument `immediate` is null.
    image_layout,  ///< The bytes of an image's ImageLayout that `immediate`, an ArgumentField,
                   ///< names.
    dimensions,
    // Work-item queries, along axis `immediate`.
    group_id,
    local_id,
    local_size,
    group_count,
    global_offset,
    unknown,    ///< Any value, and another in each iteration of the node's scope.
    iteration,  ///< How often loop `immediate` has gone round so far.
    trips,      ///< How often loop `immediate` went round before it was left.
    carried,    ///< The present value of recurrence `immediate`.
    // One operand.
    zext,
    sext,
    trunc,
    element,  ///< An `unknown` that is loaded at that offset from pointer argument `immediate`,
              ///< which the kernel never writes through.
    // Two operands.
    add,
    sub,
    mul,
    udiv,
    sdiv,
    urem,
    srem,
    shl,
    lshr,
    ashr,
    bit_and,
    bit_or,
    bit_xor,
    umin,
    smin,
    umax,
    smax,
    equal,
    uless,
    sless,
    // Three operands.
    select,
};

constexpr unsigned operand_count(Op op) {
    if (op < Op::zext) return 0;
    if (op < Op::add) return 1;
    return op < Op::select ? 2 : 3;
}

constexpr bool is_comparison(Op op) {
    return op == Op::equal || op == Op::uless || op == Op::sless;
}

struct ArgumentField {
    std::uint32_t argument = 0;
    std::uint32_t offset_bytes = 0;

    std::uint64_t packed() const { return std::uint64_t{argument} << 32 | offset_bytes; }
    static ArgumentField unpack(std::uint64_t bits) {
        return {static_cast<std::uint32_t>(bits >> 32), static_cast<std::uint32_t>(bits)};
    }
};

/// An integer that one work-item computes. A condition is one bit wide.
struct Node {
    Op op = Op::constant;
    std::uint8_t width = 64;
    LoopId scope = kernel_body;  ///< The innermost loop with whose iterations the value changes.
    std::array<NodeId, 3> operands{};
    std::uint64_t immediate = 0;
};

struct Loop {
    LoopId parent = kernel_body;
    NodeId entered = 0;    ///< Whether an iteration of the parent reaches this loop.
    NodeId continues = 0;  ///< Whether an iteration is followed by another.
};

/// A loop variable with no closed form, such as a stride that halves.
struct Recurrence {
    LoopId loop = kernel_body;
    NodeId first = 0;
    NodeId next = 0;
};

/// The size of a `long16`. No buffer is sure to start on a larger boundary.
constexpr std::uint32_t widest_vector_bytes = 128;

enum class AccessKind : std::uint8_t {
    read,
    write,
    possible_write,  ///< A device may leave some of the bytes as they were.
    atomic,
};

struct Access {
    std::uint32_t argument = 0;
    AccessKind kind = AccessKind::read;
    LoopId loop = kernel_body;          ///< The innermost one around the access.
    NodeId guard = 0;                   ///< Whether an iteration of `loop` makes the access.
    NodeId offset = 0;                  ///< In bytes from where the argument points.
    std::uint32_t size_bytes = 1;       ///< An access to an image takes one pixel instead.
    std::uint32_t alignment_bytes = 1;  ///< What the language promises of the offset.
    AtomicOperation operation = AtomicOperation::ordered;  ///< Of an atomic.
};

/// Operands come before their users, and loops after their parents.
struct AccessModel {
    std::vector<Node> nodes;
    std::vector<Loop> loops{Loop{}};
    std::vector<Recurrence> recurrences;
    std::vector<Access> accesses;
    /// What directives say. They bound the accesses of their argument that read, or that write.
    std::vector<Access> stated;
};

/// Whether every index and width is in range, which is all that evaluation relies on.
bool is_well_formed(const AccessModel& model);

}  // namespace yoke::compiler
