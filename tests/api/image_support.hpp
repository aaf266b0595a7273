#pragma once

#include "tests/api/support.hpp"

namespace yoke::api_test {

constexpr cl_image_format rgba_bytes{CL_RGBA, CL_UNSIGNED_INT8};
constexpr cl_image_format rgba_floats{CL_RGBA, CL_FLOAT};
constexpr Triple corner{0, 0, 0};

/// `size` is along the axes of a transfer's region: a 1D array's layers come second.
cl_image_desc describe_image(cl_mem_object_type type, const Triple& size);
cl_image_desc describe_2d(size_t width, size_t height);

Buffer make_image(const cl_image_format& format, const cl_image_desc& descriptor,
                  cl_mem_flags flags = 0, const void* host = nullptr);

Info image_info(cl_mem image);
bool is_offered(const cl_image_format& format, cl_mem_object_type type = CL_MEM_OBJECT_IMAGE2D);

/// A region that starts at the first pixel, by a blocking read.
template <class T = cl_uchar>
std::vector<T> pixels_of(cl_command_queue queue, cl_mem image, const Triple& region) {
    const auto pixel_bytes = image_info(image).get<size_t>(CL_IMAGE_ELEMENT_SIZE);
    std::vector<T> values(region[0] * region[1] * region[2] * pixel_bytes / sizeof(T));
    check(clEnqueueReadImage(queue, image, CL_TRUE, corner.data(), region.data(), 0, 0,
                             values.data(), 0, nullptr, nullptr));
    return values;
}

/// A kernel of image_kernels.cl.
Kernel image_kernel(const std::string& name);

/// Launches at least one work-item for each pixel, in groups that are small enough to split.
void launch_over(cl_command_queue queue, cl_kernel kernel, const Triple& size);

using Sampler = std::unique_ptr<_cl_sampler, decltype(&clReleaseSampler)>;
Sampler make_sampler(cl_bool is_normalised, cl_addressing_mode addressing, cl_filter_mode filter);

}  // namespace yoke::api_test
