#include "runtime/api/enqueue.hpp"
#include "runtime/api/memory_object.hpp"
#include "runtime/api/rectangle.hpp"
#include "runtime/core/mapping.hpp"

namespace yoke::runtime::api {
namespace {

void* map(const EnqueueCall& call, const CommandRequest& request, Buffer& buffer,
          cl_map_flags flags, const scheduler::Extent& extent, const scheduler::Layout& layout) {
    const bool invalidates = flags == CL_MAP_WRITE_INVALIDATE_REGION;
    require(invalidates || !(flags & ~(CL_MAP_READ | CL_MAP_WRITE)), CL_INVALID_VALUE,
            "the map flags are unknown or contradict each other");
    if (flags & CL_MAP_READ) check_host_may_read(buffer);
    if (invalidates || (flags & CL_MAP_WRITE)) check_host_may_write(buffer);

    // With no flag at all, drivers allow both reading and writing.
    const Buffer::Mapping mapping{buffer.storage().host_copy() + layout.offset, extent, layout,
                                  flags != CL_MAP_READ};
    call.submit(request, map_work(buffer, mapping, !invalidates));
    buffer.add_mapping(mapping);
    return mapping.pointer;
}

void* CL_API_CALL enqueue_map(cl_command_queue queue, cl_mem handle, cl_bool blocking,
                              cl_map_flags flags, std::size_t offset, std::size_t size,
                              cl_uint wait_count, const cl_event* wait_list, cl_event* event_out,
                              cl_int* code_out) noexcept {
    return guarded(code_out, [&]() -> void* {
        const EnqueueCall call(queue, wait_count, wait_list, event_out);
        Buffer& buffer = call.buffer(handle);
        const scheduler::Range range = checked_range(buffer, offset, size);
        require(size > 0, CL_INVALID_VALUE, "the size is zero");
        return map(call, {.type = CL_COMMAND_MAP_BUFFER, .blocking = blocking != 0}, buffer, flags,
                   {size}, {range.begin});
    });
}

void* CL_API_CALL enqueue_map_image(cl_command_queue queue, cl_mem handle, cl_bool blocking,
                                    cl_map_flags flags, const std::size_t* origin,
                                    const std::size_t* region, std::size_t* row_pitch_out,
                                    std::size_t* slice_pitch_out, cl_uint wait_count,
                                    const cl_event* wait_list, cl_event* event_out,
                                    cl_int* code_out) noexcept {
    return guarded(code_out, [&]() -> void* {
        const EnqueueCall call(queue, wait_count, wait_list, event_out);
        Image& image = call.in_context(resolve<Image>(handle));
        const scheduler::Extent extent = checked_extent(image, region);
        require(row_pitch_out && (slice_pitch_out || image.slice_pitch_bytes() == 0),
                CL_INVALID_VALUE, "there is nowhere to return a pitch");
        void* pointer = map(call, {.type = CL_COMMAND_MAP_IMAGE, .blocking = blocking != 0}, image,
                            flags, extent, checked_place(image, origin, region));
        *row_pitch_out = image.row_pitch_bytes();
        if (slice_pitch_out) *slice_pitch_out = image.slice_pitch_bytes();
        return pointer;
    });
}

cl_int CL_API_CALL enqueue_unmap(cl_command_queue queue, cl_mem handle, void* pointer,
                                 cl_uint wait_count, const cl_event* wait_list,
                                 cl_event* event_out) noexcept {
    return guarded([&] {
        const EnqueueCall call(queue, wait_count, wait_list, event_out);
        Buffer& buffer = call.in_context(resolve_memory(handle));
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
        for (cl_uint i = 0; i < count; ++i) {
            buffers.push_back(ref_to(call.in_context(resolve_memory(handles[i]))));
        }
        if (flags & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED) buffers.clear();
        call.submit({CL_COMMAND_MIGRATE_MEM_OBJECTS},
                    migration_work(std::move(buffers), (flags & CL_MIGRATE_MEM_OBJECT_HOST) != 0));
    });
}

}  // namespace

void install_map(cl_icd_dispatch& table) {
    table.clEnqueueMapBuffer = enqueue_map;
    table.clEnqueueMapImage = enqueue_map_image;
    table.clEnqueueUnmapMemObject = enqueue_unmap;
    table.clEnqueueMigrateMemObjects = enqueue_migration;
}

}  // namespace yoke::runtime::api
