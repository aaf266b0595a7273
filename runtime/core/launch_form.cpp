#include "runtime/core/launch_form.hpp"

#include "runtime/members/sampler_state.hpp"
#include "runtime/members/trace/spans.hpp"
#include "runtime/support/worker_pool.hpp"

namespace yoke::runtime {
namespace {

bool has_distinct_buffers(const CapturedArguments& arguments) {
    for (const auto* one = arguments.list.begin(); one != arguments.list.end(); ++one) {
        if (!one->buffer) continue;
        const auto overlaps = [one](const CapturedArguments::Argument& other) {
            return other.buffer && may_overlap(*one->buffer, *other.buffer);
        };
        if (std::any_of(arguments.list.begin(), one, overlaps)) return false;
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

void add_images(compiler::Specialisation& form, const Launch& launch) {
    const auto* declared = launch.code->signature().arguments.data();
    for (const auto& argument : launch.arguments.list) {
        const compiler::ArgumentKind kind = declared++->kind;
        if (kind == compiler::ArgumentKind::image) {
            form.image_formats.push_back(argument.buffer->image()->format);
        } else if (kind == compiler::ArgumentKind::sampler) {
            form.samplers.push_back(sampler_bits_of(launch.arguments.value_of(argument)));
        }
    }
}

}  // namespace

/// Two storages can share bytes only if the program lent them the same memory.
bool may_overlap(const Buffer& a, const Buffer& b) {
    if (&a.storage() == &b.storage()) {
        return a.range().begin < b.range().end && b.range().begin < a.range().end;
    }
    if (!a.storage().has_user_memory() || !b.storage().has_user_memory()) return false;
    const std::byte* first = a.storage().host_copy() + a.range().begin;
    const std::byte* second = b.storage().host_copy() + b.range().begin;
    return first < second + b.size_bytes() && second < first + a.size_bytes();
}

compiler::Specialisation form_of(const Launch& launch) {
    compiler::Specialisation form{launch.shape.local_size, has_distinct_buffers(launch.arguments),
                                  has_small_ids(launch.shape)};
    if (launch.code->takes_images()) add_images(form, launch);
    return form;
}

std::optional<bool> has_code_on(Member& member, const Launch& launch, Variant variant, bool waits) {
    if (!waits && !launch.code->is_ready_on(member, variant)) return std::nullopt;
    std::optional<trace::HostSpan> span;
    if (waits) span.emplace(trace::HostWork::build, launch.code->signature().name);
    MemberKernel* kernel = launch.code->kernel_on(member, variant);
    if (!kernel || !kernel->is_specialised()) return kernel != nullptr;

    compiler::Specialisation form = form_of(launch);
    if (waits) return kernel->prepare(form).empty();
    const Preparation state = kernel->claim_preparation(form);
    if (state == Preparation::claimed) {
        builders().post(
            [kernel, form = std::move(form), alive = launch.code] { kernel->prepare(form); });
    }
    if (state == Preparation::claimed || state == Preparation::under_way) return std::nullopt;
    return state == Preparation::ready;
}

}  // namespace yoke::runtime
