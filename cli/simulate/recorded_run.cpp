#include "cli/simulate/recorded_run.hpp"

#include <fmt/core.h>

#include "cli/simulate/recorded_kernels.hpp"
#include "toolkit/timing.hpp"

namespace yoke::cli {
namespace {

using namespace scheduler;
using Kind = Step::Kind;

constexpr std::uint64_t max_buffer_bytes = std::uint64_t{1} << 50;

constexpr double brief_wait_us = 10;

/// Collects events, which come in no order.
struct Collector {
    std::vector<RunSummary::Member>& members;
    TracedCommands commands;
    std::vector<trace::Wait> waits;
    std::vector<trace::BufferChange> changes;

    void operator()(trace::Operation& operation) {
        RunSummary::Member& member = members[operation.member];
        const auto bytes = static_cast<double>(operation.bytes);
        member.bytes_in += operation.kind == trace::OperationKind::upload ? bytes : 0;
        member.bytes_out += operation.kind == trace::OperationKind::download ? bytes : 0;
        if (operation.command == 0 ||
            (!operation.purpose.empty() && operation.purpose != "staging"))
            return;
        if (operation.kind == trace::OperationKind::kernel) {
            member.groups += static_cast<double>(operation.box.groups);
            member.busy_seconds += operation.period.duration_us * 1e-6;
        }
        commands[operation.command].operations.push_back(std::move(operation));
    }
    void operator()(const trace::HostWork& work) {
        if (work.name == "merge") commands[work.command].merge_us += work.period.duration_us;
        if (work.name == "build" || work.name == "analysis")
            commands[work.command].compiler_us += work.period.duration_us;
    }
    void operator()(trace::Command& command) {
        TracedCommand& traced = commands[command.number];
        traced.call = trace::Launch{std::move(command)};
        traced.is_launch = false;
    }
    void operator()(trace::Launch& launch) {
        TracedCommand& traced = commands[launch.command.number];
        traced.call = std::move(launch);
        traced.is_launch = true;
    }
    void operator()(trace::Outline& outline) {
        commands[outline.command].outline = std::move(outline);
    }
    void operator()(trace::Wait& wait) { waits.push_back(std::move(wait)); }
    void operator()(const trace::BufferChange& change) { changes.push_back(change); }
};

MemberCosts costs_of(const trace::Member& member, const RateMeter& link) {
    const MemberKind driver = member.kind == "cpu" ? MemberKind::cpu_driver : MemberKind::gpu;
    return {member.kind == "engine" ? MemberKind::engine : driver,
            std::max(member.peak_rate, 1e-6),
            static_cast<double>(std::max<std::uint64_t>(member.compute_units, 1)),
            member.shares_host_memory,
            member.slow > 1 || member.link_bytes_per_second > 0,
            member.link_bytes_per_second > 0 ? std::max(member.link_bytes_per_second, 1.0) : 0,
            &link};
}

Kind kind_named(const std::string& name) {
    constexpr std::pair<std::string_view, Kind> kinds[] = {
        {"write", Kind::write}, {"read", Kind::read}, {"copy", Kind::copy},
        {"fill", Kind::fill},   {"map", Kind::map},   {"unmap", Kind::unmap}};
    const auto* found = std::ranges::find(kinds, name, &std::pair<std::string_view, Kind>::first);
    return found == std::end(kinds) ? Kind::marker : found->second;
}

class Builder {
public:
    Builder(RecordedRun& run, Collector& events)
        : run_(run), events_(events), machine_(run.recording.machine) {}

    void build() {
        measure_rates();
        RecordedKernels kernels(events_.commands, machine_);
        for (const auto& [number, command] : events_.commands) {
            if (number != 0 && command.call && !command.call->command.has_failed)
                add(command, kernels);
        }
        for (const trace::Wait& wait : events_.waits) add(wait);
        for (const trace::BufferChange& change : events_.changes) add(change);
        run_.recording.kernels = kernels.kernels();
        run_.guessed_kernels = kernels.guessed_names();
        run_.summary.kernels.resize(run_.recording.kernels.size());
        put_in_order();
    }

private:
    struct Call {
        Step step;
        double start_us = 0;
        double return_us = 0;
        const trace::Launch* command = nullptr;
    };

    /// The one that did most of it, or else one that works on the host's memory.
    MemberId member_of(const TracedCommand& command) const {
        if (!command.operations.empty())
            return static_cast<MemberId>(
                std::ranges::max(command.operations, {}, &trace::Operation::bytes).member);
        const auto on_host =
            std::ranges::find(machine_.members, true, &MemberCosts::shares_host_memory);
        return on_host == machine_.members.end()
                   ? machine_.lead
                   : static_cast<MemberId>(on_host - machine_.members.begin());
    }

    void measure_rates() {
        constexpr std::uint64_t least_bytes = 1 << 20;
        std::map<RateMeter*, std::vector<double>> rates;
        for (const auto& [number, traced] : events_.commands) {
            if (!traced.call || traced.is_launch) continue;
            const trace::Command& command = traced.call->command;
            if ((command.name != "read" && command.name != "write") || command.buffers.empty() ||
                command.buffers[0].used.bytes < least_bytes || command.period.duration_us < 1) {
                continue;
            }
            const MemberId member = member_of(traced);
            if (machine_[member].link_cap_bytes_per_second > 0) continue;
            RateMeter& meter = machine_[member].kind == MemberKind::gpu
                                   ? run_.links[index_of(member)]
                                   : run_.host_copies;
            rates[&meter].push_back(static_cast<double>(command.buffers[0].used.bytes) /
                                    command.period.duration_us * 1e6);
        }
        for (auto& [meter, all] : rates) meter->set(timing_of(std::move(all)).median_ms);
    }

    Step::Use checked(Step::Use use) {
        if (use.size_bytes == 0 || use.size_bytes > max_buffer_bytes ||
            use.range.end > use.size_bytes ||
            sizes_.try_emplace(use.buffer, use.size_bytes).first->second != use.size_bytes) {
            throw std::runtime_error(fmt::format("buffer {} has an impossible size", use.buffer));
        }
        return use;
    }

    void add(const TracedCommand& traced, RecordedKernels& kernels) {
        const trace::Command& command = traced.call->command;
        Step step{.kind = traced.is_launch ? Kind::launch : kind_named(command.name),
                  .thread = command.thread,
                  .number = command.number,
                  .queue = command.queue,
                  .is_in_order = !command.is_out_of_order,
                  .is_barrier = command.name == "barrier",
                  .after = command.after,
                  .seconds = command.period.duration_us * 1e-6,
                  .member = member_of(traced)};
        for (const trace::BufferUse& use : command.buffers) {
            step.uses.push_back(checked({use.buffer,
                                         use.size_bytes,
                                         {use.used.begin, use.used.end},
                                         use.is_read,
                                         use.is_written}));
            if (step.uses.back().range.empty())
                throw std::runtime_error(
                    fmt::format("command {} uses none of a buffer", command.number));
        }
        if (traced.is_launch) kernels.describe(traced, step);
        const double waited_us = std::max(0.0, command.period.start_us - command.enqueued_us);
        step.build_seconds = std::min(traced.compiler_us, waited_us) * 1e-6;
        calls_.push_back(
            {std::move(step), command.enqueued_us, command.enqueued_us, &*traced.call});
    }

    /// A build takes as long on any machine, and so counts as the program's own time.
    void add(const trace::Wait& wait) {
        if (wait.name == "build") return;
        Step step{.kind = Kind::wait,
                  .thread = wait.thread,
                  .queue = wait.name == "pace" ? 0 : wait.queue,
                  .after = wait.commands};
        // So short a wait is mostly the cost of its call.
        const bool is_brief = wait.period.duration_us < brief_wait_us;
        calls_.push_back({std::move(step), wait.period.start_us,
                          is_brief ? wait.period.start_us : wait.period.end_us()});
    }

    void add(const trace::BufferChange& change) {
        Step step{.kind = change.is_release ? Kind::release : Kind::initialise};
        step.uses.push_back(checked({change.buffer, change.size_bytes, {0, change.size_bytes}}));
        calls_.push_back({std::move(step), change.time_us, change.time_us});
    }

    void put_in_order() {
        std::ranges::stable_sort(calls_, {}, &Call::start_us);
        const auto first =
            std::ranges::find_if(calls_, [](const Call& call) { return call.command != nullptr; });
        if (first == calls_.end()) throw std::runtime_error("it has no commands");
        const double origin_us = first->start_us;
        std::map<std::uint64_t, double> returned_us;
        BusyTime busy;
        double all_ended_us = origin_us;
        for (Call& call : calls_) {
            double& returned = returned_us.try_emplace(call.step.thread, origin_us).first->second;
            call.step.own_seconds = std::max(0.0, call.start_us - returned) * 1e-6;
            returned = std::max(returned, call.return_us);
            if (call.command) {
                const trace::Period& period = call.command->command.period;
                if (call.step.kind == Kind::launch) {
                    RunSummary::Kernel& kernel = run_.summary.kernels[call.step.kernel];
                    ++kernel.launches;
                    kernel.split_launches += call.command->is_split;
                    kernel.seconds += call.step.seconds;
                }
                busy.add(call.start_us * 1e-6, period.end_us() * 1e-6);
                all_ended_us = std::max(all_ended_us, period.end_us());
            }
            run_.recording.steps.push_back(std::move(call.step));
        }
        run_.summary.seconds = (all_ended_us - origin_us) * 1e-6;
        run_.summary.busy_seconds = busy.seconds();
    }

    RecordedRun& run_;
    Collector& events_;
    const MachineCosts& machine_;
    std::vector<Call> calls_;
    std::map<std::uint64_t, std::uint64_t> sizes_;  ///< By buffer.
};

}  // namespace

RecordedRun::RecordedRun(trace::Reader& reader) : header(reader.header()) {
    recording.machine = {{}, static_cast<MemberId>(header.lead), &host_copies};
    for (const trace::Member& member : header.members)
        recording.machine.members.push_back(costs_of(member, links.emplace_back()));
    summary.members.resize(header.members.size());

    Collector events{summary.members};
    while (std::optional<trace::Event> event = reader.next()) {
        std::visit(events, *event);
        if (events.commands.size() + events.waits.size() + events.changes.size() > max_calls)
            throw std::runtime_error(
                fmt::format("{} has more than the limit of {} calls", reader.path(), max_calls));
    }
    try {
        Builder(*this, events).build();
    } catch (const std::runtime_error& error) {
        throw std::runtime_error(
            fmt::format("{} cannot be simulated: {}", reader.path(), error.what()));
    }
}

}  // namespace yoke::cli
