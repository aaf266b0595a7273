#include "cli/simulate/described_machine.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>

#include "runtime/support/member_list.hpp"
#include "runtime/support/text.hpp"

namespace yoke::cli {
namespace {

using namespace scheduler;
using runtime::MemberRequest;

/// A member list without the keys that only a simulation can have.
struct PlainList {
    std::vector<std::string> entries;
    std::vector<double> speeds;
};

double number_in(std::string_view option, double least, double most) {
    const std::string_view text = option.substr(option.find('=') + 1);
    double value = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    if (error != std::errc{} || end != text.end() || !(value >= least && value <= most))
        throw std::invalid_argument(
            fmt::format("'{}' will not do; give a number from {} to {}", option, least, most));
    return value;
}

PlainList plain_list(const std::string& members) {
    PlainList list;
    for (const std::string& entry : runtime::split_text(runtime::lower_case(members), ',')) {
        std::vector<std::string> kept;
        double speed = 1;
        double count = 1;
        for (const std::string& option : runtime::split_text(entry, ':')) {
            if (!kept.empty() && option.starts_with("fast=")) {
                speed = number_in(option, 1, 1e6);
            } else if (!kept.empty() && option.starts_with("count=")) {
                count = number_in(option, 1, max_members);
                if (count != std::floor(count))
                    throw std::invalid_argument("count= takes a whole number");
            } else {
                kept.push_back(option);
            }
        }
        list.entries.insert(list.entries.end(), static_cast<std::size_t>(count),
                            fmt::to_string(fmt::join(kept, ":")));
        list.speeds.resize(list.entries.size(), speed);
    }
    return list;
}

std::size_t recorded_member_for(const std::string& name,
                                const std::vector<trace::Member>& members) {
    std::string choices;
    for (std::size_t index = 0; index < members.size(); ++index) {
        const trace::Member& member = members[index];
        const bool is_index = name.size() <= 2 && name.find_first_not_of("0123456789") == name.npos;
        const bool matches = name == "cpu"   ? member.kind == "engine"
                             : name == "gpu" ? member.kind == "gpu"
                             : is_index      ? std::stoul(name) == index
                                        : runtime::lower_case(member.name).find(name) != name.npos;
        if (matches) return index;
        choices += fmt::format("\n  {}: {} ({})", index, member.name, member.kind);
    }
    throw std::invalid_argument(
        fmt::format("no recorded member matches '{}'. Give cpu, gpu, an index or part of a name. "
                    "The trace has:{}",
                    name, choices));
}

void add_member(SimulatedMachine& machine, const MemberRequest& request, double speed,
                const RecordedRun& run) {
    if (request.capacity_bytes > 0) throw std::invalid_argument("mem= is not simulated");
    const std::size_t index = recorded_member_for(request.name, run.header.members);
    const trace::Member& recorded = run.header.members[index];
    MemberCosts costs = run.recording.machine.members[index];
    costs.peak_rate *= std::max(recorded.slow, 1.0) * speed / request.emulation.slow;
    if (request.threads > 0) {
        if (costs.kind != MemberKind::engine)
            throw std::invalid_argument(
                fmt::format("threads= is for the member cpu, not for {}", recorded.name));
        costs.peak_rate *= request.threads / costs.compute_units;
        costs.compute_units = request.threads;
    }
    costs.shares_host_memory = costs.kind != MemberKind::gpu && !request.private_memory;
    costs.is_emulated = request.emulation.is_on();
    costs.link_cap_bytes_per_second = request.emulation.link_bytes_per_second;

    const std::string base = recorded.name.substr(0, recorded.name.rfind(" #"));
    const auto namesakes = std::ranges::count_if(machine.members, [&](const MemberFacts& member) {
        return member.name == base || member.name.starts_with(base + " #");
    });
    machine.members.push_back({namesakes == 0 ? base : fmt::format("{} #{}", base, namesakes + 1),
                               request.weight, costs.peak_rate});
    machine.costs.members.push_back(costs);
}

}  // namespace

SimulatedMachine described_machine(const std::string& members, const RecordedRun& run) {
    SimulatedMachine machine{run.recording.machine};
    if (members.empty()) {
        for (const trace::Member& member : run.header.members)
            machine.members.push_back(
                {member.name, std::max(member.weight, 1e-9), member.peak_rate});
        return machine;
    }
    machine.costs.members.clear();
    try {
        const PlainList list = plain_list(members);
        const std::vector<MemberRequest> requests =
            runtime::parse_member_list(fmt::to_string(fmt::join(list.entries, ",")));
        for (std::size_t index = 0; index < requests.size(); ++index)
            add_member(machine, requests[index], list.speeds[index], run);
    } catch (const std::invalid_argument& error) {
        throw std::invalid_argument(std::string("--members: ") + error.what());
    }
    const auto fastest =
        std::ranges::max_element(machine.costs.members, {}, &MemberCosts::peak_rate);
    machine.costs.lead = static_cast<MemberId>(fastest - machine.costs.members.begin());
    return machine;
}

}  // namespace yoke::cli
