#include "runtime/members/engine/engine_objects.hpp"

#include <fmt/core.h>

#include "runtime/support/error.hpp"
#include "runtime/support/log.hpp"

namespace yoke::runtime {
namespace {

bool are_distinct(std::span<const BoundArgument> arguments) {
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        if (!arguments[i].memory) continue;
        const std::span<std::byte> a = EngineAllocation::of(*arguments[i].memory).bytes();
        for (const BoundArgument& earlier : arguments.first(i)) {
            if (!earlier.memory) continue;
            const std::span<std::byte> b = EngineAllocation::of(*earlier.memory).bytes();
            if (a.data() < b.data() + b.size() && b.data() < a.data() + a.size()) return false;
        }
    }
    return true;
}

bool has_small_ids(const scheduler::LaunchShape& shape) {
    constexpr std::uint64_t limit = std::uint64_t{1} << 31;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (shape.global_offset[axis] + shape.global_size[axis] >= limit) return false;
    }
    return true;
}

}  // namespace

std::shared_ptr<EngineCode> EngineKernel::code_for(const operation::Launch& launch) {
    const compiler::Specialisation wanted{launch.shape.local_size, are_distinct(launch.arguments),
                                          has_small_ids(launch.shape)};
    const std::scoped_lock lock(mutex_);
    std::shared_ptr<EngineCode>& code = code_[wanted];
    if (!code) {
        compiler::NativeBuild build =
            source_->compile(source_->text, source_->options, name_, wanted);
        code = std::make_shared<EngineCode>();
        code->native = std::move(build.kernel);
        if (!code->native) {
            code->failure = fmt::format("the CPU engine cannot compile {}: {}", name_, build.log);
            log(LogLevel::error, "{}", code->failure);
        }
    }
    if (!code->native) throw ApiError(CL_INVALID_PROGRAM_EXECUTABLE, code->failure);
    return code;
}

}  // namespace yoke::runtime
