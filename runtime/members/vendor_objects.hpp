#pragma once

#include <mutex>
#include <optional>

#include "runtime/members/member.hpp"
#include "runtime/members/vendor_driver.hpp"

namespace yoke::runtime {

class VendorAllocation final : public Allocation {
public:
    VendorAllocation(const VendorDevice& device, cl_mem memory, std::uint64_t size_bytes)
        : device_(device),
          memory_(memory, device.api.clReleaseMemObject),
          size_bytes_(size_bytes) {}

    std::unique_ptr<Allocation> view(scheduler::Range range) override;

    static cl_mem handle_of(const Allocation& allocation) {
        return static_cast<const VendorAllocation&>(allocation).memory_.get();
    }

private:
    const VendorDevice& device_;
    VendorHandle<cl_mem> memory_;
    std::uint64_t size_bytes_;
};

class VendorKernel final : public MemberKernel {
public:
    VendorKernel(const VendorDevice& device, cl_kernel kernel);

    const KernelLimits& limits() const override { return limits_; }

    /// Sets the arguments that differ from last time, and returns `enqueue(cl_kernel)`.
    cl_int launch(std::span<const BoundArgument> arguments, auto&& enqueue) {
        const std::scoped_lock lock(mutex_);
        set_arguments(arguments);
        return enqueue(kernel_.get());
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
    VendorHandle<cl_kernel> kernel_;
    KernelLimits limits_;
    std::mutex mutex_;
    std::vector<SetArgument> set_;
};

class VendorProgram final : public MemberProgram {
public:
    VendorProgram(const VendorDevice& device, cl_context context, const std::string& source,
                  const std::string& options);

    std::unique_ptr<MemberKernel> make_kernel(const compiler::KernelSignature& signature) override;

private:
    const VendorDevice& device_;
    VendorHandle<cl_program> program_;
};

}  // namespace yoke::runtime
