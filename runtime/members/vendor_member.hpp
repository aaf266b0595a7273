#pragma once

#include "compiler/client/cache_folder.hpp"
#include "runtime/members/member.hpp"
#include "runtime/members/vendor_driver.hpp"

namespace yoke::runtime {

/// A member that drives a vendor's device, in a context of its own.
std::unique_ptr<Member> make_vendor_member(const VendorDevice& device, MemberOptions options,
                                           const compiler::Cache& cache);

}  // namespace yoke::runtime
