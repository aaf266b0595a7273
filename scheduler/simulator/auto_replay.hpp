#pragma once

#include <deque>

#include "scheduler/auto/auto_policy.hpp"
#include "scheduler/simulator/launch_replay.hpp"

namespace yoke::scheduler {

/// The `auto` policy on a simulated machine, on which all code is ready from the start.
class AutoReplay {
public:
    /// The costs must outlive it. There are lessons for each of the recording's kernels, or none.
    AutoReplay(const MachineCosts& costs, std::vector<std::optional<Lessons>> lessons)
        : costs_(costs), lessons_(std::move(lessons)) {}

    /// Places and runs a launch, knowing only what has ended by `now`. Returns when it has been
    /// submitted.
    double run(const Step& step, Devices& devices, LaunchReplay& replay, double now, double ready);

    std::vector<std::optional<Lessons>> lessons(std::size_t kernels);

private:
    struct Kernel {
        AutoPolicy policy;
        std::deque<std::pair<double, LaunchTiming>> being_timed;  ///< With their ends.

        void learn_until(double time);
    };

    Kernel& kernel_for(const Step& step, LaunchSize size);

    const MachineCosts& costs_;
    std::vector<std::optional<Lessons>> lessons_;
    std::map<std::size_t, Kernel> kernels_;
};

}  // namespace yoke::scheduler
