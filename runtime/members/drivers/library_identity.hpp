#pragma once

#include <filesystem>
#include <string>

namespace yoke::runtime {

/// The file that dlopen would most likely take, found without loading it. Empty if there is none,
/// or if only the dynamic linker's own index knows of it.
std::filesystem::path locate_library(const std::string& library);

/// Changes when the library is replaced, and costs no read.
std::string library_identity(const std::string& library);

}  // namespace yoke::runtime
