#pragma once

#include <string>
#include <vector>

#include "compiler/client/protocol.hpp"
#include "compiler/frontend/build_options.hpp"

namespace yoke::compiler {

struct ResolvedSource {
    bool failed = false;
    std::string log;
    std::string text;
    std::vector<Dependency> dependencies;
    bool reads_clock = false;  ///< Through `__TIME__` or its like.
};

/// Carries out includes, conditionals and the user's macros as the virtual device would. OpenCL's
/// own macros keep their names, since each member has its own values for them. Pragmas and line
/// numbers survive.
ResolvedSource resolve_source(const Request& request, BuildOptions options);

}  // namespace yoke::compiler
