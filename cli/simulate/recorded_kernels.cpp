#include "cli/simulate/recorded_kernels.hpp"

#include <cmath>
#include <ranges>
#include <set>

#include "cli/simulate/recorded_outlines.hpp"
#include "scheduler/auto/choice.hpp"
#include "toolkit/timing.hpp"

namespace yoke::cli {
namespace {

using namespace scheduler;

constexpr double least_kernel_us = 0.05;

auto kernel_runs_of(const TracedCommand& launch) {
    return launch.operations | std::views::filter([](const trace::Operation& operation) {
               return operation.kind == trace::OperationKind::kernel && operation.box.groups > 0;
           });
}

double items_in(const trace::Operation& operation, const TracedCommand& launch) {
    return static_cast<double>(operation.box.groups) *
           static_cast<double>(volume(launch.call->local_size));
}

double median(std::vector<double> values) {
    return values.empty() ? 0 : timing_of(std::move(values)).median_ms;
}

}  // namespace

RecordedKernels::RecordedKernels(const TracedCommands& commands, const MachineCosts& machine)
    : machine_(machine) {
    std::map<std::pair<std::string, LaunchKey::SizeClass>, std::size_t> indices;
    for (const auto& [number, launch] : commands) {
        if (!launch.is_launch || launch.call->command.has_failed) continue;
        std::optional<Outline> outline = outline_in(launch);
        LaunchKey key{volume(launch.call->global_size)};
        for (const trace::BufferUse& use : launch.call->command.buffers)
            key.buffer_bytes += use.size_bytes;
        const std::string& name = launch.call->command.name;
        const auto [entry, is_new] = indices.try_emplace({name, key.size_class()}, kernels_.size());
        if (is_new) kernels_.push_back({{name}});
        Kernel& kernel = kernels_[kernel_of_[&launch] = entry->second];
        kernel.launches.push_back(&launch);
        if (!kernel.outline && outline)
            kernel.outline = std::make_shared<Outline>(std::move(*outline));
    }
    for (Kernel& kernel : kernels_) {
        learn_kind_factors(kernel);
        learn_company(kernel);
        learn_curve(kernel);
    }
}

/// By the data sheets alone.
double RecordedKernels::work_of(const trace::Operation& operation,
                                const TracedCommand& launch) const {
    const LaunchSize size{items_in(operation, launch), static_cast<double>(operation.box.groups)};
    return std::max(operation.period.duration_us, least_kernel_us) * 1e-6 *
           machine_.members[operation.member].rate_for(size);
}

double RecordedKernels::work_of(const trace::Operation& operation, const TracedCommand& launch,
                                const Kernel& kernel) const {
    const MemberKind kind = machine_.members[operation.member].kind;
    const bool is_slowed = launch.call->is_split && kind != MemberKind::gpu;
    return work_of(operation, launch) / kernel.facts.kind_factors[static_cast<std::size_t>(kind)] /
           (is_slowed ? kernel.facts.company_factor : 1);
}

void RecordedKernels::learn_kind_factors(Kernel& kernel) const {
    std::array<std::vector<double>, 3> work_for_each_item;
    for (const TracedCommand* launch : kernel.launches) {
        for (const trace::Operation& run : kernel_runs_of(*launch)) {
            const auto kind = static_cast<std::size_t>(machine_.members[run.member].kind);
            work_for_each_item[kind].push_back(work_of(run, *launch) / items_in(run, *launch));
        }
    }
    const double usual = median(
        std::ranges::max(work_for_each_item, {}, [](const auto& all) { return all.size(); }));
    for (std::size_t kind = 0; kind < work_for_each_item.size(); ++kind) {
        if (!work_for_each_item[kind].empty())
            kernel.facts.kind_factors[kind] = median(work_for_each_item[kind]) / usual;
    }
}

void RecordedKernels::learn_company(Kernel& kernel) const {
    constexpr std::size_t least_launches = 3;
    std::array<std::vector<double>, 2> work_if_split;
    std::vector<double> merges;
    for (const TracedCommand* launch : kernel.launches) {
        double work = 0;
        for (const trace::Operation& run : kernel_runs_of(*launch))
            work += work_of(run, *launch, kernel);
        work_if_split[launch->call->is_split].push_back(
            work / static_cast<double>(volume(launch->call->global_size)));
        if (launch->merge_us > 0 && !launch->call->shares.empty())
            merges.push_back(launch->merge_us * 1e-6 /
                             static_cast<double>(launch->call->shares.size()));
    }
    if (!merges.empty()) kernel.facts.merge_seconds = median(merges);
    if (std::min(work_if_split[0].size(), work_if_split[1].size()) < least_launches) return;
    const double factor = median(work_if_split[1]) / median(work_if_split[0]);
    if (factor > 1)
        kernel.facts.company_factor =
            std::min(factor, static_cast<double>(machine_.members.size()));
}

/// Each launch that ran in parts says how the work lies, and later ones refine the earlier.
void RecordedKernels::learn_curve(Kernel& kernel) const {
    if (!kernel.outline) return;
    const std::size_t axis = kernel.facts.curve_axis = kernel.outline->axis;
    WorkCurve& curve = kernel.facts.curve;
    double launches = 0;
    // The first launch pays for first touches, so it counts only if it is the only one.
    for (const TracedCommand* launch :
         std::span(kernel.launches).subspan(kernel.launches.size() > 1)) {
        const GroupBox all = groups_of(*launch->call);
        const auto slabs = static_cast<double>(all.size()[axis]);
        std::vector<WorkCurve::Correction> corrections;
        double total = 0;
        double covered = 0;
        for (const trace::Operation& run : kernel_runs_of(*launch)) {
            const double from = static_cast<double>(run.box.begin[axis]) / slabs;
            const double to = static_cast<double>(run.box.end[axis]) / slabs;
            if (from >= to || to > 1) continue;
            corrections.push_back(
                {from, to, work_of(run, *launch, kernel) / curve.work_in(from, to)});
            total += work_of(run, *launch, kernel);
            covered += to - from;
        }
        if (corrections.size() < 2 || std::abs(covered - 1) > 1e-6) continue;
        const double weight = std::max(1 / ++launches, 0.1);
        for (WorkCurve::Correction& correction : corrections)
            correction.factor = std::pow(correction.factor / total, weight);
        curve.correct(corrections);
    }
}

void RecordedKernels::describe(const TracedCommand& launch, Step& step) {
    step.kernel = kernel_of_.at(&launch);
    Kernel& kernel = kernels_[step.kernel];
    step.groups = groups_of(*launch.call);
    step.work_items = volume(launch.call->global_size);
    for (const trace::Operation& run : kernel_runs_of(launch))
        step.work += work_of(run, launch, kernel);

    if (std::optional<Outline> own = outline_in(launch); own && *own != *kernel.outline)
        kernel.outline = std::make_shared<Outline>(std::move(*own));
    const bool is_known = kernel.outline && suits(*kernel.outline, step);
    step.outline = is_known ? kernel.outline : std::make_shared<Outline>(guessed_outline(step));
    kernel.is_guessed |= !is_known && step.outline->whole_reason.empty();
}

std::vector<RecordedKernel> RecordedKernels::kernels() const {
    std::vector<RecordedKernel> all;
    all.reserve(kernels_.size());
    for (const Kernel& kernel : kernels_) all.push_back(kernel.facts);
    return all;
}

std::vector<std::string> RecordedKernels::guessed_names() const {
    std::set<std::string> names;
    for (const Kernel& kernel : kernels_) {
        if (kernel.is_guessed) names.insert(kernel.facts.name);
    }
    return {names.begin(), names.end()};
}

}  // namespace yoke::cli
