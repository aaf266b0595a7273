#pragma once

#include "runtime/core/buffer.hpp"
#include "scheduler/block.hpp"

/// The arguments of the rectangle transfers. Every function throws ApiError for bad ones.
namespace yoke::runtime::api {

scheduler::Extent checked_extent(const std::size_t* region);

/// With zero pitches given their defaults.
scheduler::Layout checked_layout(const scheduler::Extent& extent, const std::size_t* origin,
                                 std::size_t row_pitch, std::size_t slice_pitch);

/// The layout in the buffer's storage.
scheduler::Layout place_in(const Buffer& buffer, const scheduler::Extent& extent,
                           scheduler::Layout layout);

/// Whether the two ends of a copy within one storage share a byte.
bool ends_overlap(const scheduler::Block& block);

}  // namespace yoke::runtime::api
