#pragma once

#include <string>

#include "compiler/client/protocol.hpp"
#include "compiler/frontend/build_options.hpp"
#include "compiler/rewrite/outline.hpp"

/// Directives travel as `#pragma yoke` lines in a resolved source, and in requests if they come
/// from a file. A kernel's pragmas are used all or not at all, and so are its lines in the file,
/// since some ranges without the others would be false. See docs/directives.md.
namespace yoke::compiler {

/// Returns a line of warning for each set of directives that cannot be used, and blanks such
/// pragmas in `source`. Nothing moves, so the outline stays true.
std::string screen_directives(std::string& source, const Outline& outline,
                              const BuildOptions& options, const Request& request);

/// What to compile for an `analyse` request: its source, with marker calls for the kernel's lines
/// in the file, or else for its pragmas.
std::string source_with_markers(const Request& request, const BuildOptions& options);

/// A screened source in which a parser sees the names that the pragmas use. Nothing moves.
std::string with_directives_as_code(std::string source);

}  // namespace yoke::compiler
