#include "scheduler/balance.hpp"

#include <algorithm>

namespace yoke::scheduler {
namespace {

std::string describe(Range slabs, const LaunchFacts& launch) {
    return "slabs " + std::to_string(slabs.begin) + " to " + std::to_string(slabs.end - 1) + " (" +
           std::to_string(slabs.size() * launch.groups_per_slab) + " work-groups)";
}

std::string fault_in(const Chunk& chunk, const LaunchFacts& launch) {
    using std::to_string;
    if (chunk.slabs.begin > chunk.slabs.end || chunk.slabs.end > launch.slabs) {
        return "has a chunk from " + to_string(chunk.slabs.begin) + " to " +
               to_string(chunk.slabs.end) + ", but the launch has " + to_string(launch.slabs) +
               " slabs";
    }
    if (chunk.member == any_member || chunk.slabs.empty()) return {};
    if (index_of(chunk.member) >= launch.members.size()) {
        return "names a member past the last, which is " + to_string(launch.members.size() - 1);
    }
    if (launch.members[index_of(chunk.member)].can_run) return {};
    return "gives a chunk to member " + to_string(index_of(chunk.member)) + ", which cannot run it";
}

}  // namespace

std::vector<MemberWeight> LaunchFacts::weights() const {
    std::vector<MemberWeight> able;
    for (std::size_t index = 0; index < members.size(); ++index) {
        if (members[index].can_run)
            able.push_back({static_cast<MemberId>(index), members[index].weight});
    }
    return able;
}

std::string fault_in(const Chunks& plan, const LaunchFacts& launch) {
    if (plan.size() > max_chunks) return "has more than " + std::to_string(max_chunks) + " chunks";
    std::vector<Range> ranges;
    for (const Chunk& chunk : plan) {
        if (std::string fault = fault_in(chunk, launch); !fault.empty()) return fault;
        if (!chunk.slabs.empty()) ranges.push_back(chunk.slabs);
    }
    std::ranges::sort(ranges, {}, &Range::begin);
    ranges.push_back({launch.slabs, launch.slabs});
    std::uint64_t next = 0;
    for (const auto& [begin, end] : ranges) {
        if (begin > next) return "skips " + describe({next, begin}, launch);
        if (begin < next) return "repeats " + describe({begin, std::min(next, end)}, launch);
        next = end;
    }
    return {};
}

Chunks chunks_by_weight(std::uint64_t slabs, std::span<const MemberWeight> weights) {
    const std::vector<Range> parts = divide_by_weight(slabs, weights);
    Chunks chunks;
    for (std::size_t index = 0; index < parts.size(); ++index) {
        if (!parts[index].empty()) chunks.push_back({parts[index], weights[index].member});
    }
    return chunks;
}

bool is_one_for_each_member(const Chunks& chunks) {
    return std::ranges::all_of(chunks, [&](const Chunk& chunk) {
        return chunk.member != any_member &&
               std::ranges::count(chunks, chunk.member, &Chunk::member) == 1;
    });
}

std::vector<MemberWeight> weights_of(Chunks chunks) {
    std::ranges::sort(chunks, {}, [](const Chunk& chunk) { return chunk.slabs.begin; });
    std::vector<MemberWeight> weights;
    weights.reserve(chunks.size());
    for (const Chunk& chunk : chunks)
        weights.push_back({chunk.member, static_cast<double>(chunk.slabs.size())});
    return weights;
}

Chunks gathered(const Chunks& plan, const LaunchFacts& launch) {
    const auto slabs_of = [&](MemberId member) {
        std::uint64_t slabs = 0;
        for (const Chunk& chunk : plan) slabs += chunk.member == member ? chunk.slabs.size() : 0;
        return static_cast<double>(slabs);
    };
    std::vector<MemberWeight> weights = launch.weights();
    double total = 0;
    for (const MemberWeight& part : weights) total += part.weight;
    for (auto& [member, weight] : weights)
        weight = slabs_of(member) + slabs_of(any_member) * weight / total;
    std::erase_if(weights, [](const MemberWeight& part) { return part.weight == 0; });
    return chunks_by_weight(launch.slabs, weights);
}

}  // namespace yoke::scheduler
