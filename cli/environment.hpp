#pragma once

#include <map>
#include <string>

#include "runtime/support/settings.hpp"

namespace yoke::cli {

using Variables = std::map<std::string, std::string>;

/// Puts the settings given as flags into this process's environment, and reads them all. Throws
/// std::invalid_argument for a bad one.
runtime::Settings adopt_settings(const Variables& from_flags);

/// What makes a program see Yoke as its only platform, with those settings.
Variables platform_variables(Variables from_flags, const runtime::Settings& settings);

/// libyoke.so, beside this program's folder. Throws if it is not there.
std::filesystem::path find_platform_library();

/// The folder of the programs that the platform and this command start.
std::filesystem::path helpers_folder();

void set_variables(const Variables& variables);

/// As `export` lines for a POSIX shell.
std::string as_shell_exports(const Variables& variables);

}  // namespace yoke::cli
