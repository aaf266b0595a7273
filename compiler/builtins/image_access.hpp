#pragma once

#include <array>

#include "compiler/analysis/image_calls.hpp"
#include "compiler/summary/image.hpp"

namespace llvm {
class CallInst;
}

namespace yoke::compiler::builtins {

/// An image argument, as values that the whole kernel can use.
struct BoundImage {
    PixelFormat format;
    llvm::Value* pixels = nullptr;
    std::array<llvm::Value*, 3> size{};         ///< As i32s.
    std::array<llvm::Value*, 2> pitch_bytes{};  ///< Of rows and of slices, as i64s.
};

/// Emits what the call does, before it, with only the code that the format and sampler need.
/// Returns the result, or any value at all for a write, or null for a query that it does not know.
///
/// No coordinate leads outside the image. A read is free of branches, and a write has one.
llvm::Value* emit_image_call(llvm::CallInst& place, const ImageCall& call, const BoundImage& image,
                             SamplerBits sampler);

}  // namespace yoke::compiler::builtins
