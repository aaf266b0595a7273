#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "compiler/rewrite/outline.hpp"

namespace yoke::compiler {

/// An index into UnitSymbols::symbols.
using SymbolId = std::size_t;

enum class Linkage : std::uint8_t {
    none,
    external,
    /// An `inline` definition. Its own unit uses it, and so may a unit that finds no other.
    fallback,
};

/// Something that a unit names and that a later unit in the same text could see: a function, a
/// variable, a typedef or an enumerator at file scope, or any struct, union or enum (a *tag*).
struct Symbol {
    std::string name;      ///< Empty for an anonymous tag.
    std::string position;  ///< Of its definition, or else of its first declaration.
    Linkage linkage = Linkage::none;
    bool is_tag = false;
    bool is_defined = false;
    bool is_used = false;
    bool is_kernel = false;  ///< Of a kernel that is defined.
    bool has_builtin_name = false;

    /// The members and layout of a defined tag, or the parameters of an `overloadable` function.
    std::string shape;
    /// The tags in its type or among its members, or the enumerators of an enum, in order.
    std::vector<SymbolId> parts;

    /// Wherever it is named. An anonymous tag has an empty span where a name could go.
    std::vector<TokenSpan> tokens;
    /// Of a defined tag: all that follows the keyword, up to the end of its attributes.
    std::optional<TokenSpan> definition;
};

/// A name of one of OpenCL's macros that the unit has taken for its own use.
struct ReclaimedName {
    std::string name;
    TokenSpan directive;            ///< The `#undef`.
    std::vector<TokenSpan> tokens;  ///< Those after it.
};

/// All that the linker knows of a unit, free of Clang's types.
struct UnitSymbols {
    std::vector<Symbol> symbols;
    std::vector<ReclaimedName> reclaimed_names;
    std::vector<TokenSpan> double_constants;  ///< Literals with no suffix, and macros like `M_PI`.
};

}  // namespace yoke::compiler
