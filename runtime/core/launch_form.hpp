#pragma once

#include "compiler/native/native_kernel.hpp"
#include "runtime/core/launch.hpp"

namespace yoke::runtime {

bool may_overlap(const Buffer& a, const Buffer& b);

/// What a member that specialises its code must know of a launch. It serves for every share too.
compiler::Specialisation form_of(const Launch& launch);

/// Whether the member has code for the launch. Nothing if that is still being generated and the
/// caller may not wait; the work then goes on in the background.
std::optional<bool> has_code_on(Member& member, const Launch& launch, Variant variant, bool waits);

}  // namespace yoke::runtime
