#pragma once

// Random kernels, each as OpenCL C and as a form that the host can run. Every kernel is
//
//     kernel void NAME(global T* out, global const uint* in,
//                      int width, int height, int depth, int step, int limit)
//
// and no two of its work-items touch the same element of `out`.

#include "tests/api/support.hpp"

namespace yoke::api_test {

/// A launch of a generated kernel. The extents exceed every global id.
struct GeneratedLaunch {
    Range range;
    cl_int width = 1;
    cl_int height = 1;
    cl_int depth = 1;
    cl_int step = 1;
    cl_int limit = 0;

    /// What both buffers must hold.
    size_t buffer_size_bytes() const;
};

struct GeneratedKernel {
    std::string name;
    std::string source;
    cl_uint dimensions = 1;
    /// Does on the host what the kernel does. Throws if items race or leave a buffer.
    std::function<void(const GeneratedLaunch&, Bytes& out, const Bytes& in)> interpret;
};

/// Consecutive numbers go through every way of placing the output, so a few kernels cover them all.
GeneratedKernel generate_kernel(unsigned number, std::mt19937& random);

GeneratedLaunch generate_launch(cl_uint dimensions, std::mt19937& random);

}  // namespace yoke::api_test
