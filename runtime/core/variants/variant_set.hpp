#pragma once

#include "runtime/core/variants/variant_program.hpp"

namespace yoke::runtime {

/// An operation's variants, and the members' builds of them. Any thread may use it.
class VariantSet {
public:
    struct Kernel {
        Ref<VariantProgram> program;
        std::string name;
        scheduler::Triple local_size{1, 1, 1};
    };

    struct Description {
        std::uint64_t members = 0;  ///< A bit for each that it suits.
        std::vector<Kernel> kernels;
    };

    struct Built {
        std::size_t variant = 0;
        std::vector<VariantProgram::Kernel> kernels;
        std::string failure;  ///< Empty if it can run.
    };

    /// `summary` says what is known of every call.
    VariantSet(std::vector<Description> variants, compiler::KernelSummary summary,
               std::size_t member_count);

    const std::vector<Description>& descriptions() const { return variants_; }
    const compiler::KernelSummary& summary() const { return summary_; }

    /// The first variant from `first` on that the member can run, or null. It may take seconds.
    const Built* find_for(Member& member, std::size_t first = 0);

    /// What stands for the operation among a member's kernels. Throws ApiError with the build logs
    /// if the member can run no variant.
    std::unique_ptr<MemberKernel> stand_in_on(Member& member);

    /// The form of launch that the engine compiles a variant's kernel for.
    static compiler::Specialisation form_of(const Kernel& kernel) {
        return {kernel.local_size, false, true};
    }

private:
    const Built& build(Member& member, std::size_t variant);

    std::vector<Description> variants_;
    compiler::KernelSummary summary_;
    std::vector<Lazy<Built>> builds_;  ///< By member index, and within that by variant.
};

}  // namespace yoke::runtime
