#pragma once

#include <llvm/IR/IRBuilder.h>

#include <optional>

#include "compiler/vector/vectorise_kernel.hpp"

namespace yoke::compiler::packets {

/// The way in which a narrow integer can be extended without changing its progression.
enum class Exactness : std::uint8_t { wraps, as_signed, as_unsigned };

/// A value that is `base + lane * stride` in each active lane where it is not poison.
struct Progression {
    /// An i64 if the value is an integer and the stride is not 0. Otherwise of the value's type.
    llvm::Value* base = nullptr;
    std::int64_t stride = 0;  ///< In bytes, for a pointer.
    Exactness exactness = Exactness::wraps;
    /// Null if the formula is certain. Otherwise it is a guess, such as that `min(x, n)` is `x`
    /// throughout the packet, and this i1 says at run time whether it is right.
    llvm::Value* holds = nullptr;
    /// The guess rests on an unknown divisor or bit pattern, and may be wrong for every packet.
    bool is_doubtful = false;
};

struct ProgressionSource {
    Packet packet;
    const Specialisation& specialisation;
    /// An operand's progression, or nothing if its lanes are unrelated.
    llvm::function_ref<std::optional<Progression>(llvm::Value*)> of;
};

/// Emits the scalar code for an instruction's progression, if it has one. That code never traps.
/// Given poison for the operands' bases it emits nothing, which is how the analysis runs it.
std::optional<Progression> derive_progression(llvm::Instruction& instruction,
                                              const ProgressionSource& source,
                                              llvm::IRBuilder<>& builder);

/// The type of `Progression::base`.
inline llvm::Type* base_type(llvm::Type* type, std::int64_t stride) {
    return stride != 0 && type->isIntegerTy() ? llvm::Type::getInt64Ty(type->getContext()) : type;
}

}  // namespace yoke::compiler::packets
