#pragma once

#include "runtime/core/buffer.hpp"
#include "runtime/core/kernel_code.hpp"
#include "runtime/core/program.hpp"

namespace yoke::runtime {

/// A kernel's arguments as they stood when a launch was enqueued.
struct CapturedArguments {
    struct Argument {
        std::uint32_t value_offset = 0;
        std::uint32_t value_size = 0;
        Ref<Buffer> buffer;
        std::uint64_t local_bytes = 0;
    };

    /// Empty for a pointer or an image.
    std::span<const std::byte> value_of(const Argument& argument) const {
        return {values.data() + argument.value_offset, argument.value_size};
    }
    std::uint64_t local_bytes() const;

    SmallVector<Argument, 12> list;
    SmallVector<std::byte, 128> values;
};

/// As OpenCL requires, no other thread may use a kernel while one sets its arguments.
class Kernel final : public Object {
public:
    using ApiHandle = cl_kernel;
    static constexpr ObjectKind kind = ObjectKind::kernel;
    static constexpr cl_int invalid_code = CL_INVALID_KERNEL;

    /// Throws ApiError if no member can make the kernel.
    Kernel(Program& program, Ref<KernelCode> code);
    ~Kernel() override;

    /// A new kernel with the same arguments.
    Ref<Kernel> clone() const;

    Program& program() const { return *program_; }
    Context& context() const { return program_->context(); }
    const Ref<KernelCode>& code() const { return code_; }
    const compiler::KernelSignature& signature() const { return code_->signature(); }

    /// On its home member, which is what the application is told.
    const KernelLimits& limits() const { return *limits_; }

    /// The argument must be of the matching kind, and a value of its size. A sampler's value is its
    /// SamplerBits, and an image is a buffer.
    void set_value(std::size_t index, const void* value);
    /// For a value whose size only the driver knows, which judges it at launch. Throws ApiError.
    void resize_value(std::size_t index, std::size_t size_bytes);
    void set_buffer(std::size_t index, Buffer* buffer);
    void set_local(std::size_t index, std::uint64_t size_bytes);

    /// The kernel's own, and that of the arguments set so far.
    std::uint64_t local_memory_bytes() const;

    /// Throws ApiError if an argument is not set, or its buffer has been released.
    CapturedArguments capture() const;

private:
    struct Slot {
        std::uint32_t value_offset = 0;
        std::uint32_t value_size = 0;
        std::weak_ptr<Buffer> buffer;  ///< A kernel must not keep a released buffer's memory.
        std::uint64_t local_bytes = 0;
        const Buffer* address = nullptr;  ///< Of that buffer, only to compare.
        bool is_set = false;
    };

    Ref<Program> program_;
    Ref<KernelCode> code_;
    const KernelLimits* limits_ = nullptr;

    std::vector<Slot> slots_;
    std::vector<std::byte> values_;
};

}  // namespace yoke::runtime
