#include "runtime/core/variants/variant_program.hpp"

#include <fmt/core.h>

#include <unordered_map>

#include "compiler/client/file_snapshot.hpp"
#include "include/yoke/variants.h"
#include "runtime/core/kernel_code.hpp"
#include "runtime/support/error.hpp"

namespace yoke::runtime {

Ref<VariantProgram> VariantProgram::find_or_make(Machine& machine, std::uint32_t language,
                                                 std::string_view text, std::string_view options) {
    struct Known {
        std::mutex mutex;
        std::unordered_map<std::string, std::weak_ptr<VariantProgram>> programs;
    };
    static Known& known = *new Known;

    const std::string hash =
        compiler::content_hash(fmt::format("{} {} {}{}", language, options.size(), options, text));
    const std::scoped_lock lock(known.mutex);
    if (Ref<VariantProgram> found = known.programs[hash].lock()) return found;
    std::erase_if(known.programs, [](const auto& entry) { return entry.second.expired(); });
    auto made = std::make_shared<VariantProgram>(machine, language, text, options, hash);
    known.programs[hash] = made;
    return made;
}

VariantProgram::VariantProgram(Machine& machine, std::uint32_t language, std::string_view text,
                               std::string_view options, std::string hash)
    : machine_(machine),
      language_(language),
      text_(text),
      options_(options),
      hash_(std::move(hash)),
      by_drivers_(machine.team.members.size()) {}

VariantProgram::Kernel VariantProgram::kernel_on(Member& member, const std::string& name) {
    if (language_ == CL_LANGUAGE_PORTABLE_YOKE) return portable_kernel_on(member, name);
    require(!member.profile().is_engine, CL_BUILD_PROGRAM_FAILURE,
            "the CPU engine takes only portable kernels");
    const auto& [program, failure] = by_drivers_[member.index()].get([&] {
        try {
            return Executable::MemberBuild{language_ == CL_LANGUAGE_DRIVER_BINARY_YOKE
                                               ? member.load_binary(text_, options_)
                                               : member.build(text_, options_)};
        } catch (const ApiError& error) {
            return Executable::MemberBuild{nullptr, error.what()};
        }
    });
    if (!program) throw ApiError(CL_BUILD_PROGRAM_FAILURE, failure);
    return {program->make_kernel({.name = name})};
}

VariantProgram::Kernel VariantProgram::portable_kernel_on(Member& member, const std::string& name) {
    Executable& executable = *portable_.get(
        [this] { return std::make_shared<Executable>(machine_, machine_.build(text_, options_)); });
    const compiler::CompiledProgram& compiled = executable.compiled();
    if (compiled.outcome != compiler::BuildOutcome::built)
        throw ApiError(CL_BUILD_PROGRAM_FAILURE, compiled.log);
    const auto found = std::ranges::find(compiled.kernels, name, &compiler::KernelSignature::name);
    if (found == compiled.kernels.end())
        throw ApiError(CL_INVALID_KERNEL_NAME, "the program has no kernel named " + name);

    const Ref<KernelCode> code = executable.kernel(found - compiled.kernels.begin());
    MemberKernel* kernel = code->kernel_on(member, Variant::whole);
    if (!kernel) throw ApiError(CL_BUILD_PROGRAM_FAILURE, code->failure_on(member));
    return {{code, kernel}, &*found};
}

}  // namespace yoke::runtime
