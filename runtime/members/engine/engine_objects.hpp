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
    /// One thread's time for a group in the latest launch. Zero before the first.
    std::atomic<std::uint64_t> group_ns{0};
};

struct EngineSource {
    NativeCompiler compile;
    std::string text;
    std::string options;
    /// One group can only see another's progress through an atomic or a volatile access.
    bool may_wait_for_groups = text.find("atom") != text.npos || text.find("volatile") != text.npos;
};

class EngineKernel final : public MemberKernel {
public:
    EngineKernel(std::shared_ptr<const EngineSource> source, std::string name, KernelLimits limits)
        : source_(std::move(source)), name_(std::move(name)), limits_(limits) {}

    const KernelLimits& limits() const override { return limits_; }

    bool may_wait_for_groups() const { return source_->may_wait_for_groups; }

    /// Compiles on first use. Throws ApiError, with the compiler's log, if that fails.
    std::shared_ptr<EngineCode> code_for(const operation::Launch& launch);

private:
    std::shared_ptr<const EngineSource> source_;
    std::string name_;
    KernelLimits limits_;
    std::mutex mutex_;
    std::map<compiler::Specialisation, std::shared_ptr<EngineCode>> code_;
};

}  // namespace yoke::runtime
