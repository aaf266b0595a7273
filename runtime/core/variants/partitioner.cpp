#include "runtime/core/variants/partitioner.hpp"

namespace yoke::runtime {
namespace {

using scheduler::MemberWeight;

/// A smaller part of the whole would not repay the exchanges that every call then needs.
constexpr double least_worthwhile_part = 0.05;

}  // namespace

void Partitioner::note(std::span<const MemberWeight> partition, std::span<const Ticket> tickets) {
    const std::scoped_lock lock(mutex_);
    learn_if_ended();
    being_timed_.clear();
    // A share that its member refused has run on another.
    const auto ran_there = [](const MemberWeight& part, const Ticket& ticket) {
        return ticket.lane->member().id() == part.member;
    };
    if (!std::ranges::equal(partition, tickets, ran_there)) return;
    for (std::size_t part = 0; part < partition.size(); ++part)
        being_timed_.push_back({partition[part], tickets[part]});
}

void Partitioner::learn_if_ended() {
    const auto has_ended = [](const Part& part) { return part.ticket.status() == CL_COMPLETE; };
    if (being_timed_.empty() || !std::ranges::all_of(being_timed_, has_ended)) return;
    speeds_.clear();
    for (const auto& [tiles, ticket] : being_timed_) {
        constexpr double least_seconds = 1e-7;
        const double seconds = std::max(ticket.signal->times().seconds(), least_seconds);
        speeds_.push_back({tiles.member, tiles.weight / seconds});
    }
    being_timed_.clear();
}

std::vector<MemberWeight> Partitioner::weights_for(KernelCode& code) {
    const Machine& machine = code.machine();
    if (machine.settings.policy == Policy::single) return {{code.home().id(), 1}};
    const bool is_static = machine.settings.policy == Policy::by_weight;
    std::vector<MemberWeight> weights;
    for (const auto& member : machine.team.members) {
        if (member->is_lost() || !code.kernel_on(*member, Variant::whole)) continue;
        weights.push_back(
            {member->id(), is_static ? member->options().weight : member->profile().peak_rate});
    }
    if (weights.empty()) throw LossError("no member that still works can run the operation");
    if (is_static) return weights;

    const std::scoped_lock lock(mutex_);
    learn_if_ended();
    // Members that were not timed are taken to do as well for their peak rates as the others did.
    double timed_speed = 0;
    double timed_peak = 0;
    for (const auto& [member, speed] : speeds_) {
        timed_speed += speed;
        timed_peak += machine.team[member].profile().peak_rate;
    }
    double total = 0;
    for (MemberWeight& part : weights) {
        const auto timed = std::ranges::find(speeds_, part.member, &MemberWeight::member);
        if (timed != speeds_.end()) part.weight = timed->weight / timed_speed * timed_peak;
        total += part.weight;
    }
    const double least = std::min(total * least_worthwhile_part, total / weights.size() / 2);
    std::erase_if(weights, [least](const MemberWeight& part) { return part.weight < least; });
    return weights;
}

std::vector<std::uint64_t> Partitioner::divide(KernelCode& code, std::uint64_t tiles) {
    const std::vector<MemberWeight> weights = weights_for(code);
    const std::vector<scheduler::Range> parts = divide_by_weight(tiles, weights);
    std::vector<std::uint64_t> counts(code.machine().team.members.size());
    for (std::size_t part = 0; part < parts.size(); ++part)
        counts[scheduler::index_of(weights[part].member)] = parts[part].size();
    return counts;
}

}  // namespace yoke::runtime
