#include "runtime/core/variants/variant_set.hpp"

#include "runtime/support/error.hpp"
#include "runtime/support/log.hpp"

namespace yoke::runtime {
namespace {

class StandIn final : public MemberKernel {
public:
    const KernelLimits& limits() const override { return limits_; }

private:
    KernelLimits limits_;
};

bool suits(const VariantSet::Description& variant, const Member& member) {
    return (variant.members >> member.index() & 1) != 0;
}

void check_local_size(const scheduler::Triple& local_size, const DeviceProfile& device,
                      const compiler::KernelSignature* signature) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        require(local_size[axis] <= device.max_local_size[axis], CL_INVALID_WORK_ITEM_SIZE,
                "a kernel's local size is above the member's limit");
    }
    require(scheduler::volume(local_size) <= device.max_group_items, CL_INVALID_WORK_GROUP_SIZE,
            "a kernel's work-group is above the member's limit");
    require(!signature || signature->required_local_size == scheduler::Triple{} ||
                signature->required_local_size == local_size,
            CL_INVALID_WORK_GROUP_SIZE, "a kernel's local size is not its reqd_work_group_size");
}

}  // namespace

VariantSet::VariantSet(std::vector<Description> variants, compiler::KernelSummary summary,
                       std::size_t member_count)
    : variants_(std::move(variants)),
      summary_(std::move(summary)),
      builds_(member_count * variants_.size()) {}

const VariantSet::Built& VariantSet::build(Member& member, std::size_t variant) {
    return builds_[member.index() * variants_.size() + variant].get([&] {
        Built built{variant};
        try {
            for (const Kernel& kernel : variants_[variant].kernels) {
                const auto& [code, signature] =
                    built.kernels.emplace_back(kernel.program->kernel_on(member, kernel.name));
                check_local_size(kernel.local_size, member.profile(), signature);
                const std::string_view defect = code->prepare(form_of(kernel));
                if (!defect.empty()) throw ApiError(CL_BUILD_PROGRAM_FAILURE, std::string(defect));
            }
        } catch (const ApiError& error) {
            built.failure =
                fmt::format("variant {} on {}: {}\n", variant, member.name(), error.what());
            log(LogLevel::info, "{}", built.failure);
        }
        return built;
    });
}

const VariantSet::Built* VariantSet::find_for(Member& member, std::size_t first) {
    for (std::size_t variant = first; variant < variants_.size(); ++variant) {
        if (!suits(variants_[variant], member)) continue;
        if (const Built& built = build(member, variant); built.failure.empty()) return &built;
    }
    return nullptr;
}

std::unique_ptr<MemberKernel> VariantSet::stand_in_on(Member& member) {
    if (find_for(member)) return std::make_unique<StandIn>();
    std::string failures;
    for (std::size_t variant = 0; variant < variants_.size(); ++variant) {
        if (suits(variants_[variant], member)) failures += build(member, variant).failure;
    }
    throw ApiError(CL_BUILD_PROGRAM_FAILURE,
                   failures.empty() ? "no variant suits " + member.name() : failures);
}

}  // namespace yoke::runtime
