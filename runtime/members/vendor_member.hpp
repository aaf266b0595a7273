#pragma once

#include "runtime/members/member.hpp"
#include "runtime/members/vendor_driver.hpp"

namespace yoke::runtime {

/// A member that drives a vendor's device, in a context of its own.
std::unique_ptr<Member> make_vendor_member(const VendorDevice& device, MemberOptions options);

}  // namespace yoke::runtime
