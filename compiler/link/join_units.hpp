#pragma once

#include <span>
#include <string>
#include <string_view>

#include "compiler/link/bindings.hpp"

namespace yoke::compiler {

struct UnitText {
    std::string_view source;
    /// Whether to write out what `-cl-single-precision-constant` does, for a joined text that will
    /// be built without it.
    bool narrows_constants = false;
};

/// The units as one resolved source that means the same. Symbols that are apart get different
/// names, and a type that several units share is defined once. Kernels keep their names, and all
/// lines keep their numbers.
std::string join_units(std::span<const UnitText> texts, std::span<const UnitSymbols> units,
                       const Bindings& bindings);

/// `text` with the names that join_units() made turned back into the user's.
std::string with_original_names(std::string text);

}  // namespace yoke::compiler
