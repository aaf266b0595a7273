#pragma once

#include "compiler/frontend/clang_session.hpp"
#include "compiler/link/symbols.hpp"

namespace yoke::compiler {

/// Lists the symbols of a resolved source, with every token that names one.
UnitSymbols read_symbols(const ParsedProgram& program);

}  // namespace yoke::compiler
