#include "runtime/members/engine/engine_lane.hpp"

#include <pthread.h>

#include "runtime/members/engine/engine_objects.hpp"
#include "runtime/support/error.hpp"
#include "runtime/support/host_copier.hpp"

namespace yoke::runtime {
namespace {

/// Less work than this is done sooner than other threads could be woken for it.
constexpr std::uint64_t tiny_ns = 25'000;
constexpr std::uint64_t tiny_bytes = 128 << 10;

/// Applications' threads may have far smaller stacks than native code is allowed.
bool has_stack_for_kernels() {
    constexpr std::uintptr_t needed_bytes = 512 << 10;
    thread_local const std::pair<std::uintptr_t, std::size_t> stack = [] {
        pthread_attr_t attributes;
        void* lowest = nullptr;
        std::size_t size = 0;
        if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
            pthread_attr_getstack(&attributes, &lowest, &size);
            pthread_attr_destroy(&attributes);
        }
        return std::pair(reinterpret_cast<std::uintptr_t>(lowest), size);
    }();
    // A fibre's stack lies somewhere else altogether.
    const auto left = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) - stack.first;
    return left >= needed_bytes && left <= stack.second;
}

std::byte* data_of(const Allocation& allocation) {
    return EngineAllocation::of(allocation).bytes().data();
}

std::shared_ptr<HostMemory> owner_of(const Allocation& allocation) {
    return EngineAllocation::of(allocation).owner();
}

void add_value(EngineLaunch& launch, std::span<const std::byte> value) {
    launch.arguments.push_back(
        {.value_offset = static_cast<std::uint32_t>(launch.values.size()), .is_value = true});
    launch.values.insert(launch.values.end(), value.begin(), value.end());
}

void add_argument(EngineLaunch& launch, const BoundArgument& argument) {
    const Allocation* memory = argument.memory;
    if (!argument.value.empty()) {
        add_value(launch, argument.value);
    } else if (memory && memory->image()) {
        const compiler::ImageArgument image{data_of(*memory), memory->image()->layout};
        constexpr std::size_t alignment = alignof(compiler::ImageArgument);
        launch.values.resize((launch.values.size() + alignment - 1) / alignment * alignment);
        add_value(launch, std::as_bytes(std::span(&image, 1)));
    } else {
        launch.arguments.push_back({memory ? data_of(*memory) : nullptr, argument.local_bytes});
    }
}

}  // namespace

std::shared_ptr<Signal> EngineLane::enqueue(const Operation& operation, const Signals& after,
                                            bool wants_signal) {
    for (const auto& earlier : after) {
        if (use_ == Use::beside_others && earlier->status() != CL_COMPLETE)
            thread_.post({[earlier] { earlier->wait(); }});
    }
    const SignalRef signal = wants_signal ? std::make_shared<EngineSignal>() : nullptr;
    std::visit([&](const auto& kind) { start(kind, signal); }, operation);
    if (is_blocking(operation)) finish_member();
    return signal;
}

void EngineLane::finish_member() {
    thread_.wait_for(last_task_);
    require(!thread_.has_failed(), CL_OUT_OF_RESOURCES, "a command failed in the CPU engine");
}

void EngineLane::dispatch(bool is_tiny, auto work, const SignalRef& signal) {
    if ((is_tiny || use_ == Use::transfers) && thread_.run_here_if_idle(work, signal.get())) return;
    raise_to(last_task_, thread_.post({std::move(work), signal}));
}

void EngineLane::start(const operation::Launch& launch, const SignalRef& signal) {
    auto& kernel = static_cast<EngineKernel&>(launch.kernel);
    std::shared_ptr<EngineCode> code = kernel.code_for(*launch.form);
    if (!code->native) throw ApiError(CL_INVALID_PROGRAM_EXECUTABLE, code->failure);
    EngineLaunch prepared{code->native.get(), launch.whole ? *launch.whole : launch.shape};
    prepared.shape.local_size = code->local_size;
    prepared.groups = prepared.shape.groups_of(launch.shape);
    prepared.leaves_a_core = launch.leaves_a_core && !kernel.may_wait_for_groups();
    SmallVector<std::shared_ptr<HostMemory>, 4> owners;
    for (const BoundArgument& argument : launch.arguments) {
        add_argument(prepared, argument);
        const Allocation* memory = argument.memory;
        if (memory && owner_of(*memory)) owners.push_back(owner_of(*memory));
    }

    const std::uint64_t groups = prepared.groups.group_count();
    // Groups that wait for one another would hang on one thread. No more of them than there are
    // threads can count on running at once.
    const bool needs_all_threads =
        kernel.may_wait_for_groups() && groups > 1 && groups <= member().profile().compute_units;
    const auto is_tiny = [groups, needs_all_threads, known = code.get()] {
        const std::uint64_t group_ns = known->group_ns.load(std::memory_order_relaxed);
        return !needs_all_threads && group_ns > 0 && groups <= tiny_ns / group_ns;
    };
    const bool runs_here = is_tiny() && has_stack_for_kernels();
    auto work = [this, groups, is_tiny, code = std::move(code), prepared = std::move(prepared),
                 owners = std::move(owners)] {
        const std::uint64_t busy_ns = runner_.run(prepared, is_tiny() ? 2 * tiny_ns : 0);
        code->group_ns.store(std::max<std::uint64_t>(busy_ns / groups, 1),
                             std::memory_order_relaxed);
    };
    dispatch(runs_here, std::move(work), signal);
}

void EngineLane::start(const operation::Write& write, const SignalRef& signal) {
    const auto& [extent, in_buffer, in_host] = write.block;
    const HostCopy copy{extent, write.host, in_host, data_of(write.target), in_buffer};
    dispatch(
        extent.size_bytes() <= tiny_bytes,
        [copy, owner = owner_of(write.target)] { copy_on_host(copy); }, signal);
}

void EngineLane::start(const operation::Read& read, const SignalRef& signal) {
    const auto& [extent, in_buffer, in_host] = read.block;
    const HostCopy copy{extent, data_of(read.source), in_buffer, read.host, in_host};
    dispatch(
        extent.size_bytes() <= tiny_bytes,
        [copy, owner = owner_of(read.source)] { copy_on_host(copy); }, signal);
}

void EngineLane::start(const operation::Copy& between, const SignalRef& signal) {
    const auto& [extent, in_source, in_target] = between.block;
    const HostCopy copy{extent, data_of(between.source), in_source, data_of(between.target),
                        in_target};
    const std::pair owners{owner_of(between.source), owner_of(between.target)};
    dispatch(
        extent.size_bytes() <= tiny_bytes, [copy, owners] { copy_on_host(copy); }, signal);
}

void EngineLane::start(const operation::Fill& fill, const SignalRef& signal) {
    const std::span target(data_of(fill.target) + fill.range.begin, fill.range.size());
    const SmallVector<std::byte, 16> pattern(fill.pattern.begin(), fill.pattern.end());
    dispatch(
        target.size() <= tiny_bytes,
        [target, pattern, owner = owner_of(fill.target)] { fill_on_host(target, pattern); },
        signal);
}

void EngineLane::start(const operation::FillPixels& fill, const SignalRef& signal) {
    const auto& [extent, layout, format, colour] = fill.pixels;
    auto work = [extent = extent, layout = layout, data = data_of(fill.target),
                 pixel = encode_pixel(format, colour),
                 owner = owner_of(fill.target)] { fill_rows_on_host(data, extent, layout, pixel); };
    dispatch(extent.size_bytes() <= tiny_bytes, std::move(work), signal);
}

void EngineLane::start(const operation::Marker&, const SignalRef& signal) {
    dispatch(
        true, [] {}, signal);
}

}  // namespace yoke::runtime
