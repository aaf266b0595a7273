#pragma once

#include "runtime/core/machine.hpp"
#include "runtime/core/object.hpp"

namespace yoke::runtime {

class KernelCode;
class VariantSet;

/// Which of a program's two sources a member builds.
enum class Variant : std::uint8_t { whole, split };

/// A built program. Members build it when they first need it. Any thread may use it.
class Executable : public std::enable_shared_from_this<Executable> {
public:
    /// With `variants` it is an operation: `compiled` has one signature, and no source to build.
    Executable(Machine& machine, compiler::CompiledProgram compiled,
               Ref<VariantSet> variants = nullptr);
    ~Executable();

    Machine& machine() const { return machine_; }
    const compiler::CompiledProgram& compiled() const { return compiled_; }

    VariantSet* variants() const { return variants_.get(); }

    /// The result keeps the executable alive. `index` is into compiled().kernels.
    Ref<KernelCode> kernel(std::size_t index);

    struct MemberBuild {
        std::unique_ptr<MemberProgram> program;  ///< Null if the build failed.
        std::string failure;
    };
    const MemberBuild& build_on(Member& member, Variant variant);

private:
    Machine& machine_;
    compiler::CompiledProgram compiled_;
    Ref<VariantSet> variants_;
    std::vector<std::array<Lazy<MemberBuild>, 2>> builds_;  ///< By member index and variant.
    std::vector<Lazy<std::unique_ptr<KernelCode>>> kernels_;
};

}  // namespace yoke::runtime
