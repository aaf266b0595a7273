#pragma once

#include <cstddef>
#include <cstdint>

namespace yoke::runtime {

/// Zeroed host memory, aligned for any member. Large sizes take pages only as they are touched.
class HostMemory {
public:
    static constexpr std::uint64_t alignment_bytes = 512;

    explicit HostMemory(std::uint64_t size_bytes);
    HostMemory(const HostMemory&) = delete;
    HostMemory& operator=(const HostMemory&) = delete;
    ~HostMemory();

    std::byte* data() const { return data_; }

private:
    void* block_ = nullptr;
    std::uint64_t mapped_bytes_ = 0;  ///< Zero when the block is from the heap.
    std::byte* data_ = nullptr;
};

}  // namespace yoke::runtime
