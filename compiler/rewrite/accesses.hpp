#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "compiler/rewrite/outline.hpp"

namespace yoke::compiler {

/// Which arguments a pointer may derive from: a bit for each pitched one, in their order, and
/// `unpitched_origin` for everything else.
using Origins = std::uint32_t;
constexpr std::size_t max_pitched_arguments = 31;
constexpr Origins unpitched_origin = Origins{1} << max_pitched_arguments;

/// A place where memory may be touched through a pitched argument.
struct PitchedAccess {
    enum class Kind : std::uint8_t {
        object,   ///< An lvalue that is loaded, stored or updated.
        pointer,  ///< An argument at which a built-in touches one run of bytes.
        vload,
        vstore,
    };

    Kind kind = Kind::object;
    Origins origins = 0;
    std::uint64_t alignment_bytes = 1;
    FunctionId function = 0;
    /// The lvalue or the pointer. For `vload` and `vstore`, the function's name.
    TokenSpan code;
    /// Only for those two: the call's arguments, and how far an index of one moves the pointer.
    std::vector<TokenSpan> arguments;
    std::uint64_t step_bytes = 0;
};

struct PitchedAccesses {
    std::vector<PitchedAccess> list;  ///< Each comes before those that lie inside it.
    std::string refusal;              ///< The first access that cannot be translated.
};

}  // namespace yoke::compiler
