#include "runtime/core/windowed_code.hpp"

#include "runtime/support/error.hpp"

namespace yoke::runtime {

WindowedCode::Rewriting& WindowedCode::rewriting(const compiler::WindowForm& form) {
    const std::scoped_lock lock(mutex_);
    return rewritings_.try_emplace(form, executable_.machine().team.members.size()).first->second;
}

const compiler::WindowedKernel& WindowedCode::source(const compiler::WindowForm& form) {
    return rewriting(form).source.get([&] {
        compiler::WindowedKernel kernel = executable_.machine().compiler.window_source(
            executable_.compiled(), signature_.name, form);
        if (kernel.source.empty()) {
            log(LogLevel::info, "{} cannot run on these windows: {}", signature_.name,
                kernel.refusal);
        }
        return kernel;
    });
}

const WindowedCode::Built& WindowedCode::build_on(Member& member,
                                                  const compiler::WindowForm& form) {
    return rewriting(form).builds[member.index()].get([&] {
        const compiler::WindowedKernel& rewritten = source(form);
        Built built{.failure = rewritten.refusal};
        if (rewritten.source.empty()) return built;
        try {
            built.program = member.build(rewritten.source, executable_.compiled().member_options);
            built.kernel = built.program->make_kernel(signature_);
        } catch (const ApiError& error) {
            log(LogLevel::info, "{} with windows on {}: {}", signature_.name, member.name(),
                error.what());
            built.failure = error.what();
        }
        return built;
    });
}

}  // namespace yoke::runtime
