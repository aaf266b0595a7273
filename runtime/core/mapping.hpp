#pragma once

#include "runtime/core/buffer.hpp"
#include "runtime/core/work.hpp"

/// Commands that move a buffer without changing it. A map hands out the buffer's host copy.
namespace yoke::runtime {

/// Without `keeps_contents` nothing is fetched.
std::unique_ptr<Work> map_work(Buffer& buffer, const Buffer::Mapping& mapping, bool keeps_contents);
std::unique_ptr<Work> unmap_work(Buffer& buffer, const Buffer::Mapping& mapping);

/// Moves the buffers to the host, or to the members that last used them.
std::unique_ptr<Work> migration_work(std::vector<Ref<Buffer>> buffers, bool to_host);

}  // namespace yoke::runtime
