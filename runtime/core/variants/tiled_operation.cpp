#include "runtime/core/variants/tiled_operation.hpp"

#include <fmt/format.h>

namespace yoke::runtime {
namespace {

using compiler::StoredType;

VariantSet::Description description_of(Machine& machine, const cl_variant_yoke& variant) {
    VariantSet::Description description{variant.members};
    for (const cl_variant_kernel_yoke& kernel : std::span(variant.kernels, variant.kernel_count)) {
        const auto& [x, y, z] = kernel.local_size;
        description.kernels.push_back(
            {VariantProgram::find_or_make(machine, kernel.language,
                                          {kernel.text, kernel.text_bytes},
                                          kernel.options ? kernel.options : ""),
             kernel.name,
             {x, y, z}});
    }
    return description;
}

/// What `auto` knows the operation by, in place of a kernel's source.
std::string identity_of(std::span<const VariantSet::Description> variants) {
    std::string identity;
    for (const auto& [members, kernels] : variants) {
        identity += fmt::format("\n{}", members);
        for (const auto& [program, name, local_size] : kernels)
            identity += fmt::format(" {} {} {}", program->hash(), name, fmt::join(local_size, ","));
    }
    return identity;
}

StoredType stored_type_of(const cl_operand_yoke& operand) {
    switch (operand.float_bytes) {
        case 2: return StoredType::half;
        case 4: return StoredType::single_precision;
        case 8: return StoredType::double_precision;
        default: return StoredType::other;
    }
}

}  // namespace

TiledOperation::TiledOperation(Context& context, const std::string& name,
                               std::span<const cl_operand_yoke> operands,
                               std::span<const cl_variant_yoke> variants)
    : context_(ref_to(context)) {
    Machine& machine = context.machine();
    compiler::KernelSignature signature{.name = name, .may_wait_for_groups = false};
    compiler::KernelSummary summary;
    for (const cl_operand_yoke& operand : operands) {
        signature.arguments.push_back({.name = operand.name,
                                       .kind = compiler::ArgumentKind::global_pointer,
                                       .is_const = operand.is_written == CL_FALSE});
        summary.stored_types.push_back(stored_type_of(operand));
    }
    std::vector<VariantSet::Description> descriptions;
    for (const cl_variant_yoke& variant : variants)
        descriptions.push_back(description_of(machine, variant));

    compiler::CompiledProgram program{.outcome = compiler::BuildOutcome::built,
                                      .kernels = {std::move(signature)},
                                      .whole_source = identity_of(descriptions)};
    auto set = std::make_shared<VariantSet>(std::move(descriptions), std::move(summary),
                                            machine.team.members.size());
    code_ = std::make_shared<Executable>(machine, std::move(program), std::move(set))->kernel(0);
}

}  // namespace yoke::runtime
