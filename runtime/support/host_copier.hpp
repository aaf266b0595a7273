#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "scheduler/auto/estimate.hpp"
#include "scheduler/block.hpp"

namespace yoke::runtime {

/// A box of bytes to copy within host memory. A null source stands for zeros.
struct HostCopy {
    scheduler::Extent extent;
    const std::byte* source = nullptr;
    scheduler::Layout source_layout;
    std::byte* target = nullptr;
    scheduler::Layout target_layout;
    /// A device reads the target next, and does so far more slowly from the cores' caches.
    bool bypasses_caches = false;
};

/// Copies on all cores, since one moves a fraction of what memory and the link can carry.
void copy_on_host(const HostCopy& copy);

/// What its large copies have reached.
scheduler::RateMeter& host_copy_rate();

/// The pattern's size is a power of two up to 128 that divides the target's.
void fill_on_host(std::span<std::byte> target, std::span<const std::byte> pattern);

/// The same for a box, whose width the pattern's size divides.
void fill_rows_on_host(std::byte* memory, const scheduler::Extent& extent,
                       const scheduler::Layout& layout, std::span<const std::byte> pattern);

/// Calls `visit` with each index below `count`: on all cores, if the calls touch enough bytes.
void for_each_on_host(std::size_t count, std::uint64_t total_bytes,
                      const std::function<void(std::size_t)>& visit);

/// A copy that goes on while the caller does something else. Its destructor waits.
class BackgroundCopy {
public:
    BackgroundCopy();
    ~BackgroundCopy();

    void start(const HostCopy& copy);

    /// Helps with the copy until it has ended.
    void wait();

private:
    struct Tasks;
    std::unique_ptr<Tasks> tasks_;
};

}  // namespace yoke::runtime
