#include "runtime/core/program.hpp"

#include "runtime/core/auto/experience.hpp"
#include "runtime/core/kernel_code.hpp"
#include "runtime/core/tracing.hpp"
#include "runtime/support/error.hpp"
#include "runtime/support/text.hpp"
#include "runtime/support/worker_pool.hpp"

namespace yoke::runtime {
namespace {

using compiler::BuildOutcome;
using compiler::CompilerClient;
using compiler::Translation;

/// The engine generates code at launch, too late for the build log to name a kernel that it lacks
/// the features for. One such kernel does not stop a program from using its others.
bool has_usable_kernels(Executable& executable, std::string& log) {
    const auto& kernels = executable.compiled().kernels;
    std::size_t unusable = 0;
    for (std::size_t index = 0; index < kernels.size(); ++index) {
        if (!kernels[index].may_defeat_engine) continue;
        const Ref<KernelCode> code = executable.kernel(index);
        const std::string_view defect = code->kernel_on(code->home(), Variant::whole)->defect();
        log += defect;
        unusable += defect.empty() ? 0 : 1;
    }
    return unusable == 0 || unusable < kernels.size();
}

/// For a program that the lead's driver has failed. One that asks for more local memory than the
/// device offers must still fail, since programs then try a thriftier one.
bool builds_elsewhere(Executable& executable) {
    const Team& team = executable.machine().team;
    const auto builds_all = [&](Member* member) {
        if (member == &team.lead() || !executable.build_on(*member, Variant::whole).program)
            return false;
        for (std::size_t index = 0; index < executable.compiled().kernels.size(); ++index) {
            const MemberKernel* kernel =
                executable.kernel(index)->kernel_on(*member, Variant::whole);
            if (!kernel ||
                kernel->limits().local_memory_bytes > team.lead().profile().local_memory_bytes)
                return false;
        }
        return true;
    };
    return !team.lead().profile().is_engine && std::ranges::any_of(team.survivors(), builds_all);
}

/// Few programs show the log of a build that succeeds.
void log_ignored_directives(std::string_view build_log) {
    for (const std::string& line : split_text(build_log, '\n')) {
        if (!line.starts_with(compiler::ignored_directive_warning)) continue;
        log(LogLevel::warn, "{}", line.substr(line.find(' ') + 1));
    }
}

/// Null, with the cause added to `log`, if the members cannot run the program.
Ref<Executable> make_executable(Machine& machine, compiler::CompiledProgram compiled,
                                std::string& log) {
    // The lead builds now: its verdict belongs in the log, and its time not in the first launch.
    auto executable = std::make_shared<Executable>(machine, std::move(compiled));
    Member& lead = machine.team.lead();
    // `auto` runs a first launch in pieces if others could help, for which a driver needs this too.
    if (machine.experience && machine.experience->has_rivals() && !lead.profile().is_engine &&
        !executable->compiled().split_source.empty()) {
        builders().post([executable, &lead] { executable->build_on(lead, Variant::split); });
    }
    const auto& [program, failure] = executable->build_on(lead, Variant::whole);
    log += failure;
    const bool is_built = program || builds_elsewhere(*executable);
    return is_built && has_usable_kernels(*executable, log) ? executable : nullptr;
}

}  // namespace

cl_program_binary_type Program::BuildState::binary_type() const {
    if (executable) return CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
    return binary ? binary->type : CL_PROGRAM_BINARY_TYPE_NONE;
}

Program::Program(Context& context, ProgramBinary binary)
    : context_(ref_to(context)),
      loaded_(std::make_shared<ProgramBinary>(std::move(binary))),
      state_{.binary = loaded_} {}

cl_int Program::build(const std::string& options) {
    require(source_ || loaded_, CL_INVALID_OPERATION, "a program made by linking is not built");
    const bool is_stored_executable = loaded_ && loaded_->type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
    const Machine& machine = context_->machine();
    const auto translate = [&](const CompilerClient& compiler) -> Translation {
        if (source_) return {machine.build(*source_, options)};
        if (!is_stored_executable) return compiler.link(loaded_->units, options);
        return {machine.build(loaded_->units[0].source, loaded_->units[0].options)};
    };
    // A program whose stored binary no longer suits the members goes back to its source on this.
    const cl_int failure = is_stored_executable ? CL_INVALID_BINARY : CL_BUILD_PROGRAM_FAILURE;
    return run({CL_INVALID_BUILD_OPTIONS, failure, CL_PROGRAM_BINARY_TYPE_LIBRARY, translate},
               options);
}

cl_int Program::compile(const std::string& options,
                        const std::vector<compiler::EmbeddedHeader>& headers) {
    require(source_.has_value(), CL_INVALID_OPERATION, "the program has no source");
    const auto translate = [&](const CompilerClient& compiler) {
        return compiler.compile(*source_, options, headers);
    };
    return run({CL_INVALID_COMPILER_OPTIONS, CL_COMPILE_PROGRAM_FAILURE,
                CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT, translate},
               options);
}

cl_int Program::link(const std::string& options, const std::vector<BuildState>& inputs) {
    const auto translate = [&](const CompilerClient& compiler) -> Translation {
        if (inputs.size() == 1 && inputs[0].linked_alone && trimmed(options).empty()) {
            return {*inputs[0].linked_alone};
        }
        std::vector<compiler::Unit> units;
        for (const BuildState& input : inputs) {
            units.insert(units.end(), input.binary->units.begin(), input.binary->units.end());
        }
        return compiler.link(units, options);
    };
    return run({CL_INVALID_LINKER_OPTIONS, CL_LINK_PROGRAM_FAILURE, CL_PROGRAM_BINARY_TYPE_LIBRARY,
                translate},
               options);
}

cl_int Program::run(const Step& step, const std::string& options) {
    const trace::Wait wait({"build"});
    BuildState outcome{.status = CL_BUILD_IN_PROGRESS, .options = options, .binary = loaded_};
    {
        const std::scoped_lock lock(mutex_);
        require(state_.status != CL_BUILD_IN_PROGRESS, CL_INVALID_OPERATION,
                "the program is being built");
        require(attached_kernels == 0, CL_INVALID_OPERATION, "the program has kernel objects");
        state_ = outcome;
    }
    cl_int code = CL_SUCCESS;
    try {
        code = carry_out(step, outcome);
    } catch (...) {
        const ApiError error = current_error();
        outcome.log += error.what();
        code = error.code();
    }
    outcome.status = code == CL_SUCCESS ? CL_BUILD_SUCCESS : CL_BUILD_ERROR;
    const std::scoped_lock lock(mutex_);
    state_ = std::move(outcome);
    return code;
}

cl_int Program::carry_out(const Step& step, BuildState& state) const {
    Machine& machine = context_->machine();
    auto [compiled, units] = step.translate(machine.compiler);
    state.log = compiled.log;
    log_ignored_directives(compiled.log);
    if (compiled.outcome == BuildOutcome::invalid_options) return step.invalid_options;
    if (compiled.outcome != BuildOutcome::built) return step.failure;
    if (!units.empty()) {
        state.binary =
            std::make_shared<ProgramBinary>(ProgramBinary{step.type_of_units, std::move(units)});
        compiled.log.clear();
        if (!compiled.whole_source.empty()) {
            state.linked_alone = std::make_shared<compiler::CompiledProgram>(std::move(compiled));
        }
        return CL_SUCCESS;
    }
    state.executable = make_executable(machine, std::move(compiled), state.log);
    return state.executable ? CL_SUCCESS : step.failure;
}

Program::BuildState Program::state() const {
    const std::scoped_lock lock(mutex_);
    return state_;
}

Ref<Executable> Program::executable() const {
    const std::scoped_lock lock(mutex_);
    require(state_.executable != nullptr, CL_INVALID_PROGRAM_EXECUTABLE,
            "the program has not been built");
    return state_.executable;
}

std::string Program::encoded_binary() const {
    const BuildState now = state();
    if (now.binary && now.binary->type == now.binary_type()) return encode(*now.binary);
    if (!now.executable) return {};
    const compiler::CompiledProgram& compiled = now.executable->compiled();
    return encode({.units = {{compiled.whole_source, compiled.member_options}}});
}

}  // namespace yoke::runtime
