#pragma once

#include <mutex>
#include <optional>

#include "runtime/members/drivers/driver_program.hpp"
#include "runtime/members/member.hpp"

namespace yoke::runtime {

class VendorImages;

class VendorAllocation : public Allocation {
public:
    VendorAllocation(const VendorDevice& device, cl_mem memory, std::uint64_t size_bytes)
        : device_(device),
          memory_(memory, device.api.clReleaseMemObject),
          size_bytes_(size_bytes) {}

    std::unique_ptr<Allocation> view(scheduler::Range range) override;

    static const VendorAllocation& of(const Allocation& allocation) {
        return static_cast<const VendorAllocation&>(allocation);
    }

    cl_mem handle() const { return memory_.get(); }
    std::uint64_t size_bytes() const { return size_bytes_; }

private:
    const VendorDevice& device_;
    VendorHandle<cl_mem> memory_;
    std::uint64_t size_bytes_;
};

/// `lent` is host memory for the driver to use, or null.
std::unique_ptr<Allocation> create_vendor_buffer(const VendorDevice& device, cl_context context,
                                                 std::uint64_t size_bytes,
                                                 std::byte* lent = nullptr);

/// An image of the driver's. It is a *stand-in* if it should have been made over a buffer and the
/// driver cannot do that; its pixels are then copied from and to the original around each launch.
class VendorImage final : public VendorAllocation {
public:
    struct Original {
        const Allocation* buffer;  ///< Null unless the image is a stand-in.
        std::uint64_t offset_bytes;
    };

    /// `base` is a buffer that was made only for this image to lie over.
    VendorImage(const VendorDevice& device, cl_mem image, const ImageShape& shape,
                std::unique_ptr<Allocation> base = nullptr, Original original = {})
        : VendorAllocation(device, image, shape.span_bytes()),
          base_(std::move(base)),
          original_(original) {
        set_image(shape);
    }

    Original original() const { return original_; }
    const Allocation* base() const { return base_.get(); }

private:
    std::unique_ptr<Allocation> base_;
    Original original_;
};

class VendorKernel final : public MemberKernel {
public:
    VendorKernel(const VendorDevice& device, VendorImages& images, cl_kernel kernel);

    const KernelLimits& limits() const override { return limits_; }

    /// Sets the arguments that differ from last time, and calls `enqueue(cl_kernel)`.
    void launch(std::span<const BoundArgument> arguments, auto&& enqueue) {
        const std::scoped_lock lock(mutex_);
        set_arguments(arguments);
        enqueue(kernel_.get());
    }

private:
    struct SetArgument {
        std::vector<std::byte> value;
        std::uint64_t memory_serial = 0;
        std::uint64_t local_bytes = 0;
        bool is_set = false;
    };

    void set_arguments(std::span<const BoundArgument> arguments);
    cl_int set_argument(cl_uint index, const BoundArgument& argument);

    const VendorApi& api_;
    VendorImages& images_;
    VendorHandle<cl_kernel> kernel_;
    KernelLimits limits_;
    std::mutex mutex_;
    std::vector<SetArgument> set_;
};

class VendorProgram final : public MemberProgram {
public:
    VendorProgram(const VendorDevice& device, VendorImages& images, DriverProgram program)
        : device_(device), images_(images), program_(std::move(program)) {}

    std::unique_ptr<MemberKernel> make_kernel(const compiler::KernelSignature& signature) override;

private:
    const VendorDevice& device_;
    VendorImages& images_;
    DriverProgram program_;
};

}  // namespace yoke::runtime
