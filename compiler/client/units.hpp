#pragma once

#include <string>
#include <vector>

#include "compiler/summary/program.hpp"

namespace yoke::compiler {

/// A file that exists only for one compilation, as clCompileProgram is given them.
struct EmbeddedHeader {
    std::string name;
    std::string source;
};

/// One compiled source. An object is one unit, and a library is several.
struct Unit {
    std::string source;   ///< Resolved and checked, but not yet rewritten for members.
    std::string options;  ///< The language version and the flags that change the code.
    /// False once it has been put in a library without `-enable-link-options`.
    bool takes_link_options = true;

    bool operator==(const Unit&) const = default;
};

/// What compiling or linking gives.
struct Translation {
    CompiledProgram program;  ///< Has sources for an executable, or an object that needs no other.
    std::vector<Unit> units;  ///< Of an object or a library.
};

}  // namespace yoke::compiler
