#pragma once

#include "include/yoke/variants.h"
#include "runtime/core/context.hpp"
#include "runtime/core/variants/partitioner.hpp"
#include "runtime/core/variants/variant_set.hpp"

namespace yoke::runtime {

/// A `cl_operation_yoke`. To the policies it is a kernel whose work-groups are its tiles, and whose
/// arguments are its operands.
class TiledOperation final : public Object {
public:
    using ApiHandle = cl_operation_yoke;
    static constexpr ObjectKind kind = ObjectKind::operation;
    static constexpr cl_int invalid_code = CL_INVALID_OPERATION;

    /// The arguments are valid.
    TiledOperation(Context& context, const std::string& name,
                   std::span<const cl_operand_yoke> operands,
                   std::span<const cl_variant_yoke> variants);

    Context& context() const { return *context_; }
    const Ref<KernelCode>& code() const { return code_; }
    const Ref<Partitioner>& partitioner() const { return partitioner_; }

private:
    Ref<Context> context_;
    Ref<KernelCode> code_;
    Ref<Partitioner> partitioner_ = std::make_shared<Partitioner>();
};

}  // namespace yoke::runtime
