#pragma once

#include <string>

#include "compiler/rewrite/outline.hpp"
#include "compiler/rewrite/source_edits.hpp"

namespace yoke::compiler {

/// Whether it is a `global` or `constant` pointer.
bool is_buffer(const ArgumentInfo& argument);

/// Why a function cannot take more parameters, of `added_bytes` in all, or nothing.
std::string parameter_obstacle(const Function& function, std::uint64_t added_bytes);

/// Adds to the end of each of the function's parameter lists. It must have no obstacle.
void append_parameters(const Function& function, const std::string& parameters, SourceEdits& edits);

void append_arguments(const Call& call, bool has_others, const std::string& arguments,
                      SourceEdits& edits);

}  // namespace yoke::compiler
