#include "runtime/core/kernel.hpp"

#include <cstring>

#include "runtime/support/error.hpp"

namespace yoke::runtime {
namespace {

std::uint64_t value_bytes_of(const compiler::ArgumentInfo& argument) {
    if (argument.kind == compiler::ArgumentKind::sampler) return sizeof(compiler::SamplerBits);
    const bool is_sized = argument.kind == compiler::ArgumentKind::value &&
                          argument.size_bytes != unknown_argument_size;
    return is_sized ? argument.size_bytes : 0;
}

}  // namespace

std::uint64_t CapturedArguments::local_bytes() const {
    std::uint64_t total = 0;
    for (const Argument& argument : list) total += argument.local_bytes;
    return total;
}

Kernel::Kernel(Program& program, Ref<KernelCode> code)
    : program_(ref_to(program)), code_(std::move(code)) {
    limits_ = &code_->kernel_on(code_->home(), Variant::whole)->limits();
    constexpr std::uint64_t max_argument_bytes = 1 << 20;
    for (const compiler::ArgumentInfo& argument : signature().arguments) {
        const std::uint64_t size = value_bytes_of(argument);
        require(values_.size() + size <= max_argument_bytes, CL_INVALID_KERNEL_DEFINITION,
                "the kernel's arguments take more than 1 MiB");
        slots_.push_back(
            {static_cast<std::uint32_t>(values_.size()), static_cast<std::uint32_t>(size)});
        values_.resize(values_.size() + size);
    }
    ++program_->attached_kernels;
}

Kernel::~Kernel() {
    --program_->attached_kernels;
}

Ref<Kernel> Kernel::clone() const {
    auto copy = std::make_shared<Kernel>(*program_, code_);
    copy->slots_ = slots_;
    copy->values_ = values_;
    return copy;
}

void Kernel::set_value(std::size_t index, const void* value) {
    std::memcpy(values_.data() + slots_[index].value_offset, value, slots_[index].value_size);
    slots_[index].is_set = true;
}

void Kernel::resize_value(std::size_t index, std::size_t size_bytes) {
    constexpr std::size_t max_value_bytes = 64 << 10;
    require(size_bytes > 0 && size_bytes <= max_value_bytes, CL_INVALID_ARG_SIZE,
            "a value has from 1 byte to 64 KiB");
    Slot& slot = slots_[index];
    if (size_bytes == slot.value_size) return;
    const auto begin = values_.begin() + slot.value_offset;
    values_.insert(values_.erase(begin, begin + slot.value_size), size_bytes, std::byte{});
    const auto size = static_cast<std::uint32_t>(size_bytes);
    for (std::size_t later = index + 1; later < slots_.size(); ++later)
        slots_[later].value_offset += size - slot.value_size;
    slot.value_size = size;
}

void Kernel::set_buffer(std::size_t index, Buffer* buffer) {
    Slot& slot = slots_[index];
    // Programs set the same buffer before every launch.
    if (buffer != slot.address || slot.buffer.expired())
        slot.buffer = buffer ? ref_to(*buffer) : nullptr;
    slot.address = buffer;
    slot.is_set = true;
}

void Kernel::set_local(std::size_t index, std::uint64_t size_bytes) {
    // Far beyond any device, and small enough that a sum cannot wrap.
    constexpr std::uint64_t absurd_bytes = std::uint64_t{1} << 40;
    slots_[index].local_bytes = std::min(size_bytes, absurd_bytes);
    slots_[index].is_set = true;
}

std::uint64_t Kernel::local_memory_bytes() const {
    std::uint64_t total = limits_->local_memory_bytes;
    for (const Slot& slot : slots_) total += slot.local_bytes;
    return total;
}

CapturedArguments Kernel::capture() const {
    CapturedArguments captured;
    captured.values.assign(values_.begin(), values_.end());
    captured.list.resize(slots_.size());
    auto* next = captured.list.data();
    for (const Slot& slot : slots_) {
        require(slot.is_set, CL_INVALID_KERNEL_ARGS, "an argument has not been set");
        CapturedArguments::Argument& argument = *next++;
        argument.value_offset = slot.value_offset;
        argument.value_size = slot.value_size;
        argument.local_bytes = slot.local_bytes;
        if (slot.address) argument.buffer = slot.buffer.lock();
        require(!slot.address || argument.buffer, CL_INVALID_KERNEL_ARGS,
                "an argument's buffer has been released");
    }
    return captured;
}

}  // namespace yoke::runtime
