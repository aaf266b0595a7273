#include "runtime/core/kernel_code.hpp"

#include "compiler/client/file_snapshot.hpp"
#include "compiler/summary/footprint.hpp"
#include "runtime/core/auto/experience.hpp"
#include "runtime/core/variants/variant_set.hpp"
#include "runtime/members/trace/spans.hpp"
#include "runtime/support/error.hpp"
#include "runtime/support/worker_pool.hpp"

namespace yoke::runtime {
namespace {

using compiler::ArgumentKind;

bool is_image_or_sampler(const compiler::ArgumentInfo& argument) {
    return argument.kind == ArgumentKind::image || argument.kind == ArgumentKind::sampler;
}

bool is_read_only(const compiler::ArgumentInfo& argument) {
    return argument.kind == ArgumentKind::constant_pointer ||
           argument.access == compiler::ImageAccess::read_only;
}

}  // namespace

KernelCode::KernelCode(Executable& executable, const compiler::KernelSignature& signature)
    : executable_(executable),
      signature_(signature),
      takes_images_(std::ranges::any_of(signature.arguments, is_image_or_sampler)),
      member_kernels_(executable.machine().team.members.size() + 1) {
    note_unwritten_arguments({});
    if (variants()) summary_.get([this] { return variants()->summary(); });
}

void KernelCode::note_unwritten_arguments(const compiler::KernelSummary& summary) {
    for (std::size_t index = 0; index < std::min<std::size_t>(signature_.arguments.size(), 64);
         ++index) {
        const compiler::ArgumentInfo& argument = signature_.arguments[index];
        // A kernel may cast `const` away, but an operation's word is taken.
        if (is_read_only(argument) || (variants() && argument.is_const) ||
            !compiler::may_write_through(summary, index)) {
            unwritten_arguments_ |= std::uint64_t{1} << index;
        }
    }
}

const compiler::KernelSummary& KernelCode::summary() {
    const trace::HostSpan span(trace::HostWork::analysis, signature_.name);
    return summary_.get([this] {
        compiler::KernelSummary found =
            machine().compiler.analyse(executable_.compiled(), signature_.name);
        note_unwritten_arguments(found);
        for (const std::string& directive : found.ignored_directives)
            log(LogLevel::warn, "{} has a directive that is ignored: {}", signature_.name,
                directive);
        return found;
    });
}

const KernelCode::Made& KernelCode::made_on(Member& member, Variant variant) {
    return slot(member, variant).get([&] {
        Made made = make_on(member, variant);
        // The engine and operations are not expected to have code for everything.
        if (!made.kernel && !variants() && !member.profile().is_engine) {
            member.health().report(fmt::format(
                "{} failed to build {}, and gets none of its work. YOKE_LOG=info says why",
                member.name(), signature_.name));
        }
        return made;
    });
}

KernelCode::Made KernelCode::make_on(Member& member, Variant variant) {
    try {
        if (variants()) return {variants()->stand_in_on(member), {}};
        const auto& [program, failure] = executable_.build_on(member, variant);
        if (!program) return {nullptr, failure};
        return {program->make_kernel(signature_), {}};
    } catch (const ApiError& error) {
        log(LogLevel::info, "{} on {}: {}", signature_.name, member.name(), error.what());
        return {nullptr, error.what()};
    }
}

KernelHistory& KernelCode::find_history() {
    return *history_.get([this] {
        const compiler::CompiledProgram& program = executable_.compiled();
        return machine().experience->history_of(compiler::content_hash(program.whole_source) +
                                                signature_.name + ' ' + program.member_options);
    });
}

bool KernelCode::may_speculate() {
    const std::scoped_lock lock(mutex_);
    return speculation_.is_allowed();
}

void KernelCode::note_speculation(bool has_held) {
    const std::scoped_lock lock(mutex_);
    speculation_.observe(has_held);
}

bool KernelCode::is_new_to_trace(scheduler::LaunchKey key) {
    const std::scoped_lock lock(mutex_);
    return traced_sizes_.insert(key.size_class()).second;
}

void KernelCode::forbid_splits(Member& member, const ApiError& failure) {
    if (dynamic_cast<const LossError*>(&failure)) return;
    member.health().report(fmt::format("{} will no longer be split, since {} failed: {}",
                                       signature_.name, member.name(), failure.what()));
    splits_forbidden_ = true;
}

Member& KernelCode::home() {
    return *home_.get([this] {
        const trace::HostSpan span(trace::HostWork::build, signature_.name);
        const Team& team = machine().team;
        const auto can_run = [this](Member& member) {
            const MemberKernel* kernel = kernel_on(member, Variant::whole);
            return kernel && kernel->defect().empty();
        };
        for (Member* member : team.survivors()) {
            if (can_run(*member)) return member;
        }
        const Made& made = made_on(team.lead(), Variant::whole);
        if (!made.kernel)
            throw ApiError(variants() ? CL_BUILD_PROGRAM_FAILURE : CL_INVALID_KERNEL_DEFINITION,
                           made.failure);
        return &team.lead();
    });
}

const compiler::KernelSummary* KernelCode::summary_if_ready() {
    const compiler::KernelSummary* known = summary_.peek();
    if (!known && summary_.claim_request()) {
        // Only `auto` goes on without it, and should not for the sake of reading one file.
        if (machine().experience &&
            machine().compiler.has_analysed(executable_.compiled(), signature_.name))
            return &summary();
        WorkerPool& pool = machine().experience ? analysts() : builders();
        pool.post([this, alive = executable_.shared_from_this()] { summary(); });
    }
    return known;
}

bool KernelCode::is_ready_on(Member& member, Variant variant) {
    if (slot(member, variant).peek()) return true;
    if (slot(member, variant).claim_request()) {
        builders().post([this, &member, variant, alive = executable_.shared_from_this()] {
            kernel_on(member, variant);
        });
    }
    return false;
}

}  // namespace yoke::runtime
