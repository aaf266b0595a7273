#pragma once

#include "runtime/core/executable.hpp"

namespace yoke::runtime {

/// Some text that variants take their kernels from. A member builds it when it first needs it, once
/// for all the operations that have that text. Any thread may use it.
class VariantProgram {
public:
    /// A kernel as one member built it.
    struct Kernel {
        std::shared_ptr<MemberKernel> code;
        const compiler::KernelSignature* signature = nullptr;  ///< Unknown unless it is portable.
    };

    static Ref<VariantProgram> find_or_make(Machine& machine, std::uint32_t language,
                                            std::string_view text, std::string_view options);

    VariantProgram(Machine& machine, std::uint32_t language, std::string_view text,
                   std::string_view options, std::string hash);

    const std::string& hash() const { return hash_; }

    /// May take seconds, and throws ApiError with the build log. The result needs this object.
    Kernel kernel_on(Member& member, const std::string& name);

private:
    Kernel portable_kernel_on(Member& member, const std::string& name);

    Machine& machine_;
    std::uint32_t language_;
    std::string text_;
    std::string options_;
    std::string hash_;
    Lazy<Ref<Executable>> portable_;
    std::vector<Lazy<Executable::MemberBuild>> by_drivers_;  ///< By member index.
};

}  // namespace yoke::runtime
