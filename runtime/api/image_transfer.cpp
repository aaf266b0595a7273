#include <cstring>

#include "runtime/api/enqueue.hpp"
#include "runtime/api/rectangle.hpp"
#include "runtime/api/transfer.hpp"
#include "runtime/core/tracing.hpp"
#include "runtime/memory/transfers.hpp"

namespace yoke::runtime::api {
namespace {

using namespace scheduler;

/// A read if `Host` is `void`, and a write if it is `const void`.
template <cl_command_type type, class Host>
cl_int CL_API_CALL enqueue_image_transfer(cl_command_queue queue, cl_mem handle, cl_bool blocking,
                                          const std::size_t* origin, const std::size_t* region,
                                          std::size_t row_pitch, std::size_t slice_pitch,
                                          Host* host, cl_uint wait_count, const cl_event* wait_list,
                                          cl_event* event_out) noexcept {
    return guarded([&] {
        const EnqueueCall call(queue, wait_count, wait_list, event_out);
        Image& image = call.in_context(resolve<Image>(handle));
        const Extent extent = checked_extent(image, region);
        const Block block{extent, checked_place(image, origin, region),
                          checked_image_layout(image.shape().type, extent, row_pitch, slice_pitch,
                                               CL_INVALID_VALUE)};
        call.submit({.type = type, .blocking = blocking != 0}, host_transfer(image, block, host));
    });
}

cl_int CL_API_CALL enqueue_copy_image(cl_command_queue queue, cl_mem source_handle,
                                      cl_mem target_handle, const std::size_t* source_origin,
                                      const std::size_t* target_origin, const std::size_t* region,
                                      cl_uint wait_count, const cl_event* wait_list,
                                      cl_event* event_out) noexcept {
    return guarded([&] {
        const EnqueueCall call(queue, wait_count, wait_list, event_out);
        Image& source = call.in_context(resolve<Image>(source_handle));
        Image& target = call.in_context(resolve<Image>(target_handle));
        require(source.shape().format == target.shape().format, CL_IMAGE_FORMAT_MISMATCH,
                "the two images differ in format");
        const Block block{checked_extent(source, region),
                          checked_place(source, source_origin, region),
                          checked_place(target, target_origin, region)};
        call.submit({CL_COMMAND_COPY_IMAGE}, copy_work(source, target, block));
    });
}

/// Between a region of the image and the same pixels, without gaps, in the buffer.
Block checked_block(const Image& image, const std::size_t* origin, const std::size_t* region,
                    const Buffer& buffer, std::size_t offset) {
    require(image.shape().type != CL_MEM_OBJECT_IMAGE1D_BUFFER || image.parent() != &buffer,
            CL_INVALID_MEM_OBJECT, "the image was made from that buffer");
    const Extent extent = checked_extent(image, region);
    Block block{extent, checked_place(image, origin, region), packed(extent)};
    block.other.offset = checked_range(buffer, offset, extent.size_bytes()).begin;
    return block;
}

cl_int CL_API_CALL enqueue_copy_to_buffer(cl_command_queue queue, cl_mem source_handle,
                                          cl_mem target_handle, const std::size_t* origin,
                                          const std::size_t* region, std::size_t offset,
                                          cl_uint wait_count, const cl_event* wait_list,
                                          cl_event* event_out) noexcept {
    return guarded([&] {
        const EnqueueCall call(queue, wait_count, wait_list, event_out);
        Image& source = call.in_context(resolve<Image>(source_handle));
        Buffer& target = call.buffer(target_handle);
        const Block block = checked_block(source, origin, region, target, offset);
        call.submit({CL_COMMAND_COPY_IMAGE_TO_BUFFER}, copy_work(source, target, block));
    });
}

cl_int CL_API_CALL enqueue_copy_from_buffer(cl_command_queue queue, cl_mem source_handle,
                                            cl_mem target_handle, std::size_t offset,
                                            const std::size_t* origin, const std::size_t* region,
                                            cl_uint wait_count, const cl_event* wait_list,
                                            cl_event* event_out) noexcept {
    return guarded([&] {
        const EnqueueCall call(queue, wait_count, wait_list, event_out);
        Buffer& source = call.buffer(source_handle);
        Image& target = call.in_context(resolve<Image>(target_handle));
        Block block = checked_block(target, origin, region, source, offset);
        std::swap(block.buffer, block.other);
        call.submit({CL_COMMAND_COPY_BUFFER_TO_IMAGE}, copy_work(source, target, block));
    });
}

cl_int CL_API_CALL enqueue_fill_image(cl_command_queue queue, cl_mem handle, const void* colour,
                                      const std::size_t* origin, const std::size_t* region,
                                      cl_uint wait_count, const cl_event* wait_list,
                                      cl_event* event_out) noexcept {
    return guarded([&] {
        const EnqueueCall call(queue, wait_count, wait_list, event_out);
        Image& image = call.in_context(resolve<Image>(handle));
        require(colour, CL_INVALID_VALUE, "the colour is null");
        PixelFill fill{checked_extent(image, region), checked_place(image, origin, region),
                       image.shape().format};
        std::memcpy(fill.colour.data(), colour, sizeof fill.colour);
        call.submit({CL_COMMAND_FILL_IMAGE},
                    make_work([image = ref_to(image), fill](Execution& execution) {
                        trace::note_access(image->storage(), fill.extent, fill.layout,
                                           trace::Access::write);
                        return fill_image(image->storage(), fill, execution);
                    }));
    });
}

}  // namespace

void install_image_transfer(cl_icd_dispatch& table) {
    table.clEnqueueReadImage = enqueue_image_transfer<CL_COMMAND_READ_IMAGE, void>;
    table.clEnqueueWriteImage = enqueue_image_transfer<CL_COMMAND_WRITE_IMAGE, const void>;
    table.clEnqueueCopyImage = enqueue_copy_image;
    table.clEnqueueCopyImageToBuffer = enqueue_copy_to_buffer;
    table.clEnqueueCopyBufferToImage = enqueue_copy_from_buffer;
    table.clEnqueueFillImage = enqueue_fill_image;
}

}  // namespace yoke::runtime::api
