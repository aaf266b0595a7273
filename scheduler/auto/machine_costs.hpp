#pragma once

#include <vector>

#include "scheduler/auto/estimate.hpp"
#include "scheduler/ids.hpp"
#include "scheduler/region_map.hpp"

namespace yoke::scheduler {

enum class MemberKind : std::uint8_t { engine, cpu_driver, gpu };

/// How fast one thread usually faults fresh host pages in.
inline constexpr double first_touch_bytes_per_second = 1.5e9;

/// How large a launch is.
struct LaunchSize {
    double work_items = 1;
    double groups = 1;
    double buffer_bytes = 0;
};

struct MemberCosts {
    MemberKind kind = MemberKind::engine;
    double peak_rate = 1;
    double compute_units = 1;
    bool shares_host_memory = false;
    bool is_emulated = false;
    double link_cap_bytes_per_second = 0;  ///< Zero for none.
    const RateMeter* link = nullptr;       ///< What a GPU's transfers have reached. May be null.
    double network_seconds = 0;            ///< A measured round trip to its machine, if another.

    /// What one more command in its queue costs.
    double launch_seconds() const;
    /// From asking for a few bytes until they have arrived.
    double round_trip_seconds() const;
    /// The fewest groups that keep it busy.
    double filling_groups() const;
    /// Its peak rate, less the part that a launch of that size leaves idle.
    double rate_for(LaunchSize size) const;
    /// A guess at how fast its kernels read and write their memory.
    double memory_bytes_per_second() const;
    /// Of fresh host pages, which its threads fault in side by side.
    double touch_bytes_per_second() const {
        return first_touch_bytes_per_second * std::min(compute_units, 8.0);
    }
    /// Whether its transfers can go on beside its kernels.
    bool has_link() const { return kind == MemberKind::gpu || link_cap_bytes_per_second > 0; }
};

/// What launching and moving data cost, whatever the kernel.
struct MachineCosts {
    std::vector<MemberCosts> members;  ///< By id.
    MemberId lead{};
    const RateMeter* host_copies = nullptr;  ///< May be null.

    const MemberCosts& operator[](MemberId member) const { return members[index_of(member)]; }

    double host_bytes_per_second() const;
    /// Between the application's memory and that in which the member works.
    double bytes_per_second(MemberId member) const;

    /// Between the host copy and a memory, in that many separate ranges.
    double transfer_seconds(MemoryId memory, double bytes, double ranges = 1) const;

    /// To make `region` current in `target`.
    double fetch_seconds(const RegionMap<MemorySet>& holders, const Region& region,
                         MemoryId target) const;

    /// Whether, by their data sheets, the others could add enough to the lead to be worth
    /// measuring at some cost.
    bool has_rivals() const;
};

}  // namespace yoke::scheduler
