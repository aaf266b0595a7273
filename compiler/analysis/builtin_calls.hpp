#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "compiler/summary/access_model.hpp"

namespace llvm {
class CallBase;
class Instruction;
class Value;
}  // namespace llvm

namespace yoke::compiler {

/// A call of one of OpenCL C's overloaded functions.
struct Builtin {
    std::string_view name;
    bool first_is_signed =
        false;  ///< The first parameter is a signed integer, or a vector of them.
};

std::optional<Builtin> builtin_of(const llvm::CallBase& call);

/// Something an instruction does through a pointer. It touches `count` pieces of `size_bytes`, the
/// k-th of them at `pointer + (index + k * stride) * unit_bytes`.
struct MemoryEffect {
    const llvm::Value* pointer = nullptr;
    AccessKind kind = AccessKind::read;
    std::uint64_t size_bytes = 1;
    std::uint64_t alignment_bytes = 1;  ///< What the language promises of each piece.
    std::uint64_t unit_bytes = 1;
    const llvm::Value* index = nullptr;   ///< Null for 0.
    const llvm::Value* count = nullptr;   ///< Null for 1.
    const llvm::Value* stride = nullptr;  ///< Null for 1.
    bool is_volatile = false;
    bool is_collective = false;  ///< The work-group does it once, together.
};

/// Nothing when the instruction may touch memory in a way that is not known. Pixels are left out;
/// see `image_call_of`.
std::optional<std::vector<MemoryEffect>> memory_effects_of(const llvm::Instruction& instruction);

}  // namespace yoke::compiler
