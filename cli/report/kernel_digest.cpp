#include "cli/report/kernel_digest.hpp"

#include <algorithm>
#include <cmath>

#include "cli/printable.hpp"

namespace yoke::cli {
namespace {

constexpr std::size_t max_reason_characters = 300;

LaunchSums sums_of(const trace::Launch& launch, std::size_t member_count) {
    const trace::Period& period = launch.command.period;
    LaunchSums sums{.first_start_us = period.start_us,
                    .launches = 1,
                    .split_launches = launch.is_split,
                    .real_us = period.duration_us,
                    .shares = std::vector<double>(member_count)};
    double groups = 0;
    for (const trace::Share& share : launch.shares) groups += share.box.groups;
    for (const trace::Share& share : launch.shares) {
        sums.shares[share.member] +=
            groups > 0 ? share.box.groups / groups : 1.0 / launch.shares.size();
    }
    if (launch.predicted_us) {
        sums.predictions = 1;
        sums.predicted_us = *launch.predicted_us;
        sums.real_us_where_predicted = period.duration_us;
        sums.error_us = std::abs(*launch.predicted_us - period.duration_us);
    }
    return sums;
}

}  // namespace

void LaunchSums::add(const LaunchSums& other) {
    if (launches == 0 || other.first_start_us < first_start_us)
        first_start_us = other.first_start_us;
    launches += other.launches;
    split_launches += other.split_launches;
    real_us += other.real_us;
    shares.resize(other.shares.size());
    for (std::size_t member = 0; member < shares.size(); ++member) {
        shares[member] += other.shares[member];
    }
    predictions += other.predictions;
    predicted_us += other.predicted_us;
    real_us_where_predicted += other.real_us_where_predicted;
    error_us += other.error_us;
}

void KernelDigest::add(const trace::Launch& launch, std::size_t member_count) {
    const LaunchSums sums = sums_of(launch, member_count);
    total_.add(sums);
    add_step(sums);
    if (launch.is_split) return;
    std::string reason = shortened(launch.whole_reason, max_reason_characters);
    if (reason.empty()) reason = "no reason was recorded";
    if (reasons_.size() >= max_reasons && !reasons_.contains(reason)) reason = "other reasons";
    reasons_[reason].add(sums.real_us);
}

void KernelDigest::add_step(const LaunchSums& launch) {
    if (!steps_.empty() && steps_.back().launches < launches_per_step_) {
        return steps_.back().add(launch);
    }
    if (steps_.size() == max_steps) {
        const std::vector<LaunchSums> finer = steps();
        steps_.assign(max_steps / 2, {});
        for (std::size_t at = 0; at < max_steps; ++at) steps_[at / 2].add(finer[at]);
        launches_per_step_ *= 2;
    }
    steps_.push_back(launch);
}

std::vector<LaunchSums> KernelDigest::steps() const {
    std::vector<LaunchSums> sorted = steps_;
    std::ranges::sort(sorted, {}, &LaunchSums::first_start_us);
    return sorted;
}

}  // namespace yoke::cli
