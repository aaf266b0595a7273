#pragma once

#include <filesystem>
#include <stdexcept>
#include <string_view>

#include "compiler/client/limits.hpp"
#include "compiler/client/protocol.hpp"

namespace yoke::compiler {

/// The compiler could not be started, or ended without a reply. The message is for the user.
struct CompilerFailure : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// Starts `executable`, hands it one encoded request and waits for it to end. Throws
/// CompilerFailure.
Reply run_compiler(const std::filesystem::path& executable, const CompileLimits& limits,
                   std::string_view request);

}  // namespace yoke::compiler
