#include "runtime/core/auto/link_trial.hpp"

#include "runtime/support/log.hpp"

namespace yoke::runtime {
namespace {

constexpr std::uint64_t least_bytes = 64 << 10;
constexpr std::uint64_t most_bytes = 16 << 20;
constexpr double telling_seconds = 20e-3;

/// Of a write and a read.
double there_and_back_seconds(Lane& lane, Allocation& memory, std::uint64_t size_bytes) {
    std::vector<std::byte> bytes(size_bytes);
    const auto block = scheduler::Block::linear({0, size_bytes}, 0);
    const std::uint64_t start_ns = host_time_ns();
    lane.submit(operation::Write{memory, block, bytes.data(), true});
    lane.submit(operation::Read{memory, block, bytes.data(), true});
    return to_seconds(host_time_ns() - start_ns);
}

LinkSpeed time_or_throw(Member& member) {
    const std::unique_ptr<Lane> lane = member.make_transfer_lane();
    const std::uint64_t room_bytes =
        std::min(most_bytes, capacity_of(member.profile(), member.options()));
    const std::unique_ptr<Allocation> memory = member.allocate(room_bytes);
    scheduler::Estimate idle;
    for (int run = 0; run < 5; ++run) idle.add(there_and_back_seconds(*lane, *memory, 1));

    // Sizes grow until the bytes count for more than the latency.
    for (std::uint64_t size_bytes = std::min(least_bytes, room_bytes);; size_bytes *= 4) {
        const double seconds = there_and_back_seconds(*lane, *memory, size_bytes);
        if (seconds < 2 * idle.value() + telling_seconds && 4 * size_bytes <= room_bytes) continue;
        lane->finish();
        return {idle.value() / 2, 2 * static_cast<double>(size_bytes) /
                                      std::max(seconds - idle.value(), seconds / 2)};
    }
}

}  // namespace

LinkSpeed time_link(Member& member) {
    try {
        const LinkSpeed speed = time_or_throw(member);
        log(LogLevel::info, "the link to {} takes {:.0f} us a round trip, and carries {:.1f} MB/s",
            member.name(), speed.round_trip_seconds * 1e6, speed.bytes_per_second / 1e6);
        return speed;
    } catch (const ApiError& error) {
        log(LogLevel::info, "the link to {} could not be timed: {}", member.name(), error.what());
        return {};
    }
}

}  // namespace yoke::runtime
