#pragma once

#include <CL/cl.h>

#include "compiler/summary/image.hpp"
#include "runtime/support/small_vector.hpp"
#include "scheduler/block.hpp"
#include "scheduler/launch_shape.hpp"

namespace yoke::runtime {

/// An image, as a layout of bytes that starts at its first pixel. The row pitch is a multiple of
/// the pixel's size, and the slice pitch of the row pitch.
struct ImageShape {
    cl_mem_object_type type = 0;
    compiler::PixelFormat format;
    compiler::ImageLayout layout;

    scheduler::Extent extent_of(const scheduler::Triple& pixels) const {
        return {pixels[0] * layout.pixel_bytes, pixels[1], pixels[2]};
    }
    scheduler::Extent extent() const { return extent_of(layout.size); }

    /// Where a box that starts at that pixel lies.
    scheduler::Layout layout_at(const scheduler::Triple& pixel) const {
        scheduler::Layout box{pixel[0] * layout.pixel_bytes, layout.row_pitch_bytes,
                              layout.slice_pitch_bytes};
        box.offset = box.row_start(pixel[1], pixel[2]);
        return box;
    }

    /// The inverse of layout_at(). In a gap, a coordinate lies beyond the image.
    scheduler::Triple pixel_at(std::uint64_t offset) const {
        return {offset % layout.row_pitch_bytes / layout.pixel_bytes,
                offset % layout.slice_pitch_bytes / layout.row_pitch_bytes,
                offset / layout.slice_pitch_bytes};
    }

    /// The type and the sizes, with zeros along the axes that the type lacks.
    cl_image_desc descriptor() const;

    /// From the first pixel to the end of the last.
    std::uint64_t span_bytes() const { return hull(extent(), layout_at({})).end; }
    bool has_gaps() const { return span_bytes() != extent().size_bytes(); }
};

/// A box of an image's pixels, and where it lies at a copy's other end.
struct PixelBox {
    scheduler::Triple origin{};
    scheduler::Triple size{1, 1, 1};
    scheduler::Layout other;

    bool operator==(const PixelBox&) const = default;
};

using PixelBoxes = SmallVector<PixelBox, 3>;

/// The pixels among a block's bytes, in few boxes and in rising order. The block must not cut
/// through a pixel. Bytes in the gaps between rows and slices are left out.
PixelBoxes pixel_boxes(const ImageShape& image, const scheduler::Block& block);

}  // namespace yoke::runtime
