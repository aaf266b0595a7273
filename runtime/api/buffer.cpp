#include "runtime/core/buffer.hpp"

#include "runtime/api/boundary.hpp"
#include "runtime/api/info.hpp"

namespace yoke::runtime::api {
namespace {

constexpr cl_mem_flags kernel_access = CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY;
constexpr cl_mem_flags host_access =
    CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS;
constexpr cl_mem_flags host_pointer_use =
    CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

void check_flags(cl_mem_flags flags, cl_mem_flags allowed) {
    require(!(flags & ~allowed), CL_INVALID_VALUE, "a memory flag is unknown or not allowed here");
    require(
        std::popcount(flags & kernel_access) <= 1 && std::popcount(flags & host_access) <= 1 &&
            (!(flags & CL_MEM_USE_HOST_PTR) || (flags & host_pointer_use) == CL_MEM_USE_HOST_PTR),
        CL_INVALID_VALUE, "the memory flags contradict each other");
}

cl_mem CL_API_CALL create_buffer_with_properties(cl_context context_handle,
                                                 const cl_mem_properties* properties,
                                                 cl_mem_flags flags, std::size_t size,
                                                 void* host_pointer, cl_int* code_out) noexcept {
    return guarded(code_out, [&] {
        Context& context = resolve<Context>(context_handle);
        require(!properties || *properties == 0, CL_INVALID_PROPERTY, "buffers have no properties");
        check_flags(flags, kernel_access | host_access | host_pointer_use);
        require(size > 0 && size <= context.machine().team.lead().profile().max_allocation_bytes,
                CL_INVALID_BUFFER_SIZE, "the size is zero or above CL_DEVICE_MAX_MEM_ALLOC_SIZE");
        const bool needs_pointer = (flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0;
        require(needs_pointer == (host_pointer != nullptr), CL_INVALID_HOST_PTR,
                "the host pointer and the flags disagree");
        return publish(std::make_shared<Buffer>(
            context, flags == 0 ? CL_MEM_READ_WRITE : flags, size, host_pointer,
            std::vector<cl_mem_properties>(properties ? 1 : 0)));
    });
}

cl_mem CL_API_CALL create_buffer(cl_context context, cl_mem_flags flags, std::size_t size,
                                 void* host_pointer, cl_int* code_out) noexcept {
    return create_buffer_with_properties(context, nullptr, flags, size, host_pointer, code_out);
}

/// A sub-buffer may narrow its parent's access, and takes what it does not state.
cl_mem_flags inherit_flags(cl_mem_flags flags, cl_mem_flags parent) {
    check_flags(flags, kernel_access | host_access);
    const cl_mem_flags kernel_limit = parent & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY);
    const cl_mem_flags host_limit = parent & host_access;
    require((!kernel_limit || !(flags & kernel_access & ~kernel_limit)) &&
                (!host_limit || !(flags & host_access & ~(host_limit | CL_MEM_HOST_NO_ACCESS))),
            CL_INVALID_VALUE, "the sub-buffer allows access that its parent forbids");
    if (!(flags & kernel_access)) flags |= parent & kernel_access;
    if (!(flags & host_access)) flags |= host_limit;
    return flags | (parent & host_pointer_use);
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

cl_int CL_API_CALL get_buffer_info(cl_mem handle, cl_mem_info name, std::size_t capacity,
                                   void* value, std::size_t* size_out) noexcept {
    return guarded([&] {
        const Buffer& buffer = resolve<Buffer>(handle);
        Storage& storage = buffer.storage();
        InfoReply reply(capacity, value, size_out);
        switch (name) {
            case CL_MEM_TYPE: return reply.value<cl_mem_object_type>(CL_MEM_OBJECT_BUFFER);
            case CL_MEM_FLAGS: return reply.value<cl_mem_flags>(buffer.flags());
            case CL_MEM_SIZE: return reply.value<std::size_t>(buffer.size_bytes());
            case CL_MEM_OFFSET: return reply.value<std::size_t>(buffer.range().begin);
            case CL_MEM_HOST_PTR:
                return reply.value<void*>(storage.has_user_memory()
                                              ? storage.host_copy() + buffer.range().begin
                                              : nullptr);
            case CL_MEM_MAP_COUNT:
                return reply.value<cl_uint>(static_cast<cl_uint>(buffer.mapping_count()));
            case CL_MEM_REFERENCE_COUNT: return reply.value<cl_uint>(buffer.api_references());
            case CL_MEM_CONTEXT: return reply.value<cl_context>(handle_of(buffer.context()));
            case CL_MEM_ASSOCIATED_MEMOBJECT:
                return reply.value<cl_mem>(buffer.parent() ? handle_of(*buffer.parent()) : nullptr);
            case CL_MEM_USES_SVM_POINTER: return reply.value<cl_bool>(CL_FALSE);
            case CL_MEM_PROPERTIES: return reply.list(buffer.properties());
            default: InfoReply::unknown();
        }
    });
}

cl_int CL_API_CALL set_destructor_callback(cl_mem handle, void(CL_CALLBACK* notify)(cl_mem, void*),
                                           void* user_data) noexcept {
    return guarded([&] {
        Buffer& buffer = resolve<Buffer>(handle);
        require(notify, CL_INVALID_VALUE, "the callback is null");
        buffer.destructor_callbacks().add([=] { notify(handle, user_data); });
    });
}

}  // namespace

void install_buffer(cl_icd_dispatch& table) {
    table.clCreateBuffer = create_buffer;
    table.clCreateBufferWithProperties = create_buffer_with_properties;
    table.clCreateSubBuffer = create_sub_buffer;
    table.clRetainMemObject = retain<Buffer>;
    table.clReleaseMemObject = release<Buffer>;
    table.clGetMemObjectInfo = get_buffer_info;
    table.clSetMemObjectDestructorCallback = set_destructor_callback;
}

}  // namespace yoke::runtime::api
