#pragma once

#include "compiler/cpu/pass_context.hpp"

namespace llvm {
class Module;
}

namespace yoke::compiler {

/// A `yoke.math.NAME` function works lane by lane on scalars, or on vectors of any one length. The
/// vectoriser widens a call by declaring `yoke.math.NAME.vLANES` with every type widened.
///
/// NAME is `FUNCTION.VARIANT.TYPE`, such as `sin.u35.f32`. The variant is SLEEF's accuracy (`exact`
/// where it names none), `libm` for the C library's function, or `refined` for `rsqrt`.
///
/// This replaces all such calls, and any LLVM intrinsics that would become library calls, by calls
/// to host functions that fit the instruction set. It runs last, before code generation.
void lower_vector_math(llvm::Module& module, const PassContext& context);

}  // namespace yoke::compiler
