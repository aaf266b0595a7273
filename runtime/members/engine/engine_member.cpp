#include "runtime/members/engine/engine_member.hpp"

#include "runtime/members/emulator.hpp"
#include "runtime/members/engine/engine_lane.hpp"
#include "runtime/members/engine/engine_profile.hpp"
#include "runtime/support/error.hpp"

namespace yoke::runtime {
namespace {

/// Code is generated when a kernel is launched, for that launch's local size.
class EngineProgram final : public MemberProgram {
public:
    EngineProgram(EngineSource source, KernelLimits limits)
        : source_(std::make_shared<EngineSource>(std::move(source))), limits_(limits) {}

    std::unique_ptr<MemberKernel> make_kernel(const compiler::KernelSignature& kernel) override {
        return std::make_unique<EngineKernel>(source_, kernel, limits_);
    }

private:
    std::shared_ptr<const EngineSource> source_;
    KernelLimits limits_;
};

class EngineMember final : public Member {
public:
    EngineMember(const MemberOptions& options, NativeCompiler compile)
        : Member(engine_profile(options.threads), options),
          compile_(std::move(compile)),
          runner_(profile().compute_units) {}

    std::unique_ptr<Lane> make_lane(bool) override {
        if (!emulator_) return std::make_unique<EngineLane>(*this, thread_, runner_);
        const bool has_link = options().emulation.link_bytes_per_second > 0;
        const auto lane_on = [&](EngineThread& thread) {
            return std::make_shared<EngineLane>(
                *this, thread, runner_,
                has_link ? EngineLane::Use::beside_others : EngineLane::Use::all);
        };
        const std::shared_ptr<Lane> own = lane_on(thread_);
        if (!has_link) return emulator_->make_lane({own, own, own});
        return emulator_->make_lane({own, lane_on(upload_thread_), lane_on(download_thread_)});
    }

    std::unique_ptr<Lane> make_transfer_lane() override {
        if (options().emulation.link_bytes_per_second > 0) return make_lane(false);
        return std::make_unique<EngineLane>(*this, upload_thread_, runner_,
                                            EngineLane::Use::transfers);
    }

    bool shares_host_memory() override { return !options().private_memory; }

    std::unique_ptr<Allocation> allocate(std::uint64_t size_bytes) override {
        auto memory = std::make_shared<HostMemory>(size_bytes);
        return std::make_unique<EngineAllocation>(std::span(memory->data(), size_bytes), memory);
    }

    std::unique_ptr<Allocation> wrap_host(std::byte* data, std::uint64_t size_bytes) override {
        return std::make_unique<EngineAllocation>(std::span(data, size_bytes), nullptr);
    }

    std::unique_ptr<Allocation> allocate_image(const ImageShape&) override { return nullptr; }

    std::unique_ptr<Allocation> view_as_image(Allocation& whole, std::uint64_t offset_bytes,
                                              const ImageShape& shape) override {
        return std::make_unique<EngineAllocation>(EngineAllocation::of(whole), offset_bytes, shape);
    }

    std::unique_ptr<MemberProgram> build(const std::string& source,
                                         const std::string& options) override {
        return std::make_unique<EngineProgram>(
            EngineSource{compile_, source, options},
            KernelLimits{profile().max_group_items, engine_warp_items});
    }

    std::unique_ptr<MemberProgram> load_binary(const std::string&, const std::string&) override {
        refuse(CL_INVALID_BINARY, "the CPU engine takes no driver's binary");
    }

    std::vector<std::byte> device_info(cl_device_info name) const override {
        return engine_device_info(profile(), name);
    }

private:
    bool has_image_format(const ImageShape& shape, compiler::ImageAccess) override {
        return is_known(shape.format);
    }

    NativeCompiler compile_;
    GroupRunner runner_;
    EngineThread thread_{options().cores_from, options().cores_to};
    std::unique_ptr<Emulator> emulator_ = make_emulator(options().emulation);
    // A link's copies must not queue with the kernels. Threads start on first use.
    EngineThread upload_thread_;
    EngineThread download_thread_;
};

}  // namespace

std::unique_ptr<Member> make_engine_member(const MemberOptions& options, NativeCompiler compile) {
    return std::make_unique<EngineMember>(options, std::move(compile));
}

}  // namespace yoke::runtime
