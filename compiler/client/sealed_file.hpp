#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

/// Files whose first line is a label and the hash of the rest, so that damage shows.
namespace yoke::compiler {

/// A file is written under its name, this and six more letters, and then renamed.
constexpr std::string_view draft_mark = ".draft-";

/// Replaces the file atomically. Returns an `errno` value, and leaves nothing behind on failure.
int write_sealed(const std::filesystem::path& path, const std::string& label, std::string_view body,
                 mode_t mode);

/// The body, if `contents` are intact and have that label.
std::optional<std::string> unsealed(std::string contents, const std::string& label);

}  // namespace yoke::compiler
