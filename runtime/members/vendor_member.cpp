#include "runtime/members/vendor_member.hpp"

#include "runtime/members/drivers/driver_builder.hpp"
#include "runtime/members/emulator.hpp"
#include "runtime/members/trace/spans.hpp"
#include "runtime/members/vendor_images.hpp"
#include "runtime/members/vendor_lane.hpp"
#include "runtime/support/log.hpp"

namespace yoke::runtime {
namespace {

class VendorMember final : public Member {
public:
    VendorMember(const VendorDevice& device, MemberOptions options, const compiler::Cache& cache)
        : Member(device.profile, std::move(options)), device_(device), builder_(device_, cache) {}

    std::unique_ptr<Lane> make_lane(bool timed) override {
        auto lane = unless_lost([&] {
            return std::make_unique<VendorLane>(*this, device_, context(), clock_,
                                                timed || emulator_ || trace::is_on());
        });
        if (!emulator_) return lane;
        const std::shared_ptr<Lane> real = std::move(lane);
        return emulator_->make_lane({real, real, real});
    }

    bool shares_host_memory() override {
        if (options().private_memory || !profile().is_coherent) return false;
        return works_in_place_.get([this] {
            try {
                return probe_in_place();
            } catch (const ApiError& error) {
                log(LogLevel::info, "{} gets copies of its own: {}", name(), error.what());
                return false;
            }
        });
    }

    std::unique_ptr<Allocation> allocate(std::uint64_t size_bytes) override {
        return unless_lost([&] { return create_vendor_buffer(device_, context(), size_bytes); });
    }

    std::unique_ptr<Allocation> wrap_host(std::byte* data, std::uint64_t size_bytes) override {
        return unless_lost(
            [&] { return create_vendor_buffer(device_, context(), size_bytes, data); });
    }

    std::unique_ptr<Allocation> allocate_image(const ImageShape& shape) override {
        return unless_lost([&] { return images().allocate(shape); });
    }

    std::unique_ptr<Allocation> view_as_image(Allocation& whole, std::uint64_t offset_bytes,
                                              const ImageShape& shape) override {
        return images().view(whole, offset_bytes, shape);
    }

    std::unique_ptr<MemberProgram> build(const std::string& source,
                                         const std::string& options) override {
        // PoCL tells kernels apart by their source and options.
        const bool needs_own = profile().kernels_must_not_overlap && index() > 0;
        const std::string mark = needs_own ? fmt::format(" -D__yoke_member={}", index()) : "";
        return unless_lost([&] {
            return std::make_unique<VendorProgram>(
                device_, images(), builder_.build(context(), source, options + mark));
        });
    }

    std::unique_ptr<MemberProgram> load_binary(const std::string& binary,
                                               const std::string& options) override {
        return std::make_unique<VendorProgram>(
            device_, images(),
            DriverProgram(device_, context(), ProgramForm::binary, binary, options));
    }

    compiler::CompiledProgram describe(const std::string& source,
                                       const std::string& options) override {
        return builder_.describe(context(), source, options);
    }

    std::vector<std::byte> device_info(cl_device_info name) const override {
        std::vector<std::byte> answer =
            query_bytes(device_.api.clGetDeviceInfo, device_.device, name);
        // OpenCL 1.1 does not know these, and zero says that the feature is absent.
        if (answer.empty() &&
            (name == CL_DEVICE_PRINTF_BUFFER_SIZE || name == CL_DEVICE_DOUBLE_FP_CONFIG)) {
            answer.resize(sizeof(cl_ulong));
        }
        return answer;
    }

private:
    /// Any call may be the first to meet a member that has gone.
    template <class Make>
    std::invoke_result_t<Make> unless_lost(const Make& make) {
        health().require();
        try {
            return make();
        } catch (const ApiError& error) {
            if (error.code() != CL_BUILD_PROGRAM_FAILURE)
                health().examine_after(error.code(), error.what());
            throw;
        }
    }

    static void CL_CALLBACK log_driver_message(const char* text, const void*, std::size_t,
                                               void* member) {
        log(LogLevel::info, "{}: {}", static_cast<VendorMember*>(member)->name(), text);
    }

    cl_context context() {
        return context_.get([this] { return create_context(device_, log_driver_message, this); });
    }

    VendorImages& images() {
        return *images_.get([this] { return std::make_unique<VendorImages>(device_, context()); });
    }

    bool has_image_format(const ImageShape& shape, compiler::ImageAccess access) override {
        return is_known(shape.format) && images().has_format(shape.type, shape.format, access);
    }

    /// OpenCL lets a driver keep a copy of wrapped memory, so see whether changes pass both ways
    /// without a map, at the least alignment that buffers will have.
    bool probe_in_place() {
        const std::uint64_t size = profile().alignment_bytes;
        std::vector<std::byte> space(4 * size);
        const std::uint64_t to_even_multiple =
            -reinterpret_cast<std::uintptr_t>(space.data()) % (2 * size);
        std::byte* data = space.data() + to_even_multiple + size;

        // A GPU's driver may also copy memory whose size is not whole cache lines.
        const auto wrapped = wrap_host(data, profile().is_cpu() ? size : size - 1);
        const std::unique_ptr<Lane> lane = make_lane(false);
        const auto copy_is_seen = [&](std::byte value) {
            data[0] = value;
            lane->submit(operation::Copy{*wrapped, *wrapped, scheduler::Block::linear({0, 1}, 1)});
            lane->finish();
            return data[1] == value;
        };
        return copy_is_seen(std::byte{1}) && copy_is_seen(std::byte{2});
    }

    VendorDevice device_;
    DriverBuilder builder_;
    Lazy<cl_context> context_;
    Lazy<std::unique_ptr<VendorImages>> images_;
    Lazy<bool> works_in_place_;
    DeviceClock clock_;
    std::unique_ptr<Emulator> emulator_ = make_emulator(options().emulation);
};

}  // namespace

std::unique_ptr<Member> make_vendor_member(const VendorDevice& device, MemberOptions options,
                                           const compiler::Cache& cache) {
    return std::make_unique<VendorMember>(device, std::move(options), cache);
}

}  // namespace yoke::runtime
