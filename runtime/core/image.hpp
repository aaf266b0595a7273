#pragma once

#include "runtime/core/buffer.hpp"

namespace yoke::runtime {

/// A range of a Storage with a layout of pixels. All but the entry points treat it as a buffer.
class Image final : public Buffer {
public:
    static constexpr ObjectKind kind = ObjectKind::image;

    /// What the application said, where the shape does not keep it.
    struct Description {
        cl_mem_flags flags = 0;
        /// Of a 1D array, whose shape has the distance between layers for its row pitch.
        std::uint64_t row_pitch_bytes = 0;
        std::vector<cl_mem_properties> properties;
    };

    /// Has a storage of its own, which is the host pointer's memory under CL_MEM_USE_HOST_PTR. The
    /// shape is that of the host pointer's pixels, and some member can run it.
    Image(Context& context, const ImageShape& shape, void* host_pointer, Description description);
    /// Shares the buffer's bytes.
    Image(Buffer& buffer, const ImageShape& shape, Description description);

    const ImageShape& shape() const { return *image(); }

    /// Where a box that starts at that pixel lies in the storage.
    scheduler::Layout layout_at(const scheduler::Triple& pixel) const;

    /// As OpenCL has them: a 1D array's layers are slices, and other 1D and 2D images have none.
    std::uint64_t row_pitch_bytes() const { return row_pitch_bytes_; }
    std::uint64_t slice_pitch_bytes() const;

private:
    std::uint64_t row_pitch_bytes_;
};

}  // namespace yoke::runtime
