#include "runtime/members/vendor_member.hpp"

#include "runtime/members/emulator.hpp"
#include "runtime/members/trace/spans.hpp"
#include "runtime/members/vendor_images.hpp"
#include "runtime/members/vendor_lane.hpp"
#include "runtime/support/log.hpp"

namespace yoke::runtime {
namespace {

std::string with_group_waits(const std::string& source) {
    if (source.find("wait_group_events") == source.npos) return source;
    return "#undef wait_group_events\n"
           "#define wait_group_events(...) ((void)(__VA_ARGS__), barrier(CLK_LOCAL_MEM_FENCE | "
           "CLK_GLOBAL_MEM_FENCE))\n" +
           source;
}

class VendorMember final : public Member {
public:
    VendorMember(const VendorDevice& device, MemberOptions options)
        : Member(device.profile, std::move(options)), device_(device) {}

    std::unique_ptr<Lane> make_lane(bool timed) override {
        auto lane = std::make_unique<VendorLane>(*this, device_, context(), clock_,
                                                 timed || emulator_ || trace::is_on());
        if (!emulator_) return lane;
        const std::shared_ptr<Lane> real = std::move(lane);
        return emulator_->make_lane({real, real, real});
    }

    bool shares_host_memory() override {
        if (options().private_memory || !profile().is_cpu()) return false;
        return works_in_place_.get([this] { return probe_in_place(); });
    }

    std::unique_ptr<Allocation> allocate(std::uint64_t size_bytes) override {
        return create_vendor_buffer(device_, context(), size_bytes);
    }

    std::unique_ptr<Allocation> wrap_host(std::byte* data, std::uint64_t size_bytes) override {
        return create_vendor_buffer(device_, context(), size_bytes, data);
    }

    std::unique_ptr<Allocation> allocate_image(const ImageShape& shape) override {
        return images().allocate(shape);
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
        return std::make_unique<VendorProgram>(
            device_, context(), images(), VendorProgram::Form::source,
            device_.lacks_group_waits ? with_group_waits(source) : source, options + mark);
    }

    std::unique_ptr<MemberProgram> load_binary(const std::string& binary,
                                               const std::string& options) override {
        return std::make_unique<VendorProgram>(device_, context(), images(),
                                               VendorProgram::Form::binary, binary, options);
    }

    std::vector<std::byte> device_info(cl_device_info name) const override {
        return query_bytes(device_.api.clGetDeviceInfo, device_.device, name);
    }

private:
    static void CL_CALLBACK log_driver_message(const char* text, const void*, std::size_t,
                                               void* member) {
        log(LogLevel::info, "{}: {}", static_cast<VendorMember*>(member)->name(), text);
    }

    cl_context context() {
        return context_.get([this] {
            const cl_context_properties properties[] = {
                CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(device_.platform), 0};
            cl_int code = CL_SUCCESS;
            cl_context made = device_.api.clCreateContext(properties, 1, &device_.device,
                                                          log_driver_message, this, &code);
            check_vendor(code, "create a context");
            return made;
        });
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

        const std::unique_ptr<Allocation> wrapped = wrap_host(data, size);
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
    Lazy<cl_context> context_;
    Lazy<std::unique_ptr<VendorImages>> images_;
    Lazy<bool> works_in_place_;
    DeviceClock clock_;
    std::unique_ptr<Emulator> emulator_ = make_emulator(options().emulation);
};

}  // namespace

std::unique_ptr<Member> make_vendor_member(const VendorDevice& device, MemberOptions options) {
    return std::make_unique<VendorMember>(device, std::move(options));
}

}  // namespace yoke::runtime
