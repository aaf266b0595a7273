#pragma once

#include <string>

#include "compiler/native/native_image.hpp"

namespace yoke::compiler {

/// Links one position-independent ELF object for x86-64 or AArch64 into the image's bytes, entry
/// and fixups. Undefined symbols become imports. Throws Unsupported.
NativeImage link_image(const std::string& object_file, const std::string& entry_symbol);

}  // namespace yoke::compiler
