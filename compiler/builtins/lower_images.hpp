#pragma once

#include "compiler/native/native_kernel.hpp"

namespace llvm {
class Function;
}

namespace yoke::compiler {

/// Marks an argument that is the `pixels` of the ImageArgument that the launch gives for it.
constexpr const char* image_attribute = "yoke.image";
/// `i64 (i32 argument, i32 offset)`: the word at that offset in the argument's ImageArgument.
constexpr const char* image_field_name = "yoke.image_field";

/// Replaces each call of an image built-in with loads, stores and arithmetic for the format and
/// sampler that it meets. Expects helpers inlined, and the other built-ins not yet. Throws
/// Unsupported if the specialisation lacks a format or a sampler, or has a format that is not
/// known.
void lower_images(llvm::Function& kernel, const Specialisation& specialisation);

}  // namespace yoke::compiler
