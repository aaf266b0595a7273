#include "runtime/api/memory_object.hpp"

namespace yoke::runtime::api {
namespace {

cl_mem CL_API_CALL create_buffer_with_properties(cl_context context_handle,
                                                 const cl_mem_properties* property_list,
                                                 cl_mem_flags flags, std::size_t size,
                                                 void* host_pointer, cl_int* code_out) noexcept {
    return guarded(code_out, [&] {
        Context& context = resolve<Context>(context_handle);
        std::vector<cl_mem_properties> properties = checked_properties(property_list);
        check_flags(flags);
        require(size > 0 && size <= context.machine().memory_limits.max_allocation_bytes,
                CL_INVALID_BUFFER_SIZE, "the size is zero or above CL_DEVICE_MAX_MEM_ALLOC_SIZE");
        check_host_pointer(flags, host_pointer);
        return publish(std::make_shared<Buffer>(context, flags == 0 ? CL_MEM_READ_WRITE : flags,
                                                size, host_pointer, std::move(properties)));
    });
}

cl_mem CL_API_CALL create_buffer(cl_context context, cl_mem_flags flags, std::size_t size,
                                 void* host_pointer, cl_int* code_out) noexcept {
    return create_buffer_with_properties(context, nullptr, flags, size, host_pointer, code_out);
}

cl_mem CL_API_CALL create_sub_buffer(cl_mem parent_handle, cl_mem_flags flags,
                                     cl_buffer_create_type type, const void* info,
                                     cl_int* code_out) noexcept {
    return guarded(code_out, [&] {
        Buffer& parent = resolve<Buffer>(parent_handle);
        require(!parent.parent(), CL_INVALID_MEM_OBJECT, "a sub-buffer cannot have sub-buffers");
        const cl_mem_flags all_flags = inherit_flags(flags, parent.flags());
        require(type == CL_BUFFER_CREATE_TYPE_REGION && info, CL_INVALID_VALUE,
                "a sub-buffer needs a region");
        const auto [origin, size] = *static_cast<const cl_buffer_region*>(info);
        require(size > 0, CL_INVALID_BUFFER_SIZE, "the size is zero");
        require(origin <= parent.size_bytes() && size <= parent.size_bytes() - origin,
                CL_INVALID_VALUE, "the region lies outside the buffer");
        require(origin % parent.context().machine().alignment_bytes() == 0,
                CL_MISALIGNED_SUB_BUFFER_OFFSET, "the origin is not aligned");
        return publish(
            std::make_shared<Buffer>(parent, all_flags, scheduler::Range{origin, origin + size}));
    });
}

}  // namespace

void install_buffer(cl_icd_dispatch& table) {
    table.clCreateBuffer = create_buffer;
    table.clCreateBufferWithProperties = create_buffer_with_properties;
    table.clCreateSubBuffer = create_sub_buffer;
}

}  // namespace yoke::runtime::api
