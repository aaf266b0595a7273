#include "runtime/members/engine/engine_objects.hpp"

#include <fmt/core.h>

namespace yoke::runtime {
namespace {

compiler::Specialisation trial_form(const compiler::KernelSignature& signature) {
    compiler::Specialisation form;
    if (signature.required_local_size[0] != 0) form.local_size = signature.required_local_size;
    for (const compiler::ArgumentInfo& argument : signature.arguments) {
        if (argument.kind == compiler::ArgumentKind::image) {
            form.image_formats.push_back({CL_RGBA, CL_FLOAT});
        } else if (argument.kind == compiler::ArgumentKind::sampler) {
            form.samplers.push_back(compiler::sampler::filter_nearest);
        }
    }
    return form;
}

}  // namespace

EngineKernel::EngineKernel(std::shared_ptr<const EngineSource> source,
                           const compiler::KernelSignature& signature, KernelLimits limits)
    : source_(std::move(source)),
      name_(signature.name),
      limits_(limits),
      may_wait_for_groups_(signature.may_wait_for_groups) {
    limits_.local_memory_bytes = signature.local_memory_bytes;
    // Only a trial tells, since the doubtful code may be dead.
    if (signature.may_defeat_engine) defect_ = code_for(trial_form(signature))->failure;
}

EngineKernel::Slot& EngineKernel::slot_for(const compiler::Specialisation& form) {
    const std::scoped_lock lock(mutex_);
    return code_[form];
}

Preparation EngineKernel::claim_preparation(const compiler::Specialisation& form) {
    Slot& slot = slot_for(form);
    if (const auto* code = slot.peek()) {
        return (*code)->native ? Preparation::ready : Preparation::failed;
    }
    return slot.claim_request() ? Preparation::claimed : Preparation::under_way;
}

const std::shared_ptr<EngineCode>& EngineKernel::code_for(const compiler::Specialisation& form) {
    return slot_for(form).get([&] {
        // Programs that tune themselves try every local size, and one version can serve them all.
        constexpr std::uint64_t common_size = 32;
        const auto& [x, y, z] = form.local_size;
        if (!is_blind_to_groups_ || y * z != 1 || x == common_size || x % common_size != 0)
            return compile(form);
        compiler::Specialisation common = form;
        common.local_size[0] = common_size;
        return code_for(common);
    });
}

std::shared_ptr<EngineCode> EngineKernel::compile(const compiler::Specialisation& form) {
    compiler::NativeBuild build = source_->compile(source_->text, source_->options, name_, form);
    auto code = std::make_shared<EngineCode>();
    code->native = std::move(build.kernel);
    code->local_size = form.local_size;
    if (!code->native) {
        code->failure = fmt::format("the CPU engine cannot compile {}: {}", name_, build.log);
    } else if (code->native->grouping().is_blind) {
        is_blind_to_groups_ = true;
    }
    return code;
}

}  // namespace yoke::runtime
