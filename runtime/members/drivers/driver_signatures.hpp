#pragma once

#include "compiler/summary/program.hpp"
#include "runtime/members/drivers/driver_program.hpp"

namespace yoke::runtime {

/// What a driver can tell of the kernels that it built from `source`. Throws ApiError if that is
/// too little to launch them.
std::vector<compiler::KernelSignature> read_signatures(const VendorDevice& device,
                                                       const DriverProgram& program,
                                                       const std::string& source);

}  // namespace yoke::runtime
