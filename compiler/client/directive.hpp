#pragma once

#include <cstdint>
#include <string>

namespace yoke::compiler {

/// One line of a directives file. See docs/directives.md.
struct Directive {
    std::string kernel_name;
    std::string text;  ///< What would follow `#pragma yoke`. It has not been checked.
    std::string file;
    std::uint32_t line = 0;
};

/// Begins each line of a build log that tells of a directive which is not used.
constexpr const char* ignored_directive_warning = "warning: ignoring the directives";

}  // namespace yoke::compiler
