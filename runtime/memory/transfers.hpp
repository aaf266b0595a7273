#pragma once

#include "runtime/memory/storage.hpp"

/// The application's own transfers. Each goes straight between its two ends, to where the bytes are
/// or were last needed. Each takes the locks that it needs, and returns false, with the buffers'
/// contents unchanged, if it would have had to block.
namespace yoke::runtime {

/// The block's other end is `host`.
[[nodiscard]] bool write_buffer(Storage& storage, const scheduler::Block& block,
                                const std::byte* host, Execution& execution);
[[nodiscard]] bool read_buffer(Storage& storage, const scheduler::Block& block, std::byte* host,
                               Execution& execution);

/// The block's other end is `target`.
[[nodiscard]] bool copy_buffer(Storage& source, Storage& target, const scheduler::Block& block,
                               Execution& execution);

[[nodiscard]] bool fill_buffer(Storage& storage, scheduler::Range range,
                               std::span<const std::byte> pattern, Execution& execution);

[[nodiscard]] bool fill_image(Storage& storage, const PixelFill& fill, Execution& execution);

/// Gives a new buffer its first contents, before any command can use it. The block covers it.
void initialise_buffer(Storage& storage, const scheduler::Block& block, const std::byte* host);

/// A box's bytes, or its hull if it has too many rows to list.
scheduler::Region covering_region(const scheduler::Extent& extent, const scheduler::Layout& layout);

}  // namespace yoke::runtime
