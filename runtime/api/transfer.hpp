#pragma once

#include "runtime/core/buffer.hpp"
#include "runtime/core/work.hpp"

/// The commands that move a block of a buffer or an image. Each throws ApiError if it is not valid.
namespace yoke::runtime::api {

/// A read, and a write. The block's other end is `host`.
std::unique_ptr<Work> host_transfer(Buffer& buffer, const scheduler::Block& block, void* host);
std::unique_ptr<Work> host_transfer(Buffer& buffer, const scheduler::Block& block,
                                    const void* host);

/// The block's other end is `target`.
std::unique_ptr<Work> copy_work(Buffer& source, Buffer& target, const scheduler::Block& block);

}  // namespace yoke::runtime::api
