#pragma once

#include "runtime/core/image.hpp"
#include "scheduler/block.hpp"

/// The arguments of rectangle and image transfers. Every function throws ApiError for bad ones.
namespace yoke::runtime::api {

scheduler::Extent checked_extent(const std::size_t* region);

/// With zero pitches given their defaults.
scheduler::Layout checked_layout(const scheduler::Extent& extent, const std::size_t* origin,
                                 std::size_t row_pitch, std::size_t slice_pitch);

/// Of an image's pixels in host memory, with zero pitches given their defaults. A 1D array's layers
/// become rows. Types without slices ignore the slice pitch, as drivers do.
scheduler::Layout checked_image_layout(cl_mem_object_type type, const scheduler::Extent& extent,
                                       std::size_t row_pitch, std::size_t slice_pitch, cl_int code);

/// A region of an image in bytes, and then where it lies in the image's storage.
scheduler::Extent checked_extent(const Image& image, const std::size_t* region);
scheduler::Layout checked_place(const Image& image, const std::size_t* origin,
                                const std::size_t* region);

/// The layout in the buffer's storage.
scheduler::Layout place_in(const Buffer& buffer, const scheduler::Extent& extent,
                           scheduler::Layout layout);

/// Whether the two ends of a copy within one storage share a byte.
bool ends_overlap(const scheduler::Block& block);

}  // namespace yoke::runtime::api
