#pragma once

// The first device of the first platform, and numbers in its buffers.

#include <vector>

#include "blas/device/opencl.hpp"
#include "blas/device/precision.hpp"

namespace yoke::blas::test {

cl_device_id device();
cl_context context();
Owned<cl_command_queue> make_queue(cl_command_queue_properties properties = 0);
/// In order, and shared by all tests.
cl_command_queue queue();

std::vector<std::byte> encoded(const std::vector<Scalar>& values, Precision precision);
std::vector<Scalar> contents(cl_mem buffer, Index count, Precision precision);

}  // namespace yoke::blas::test
