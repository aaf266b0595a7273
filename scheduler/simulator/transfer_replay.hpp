#pragma once

#include "scheduler/simulator/devices.hpp"

namespace yoke::scheduler {

/// Carries out a step that is neither a launch nor a wait, from `start`. Returns when it ends.
double replay_transfer(const Step& step, const MachineCosts& recorded, Devices& devices,
                       double start);

}  // namespace yoke::scheduler
