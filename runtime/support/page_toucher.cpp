#include "runtime/support/page_toucher.hpp"

#include <oneapi/tbb/info.h>

#include <algorithm>

namespace yoke::runtime {

PageToucher::PageToucher(std::span<const std::span<std::byte>> memories) {
    constexpr std::size_t chunk_bytes = 2 << 20;
    for (const std::span<std::byte> memory : memories) {
        for (std::size_t at = 0; at < memory.size(); at += chunk_bytes) {
            chunks_.push_back(memory.subspan(at, std::min(chunk_bytes, memory.size() - at)));
        }
    }
    // Two cores are left to whatever the caller is waiting for.
    for (int spare = std::max(tbb::info::default_concurrency() - 2, 1);
         spare > 0 && !chunks_.empty(); --spare) {
        threads_.emplace_back([this](const std::stop_token& stop) { touch(stop); });
    }
}

PageToucher::~PageToucher() {
    for (std::jthread& thread : threads_) thread.request_stop();
}

void PageToucher::touch(const std::stop_token& stop) {
    constexpr std::size_t page_bytes = 4096;
    for (std::size_t index = 0;
         !stop.stop_requested() && (index = next_chunk_++) < chunks_.size();) {
        auto* bytes = reinterpret_cast<volatile unsigned char*>(chunks_[index].data());
        for (std::size_t at = 0; at < chunks_[index].size(); at += page_bytes) {
            __atomic_fetch_add(bytes + at, 0, __ATOMIC_RELAXED);
        }
    }
}

}  // namespace yoke::runtime
