#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace yoke::compiler {

/// An application's option string, understood.
struct BuildOptions {
    int language_version = 120;    ///< As in `__OPENCL_C_VERSION__`.
    std::string macro_directives;  ///< The `-D` and `-U` options as lines of source, in order.
    std::vector<std::string> include_folders;
    std::vector<std::string> code_flags;  ///< Those that change the code and all drivers take.
    bool hide_warnings = false;
    bool warnings_are_errors = false;

    bool has_flag(std::string_view code_flag) const;
};

struct LinkOptions {
    BuildOptions common;  ///< Programs give the linker their compiler's options too.
    bool creates_library = false;
    bool enables_link_options = false;
};

struct InvalidOptions : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// Both throw InvalidOptions. Other vendors' options are accepted and dropped.
BuildOptions parse_build_options(std::string_view text);
LinkOptions parse_link_options(std::string_view text);

/// The `-cl-std` option for a language version.
std::string language_option(int language_version);

/// What a member needs to build a source that was resolved under `options`.
std::string member_options(const BuildOptions& options);

}  // namespace yoke::compiler
