#pragma once

#include <llvm/IR/IRBuilder.h>

#include "compiler/summary/image.hpp"

namespace yoke::compiler::builtins {

/// Emits the conversions between the pixels of one format and a kernel's colours. On the way a
/// pixel is its *channels*: in their stored order, as floats or 32-bit integers.
///
/// A colour of the wrong kind for the format, which OpenCL leaves undefined, has the channels'
/// bits.
class PixelCodec {
public:
    /// Throws Unsupported for a format that it does not know.
    PixelCodec(llvm::IRBuilder<>& ir, PixelFormat format);

    llvm::Type* stored_type() const;
    bool has_real_channels() const;

    llvm::Value* channels_of(llvm::Value* stored) const;
    llvm::Value* colour_of(llvm::Value* channels, llvm::Type* colour_type) const;
    llvm::Value* stored_from(llvm::Value* colour) const;

    struct Order;
    struct Encoding;

private:
    llvm::Type* channel_type() const;
    llvm::Value* normalise(llvm::Value* stored) const;
    llvm::Value* quantise(llvm::Value* channels) const;
    llvm::Value* saturate(llvm::Value* channels) const;

    llvm::IRBuilder<>& ir_;
    const Order& order_;
    const Encoding& encoding_;
};

}  // namespace yoke::compiler::builtins
