#pragma once

#include <atomic>
#include <span>
#include <thread>
#include <vector>

namespace yoke::runtime {

/// Takes the page faults of fresh memory on spare cores, for as long as it lives. It changes no
/// byte, even while others write. The memory must outlive it.
class PageToucher {
public:
    explicit PageToucher(std::span<const std::span<std::byte>> memories);
    ~PageToucher();

private:
    void touch(const std::stop_token& stop);

    std::vector<std::span<std::byte>> chunks_;
    std::atomic<std::size_t> next_chunk_{0};
    std::vector<std::jthread> threads_;
};

}  // namespace yoke::runtime
