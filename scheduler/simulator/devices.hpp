#pragma once

#include <unordered_map>

#include "scheduler/auto/affinity.hpp"
#include "scheduler/simulator/simulator.hpp"

namespace yoke::scheduler {

/// One thread waking another.
inline constexpr double wake_seconds = 25e-6;

/// A simulated machine's state: where the bytes are, and until when members and links are taken.
/// Functions take the time at which work can start, and return that at which it ends.
class Devices {
public:
    struct Buffer {
        RegionMap<MemorySet> holders;
        RegionMap<MemberId> last_user;
        Affinity affinity;
        std::unordered_map<MemoryId, double> touched_bytes;
    };

    explicit Devices(const MachineCosts& costs)
        : costs_(costs), members_(costs.members.size()), totals_(costs.members.size()) {}

    const MachineCosts& costs() const { return costs_; }
    const std::vector<RunSummary::Member>& totals() const { return totals_; }

    Buffer& buffer(const Step::Use& use);
    void release(const Step::Use& use) { buffers_.erase(use.buffer); }
    MemoryId memory_of(MemberId member) const;
    double free_at(MemberId member) const { return members_[index_of(member)].free_at; }

    /// Occupies a member, once it is free.
    double work(MemberId member, double start, double seconds, double groups = 0);
    /// Between the host and a memory, taking `seconds` once its link is free.
    double transfer(MemoryId memory, bool is_inward, double start, double seconds, double bytes);

    /// Makes a region current, by way of the host.
    double fetch(const Step::Use& use, const Region& region, MemoryId target, double start);
    double fetch(std::span<const Step::Use> uses, const Share& share, double start);
    void note_accesses(std::span<const Step::Use> uses, const Share& share);

    /// What it costs to touch bytes there that the recorded run did not have to.
    double touch_seconds(const Step::Use& use, MemoryId memory, double bytes);

private:
    struct Member {
        double free_at = 0;
        std::array<double, 2> link_free_at{};
    };

    const MachineCosts& costs_;
    std::vector<Member> members_;
    std::vector<RunSummary::Member> totals_;
    std::unordered_map<std::uint64_t, Buffer> buffers_;
};

}  // namespace yoke::scheduler
