#include "scheduler/classic_policies.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace yoke::scheduler {
namespace {

int size_class_of(const LaunchFacts& launch) {
    return static_cast<int>(std::bit_width(launch.work_items));
}

double items_in(const Chunk& chunk, const LaunchFacts& launch) {
    return static_cast<double>(launch.work_items) * static_cast<double>(chunk.slabs.size()) /
           static_cast<double>(launch.slabs);
}

}  // namespace

Chunks DynamicPolicy::plan(const LaunchFacts& launch) {
    constexpr std::uint64_t chunks_per_member = 8;
    const std::uint64_t wanted =
        chunk_count_ != 0 ? chunk_count_ : chunks_per_member * launch.weights().size();
    return chunks_by_weight(launch.slabs, std::vector(wanted, MemberWeight{any_member, 1}));
}

Chunks GuidedPolicy::plan(const LaunchFacts& launch) {
    const double divisor = factor_ * static_cast<double>(launch.weights().size());
    Chunks chunks;
    for (std::uint64_t begin = 0; begin < launch.slabs; begin = chunks.back().slabs.end) {
        const std::uint64_t left = launch.slabs - begin;
        const auto part =
            static_cast<std::uint64_t>(std::ceil(static_cast<double>(left) / divisor));
        // Late chunks must be large enough for the rest to fit in a plan.
        const std::uint64_t least = (left - 1) / (max_chunks - chunks.size()) + 1;
        chunks.push_back({{begin, begin + std::min(std::max({part, least, least_slabs_}), left)}});
    }
    return chunks;
}

Chunks ProfilePolicy::plan(const LaunchFacts& launch) {
    std::vector<MemberWeight> weights = launch.weights();
    const auto sizes = rates_.find(launch.kernel);
    if (sizes == rates_.end() || sizes->second.empty())
        return chunks_by_weight(launch.slabs, weights);

    const auto distance = [&](const auto& entry) {
        return std::abs(entry.first - size_class_of(launch));
    };
    const std::vector<double>& rates =
        std::ranges::min_element(sizes->second, {}, distance)->second;
    const auto rate_of = [&](MemberId member) {
        return index_of(member) < rates.size() ? rates[index_of(member)] : 0;
    };
    if (std::ranges::count(weights, 0.0,
                           [&](const MemberWeight& part) { return rate_of(part.member); }) > 0) {
        return chunks_by_weight(launch.slabs, weights);
    }
    for (auto& [member, weight] : weights) weight = rate_of(member);
    Chunks chunks = chunks_by_weight(launch.slabs, weights);
    for (Chunk& chunk : chunks) chunk.seconds = items_in(chunk, launch) / rate_of(chunk.member);
    return chunks;
}

std::vector<double>& ProfilePolicy::rates_for(const LaunchFacts& launch) {
    return rates_[launch.kernel]
        .try_emplace(size_class_of(launch), launch.members.size())
        .first->second;
}

void AdaptivePolicy::observe(const LaunchFacts& launch, const Chunks& chunks) {
    std::vector<double>& rates = rates_for(launch);
    for (const Chunk& chunk : chunks) {
        if (chunk.seconds <= 0) continue;
        double& rate = rates[index_of(chunk.member)];
        const double latest = items_in(chunk, launch) / chunk.seconds;
        rate = rate > 0 ? std::lerp(latest, rate, smoothing_) : latest;
    }
}

}  // namespace yoke::scheduler
