#pragma once

#include <string>
#include <string_view>

#include "compiler/rewrite/outline.hpp"

namespace yoke::compiler {

/// Declares the functions that stand for directives in the source that is analysed.
constexpr std::string_view marker_declarations =
    "void __yoke_reads(uint argument, ulong element_bytes, long first, long end);\n"
    "void __yoke_writes(uint argument, ulong element_bytes, long first, long end);\n";

/// One line of statements that stands for a directive of `kernel`:
///
///     reads(x, 4 * i, n)  ->  __yoke_reads(0, sizeof(*x), 4 * i, n);
///
/// Throws std::invalid_argument with the cause if it is malformed or could have an effect. Names
/// and types in the expressions are left for a compiler to check.
std::string marker_for(std::string_view directive, const KernelSignature& kernel,
                       const Outline& outline);

}  // namespace yoke::compiler
