#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "compiler/summary/program.hpp"

namespace yoke::compiler {

/// One token of a resolved source.
struct TokenSpan {
    std::size_t offset = 0;
    std::size_t length = 0;
    unsigned line = 0;  ///< As the user counts.
};

/// A prototype, or the head of a definition.
struct Declaration {
    TokenSpan name;
    std::optional<TokenSpan> closing_parenthesis;  ///< None when a typedef supplies the parameters.
    std::optional<TokenSpan> void_parameter;
    std::optional<TokenSpan> inline_keyword;
    std::optional<TokenSpan> static_keyword;  ///< Only of a function that takes a `local` pointer.
};

/// An index into Outline::functions.
using FunctionId = std::size_t;

/// One of the program's own functions.
struct Function {
    std::string name;
    std::vector<Declaration> declarations;
    std::optional<TokenSpan> body;           ///< From brace to brace.
    std::optional<KernelSignature> kernel;   ///< Of a kernel that is defined.
    std::vector<TokenSpan> parameter_names;  ///< In that kernel's definition.
    bool has_parameters = false;
    bool is_static = false;
    bool has_builtin_name = false;
    bool has_volatile_access = false;
    bool uses_global_variable = false;  ///< A program-scope one that is not `constant`.
    std::uint64_t local_memory_bytes = 0;
    /// Something in the body that may ask where it runs in a way that no call shows.
    std::string hidden_behaviour;
    /// A diagnostic for the body's first use of a function or variable that is never defined.
    std::string undefined_use;
};

struct Call {
    std::optional<FunctionId> from;  ///< None outside a body, where nothing is evaluated.
    std::optional<FunctionId> to;    ///< None for a built-in.
    std::string name;
    TokenSpan token;
    TokenSpan closing_parenthesis;
    std::vector<TokenSpan> callee_parentheses;  ///< As in `(f)(x)`.
};

/// All that the rewriters know of a program, free of Clang's types.
struct Outline {
    std::vector<Function> functions;  ///< In the order of their first declarations.
    std::vector<FunctionId> kernels;  ///< In the order of their definitions.
    std::vector<Call> calls;
    /// Some function is named by `alias`, `asm` or `cleanup`, which `calls` does not show.
    bool has_hidden_calls = false;
};

std::optional<FunctionId> find_kernel(const Outline& outline, const std::string& name);

/// Takes one note for each function, and gives each function with an empty note that of some
/// function that it calls, directly or not.
std::vector<std::string> spread_to_callers(const Outline& outline, std::vector<std::string> notes);

}  // namespace yoke::compiler
