#include "runtime/core/windowed_call.hpp"

#include "runtime/core/launch_form.hpp"
#include "runtime/support/error.hpp"

namespace yoke::runtime {

using compiler::ArgumentKind;
using compiler::WindowArgument;

WindowedCall::WindowedCall(const Launch& launch, const ShareSubmitter& submitter, Member& member,
                           MemberKernel& kernel, bool takes_share, const Execution& execution)
    : launch_(launch),
      kernel_(kernel),
      takes_share_(takes_share),
      form_(form_of(launch)),
      arguments_(submitter.arguments_on(member, execution, false)) {
    for (std::size_t index = 0; index < arguments_.size(); ++index) {
        const ArgumentKind kind = launch.code->signature().arguments[index].kind;
        if (kind != ArgumentKind::global_pointer && kind != ArgumentKind::constant_pointer)
            continue;
        windows_[index] = WindowArgument::linear(0, 0);
        const Buffer* buffer = launch.arguments.list[index].buffer.get();
        if (!buffer || buffer->storage().window_on(member).empty()) continue;
        Allocation& window = buffer->storage().allocation_on(member, execution);
        arguments_[index].memory = &window;
        windows_[index] = WindowArgument::linear(window.origin(), buffer->range().begin);
    }
}

void WindowedCall::bind_to_slot(std::size_t argument, Allocation& slot,
                                const scheduler::SlotWindow& window, bool is_pitched) {
    const std::uint64_t offset = launch_.arguments.list[argument].buffer->range().begin;
    const auto origin = static_cast<std::uint64_t>(window.origin);
    arguments_[argument].memory = &slot;
    if (!is_pitched) {
        windows_[argument] = WindowArgument::linear(origin, offset);
        return;
    }
    // Only the two offsets' difference counts, and the window's may not be negative.
    const std::uint64_t shift = window.origin < 0 ? -(origin & -compiler::max_access_alignment) : 0;
    const std::optional<WindowArgument> pitched = WindowArgument::pitched(
        {origin + shift, window.width_bytes, window.pitch_bytes, window.rows}, offset + shift);
    require(pitched.has_value(), CL_OUT_OF_RESOURCES, "a window has too many rows for a kernel");
    windows_[argument] = *pitched;
}

operation::Launch WindowedCall::operation_for(const scheduler::GroupBox& groups) {
    arguments_.resize(launch_.arguments.list.size());
    share_ = share_argument_of(launch_.shape, groups);
    if (takes_share_) arguments_.push_back({std::as_bytes(std::span(&share_, 1))});
    for (const auto& [index, window] : windows_) arguments_.push_back({window.bytes()});
    return {.kernel = kernel_,
            .arguments = arguments_,
            .shape = launch_.shape.part(groups),
            .takes_images = launch_.code->takes_images(),
            .form = &form_};
}

}  // namespace yoke::runtime
