#include "runtime/support/host_copier.hpp"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "runtime/support/clock.hpp"
#include "runtime/support/hand_over.hpp"

#if defined(__x86_64__)
#include <emmintrin.h>
#endif

namespace yoke::runtime {
namespace {

using scheduler::Block;

constexpr std::uint64_t piece_bytes = 128 << 10;
constexpr std::uint64_t least_streamed_bytes = 4096;
/// Below this, waking other threads takes longer than the copy.
constexpr std::uint64_t parallel_bytes = 1 << 20;

/// Our own, so that the application's use of oneTBB neither limits nor joins these copies.
tbb::task_arena& arena() {
    static auto* const instance = new tbb::task_arena;
    return *instance;
}

Block block_of(const HostCopy& copy) {
    return scheduler::simplified({copy.extent, copy.target_layout, copy.source_layout});
}

void copy_past_caches(std::byte* target, const std::byte* source, std::size_t size_bytes) {
    std::size_t done = 0;
#if defined(__x86_64__)
    constexpr std::size_t unit = sizeof(__m128i);
    done = std::min(-reinterpret_cast<std::uintptr_t>(target) % unit, size_bytes);
    std::memcpy(target, source, done);
    for (; done + unit <= size_bytes; done += unit) {
        _mm_stream_si128(reinterpret_cast<__m128i*>(target + done),
                         _mm_loadu_si128(reinterpret_cast<const __m128i*>(source + done)));
    }
    _mm_sfence();
#endif
    std::memcpy(target + done, source + done, size_bytes - done);
}

void copy_rows(const HostCopy& copy, const Block& part) {
    for_each_row(part, [&](scheduler::Range row, std::uint64_t source_offset) {
        std::byte* target = copy.target + row.begin;
        if (!copy.source) {
            std::memset(target, 0, row.size());
        } else if (copy.bypasses_caches && row.size() >= least_streamed_bytes) {
            copy_past_caches(target, copy.source + source_offset, row.size());
        } else if (copy.source + source_offset != target) {
            // Programs may read or write a buffer through its own host pointer.
            std::memmove(target, copy.source + source_offset, row.size());
        }
    });
}

void copy_in_parallel(const HostCopy& copy) {
    const std::vector<Block> pieces = cut_block(block_of(copy), piece_bytes);
    const auto copy_piece = [&](std::size_t i) {
        take_over(&pieces);
        copy_rows(copy, pieces[i]);
        hand_over(&pieces);
    };
    hand_over(&pieces);
    tbb::parallel_for(std::size_t{0}, pieces.size(), copy_piece, tbb::simple_partitioner());
    take_over(&pieces);
}

/// On whichever thread oneTBB picks.
void copy_for(const void* caller, const HostCopy& copy) {
    take_over(caller);
    copy_in_parallel(copy);
    hand_over(caller);
}

}  // namespace

void copy_on_host(const HostCopy& copy) {
    if (copy.extent.size_bytes() < parallel_bytes) return copy_rows(copy, block_of(copy));
    const std::uint64_t start_ns = host_time_ns();
    hand_over(&copy);
    arena().execute([&] { copy_for(&copy, copy); });
    take_over(&copy);
    // Fills read next to nothing.
    if (copy.source && hull(copy.extent, copy.source_layout).size() >= copy.extent.size_bytes()) {
        host_copy_rate().observe(static_cast<double>(copy.extent.size_bytes()),
                                 to_seconds(host_time_ns() - start_ns));
    }
}

scheduler::RateMeter& host_copy_rate() {
    static scheduler::RateMeter meter;
    return meter;
}

void fill_on_host(std::span<std::byte> target, std::span<const std::byte> pattern) {
    // The rest is rows copied from a first one, all read from the same few cache lines.
    const std::uint64_t row_bytes = std::min<std::uint64_t>(target.size(), 4096);
    std::byte* first_row = target.data();
    std::ranges::copy(pattern, first_row);
    for (std::uint64_t done = pattern.size(); done < row_bytes; done *= 2) {
        std::memcpy(first_row + done, first_row, std::min(done, row_bytes - done));
    }
    const std::uint64_t rows = target.size() / row_bytes;
    if (rows > 1)
        copy_on_host({{row_bytes, rows - 1}, first_row, {}, first_row, {row_bytes, row_bytes}});
    std::memcpy(first_row + rows * row_bytes, first_row, target.size() % row_bytes);
}

void fill_rows_on_host(std::byte* memory, const scheduler::Extent& extent,
                       const scheduler::Layout& layout, std::span<const std::byte> pattern) {
    // Every row is a copy of the first.
    const Block block = scheduler::simplified({extent, layout, layout});
    std::byte* first_row = memory + block.buffer.offset;
    fill_on_host({first_row, block.extent.width_bytes}, pattern);
    copy_on_host({block.extent, first_row, {}, memory, block.buffer});
}

void for_each_on_host(std::size_t count, std::uint64_t total_bytes,
                      const std::function<void(std::size_t)>& visit) {
    if (total_bytes < parallel_bytes) {
        for (std::size_t i = 0; i < count; ++i) visit(i);
        return;
    }
    const auto visit_range = [&](const tbb::blocked_range<std::size_t>& range) {
        take_over(&visit);
        for (std::size_t i = range.begin(); i < range.end(); ++i) visit(i);
        hand_over(&visit);
    };
    hand_over(&visit);
    arena().execute(
        [&] { tbb::parallel_for(tbb::blocked_range<std::size_t>(0, count), visit_range); });
    take_over(&visit);
}

struct BackgroundCopy::Tasks {
    tbb::task_group group;
    bool running = false;
};

BackgroundCopy::BackgroundCopy() : tasks_(std::make_unique<Tasks>()) {}

BackgroundCopy::~BackgroundCopy() {
    try {
        wait();
    } catch (const std::bad_alloc&) {
        // Only a caller that is already failing leaves a copy unwaited for.
    }
}

void BackgroundCopy::start(const HostCopy& copy) {
    if (copy.extent.size_bytes() <= piece_bytes) return copy_rows(copy, block_of(copy));
    tasks_->running = true;
    tbb::task_group& group = tasks_->group;
    hand_over(this);
    arena().execute([&] { group.run([this, copy] { copy_for(this, copy); }); });
}

void BackgroundCopy::wait() {
    if (!std::exchange(tasks_->running, false)) return;
    tbb::task_group& group = tasks_->group;
    arena().execute([&group] { group.wait(); });
    take_over(this);
}

}  // namespace yoke::runtime
