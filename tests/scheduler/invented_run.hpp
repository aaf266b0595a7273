#pragma once

#include "scheduler/simulator/simulator.hpp"

namespace yoke::scheduler {

inline constexpr MemberCosts gpu{MemberKind::gpu, 25, 100, false, false, 10e9};
inline constexpr MemberCosts host_engine{MemberKind::engine, 1, 4, true};

inline MemberCosts private_engine(double peak_rate = 1) {
    return {MemberKind::engine, peak_rate, 1};
}

/// A program for the simulator, written call by call. Member 0 leads.
class InventedRun {
public:
    struct Kernel {
        double seconds = 0;  ///< On the lead.
        std::vector<Step::Use> uses;
        std::uint64_t groups = 4096;
        std::uint64_t halo_bytes = 0;
        std::string whole_reason;
    };

    explicit InventedRun(std::vector<MemberCosts> members) {
        machine.costs.members = std::move(members);
        for (const MemberCosts& member : machine.costs.members)
            machine.members.push_back({"member", 1, member.peak_rate});
        recording.machine = machine.costs;
    }

    static Step::Use reads(std::uint64_t buffer, std::uint64_t bytes) {
        return {buffer, bytes, {0, bytes}, true, false};
    }
    static Step::Use writes(std::uint64_t buffer, std::uint64_t bytes) {
        return {buffer, bytes, {0, bytes}, false, true};
    }
    static Step::Use changes(std::uint64_t buffer, std::uint64_t bytes) {
        return {buffer, bytes, {0, bytes}, true, true};
    }

    RecordedKernel& facts(std::size_t kernel) {
        recording.kernels.resize(std::max(recording.kernels.size(), kernel + 1));
        return recording.kernels[kernel];
    }

    void launch(std::size_t index, const Kernel& kernel, std::uint64_t queue = 1) {
        facts(index);
        Step& step = add(Step::Kind::launch, kernel.uses, queue);
        step.kernel = index;
        step.groups.end[0] = kernel.groups;
        step.work_items = kernel.groups * 256;
        step.work = kernel.seconds *
                    machine.costs.members[0].rate_for(
                        {static_cast<double>(step.work_items), static_cast<double>(kernel.groups)});
        step.outline = std::make_shared<Outline>(outline_of(kernel));
    }

    /// A transfer, at the lead's speed.
    void transfer(Step::Kind kind, const Step::Use& use) {
        add(kind, {use}, 1).seconds =
            machine.costs.members[0].round_trip_seconds() +
            static_cast<double>(use.size_bytes) / machine.costs.bytes_per_second({});
    }

    /// Leaves the bytes in the host's memory, as a program that fills a mapped buffer does.
    void fill_on_host(const Step::Use& use) {
        add(Step::Kind::unmap, {writes(use.buffer, use.size_bytes)}, 1);
    }

    void finish(std::uint64_t queue = 1) { add(Step::Kind::wait, {}, queue); }

    RunSummary under(SimulatedPolicy::Kind kind) const {
        return simulate(recording, machine, {kind});
    }
    RunSummary automatic() const { return under(SimulatedPolicy::Kind::automatic); }
    RunSummary warm() const { return under(SimulatedPolicy::Kind::warm_automatic); }
    double over_lead(const RunSummary& run) const {
        return run.seconds / under(SimulatedPolicy::Kind::single).seconds;
    }

    SimulatedMachine machine;
    Recording recording;

private:
    Step& add(Step::Kind kind, std::vector<Step::Use> uses, std::uint64_t queue) {
        return recording.steps.emplace_back(Step{.kind = kind,
                                                 .own_seconds = 1e-6,
                                                 .number = recording.steps.size() + 1,
                                                 .queue = queue,
                                                 .uses = std::move(uses)});
    }

    static Outline outline_of(const Kernel& kernel) {
        if (!kernel.whole_reason.empty() || kernel.groups == 1) return {"it cannot be split"};
        Outline outline{{}, 0, {0, 0.5}, {0.5, 1}};
        const auto bytes = [](bool is_used, Range range) {
            return is_used ? Outline::Bytes{range, range.size()} : Outline::Bytes{};
        };
        for (const Step::Use& use : kernel.uses) {
            const std::uint64_t middle = use.size_bytes / 2;
            outline.first.needs.push_back(bytes(use.is_read, {0, middle + kernel.halo_bytes}));
            outline.last.needs.push_back(
                bytes(use.is_read, {middle - kernel.halo_bytes, use.size_bytes}));
            outline.first.writes.push_back(bytes(use.is_written, {0, middle}));
            outline.last.writes.push_back(bytes(use.is_written, {middle, use.size_bytes}));
        }
        return outline;
    }
};

}  // namespace yoke::scheduler
