#include "runtime/core/image.hpp"

#include "runtime/memory/transfers.hpp"

namespace yoke::runtime {
namespace {

/// Only the application's own memory has to keep its gaps.
ImageShape as_stored(ImageShape shape, cl_mem_flags flags) {
    if (flags & CL_MEM_USE_HOST_PTR) return shape;
    const scheduler::Layout tight = packed(shape.extent());
    shape.layout.row_pitch_bytes = tight.row_pitch;
    shape.layout.slice_pitch_bytes = tight.slice_pitch;
    return shape;
}

std::shared_ptr<Storage> make_storage(const Context& context, const ImageShape& given,
                                      cl_mem_flags flags, void* host_pointer) {
    auto* bytes = static_cast<std::byte*>(host_pointer);
    const ImageShape stored = as_stored(given, flags);
    auto storage = std::make_shared<Storage>(context.machine().team, stored,
                                             flags & CL_MEM_USE_HOST_PTR ? bytes : nullptr);
    if (flags & CL_MEM_COPY_HOST_PTR) {
        initialise_buffer(*storage, {given.extent(), stored.layout_at({}), given.layout_at({})},
                          bytes);
    }
    return storage;
}

}  // namespace

Image::Image(Context& context, const ImageShape& shape, void* host_pointer, Description description)
    : Buffer(context, make_storage(context, shape, description.flags, host_pointer),
             description.flags, std::move(description.properties)),
      row_pitch_bytes_(flags() & CL_MEM_USE_HOST_PTR ? description.row_pitch_bytes
                                                     : shape.extent().width_bytes) {}

Image::Image(Buffer& buffer, const ImageShape& shape, Description description)
    : Buffer(buffer, shape, description.flags, std::move(description.properties)),
      row_pitch_bytes_(description.row_pitch_bytes) {}

scheduler::Layout Image::layout_at(const scheduler::Triple& pixel) const {
    scheduler::Layout layout = shape().layout_at(pixel);
    layout.offset += range().begin;
    return layout;
}

std::uint64_t Image::slice_pitch_bytes() const {
    switch (shape().type) {
        case CL_MEM_OBJECT_IMAGE1D_ARRAY: return shape().layout.row_pitch_bytes;
        case CL_MEM_OBJECT_IMAGE2D_ARRAY:
        case CL_MEM_OBJECT_IMAGE3D: return shape().layout.slice_pitch_bytes;
        default: return 0;
    }
}

}  // namespace yoke::runtime
