#include "cli/simulate/simulate.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <set>

#include "cli/printable.hpp"
#include "cli/quantities.hpp"
#include "cli/simulate/described_machine.hpp"
#include "runtime/core/balancer.hpp"
#include "toolkit/table.hpp"

namespace yoke::cli {
namespace {

using namespace scheduler;
using runtime::Policy;
using Json = nlohmann::ordered_json;

constexpr int format_version = 1;
constexpr std::size_t name_width = 48;
constexpr std::size_t listed_kernels = 20;

/// A run, recorded or simulated, with the names that go with it.
struct Run {
    std::string policy;
    std::vector<std::string> members;
    RunSummary summary;
    std::map<std::string, RunSummary::Kernel> kernels;

    Run(std::string policy, const SimulatedMachine& machine, RunSummary summary,
        const Recording& recording)
        : policy(std::move(policy)), summary(std::move(summary)) {
        for (const MemberFacts& member : machine.members) members.push_back(member.name);
        for (std::size_t index = 0; index < recording.kernels.size(); ++index) {
            const auto& [launches, split_launches, seconds] = this->summary.kernels[index];
            RunSummary::Kernel& all = kernels[recording.kernels[index].name];
            all = {all.launches + launches, all.split_launches + split_launches,
                   all.seconds + seconds};
        }
    }
};

runtime::PolicyChoice chosen_policy(const SimulateRequest& request, const trace::Header& header) {
    // A trace is data, and must not make us load code.
    const std::string_view name =
        std::string_view(header.policy).substr(0, header.policy.find(':'));
    if (request.policy.empty() && (name.find('/') != name.npos || name.find(".so") != name.npos))
        throw std::invalid_argument(
            "the trace was made with a plug-in; name a policy with --policy");
    try {
        runtime::PolicyChoice choice =
            runtime::parse_policy(request.policy.empty() ? header.policy : request.policy);
        if (request.is_warm && choice.policy != Policy::automatic)
            throw std::invalid_argument("--warm is for auto alone");
        return choice;
    } catch (const std::invalid_argument& error) {
        throw std::invalid_argument(std::string("--policy: ") + error.what());
    }
}

Run predict(const SimulateRequest& request, const RecordedRun& recorded,
            const SimulatedMachine& machine) {
    using enum SimulatedPolicy::Kind;
    const runtime::PolicyChoice choice = chosen_policy(request, recorded.header);
    std::vector<std::string> names;
    names.reserve(machine.members.size());
    for (const MemberFacts& member : machine.members) names.push_back(member.name);
    const std::unique_ptr<BalancePolicy> dealer =
        deals_chunks(choice.policy) ? runtime::make_balance_policy(choice, names) : nullptr;
    SimulatedPolicy policy{dealing, dealer.get()};
    if (choice.policy == Policy::automatic)
        policy.kind = request.is_warm ? warm_automatic : automatic;
    if (choice.policy == Policy::by_weight) policy.kind = by_weight;
    if (choice.policy == Policy::single) policy.kind = single;
    return {choice.text, machine, scheduler::simulate(recorded.recording, machine, policy),
            recorded.recording};
}

Json json_of(const Run& run) {
    Json json{{"policy", run.policy},
              {"run_ms", run.summary.seconds * 1e3},
              {"device_ms", run.summary.busy_seconds * 1e3},
              {"members", Json::array()},
              {"kernels", Json::array()}};
    for (std::size_t index = 0; index < run.members.size(); ++index) {
        const auto& [groups, busy_seconds, bytes_in, bytes_out] = run.summary.members[index];
        json["members"].push_back({{"name", run.members[index]},
                                   {"groups", groups},
                                   {"busy_ms", busy_seconds * 1e3},
                                   {"bytes_in", bytes_in},
                                   {"bytes_out", bytes_out}});
    }
    for (const auto& [name, kernel] : run.kernels) {
        json["kernels"].push_back({{"name", name},
                                   {"launches", kernel.launches},
                                   {"split_launches", kernel.split_launches},
                                   {"ms", kernel.seconds * 1e3}});
    }
    return json;
}

std::string shown(const std::string& name) {
    return shortened(name, name_width);
}

std::string overview(const Run& recorded, const Run& predicted) {
    std::vector<Row> rows{{"", "policy", "members", "run", "device time", "moved"}};
    for (const Run* run : {&recorded, &predicted}) {
        double bytes = 0;
        for (const RunSummary::Member& member : run->summary.members)
            bytes += member.bytes_in + member.bytes_out;
        rows.push_back({run == &recorded ? "Recorded" : "Predicted", shown(run->policy),
                        std::to_string(run->members.size()), format_duration(run->summary.seconds),
                        format_duration(run->summary.busy_seconds), format_bytes(bytes)});
    }
    return format_table(rows);
}

std::string member_table(const Run& run) {
    double all_groups = 0;
    for (const RunSummary::Member& member : run.summary.members) all_groups += member.groups;
    std::vector<Row> rows{{"Predicted member", "groups", "in kernels", "in", "out"}};
    for (std::size_t index = 0; index < run.members.size(); ++index) {
        const auto& [groups, busy_seconds, bytes_in, bytes_out] = run.summary.members[index];
        rows.push_back(
            {shown(run.members[index]), format_percent(groups / std::max(all_groups, 1.0)),
             format_duration(busy_seconds), format_bytes(bytes_in), format_bytes(bytes_out)});
    }
    return format_table(rows);
}

std::string kernel_table(const Run& recorded, const Run& predicted) {
    std::vector<std::pair<std::string, RunSummary::Kernel>> longest(predicted.kernels.begin(),
                                                                    predicted.kernels.end());
    std::ranges::stable_sort(longest, std::greater{},
                             [](const auto& entry) { return entry.second.seconds; });
    std::vector<Row> rows{{"Kernel", "launches", "recorded", "split", "predicted", "split"}};
    for (const auto& [name, kernel] :
         std::span(longest).first(std::min(longest.size(), listed_kernels))) {
        const RunSummary::Kernel& before = recorded.kernels.at(name);
        rows.push_back({shown(name), std::to_string(kernel.launches),
                        format_duration(before.seconds), std::to_string(before.split_launches),
                        format_duration(kernel.seconds), std::to_string(kernel.split_launches)});
    }
    const std::size_t rest = longest.size() + 1 - rows.size();
    return format_table(rows) + (rest > 0 ? fmt::format("and {} shorter ones\n", rest) : "");
}

void warn_of(const std::set<std::string>& kernels, std::string_view what) {
    if (kernels.empty()) return;
    fmt::print(stderr, "yoke: {}: {}\n", what,
               shortened(fmt::to_string(fmt::join(kernels, ", ")), 200));
}

void warn_of_guesses(const RecordedRun& recorded, const SimulatedMachine& machine) {
    if (machine.members.size() > 1) {
        warn_of({recorded.guessed_kernels.begin(), recorded.guessed_kernels.end()},
                "the trace has no footprints for these kernels, so they are taken to split evenly");
    }
    const std::uint64_t capacity_bytes =
        std::ranges::min(recorded.header.members, {}, &trace::Member::capacity_bytes)
            .capacity_bytes;
    std::set<std::string> crowded;
    for (const Step& step : recorded.recording.steps) {
        std::uint64_t bytes = 0;
        for (const Step::Use& use : step.uses) bytes += use.size_bytes;
        if (step.kind == Step::Kind::launch && bytes > capacity_bytes)
            crowded.insert(recorded.recording.kernels[step.kernel].name);
    }
    warn_of(crowded,
            "these kernels had more data than a member could hold, which is not simulated");
    std::set<std::string> unmeasured;
    for (const RecordedKernel& kernel : recorded.recording.kernels) {
        for (const MemberCosts& member : machine.costs.members) {
            if (kernel.kind_factors[static_cast<std::size_t>(member.kind)] == 0)
                unmeasured.insert(kernel.name);
        }
    }
    warn_of(unmeasured,
            "these kernels did not run on every kind of member, so peak rates stand in");
}

}  // namespace

void simulate(const SimulateRequest& request) {
    trace::Reader reader(request.trace_file);
    const RecordedRun run(reader);
    const SimulatedMachine machine = described_machine(request.members, run);
    const Run recorded(run.header.policy, described_machine({}, run), run.summary, run.recording);
    const Run predicted = predict(request, run, machine);
    if (reader.is_truncated()) {
        fmt::print(stderr, "yoke: {} is truncated, so only its first commands are replayed\n",
                   printable(request.trace_file));
    }
    warn_of_guesses(run, machine);
    if (request.as_json) {
        const Json json{{"version", format_version},
                        {"recorded", json_of(recorded)},
                        {"predicted", json_of(predicted)}};
        fmt::print("{}\n", json.dump(2, ' ', false, Json::error_handler_t::replace));
    } else {
        fmt::print("{}\n{}\n{}", overview(recorded, predicted), member_table(predicted),
                   kernel_table(recorded, predicted));
    }
}

}  // namespace yoke::cli
