#include "runtime/core/executable.hpp"

#include "runtime/core/kernel_code.hpp"
#include "runtime/support/error.hpp"

namespace yoke::runtime {

Executable::Executable(Machine& machine, compiler::CompiledProgram compiled,
                       Ref<VariantSet> variants)
    : machine_(machine),
      compiled_(std::move(compiled)),
      variants_(std::move(variants)),
      builds_(machine.team.members.size()),
      kernels_(compiled_.kernels.size()) {}

Executable::~Executable() = default;

Ref<KernelCode> Executable::kernel(std::size_t index) {
    const auto make = [&] { return std::make_unique<KernelCode>(*this, compiled_.kernels[index]); };
    return {shared_from_this(), kernels_[index].get(make).get()};
}

const Executable::MemberBuild& Executable::build_on(Member& member, Variant variant) {
    return builds_[member.index()][static_cast<std::size_t>(variant)].get([&]() -> MemberBuild {
        const std::string& source =
            variant == Variant::whole ? compiled_.whole_source : compiled_.split_source;
        try {
            return {member.build(source, compiled_.member_options), {}};
        } catch (const ApiError& error) {
            log(LogLevel::info, "{}", error.what());
            return {nullptr, error.what()};
        }
    });
}

}  // namespace yoke::runtime
