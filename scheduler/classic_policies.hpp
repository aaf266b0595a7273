#pragma once

#include <map>

#include "scheduler/balance.hpp"

namespace yoke::scheduler {

/// Equal chunks for whichever member is free.
class DynamicPolicy final : public BalancePolicy {
public:
    /// Zero for eight a member.
    explicit DynamicPolicy(std::uint64_t chunk_count) : chunk_count_(chunk_count) {}
    Chunks plan(const LaunchFacts& launch) override;

private:
    std::uint64_t chunk_count_;
};

/// Shrinking chunks for whichever member is free: each is what is left, divided by `factor` times
/// the number of members.
class GuidedPolicy final : public BalancePolicy {
public:
    GuidedPolicy(double factor, std::uint64_t least_slabs)
        : factor_(factor), least_slabs_(least_slabs) {}
    Chunks plan(const LaunchFacts& launch) override;

private:
    double factor_;
    std::uint64_t least_slabs_;
};

/// Members' work-items a second, by id and zero if unknown; by the launch's size class, the bit
/// width of its work-items; by kernel.
using RateTable = std::map<std::string, std::map<int, std::vector<double>>>;

/// Shares by the rates at the nearest size in a table, or by weight for a kernel that it lacks.
class ProfilePolicy : public BalancePolicy {
public:
    explicit ProfilePolicy(RateTable rates) : rates_(std::move(rates)) {}
    Chunks plan(const LaunchFacts& launch) final;

    const RateTable& rates() const { return rates_; }

protected:
    std::vector<double>& rates_for(const LaunchFacts& launch);

private:
    RateTable rates_;
};

/// The same, with the rates of the kernel's last launch.
class AdaptivePolicy final : public ProfilePolicy {
public:
    /// `smoothing`, below 1, is the part of each earlier rate that is kept.
    explicit AdaptivePolicy(double smoothing) : ProfilePolicy({}), smoothing_(smoothing) {}

    bool learns() const override { return true; }
    void observe(const LaunchFacts& launch, const Chunks& chunks) override;

private:
    double smoothing_;
};

}  // namespace yoke::scheduler
