#pragma once

#include <functional>
#include <map>

#include "compiler/native/native_kernel.hpp"
#include "runtime/members/member.hpp"
#include "runtime/support/host_memory.hpp"

namespace yoke::runtime {

/// Generates one kernel's native code, or fetches it from the cache. Any thread may call it.
using NativeCompiler =
    std::function<compiler::NativeBuild(const std::string& source, const std::string& options,
                                        const std::string& kernel_name, compiler::Specialisation)>;

class EngineAllocation final : public Allocation {
public:
    /// `owner` is null for memory that is only lent.
    EngineAllocation(std::span<std::byte> bytes, std::shared_ptr<HostMemory> owner)
        : bytes_(bytes), owner_(std::move(owner)) {}
    EngineAllocation(const EngineAllocation& whole, std::uint64_t offset_bytes,
                     const ImageShape& shape)
        : EngineAllocation(whole.bytes_.subspan(offset_bytes, shape.span_bytes()), whole.owner_) {
        set_image(shape);
    }

    std::unique_ptr<Allocation> view(scheduler::Range range) override {
        return std::make_unique<EngineAllocation>(bytes_.subspan(range.begin, range.size()),
                                                  owner_);
    }

    static const EngineAllocation& of(const Allocation& allocation) {
        return static_cast<const EngineAllocation&>(allocation);
    }

    std::span<std::byte> bytes() const { return bytes_; }
    const std::shared_ptr<HostMemory>& owner() const { return owner_; }

private:
    std::span<std::byte> bytes_;
    std::shared_ptr<HostMemory> owner_;
};

/// One specialisation of a kernel, and how quick it has been.
struct EngineCode {
    std::shared_ptr<const compiler::NativeKernel> native;  ///< Null if it would not compile.
    std::string failure;
    scheduler::Triple local_size{};  ///< What it was compiled for, which may not be the launch's.
    /// One thread's time for a group in the latest launch. Zero before the first.
    std::atomic<std::uint64_t> group_ns{0};
};

struct EngineSource {
    NativeCompiler compile;
    std::string text;
    std::string options;
};

class EngineKernel final : public MemberKernel {
public:
    EngineKernel(std::shared_ptr<const EngineSource> source,
                 const compiler::KernelSignature& signature, KernelLimits limits);

    const KernelLimits& limits() const override { return limits_; }

    std::string_view defect() const override { return defect_; }

    bool is_specialised() const override { return true; }
    Preparation claim_preparation(const compiler::Specialisation& form) override;
    std::string_view prepare(const compiler::Specialisation& form) override {
        return code_for(form)->failure;
    }

    bool may_wait_for_groups() const { return may_wait_for_groups_; }

    /// Compiles on first use.
    const std::shared_ptr<EngineCode>& code_for(const compiler::Specialisation& form);

private:
    using Slot = Lazy<std::shared_ptr<EngineCode>>;

    Slot& slot_for(const compiler::Specialisation& form);
    std::shared_ptr<EngineCode> compile(const compiler::Specialisation& form);

    std::shared_ptr<const EngineSource> source_;
    std::string name_;
    KernelLimits limits_;
    bool may_wait_for_groups_;
    std::string defect_;
    std::atomic<bool> is_blind_to_groups_{false};  ///< Known once it has been compiled.
    std::mutex mutex_;
    std::map<compiler::Specialisation, Slot> code_;
};

}  // namespace yoke::runtime
