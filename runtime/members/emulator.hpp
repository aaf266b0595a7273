#pragma once

#include <array>

#include "runtime/members/lane.hpp"
#include "runtime/support/emulation.hpp"
#include "runtime/support/worker_pool.hpp"

namespace yoke::runtime {

/// Makes a member seem as slow as its Emulation says. The member does its work at once and in the
/// usual order, and only the news that an operation has ended is held back, by a sleeping thread.
/// It lives as long as the process.
class Emulator {
public:
    /// The parts of a device that work side by side.
    enum Unit : std::uint8_t { compute, upload, download, unit_count };

    /// The member's own timed lanes, by unit. They may be one, and must honour `after` if not.
    using RealLanes = std::array<std::shared_ptr<Lane>, unit_count>;

    explicit Emulator(Emulation emulation) : emulation_(emulation) {}

    std::unique_ptr<Lane> make_lane(RealLanes real);

private:
    friend class EmulatedLane;

    struct UnitState {
        WorkerPool& thread = *new WorkerPool("yoke-emulator", 1);
        std::atomic<std::uint64_t> unfinished{0};
        EmulatedTimeline timeline;  ///< The thread's own.
    };

    Emulation emulation_;
    std::array<UnitState, unit_count> units_;
};

/// Null if there is nothing to emulate.
inline std::unique_ptr<Emulator> make_emulator(const Emulation& emulation) {
    return emulation.is_on() ? std::make_unique<Emulator>(emulation) : nullptr;
}

}  // namespace yoke::runtime
