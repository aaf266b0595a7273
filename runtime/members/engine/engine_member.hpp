#pragma once

#include "runtime/members/engine/engine_objects.hpp"

namespace yoke::runtime {

/// Yoke's own CPU member, which needs no driver.
std::unique_ptr<Member> make_engine_member(const MemberOptions& options, NativeCompiler compile);

}  // namespace yoke::runtime
