#include "runtime/members/drivers/driver_signatures.hpp"

#include <optional>

#include "runtime/members/member.hpp"

namespace yoke::runtime {
namespace {

using compiler::ArgumentInfo;
using compiler::ArgumentKind;
using compiler::ImageAccess;

ImageAccess image_access_of(cl_kernel_arg_access_qualifier access) {
    switch (access) {
        case CL_KERNEL_ARG_ACCESS_READ_ONLY: return ImageAccess::read_only;
        case CL_KERNEL_ARG_ACCESS_WRITE_ONLY: return ImageAccess::write_only;
        case CL_KERNEL_ARG_ACCESS_READ_WRITE: return ImageAccess::read_write;
        default: return ImageAccess::none;
    }
}

std::optional<ArgumentInfo> from_argument_info(const VendorApi& api, cl_kernel kernel,
                                               cl_uint index) {
    const auto get_info = api.clGetKernelArgInfo;
    if (!get_info) return std::nullopt;
    const auto word = [&](cl_kernel_arg_info name) {
        return query_value<cl_uint>(get_info, kernel, index, name);
    };
    const auto qualifiers =
        query_value<cl_bitfield>(get_info, kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER);
    ArgumentInfo argument{.name = query_text(get_info, kernel, index, CL_KERNEL_ARG_NAME),
                          .type_name = query_text(get_info, kernel, index, CL_KERNEL_ARG_TYPE_NAME),
                          .is_const = (qualifiers & CL_KERNEL_ARG_TYPE_CONST) != 0,
                          .is_restrict = (qualifiers & CL_KERNEL_ARG_TYPE_RESTRICT) != 0,
                          .is_volatile = (qualifiers & CL_KERNEL_ARG_TYPE_VOLATILE) != 0};
    switch (word(CL_KERNEL_ARG_ADDRESS_QUALIFIER)) {
        case CL_KERNEL_ARG_ADDRESS_GLOBAL: argument.kind = ArgumentKind::global_pointer; break;
        case CL_KERNEL_ARG_ADDRESS_CONSTANT: argument.kind = ArgumentKind::constant_pointer; break;
        case CL_KERNEL_ARG_ADDRESS_LOCAL: argument.kind = ArgumentKind::local_pointer; break;
        case CL_KERNEL_ARG_ADDRESS_PRIVATE: break;
        default: return std::nullopt;
    }
    if (argument.type_name == "sampler_t") argument.kind = ArgumentKind::sampler;
    if (!argument.type_name.ends_with('*'))
        argument.access = image_access_of(word(CL_KERNEL_ARG_ACCESS_QUALIFIER));
    if (argument.access != ImageAccess::none) argument.kind = ArgumentKind::image;
    return argument;
}

/// OpenCL says what clSetKernelArg must accept for each kind of argument, which tells them apart.
ArgumentInfo from_trials(const VendorApi& api, cl_kernel kernel, cl_uint index,
                         const std::string& source) {
    const auto set = [&](std::size_t size, const void* value) {
        return api.clSetKernelArg(kernel, index, size, value);
    };
    constexpr const char* limit =
        "a program with images needs Yoke's compiler, or a driver with argument info";
    for (const char* type : {"image1d_", "image2d_", "image3d_", "sampler_t"})
        require(source.find(type) == source.npos, CL_BUILD_PROGRAM_FAILURE, limit);
    if (set(2 * sizeof(cl_mem), nullptr) == CL_SUCCESS)
        return {.kind = ArgumentKind::local_pointer};
    if (set(sizeof(cl_mem), nullptr) == CL_SUCCESS) return {.kind = ArgumentKind::global_pointer};
    const cl_ulong zero = 0;
    const cl_int code = set(sizeof zero, &zero);
    require(code == CL_SUCCESS || code == CL_INVALID_ARG_SIZE, CL_BUILD_PROGRAM_FAILURE, limit);
    return {};
}

compiler::KernelSignature signature_of(const VendorDevice& device, cl_kernel kernel,
                                       const std::string& source) {
    const VendorApi& api = device.api;
    compiler::KernelSignature signature{
        .name = query_text(api.clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME),
        .attributes = query_text(api.clGetKernelInfo, kernel, CL_KERNEL_ATTRIBUTES),
        .required_local_size =
            query_value<scheduler::Triple>(api.clGetKernelWorkGroupInfo, kernel, device.device,
                                           CL_KERNEL_COMPILE_WORK_GROUP_SIZE)};
    const auto count = query_value<cl_uint>(api.clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS);
    for (cl_uint index = 0; index < count; ++index) {
        const std::optional<ArgumentInfo> told = from_argument_info(api, kernel, index);
        ArgumentInfo& argument = signature.arguments.emplace_back(
            told ? *told : from_trials(api, kernel, index, source));
        if (argument.kind == ArgumentKind::value) argument.size_bytes = unknown_argument_size;
    }
    return signature;
}

}  // namespace

std::vector<compiler::KernelSignature> read_signatures(const VendorDevice& device,
                                                       const DriverProgram& program,
                                                       const std::string& source) {
    const VendorApi& api = device.api;
    require(api.clCreateKernelsInProgram && api.clGetKernelInfo, CL_BUILD_PROGRAM_FAILURE,
            "the driver cannot list a program's kernels");
    cl_uint count = 0;
    check_vendor(api.clCreateKernelsInProgram(program.get(), 0, nullptr, &count), "list kernels");
    if (count == 0) return {};
    std::vector<cl_kernel> handles(count);
    check_vendor(api.clCreateKernelsInProgram(program.get(), count, handles.data(), nullptr),
                 "create kernels");
    std::vector<VendorHandle<cl_kernel>> kernels;
    kernels.reserve(count);
    for (cl_kernel handle : handles) kernels.emplace_back(handle, api.clReleaseKernel);

    std::vector<compiler::KernelSignature> signatures;
    signatures.reserve(count);
    for (const auto& kernel : kernels)
        signatures.push_back(signature_of(device, kernel.get(), source));
    return signatures;
}

}  // namespace yoke::runtime
