// yoke-planning times the `auto` policy's decision for launches that it has seen before.

#include <chrono>
#include <iostream>

#include "scheduler/auto/auto_policy.hpp"
#include "toolkit/table.hpp"
#include "toolkit/timing.hpp"

namespace yoke::bench {
namespace {

using namespace scheduler;

constexpr std::uint64_t group_count = 4096;
constexpr std::uint64_t group_bytes = 1024;

/// A triad over three buffers, with its plan kept as the runtime keeps it.
class Triad final : public LaunchView {
public:
    Triad() {
        for (std::size_t index = 0; index < holders_.size(); ++index)
            views_[index] = {
                {0, group_count * group_bytes}, index == 0, &holders_[index], &affinities_[index]};
        groups.end[0] = group_count;
        work_items = group_count * 256;
        buffers = views_;
    }

    MemoryId memory_of(std::size_t /*buffer*/, MemberId member) override {
        return private_memory_of(member);
    }
    bool is_fresh(std::size_t /*buffer*/, MemberId /*member*/) override { return false; }
    Readiness readiness(MemberId /*member*/, bool /*for_share*/) override {
        return Readiness::ready;
    }
    bool is_analysed() override { return true; }
    bool allows_pieces(MemberId /*member*/) override { return false; }
    double wait_seconds(MemberId /*member*/, double /*run_seconds*/) override { return 0; }

    Plan plan(std::span<const MemberWeight> weights, std::optional<std::size_t> axis) override {
        if (plan_ && std::ranges::equal(weights, weights_)) return plan_;
        weights_.assign(weights.begin(), weights.end());
        const auto footprints = [](const GroupBox& box) {
            const Region part(Range{box.begin[0] * group_bytes, box.end[0] * group_bytes});
            return std::vector<BufferFootprint>{{{}, part, part}, {part}, {part}};
        };
        return plan_ = std::make_shared<Split>(plan_split(groups, weights, footprints, {}, axis));
    }

    /// Returns how it went.
    LaunchTiming carry_out(const Choice& choice, double whole_seconds) {
        const MemberWeight only[] = {{choice.member, 1}};
        const Plan ran = choice.split ? choice.split : plan(only, std::nullopt);
        LaunchTiming timing{work_items};
        for (const Share& share : ran->shares) {
            PieceTiming& piece = timing.pieces.emplace_back(piece_timing(share, groups, 0));
            piece.seconds = whole_seconds * (piece.to - piece.from);
            for (RegionMap<MemorySet>& holders : holders_)
                holders.assign(share.accesses[0].written,
                               MemorySet(private_memory_of(share.member)));
        }
        return timing;
    }

private:
    std::vector<RegionMap<MemorySet>> holders_{
        3, {group_count * group_bytes, MemorySet(MemoryId::zeros)}};
    std::array<Affinity, 3> affinities_;
    std::array<BufferView, 3> views_;
    std::vector<MemberWeight> weights_;
    Plan plan_;
};

Row time_decisions(const std::string& title, const MachineCosts& machine, double whole_seconds) {
    constexpr int batches = 101;
    constexpr int batch_size = 200;
    Triad launch;
    AutoPolicy policy(machine, launch.size());
    std::vector<double> times;
    Choice choice;
    for (int batch = 0; batch < batches; ++batch) {
        for (int settling = 0; settling < 10; ++settling)
            policy.observe(launch.carry_out(policy.decide(launch), whole_seconds));
        const auto start = std::chrono::steady_clock::now();
        for (int repeat = 0; repeat < batch_size; ++repeat) choice = policy.decide(launch);
        const std::chrono::duration<double, std::nano> time =
            std::chrono::steady_clock::now() - start;
        times.push_back(time.count() / batch_size);
    }
    return {title, std::to_string(choice.split ? choice.split->shares.size() : 1),
            format_number(timing_of(times).median_ms)};
}

}  // namespace
}  // namespace yoke::bench

int main() {
    using namespace yoke;
    using scheduler::MemberKind;
    const scheduler::MemberCosts gpu{MemberKind::gpu, 33e6, 132};
    const scheduler::MemberCosts engine{MemberKind::engine, 1.4e6, 16};
    std::cout << format_table(
        {{"machine", "shares", "ns a decision"},
         bench::time_decisions("a GPU and the engine", {{gpu, engine}}, 1e-3),
         bench::time_decisions("two engines", {{engine, engine}}, 5e-3),
         bench::time_decisions("four GPUs and the engine", {{gpu, gpu, gpu, gpu, engine}}, 5e-3)});
}
