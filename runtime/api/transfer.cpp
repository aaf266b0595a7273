#include "runtime/api/transfer.hpp"

#include <bit>

#include "runtime/api/enqueue.hpp"
#include "runtime/api/rectangle.hpp"
#include "runtime/core/tracing.hpp"
#include "runtime/memory/transfers.hpp"

namespace yoke::runtime::api {
namespace {

using namespace scheduler;

constexpr std::size_t max_pattern_bytes = 128;

/// A read if `Host` is `void`, and a write if it is `const void`.
template <cl_command_type type, class Host>
cl_int CL_API_CALL enqueue_linear(cl_command_queue queue, cl_mem handle, cl_bool blocking,
                                  std::size_t offset, std::size_t size, Host* host,
                                  cl_uint wait_count, const cl_event* wait_list,
                                  cl_event* event_out) noexcept {
    return guarded([&] {
        const EnqueueCall call(queue, wait_count, wait_list, event_out);
        Buffer& buffer = call.buffer(handle);
        const Block block = Block::linear(checked_range(buffer, offset, size), 0);
        call.submit({.type = type, .blocking = blocking != 0}, host_transfer(buffer, block, host));
    });
}

template <cl_command_type type, class Host>
cl_int CL_API_CALL enqueue_rectangle(cl_command_queue queue, cl_mem handle, cl_bool blocking,
                                     const std::size_t* origin, const std::size_t* host_origin,
                                     const std::size_t* region, std::size_t row_pitch,
                                     std::size_t slice_pitch, std::size_t host_row_pitch,
                                     std::size_t host_slice_pitch, Host* host, cl_uint wait_count,
                                     const cl_event* wait_list, cl_event* event_out) noexcept {
    return guarded([&] {
        const EnqueueCall call(queue, wait_count, wait_list, event_out);
        Buffer& buffer = call.buffer(handle);
        const Extent extent = checked_extent(region);
        const Block block{
            extent,
            place_in(buffer, extent, checked_layout(extent, origin, row_pitch, slice_pitch)),
            checked_layout(extent, host_origin, host_row_pitch, host_slice_pitch)};
        call.submit({.type = type, .blocking = blocking != 0}, host_transfer(buffer, block, host));
    });
}

cl_int CL_API_CALL enqueue_copy(cl_command_queue queue, cl_mem source_handle, cl_mem target_handle,
                                std::size_t source_offset, std::size_t target_offset,
                                std::size_t size, cl_uint wait_count, const cl_event* wait_list,
                                cl_event* event_out) noexcept {
    return guarded([&] {
        const EnqueueCall call(queue, wait_count, wait_list, event_out);
        Buffer& source = call.buffer(source_handle);
        Buffer& target = call.buffer(target_handle);
        const Block block = Block::linear(checked_range(source, source_offset, size),
                                          checked_range(target, target_offset, size).begin);
        call.submit({CL_COMMAND_COPY_BUFFER}, copy_work(source, target, block));
    });
}

cl_int CL_API_CALL enqueue_copy_rectangle(cl_command_queue queue, cl_mem source_handle,
                                          cl_mem target_handle, const std::size_t* source_origin,
                                          const std::size_t* target_origin,
                                          const std::size_t* region, std::size_t source_row_pitch,
                                          std::size_t source_slice_pitch,
                                          std::size_t target_row_pitch,
                                          std::size_t target_slice_pitch, cl_uint wait_count,
                                          const cl_event* wait_list, cl_event* event_out) noexcept {
    return guarded([&] {
        const EnqueueCall call(queue, wait_count, wait_list, event_out);
        Buffer& source = call.buffer(source_handle);
        Buffer& target = call.buffer(target_handle);
        const Extent extent = checked_extent(region);
        const Layout from =
            checked_layout(extent, source_origin, source_row_pitch, source_slice_pitch);
        const Layout to =
            checked_layout(extent, target_origin, target_row_pitch, target_slice_pitch);
        require(&source != &target || from.row_pitch == to.row_pitch ||
                    from.slice_pitch == to.slice_pitch,
                CL_INVALID_VALUE, "a copy within one buffer has two sets of pitches");
        const Block block{extent, place_in(source, extent, from), place_in(target, extent, to)};
        call.submit({CL_COMMAND_COPY_BUFFER_RECT}, copy_work(source, target, block));
    });
}

cl_int CL_API_CALL enqueue_fill(cl_command_queue queue, cl_mem handle, const void* pattern,
                                std::size_t pattern_size, std::size_t offset, std::size_t size,
                                cl_uint wait_count, const cl_event* wait_list,
                                cl_event* event_out) noexcept {
    return guarded([&] {
        const EnqueueCall call(queue, wait_count, wait_list, event_out);
        Buffer& buffer = call.buffer(handle);
        const Range range = checked_range(buffer, offset, size);
        require(pattern && std::has_single_bit(pattern_size) && pattern_size <= max_pattern_bytes,
                CL_INVALID_VALUE, "the pattern is null, or not a power of two up to 128 bytes");
        require(offset % pattern_size == 0 && size % pattern_size == 0, CL_INVALID_VALUE,
                "the range is not a whole number of patterns");

        const auto* first = static_cast<const std::byte*>(pattern);
        auto fill = [buffer = ref_to(buffer), range,
                     bytes = SmallVector<std::byte, 16>(first, first + pattern_size)](
                        Execution& execution) {
            trace::note_access(buffer->storage(), {range.size()}, {range.begin},
                               trace::Access::write);
            return fill_buffer(buffer->storage(), range, bytes, execution);
        };
        call.submit({CL_COMMAND_FILL_BUFFER}, size == 0 ? no_work() : make_work(std::move(fill)));
    });
}

}  // namespace

// A linear transfer of no bytes is valid, and does nothing.

std::unique_ptr<Work> host_transfer(Buffer& buffer, const Block& block, void* host) {
    check_host_may_read(buffer);
    require(host, CL_INVALID_VALUE, "the host pointer is null");
    if (block.extent.width_bytes == 0) return no_work();
    return make_work([buffer = ref_to(buffer), block, host](Execution& execution) {
        trace::note_access(buffer->storage(), block.extent, block.buffer, trace::Access::read);
        return read_buffer(buffer->storage(), block, static_cast<std::byte*>(host), execution);
    });
}

std::unique_ptr<Work> host_transfer(Buffer& buffer, const Block& block, const void* host) {
    check_host_may_write(buffer);
    require(host, CL_INVALID_VALUE, "the host pointer is null");
    if (block.extent.width_bytes == 0) return no_work();
    return make_work([buffer = ref_to(buffer), block, host](Execution& execution) {
        trace::note_access(buffer->storage(), block.extent, block.buffer, trace::Access::write);
        return write_buffer(buffer->storage(), block, static_cast<const std::byte*>(host),
                            execution);
    });
}

std::unique_ptr<Work> copy_work(Buffer& source, Buffer& target, const Block& block) {
    if (block.extent.width_bytes == 0) return no_work();
    require(&source.storage() != &target.storage() || !ends_overlap(block), CL_MEM_COPY_OVERLAP,
            "the source and the target share bytes");
    return make_work(
        [source = ref_to(source), target = ref_to(target), block](Execution& execution) {
            trace::note_access(source->storage(), block.extent, block.buffer, trace::Access::read);
            trace::note_access(target->storage(), block.extent, block.other, trace::Access::write);
            return copy_buffer(source->storage(), target->storage(), block, execution);
        });
}

void install_transfer(cl_icd_dispatch& table) {
    table.clEnqueueReadBuffer = enqueue_linear<CL_COMMAND_READ_BUFFER, void>;
    table.clEnqueueWriteBuffer = enqueue_linear<CL_COMMAND_WRITE_BUFFER, const void>;
    table.clEnqueueReadBufferRect = enqueue_rectangle<CL_COMMAND_READ_BUFFER_RECT, void>;
    table.clEnqueueWriteBufferRect = enqueue_rectangle<CL_COMMAND_WRITE_BUFFER_RECT, const void>;
    table.clEnqueueCopyBuffer = enqueue_copy;
    table.clEnqueueCopyBufferRect = enqueue_copy_rectangle;
    table.clEnqueueFillBuffer = enqueue_fill;
}

}  // namespace yoke::runtime::api
