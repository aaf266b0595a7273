#include "runtime/core/program.hpp"

#include "runtime/core/kernel_code.hpp"
#include "runtime/support/error.hpp"

namespace yoke::runtime {
namespace {

/// The engine generates code at launch, too late to tell the program of a kernel that it lacks the
/// features for. Returns the log of those kernels that no other member can take.
std::string homeless_kernels(Executable& executable) {
    std::string log;
    const auto& kernels = executable.compiled().kernels;
    for (std::size_t index = 0; index < kernels.size(); ++index) {
        try {
            if (kernels[index].may_defeat_engine) executable.kernel(index)->home();
        } catch (const ApiError& error) {
            log += error.what();
        }
    }
    return log;
}

}  // namespace

cl_int Program::build(const std::string& options) {
    {
        const std::scoped_lock lock(mutex_);
        require(state_.status != CL_BUILD_IN_PROGRESS, CL_INVALID_OPERATION,
                "the program is being built");
        require(attached_kernels == 0, CL_INVALID_OPERATION, "the program has kernel objects");
        state_ = {CL_BUILD_IN_PROGRESS, options};
    }
    BuildState outcome{CL_BUILD_ERROR, options};
    cl_int code = CL_SUCCESS;
    try {
        code = compile(outcome);
    } catch (...) {
        const ApiError error = current_error();
        outcome.log += error.what();
        code = error.code();
    }
    const std::scoped_lock lock(mutex_);
    state_ = std::move(outcome);
    return code;
}

cl_int Program::compile(BuildState& state) const {
    Machine& machine = context_->machine();
    compiler::CompiledProgram compiled =
        binary_ ? machine.compiler.build(binary_->source, binary_->options)
                : machine.compiler.build(source_, state.options);
    state.log = compiled.log;
    if (compiled.outcome == compiler::BuildOutcome::invalid_options)
        return CL_INVALID_BUILD_OPTIONS;
    if (compiled.outcome != compiler::BuildOutcome::built) return CL_BUILD_PROGRAM_FAILURE;

    // The lead builds now: its verdict belongs in the log, and its time not in the first launch.
    auto executable = std::make_shared<Executable>(machine, std::move(compiled));
    const auto& [program, failure] = executable->build_on(machine.team.lead(), Variant::whole);
    state.log += failure;
    if (!program) return CL_BUILD_PROGRAM_FAILURE;
    if (const std::string homeless = homeless_kernels(*executable); !homeless.empty()) {
        state.log += homeless;
        return CL_BUILD_PROGRAM_FAILURE;
    }
    state.status = CL_BUILD_SUCCESS;
    state.executable = std::move(executable);
    return CL_SUCCESS;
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
    if (binary_) return encode(*binary_);
    const Ref<Executable> built = state().executable;
    if (!built) return {};
    return encode({built->compiled().whole_source, built->compiled().member_options});
}

}  // namespace yoke::runtime
