#include "runtime/api/enqueue.hpp"
#include "runtime/core/mapping.hpp"

namespace yoke::runtime::api {
namespace {

void* CL_API_CALL enqueue_map(cl_command_queue queue, cl_mem handle, cl_bool blocking,
                              cl_map_flags flags, std::size_t offset, std::size_t size,
                              cl_uint wait_count, const cl_event* wait_list, cl_event* event_out,
                              cl_int* code_out) noexcept {
    return guarded(code_out, [&]() -> void* {
        const EnqueueCall call(queue, wait_count, wait_list, event_out);
        Buffer& buffer = call.buffer(handle);
        const scheduler::Range range = checked_range(buffer, offset, size);
        require(size > 0, CL_INVALID_VALUE, "the size is zero");
        const bool invalidates = flags == CL_MAP_WRITE_INVALIDATE_REGION;
        require(invalidates || !(flags & ~(CL_MAP_READ | CL_MAP_WRITE)), CL_INVALID_VALUE,
                "the map flags are unknown or contradict each other");
        if (flags & CL_MAP_READ) check_host_may_read(buffer);
        if (invalidates || (flags & CL_MAP_WRITE)) check_host_may_write(buffer);

        // With no flag at all, drivers allow both reading and writing.
        const Buffer::Mapping mapping{buffer.storage().host_copy() + range.begin, range,
                                      flags != CL_MAP_READ};
        call.submit({.type = CL_COMMAND_MAP_BUFFER, .blocking = blocking != 0},
                    map_work(buffer, mapping, !invalidates));
        buffer.add_mapping(mapping);
        return mapping.pointer;
    });
}

cl_int CL_API_CALL enqueue_unmap(cl_command_queue queue, cl_mem handle, void* pointer,
                                 cl_uint wait_count, const cl_event* wait_list,
                                 cl_event* event_out) noexcept {
    return guarded([&] {
        const EnqueueCall call(queue, wait_count, wait_list, event_out);
        Buffer& buffer = call.buffer(handle);
        const std::optional<Buffer::Mapping> mapping = buffer.take_mapping(pointer);
        require(mapping.has_value(), CL_INVALID_VALUE, "the pointer is not a map of this buffer");
        call.submit({CL_COMMAND_UNMAP_MEM_OBJECT}, unmap_work(buffer, *mapping));
    });
}

cl_int CL_API_CALL enqueue_migration(cl_command_queue queue, cl_uint count, const cl_mem* handles,
                                     cl_mem_migration_flags flags, cl_uint wait_count,
                                     const cl_event* wait_list, cl_event* event_out) noexcept {
    return guarded([&] {
        const EnqueueCall call(queue, wait_count, wait_list, event_out);
        require(count > 0 && handles, CL_INVALID_VALUE, "there is nothing to migrate");
        require(!(flags & ~(CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED)),
                CL_INVALID_VALUE, "there is no such migration flag");
        std::vector<Ref<Buffer>> buffers;
        for (cl_uint i = 0; i < count; ++i) buffers.push_back(ref_to(call.buffer(handles[i])));
        if (flags & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED) buffers.clear();
        call.submit({CL_COMMAND_MIGRATE_MEM_OBJECTS},
                    migration_work(std::move(buffers), (flags & CL_MIGRATE_MEM_OBJECT_HOST) != 0));
    });
}

}  // namespace

void install_map(cl_icd_dispatch& table) {
    table.clEnqueueMapBuffer = enqueue_map;
    table.clEnqueueUnmapMemObject = enqueue_unmap;
    table.clEnqueueMigrateMemObjects = enqueue_migration;
}

}  // namespace yoke::runtime::api
