#include "runtime/support/host_memory.hpp"

#include <sys/mman.h>

#include <cstdlib>
#include <new>

namespace yoke::runtime {
namespace {

constexpr std::uint64_t huge_page_bytes = 2 << 20;

std::byte* align_up(void* block, std::uint64_t alignment) {
    return static_cast<std::byte*>(block) + -reinterpret_cast<std::uintptr_t>(block) % alignment;
}

}  // namespace

HostMemory::HostMemory(std::uint64_t size_bytes) {
    if (size_bytes < huge_page_bytes) {
        block_ = std::calloc(size_bytes + alignment_bytes, 1);
        if (!block_) throw std::bad_alloc();
        data_ = align_up(block_, alignment_bytes);
        return;
    }
    mapped_bytes_ = size_bytes + huge_page_bytes;
    block_ = mmap(nullptr, mapped_bytes_, PROT_READ | PROT_WRITE,
                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (block_ == MAP_FAILED) throw std::bad_alloc();
    data_ = align_up(block_, huge_page_bytes);
    // Huge pages are several times quicker to fault in and to pin. A part-used one would be waste.
    madvise(data_, size_bytes / huge_page_bytes * huge_page_bytes, MADV_HUGEPAGE);
}

HostMemory::~HostMemory() {
    if (mapped_bytes_ > 0) {
        munmap(block_, mapped_bytes_);
    } else {
        std::free(block_);
    }
}

}  // namespace yoke::runtime
