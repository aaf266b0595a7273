#include "tests/api/image_support.hpp"

namespace yoke::api_test {

cl_image_desc describe_image(cl_mem_object_type type, const Triple& size) {
    cl_image_desc descriptor{};
    descriptor.image_type = type;
    descriptor.image_width = size[0];
    descriptor.image_height = size[1];
    descriptor.image_depth = size[2];
    descriptor.image_array_size = type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? size[1] : size[2];
    return descriptor;
}

cl_image_desc describe_2d(size_t width, size_t height) {
    return describe_image(CL_MEM_OBJECT_IMAGE2D, {width, height, 1});
}

Buffer make_image(const cl_image_format& format, const cl_image_desc& descriptor,
                  cl_mem_flags flags, const void* host) {
    return create(clCreateImage, context(), flags, &format, &descriptor, const_cast<void*>(host));
}

Info image_info(cl_mem image) {
    return Info([image](auto... query) { return clGetImageInfo(image, query...); });
}

bool is_offered(const cl_image_format& format, cl_mem_object_type type) {
    cl_uint count = 0;
    check(clGetSupportedImageFormats(context(), CL_MEM_READ_WRITE, type, 0, nullptr, &count));
    std::vector<cl_image_format> formats(count);
    check(clGetSupportedImageFormats(context(), CL_MEM_READ_WRITE, type, count, formats.data(),
                                     nullptr));
    return std::ranges::any_of(formats, [&](const cl_image_format& offered) {
        return offered.image_channel_order == format.image_channel_order &&
               offered.image_channel_data_type == format.image_channel_data_type;
    });
}

Kernel image_kernel(const std::string& name) {
    static const Program program = build(
#include "image_kernels.cl.inc"
    );
    return create(clCreateKernel, program, name.c_str());
}

void launch_over(cl_command_queue queue, cl_kernel kernel, const Triple& size) {
    Range range{3, size, {4, size[1] > 1 ? 2U : 1U, 1}};
    for (size_t axis = 0; axis < 3; ++axis) {
        range.global[axis] += -size[axis] % range.local[axis];
    }
    launch(queue, kernel, range);
}

Sampler make_sampler(cl_bool is_normalised, cl_addressing_mode addressing, cl_filter_mode filter) {
    cl_int code = CL_INVALID_VALUE;
    Sampler sampler(clCreateSampler(context(), is_normalised, addressing, filter, &code),
                    clReleaseSampler);
    check(code);
    return sampler;
}

}  // namespace yoke::api_test
