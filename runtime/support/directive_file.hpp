#pragma once

#include <filesystem>
#include <vector>

#include "compiler/client/directive.hpp"

namespace yoke::runtime {

/// Reads a file in the format of docs/directives.md. Throws std::invalid_argument, with the file
/// and line, if its frame is wrong. The directives themselves are checked when their kernel is
/// built.
std::vector<compiler::Directive> read_directive_file(const std::filesystem::path& path);

}  // namespace yoke::runtime
