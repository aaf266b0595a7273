#pragma once

#include <optional>
#include <string_view>

#include "compiler/summary/kernel_summary.hpp"

namespace yoke::compiler {

/// For a machine without the compiler: a summary that knows no footprints, if the words of a
/// program and its options show that any member may run its launches whole. In doubt, nothing.
std::optional<KernelSummary> summary_of_plain(std::string_view source, std::string options);

}  // namespace yoke::compiler
