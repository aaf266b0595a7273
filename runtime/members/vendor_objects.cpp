#include "runtime/members/vendor_objects.hpp"

#include "runtime/members/sampler_state.hpp"
#include "runtime/members/vendor_images.hpp"

namespace yoke::runtime {

std::unique_ptr<Allocation> VendorAllocation::view(scheduler::Range range) {
    require(!device_.profile.ignores_sub_buffer_offsets, CL_OUT_OF_RESOURCES,
            "a member's driver cannot give a sub-buffer to a kernel");
    if (device_.quirks.has(Quirk::needs_short_views))
        range.end = std::min(range.begin + device_.profile.alignment_bytes, size_bytes_);
    const cl_buffer_region region{range.begin, range.size()};
    cl_int code = CL_SUCCESS;
    cl_mem part = device_.api.clCreateSubBuffer(memory_.get(), CL_MEM_READ_WRITE,
                                                CL_BUFFER_CREATE_TYPE_REGION, &region, &code);
    check_vendor(code, "create a sub-buffer");
    return std::make_unique<VendorAllocation>(device_, part, range.size());
}

std::unique_ptr<Allocation> create_vendor_buffer(const VendorDevice& device, cl_context context,
                                                 std::uint64_t size_bytes, std::byte* lent) {
    const cl_mem_flags flags = CL_MEM_READ_WRITE | (lent ? CL_MEM_USE_HOST_PTR : 0);
    cl_int code = CL_SUCCESS;
    cl_mem memory = device.api.clCreateBuffer(context, flags, size_bytes, lent, &code);
    check_vendor(code, "allocate memory");
    return std::make_unique<VendorAllocation>(device, memory, size_bytes);
}

VendorKernel::VendorKernel(const VendorDevice& device, VendorImages& images, cl_kernel kernel)
    : api_(device.api), images_(images), kernel_(kernel, device.api.clReleaseKernel) {
    const auto ask = [&]<class Value>(Value least, cl_kernel_work_group_info name) {
        const auto get_info = api_.clGetKernelWorkGroupInfo;
        return std::max(query_value<Value>(get_info, kernel, device.device, name), least);
    };
    limits_ = {ask(std::size_t{1}, CL_KERNEL_WORK_GROUP_SIZE),
               ask(std::size_t{1}, CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE),
               ask(cl_ulong{0}, CL_KERNEL_LOCAL_MEM_SIZE),
               ask(cl_ulong{0}, CL_KERNEL_PRIVATE_MEM_SIZE)};
}

void VendorKernel::set_arguments(std::span<const BoundArgument> arguments) {
    set_.resize(arguments.size());
    for (cl_uint index = 0; index < arguments.size(); ++index) {
        const BoundArgument& argument = arguments[index];
        SetArgument& last = set_[index];
        const std::uint64_t serial = argument.memory ? argument.memory->serial() : 0;
        if (last.is_set && last.memory_serial == serial &&
            last.local_bytes == argument.local_bytes &&
            std::ranges::equal(last.value, argument.value)) {
            continue;
        }
        last.is_set = false;
        check_vendor(set_argument(index, argument), "set a kernel argument");
        last.value.assign(argument.value.begin(), argument.value.end());
        last.memory_serial = serial;
        last.local_bytes = argument.local_bytes;
        last.is_set = true;
    }
}

cl_int VendorKernel::set_argument(cl_uint index, const BoundArgument& argument) {
    const auto set = [&](std::size_t size, const void* value) {
        return api_.clSetKernelArg(kernel_.get(), index, size, value);
    };
    if (argument.is_sampler) {
        cl_sampler sampler = images_.sampler(sampler_bits_of(argument.value));
        return set(sizeof(cl_sampler), &sampler);
    }
    if (!argument.value.empty()) return set(argument.value.size(), argument.value.data());
    if (argument.local_bytes > 0) return set(argument.local_bytes, nullptr);
    cl_mem memory = argument.memory ? VendorAllocation::of(*argument.memory).handle() : nullptr;
    return set(sizeof(cl_mem), &memory);
}

std::unique_ptr<MemberKernel> VendorProgram::make_kernel(
    const compiler::KernelSignature& signature) {
    const std::string& name = signature.name;
    cl_int code = CL_SUCCESS;
    cl_kernel kernel = device_.api.clCreateKernel(program_.get(), name.c_str(), &code);
    check_vendor(code, "create a kernel");
    return std::make_unique<VendorKernel>(device_, images_, kernel);
}

}  // namespace yoke::runtime
