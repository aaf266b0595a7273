#include "runtime/memory/staging_ring.hpp"

#include <algorithm>

#include "runtime/members/trace/spans.hpp"
#include "runtime/support/host_copier.hpp"

namespace yoke::runtime {
namespace {

using scheduler::Block;

/// The first slice's copy and the last one's transfer overlap nothing, which favours small slices;
/// each slice costs tens of microseconds in calls, which favours large ones.
std::vector<Block> slices_of(std::span<const Block> blocks) {
    constexpr std::uint64_t least_bytes = 2 << 20;
    const std::uint64_t slice_bytes =
        std::clamp(size_bytes(blocks) / 4, least_bytes, StagingRing::slot_bytes) / 4096 * 4096;
    std::vector<Block> slices;
    for (const Block& block : blocks) {
        const std::vector<Block> parts = cut_block(simplified(block), slice_bytes);
        slices.insert(slices.end(), parts.begin(), parts.end());
    }
    return slices;
}

Block through_slot(const Block& slice) {
    return {slice.extent, slice.buffer, packed(slice.extent)};
}

}  // namespace

StagingRing::StagingRing(Member& member, Lane& lane)
    : lane_(lane),
      memory_(slot_bytes * slot_count),
      pin_(member.wrap_host(memory_.data(), slot_bytes * slot_count)) {}

// Two copies are under way at a time, so that threads stay busy while this one calls the member.

void StagingRing::upload(Allocation& target, std::span<const Block> blocks, const std::byte* host) {
    const trace::HostSpan span(trace::HostWork::staging);
    const std::vector<Block> slices = slices_of(blocks);
    std::array<Ticket, slot_count> transfers;
    std::array<BackgroundCopy, 2> copies;
    const auto start_copy = [&](std::size_t i) {
        if (i >= slices.size()) return;
        if (i >= slot_count) transfers[i % slot_count].wait();
        const Block& slice = slices[i];
        copies[i % 2].start({slice.extent, host, slice.other, slot(i), packed(slice.extent), true});
    };

    start_copy(0);
    for (std::size_t i = 0; i < slices.size(); ++i) {
        // The link is idle until the first slice is in, so that one gets every thread.
        if (i > 0) start_copy(i + 1);
        copies[i % 2].wait();
        if (i == 0) start_copy(1);
        const operation::Write write{target, through_slot(slices[i]), slot(i)};
        transfers[i % slot_count] = lane_.submit(write, {}, true);
        lane_.flush();
    }
    lane_.finish();
}

void StagingRing::download(Allocation& source, std::span<const Block> blocks, std::byte* host) {
    const trace::HostSpan span(trace::HostWork::staging);
    const std::vector<Block> slices = slices_of(blocks);
    std::array<Ticket, slot_count> transfers;
    std::array<BackgroundCopy, 2> copies;
    const auto start_transfer = [&](std::size_t i) {
        if (i >= slices.size()) return;
        const operation::Read read{source, through_slot(slices[i]), slot(i)};
        transfers[i % slot_count] = lane_.submit(read, {}, true);
        lane_.flush();
    };

    for (std::size_t i = 0; i < slot_count; ++i) start_transfer(i);
    for (std::size_t i = 0; i < slices.size(); ++i) {
        transfers[i % slot_count].wait();
        const Block& slice = slices[i];
        copies[i % 2].start({slice.extent, slot(i), packed(slice.extent), host, slice.other});
        if (i == 0) continue;
        copies[(i - 1) % 2].wait();
        start_transfer(i - 1 + slot_count);
    }
    for (BackgroundCopy& copy : copies) copy.wait();
}

}  // namespace yoke::runtime
