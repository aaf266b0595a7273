#pragma once

#include <map>
#include <string>
#include <vector>

#include "cli/trace/events.hpp"

namespace yoke::cli {

/// Sums over some launches of one kernel.
struct LaunchSums {
    double first_start_us = 0;
    std::uint64_t launches = 0;
    std::uint64_t split_launches = 0;
    double real_us = 0;
    std::vector<double> shares;  ///< For each member, its fraction of each launch's work-groups.

    /// These cover only the launches that have a prediction.
    std::uint64_t predictions = 0;
    double predicted_us = 0;
    double real_us_where_predicted = 0;
    double error_us = 0;  ///< Early and late do not cancel.

    void add(const LaunchSums& other);
};

struct Tally {
    std::uint64_t count = 0;
    double time_us = 0;

    void add(double duration_us) {
        ++count;
        time_us += duration_us;
    }
};

/// A kernel's launches, in bounded space.
class KernelDigest {
public:
    static constexpr std::size_t max_steps = 128;
    static constexpr std::size_t max_reasons = 6;

    explicit KernelDigest(std::uint32_t label) : label_(label) {}

    void add(const trace::Launch& launch, std::size_t member_count);

    std::uint32_t label() const { return label_; }
    const LaunchSums& total() const { return total_; }

    /// Its history in order of time: a launch a step, or as many as it takes to fit.
    std::vector<LaunchSums> steps() const;

    /// Why launches ran whole, as printable text. Those past the limit share one entry.
    const std::map<std::string, Tally>& reasons() const { return reasons_; }

private:
    void add_step(const LaunchSums& launch);

    std::uint32_t label_;
    LaunchSums total_;
    std::vector<LaunchSums> steps_;
    std::uint64_t launches_per_step_ = 1;
    std::map<std::string, Tally> reasons_;
};

}  // namespace yoke::cli
