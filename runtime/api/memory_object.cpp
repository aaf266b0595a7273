#include "runtime/api/memory_object.hpp"

#include "runtime/api/info.hpp"

namespace yoke::runtime::api {
namespace {

cl_int CL_API_CALL retain_memory(cl_mem handle) noexcept {
    return find_object(handle, Image::kind) ? retain<Image>(handle) : retain<Buffer>(handle);
}

cl_int CL_API_CALL release_memory(cl_mem handle) noexcept {
    return find_object(handle, Image::kind) ? release<Image>(handle) : release<Buffer>(handle);
}

/// An image counts the gap after its last row, which it does not keep.
std::size_t stated_size(const Buffer& memory) {
    const ImageShape* image = memory.image();
    return image ? image->layout.slice_pitch_bytes * image->layout.size[2] : memory.size_bytes();
}

cl_int CL_API_CALL get_memory_info(cl_mem handle, cl_mem_info name, std::size_t capacity,
                                   void* value, std::size_t* size_out) noexcept {
    return guarded([&] {
        const Buffer& memory = resolve_memory(handle);
        const ImageShape* image = memory.image();
        Storage& storage = memory.storage();
        InfoReply reply(capacity, value, size_out);
        switch (name) {
            case CL_MEM_TYPE:
                return reply.value<cl_mem_object_type>(image ? image->type : CL_MEM_OBJECT_BUFFER);
            case CL_MEM_FLAGS: return reply.value<cl_mem_flags>(memory.flags());
            case CL_MEM_SIZE: return reply.value<std::size_t>(stated_size(memory));
            case CL_MEM_OFFSET: return reply.value<std::size_t>(image ? 0 : memory.range().begin);
            case CL_MEM_HOST_PTR:
                return reply.value<void*>(storage.has_user_memory()
                                              ? storage.host_copy() + memory.range().begin
                                              : nullptr);
            case CL_MEM_MAP_COUNT:
                return reply.value<cl_uint>(static_cast<cl_uint>(memory.mapping_count()));
            case CL_MEM_REFERENCE_COUNT: return reply.value<cl_uint>(memory.api_references());
            case CL_MEM_CONTEXT: return reply.value<cl_context>(handle_of(memory.context()));
            case CL_MEM_ASSOCIATED_MEMOBJECT:
                return reply.value<cl_mem>(memory.parent() ? handle_of(*memory.parent()) : nullptr);
            case CL_MEM_USES_SVM_POINTER: return reply.value<cl_bool>(CL_FALSE);
            case CL_MEM_PROPERTIES: return reply.list(memory.properties());
            default: InfoReply::unknown();
        }
    });
}

cl_int CL_API_CALL set_destructor_callback(cl_mem handle, void(CL_CALLBACK* notify)(cl_mem, void*),
                                           void* user_data) noexcept {
    return guarded([&] {
        Buffer& memory = resolve_memory(handle);
        require(notify, CL_INVALID_VALUE, "the callback is null");
        memory.destructor_callbacks().add([=] { notify(handle, user_data); });
    });
}

}  // namespace

void check_flags(cl_mem_flags flags, cl_mem_flags allowed) {
    require(!(flags & ~allowed), CL_INVALID_VALUE, "a memory flag is unknown or not allowed here");
    require(
        std::popcount(flags & kernel_access) <= 1 && std::popcount(flags & host_access) <= 1 &&
            (!(flags & CL_MEM_USE_HOST_PTR) || (flags & host_pointer_use) == CL_MEM_USE_HOST_PTR),
        CL_INVALID_VALUE, "the memory flags contradict each other");
}

void check_host_pointer(cl_mem_flags flags, const void* host_pointer) {
    const bool needs_pointer = (flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0;
    require(needs_pointer == (host_pointer != nullptr), CL_INVALID_HOST_PTR,
            "the host pointer and the flags disagree");
}

std::vector<cl_mem_properties> checked_properties(const cl_mem_properties* properties) {
    require(!properties || *properties == 0, CL_INVALID_PROPERTY,
            "memory objects have no properties");
    return std::vector<cl_mem_properties>(properties ? 1 : 0);
}

cl_mem_flags inherit_flags(cl_mem_flags flags, cl_mem_flags parent) {
    check_flags(flags, kernel_access | host_access);
    const cl_mem_flags kernel_limit = parent & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY);
    const cl_mem_flags host_limit = parent & host_access;
    require((!kernel_limit || !(flags & kernel_access & ~kernel_limit)) &&
                (!host_limit || !(flags & host_access & ~(host_limit | CL_MEM_HOST_NO_ACCESS))),
            CL_INVALID_VALUE, "the flags allow access that the buffer's forbid");
    if (!(flags & kernel_access)) flags |= parent & kernel_access;
    if (!(flags & host_access)) flags |= host_limit;
    return flags | (parent & host_pointer_use);
}

void install_memory_object(cl_icd_dispatch& table) {
    table.clRetainMemObject = retain_memory;
    table.clReleaseMemObject = release_memory;
    table.clGetMemObjectInfo = get_memory_info;
    table.clSetMemObjectDestructorCallback = set_destructor_callback;
}

}  // namespace yoke::runtime::api
