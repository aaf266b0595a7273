#include "runtime/members/drivers/self_test.hpp"

#include <fmt/core.h>

#include <bit>
#include <numeric>
#include <optional>

#include "runtime/members/drivers/driver_program.hpp"
#include "runtime/support/clock.hpp"

namespace yoke::runtime {
namespace {

const char* const source =
#include "self_test.cl.inc"
    ;

std::uint64_t duration_ns(const auto& work) {
    const std::uint64_t start_ns = host_time_ns();
    work();
    return std::max<std::uint64_t>(host_time_ns() - start_ns, 1);
}

/// After one run to warm up. It stops early on a slow device.
std::uint64_t median_ns(std::size_t runs, const auto& work) {
    constexpr std::uint64_t budget_ns = 500'000'000;
    work();
    std::vector<std::uint64_t> times;
    for (std::uint64_t total_ns = 0; times.size() < runs && total_ns < budget_ns;)
        total_ns += times.emplace_back(duration_ns(work));
    std::ranges::sort(times);
    return times[times.size() / 2];
}

class Trial {
public:
    explicit Trial(const VendorDevice& device)
        : device_(device),
          api_(device.api),
          context_(create_context(device, nullptr, nullptr)),
          queue_(make("create a queue", api_.clCreateCommandQueue, context_, device.device, 0)) {}

    void build(std::uint32_t salt) {
        options_ = fmt::format("-DSALT={}u", salt);
        program_.emplace(device_, context_, ProgramForm::source, source, options_);
        mirror_ = make("create a kernel", api_.clCreateKernel, program_->get(), "mirror");
    }

    bool gives_right_answer() {
        constexpr std::size_t items = 1024;
        constexpr cl_uint factor = 2654435761U;
        const auto limit = query_value<std::size_t>(api_.clGetKernelWorkGroupInfo, mirror_,
                                                    device_.device, CL_KERNEL_WORK_GROUP_SIZE);
        const std::size_t group = std::bit_floor(std::clamp<std::size_t>(
            std::min<std::size_t>(limit, device_.profile.max_local_size[0]), 1, 32));
        std::vector<cl_uint> values(items);
        std::iota(values.begin(), values.end(), 0);
        const std::size_t size_bytes = items * sizeof(cl_uint);
        cl_mem in = allocate(size_bytes);
        cl_mem out = allocate(size_bytes);
        for (cl_mem buffer : {in, out}) write(buffer, values.data(), size_bytes);
        set(mirror_, 0, sizeof(cl_mem), &in);
        set(mirror_, 1, sizeof(cl_mem), &out);
        set(mirror_, 2, group * sizeof(cl_uint), nullptr);
        set(mirror_, 3, sizeof factor, &factor);
        launch(mirror_, group, items - group, group);
        read(out, values.data(), size_bytes);
        for (cl_uint item = 0; item < items; ++item) {
            const auto opposite = static_cast<cl_uint>(item ^ (group - 1));
            if (values[item] != (item < group ? item : opposite * factor + 2 * item)) return false;
        }
        return true;
    }

    std::uint64_t time_launch_ns() {
        cl_kernel idle = make("create a kernel", api_.clCreateKernel, program_->get(), "idle");
        cl_mem out = allocate(sizeof(cl_uint));
        set(idle, 0, sizeof(cl_mem), &out);
        return median_ns(201, [&] { launch(idle, 0, 1, 1); });
    }

    void time_transfers(TestReport& report) {
        std::vector<std::byte> bytes(
            std::min<std::uint64_t>(32 << 20, device_.profile.max_allocation_bytes));
        cl_mem buffer = allocate(bytes.size());
        const auto rate = [&](const auto& work) {
            return bytes.size() * 1'000'000'000 / median_ns(5, work);
        };
        report.upload_bytes_per_second = rate([&] { write(buffer, bytes.data(), bytes.size()); });
        report.download_bytes_per_second = rate([&] { read(buffer, bytes.data(), bytes.size()); });
    }

    /// Zero if the driver gives no binary.
    std::uint64_t time_binary_build_ns() {
        const std::string binary = program_->binary();
        if (binary.empty()) return 0;
        std::optional<DriverProgram> loaded;
        return duration_ns([&] {
            loaded.emplace(device_, context_, ProgramForm::binary, binary, options_);
            make("create a kernel", api_.clCreateKernel, loaded->get(), "mirror");
        });
    }

private:
    template <class Object, class... Parameters>
    static Object make(const char* purpose, Object(CL_API_CALL* create)(Parameters...),
                       auto... arguments) {
        cl_int code = CL_SUCCESS;
        Object object = create(arguments..., &code);
        check_vendor(code, purpose);
        return object;
    }

    cl_mem allocate(std::size_t size_bytes) {
        return make("allocate memory", api_.clCreateBuffer, context_, CL_MEM_READ_WRITE, size_bytes,
                    nullptr);
    }
    void set(cl_kernel kernel, cl_uint index, std::size_t size, const void* value) {
        check_vendor(api_.clSetKernelArg(kernel, index, size, value), "set a kernel argument");
    }
    void finish(cl_int code, const char* purpose) {
        check_vendor(code, purpose);
        check_vendor(api_.clFinish(queue_), purpose);
    }
    void launch(cl_kernel kernel, std::size_t offset, std::size_t items, std::size_t group) {
        finish(api_.clEnqueueNDRangeKernel(queue_, kernel, 1, &offset, &items, &group, 0, nullptr,
                                           nullptr),
               "launch a kernel");
    }
    void write(cl_mem buffer, const void* host, std::size_t size) {
        finish(
            api_.clEnqueueWriteBuffer(queue_, buffer, CL_TRUE, 0, size, host, 0, nullptr, nullptr),
            "write memory");
    }
    void read(cl_mem buffer, void* host, std::size_t size) {
        finish(
            api_.clEnqueueReadBuffer(queue_, buffer, CL_TRUE, 0, size, host, 0, nullptr, nullptr),
            "read memory");
    }

    const VendorDevice& device_;
    const VendorApi& api_;
    cl_context context_;
    cl_command_queue queue_;
    std::string options_;
    std::optional<DriverProgram> program_;
    cl_kernel mirror_ = nullptr;
};

}  // namespace

void test_device(const VendorDevice& device, bool measures, TestReport& report,
                 const std::function<void(const char*)>& announce) {
    try {
        announce("making a context");
        Trial trial(device);
        announce("building a program");
        const auto salt = static_cast<std::uint32_t>(measures ? host_time_ns() : 0);
        report.source_build_ns = duration_ns([&] { trial.build(salt); });
        announce("running a kernel");
        report.is_right = trial.gives_right_answer();
        report.is_wrong = !report.is_right;
        if (!measures || report.is_wrong) return;
        announce("launches were timed");
        report.launch_ns = trial.time_launch_ns();
        announce("transfers were timed");
        trial.time_transfers(report);
        announce("building from its own binary");
        report.binary_build_ns = trial.time_binary_build_ns();
    } catch (const ApiError& error) {
        report.error = error.what();
    }
}

}  // namespace yoke::runtime
