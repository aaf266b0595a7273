// Runs a call's first usable variant as ordinary launches, on a platform that is not Yoke.

#include <map>

#include "blas/device/backend.hpp"
#include "blas/device/command_order.hpp"

namespace yoke::blas {
namespace {

class PlainBackend final : public Backend {
public:
    PlainBackend(cl_context context, cl_device_id device, Workspace& workspace)
        : context_(context), device_(device), workspace_(workspace) {}

    std::vector<Member> members() const override { return {Member(query_of(device_), false)}; }

    void enqueue(const Call& call, const Submission& submission) override {
        enqueue_with(call, call.buffers, submission);
    }

    PreparedCall prepare(std::shared_ptr<const Call> call) override {
        return [this, call = std::move(call)](std::span<const cl_mem> buffers,
                                              const Submission& submission) {
            enqueue_with(*call, buffers, submission);
        };
    }

private:
    struct Built {
        Owned<cl_program> program;
        std::string failure;
        std::map<std::string, Owned<cl_kernel>> kernels;
    };

    void enqueue_with(const Call& call, std::span<const cl_mem> buffers,
                      const Submission& submission) {
        // Kernels keep their arguments, so one thread at a time sets and launches them.
        const std::scoped_lock lock(mutex_);
        for (const Variant& variant : call.variants) {
            CommandOrder order(submission, workspace_);
            std::vector<cl_mem> scratch;
            try {
                for (const Step& step : variant.steps) kernel_of(step);
                for (const auto& [bytes, axes] : variant.scratch) {
                    Index size_bytes = bytes;
                    for (std::size_t axis = 0; axis < 3; ++axis) {
                        if (axes >> axis & 1)
                            size_bytes *= std::min(call.tiles[axis], variant.max_tiles[axis]);
                    }
                    scratch.push_back(order.borrow(size_bytes));
                }
            } catch (const Error&) {
                if (&variant == &call.variants.back()) throw;
                continue;
            }
            run(call, variant, buffers, scratch, order);
            return order.finish();
        }
    }

    Built build(const Program& source) const {
        const std::size_t size = source.text().size();
        const char* text = source.text().data();
        cl_int code = CL_SUCCESS;
        Built built{Owned<cl_program>(
            source.language() == CL_LANGUAGE_DRIVER_BINARY_YOKE
                ? clCreateProgramWithBinary(context_, 1, &device_, &size,
                                            reinterpret_cast<const unsigned char**>(&text), nullptr,
                                            &code)
                : clCreateProgramWithSource(context_, 1, &text, &size, &code))};
        cl_program program = built.program.get();
        if (code == CL_SUCCESS)
            code = clBuildProgram(program, 1, &device_, source.options().c_str(), nullptr, nullptr);
        if (code == CL_SUCCESS) return built;
        const auto query = [&](auto... rest) {
            return clGetProgramBuildInfo(program, device_, rest...);
        };
        built.failure = "a kernel does not build: " + text_of(query, CL_PROGRAM_BUILD_LOG);
        return built;
    }

    cl_kernel kernel_of(const Step& step) {
        Built& built = programs_[step.program.key()];
        if (!built.program && built.failure.empty()) built = build(step.program);
        if (!built.failure.empty()) fail(CL_BUILD_PROGRAM_FAILURE, built.failure);
        Owned<cl_kernel>& kernel = built.kernels[step.kernel];
        cl_int code = CL_SUCCESS;
        if (!kernel) kernel.reset(clCreateKernel(built.program.get(), step.kernel, &code));
        check(code, "a kernel cannot be made");
        return kernel.get();
    }

    void run(const Call& call, const Variant& variant, std::span<const cl_mem> buffers,
             std::span<const cl_mem> scratch, CommandOrder& order) {
        const Triple& limit = variant.max_tiles;
        for (Index z = 0; z < call.tiles[2]; z += limit[2]) {
            for (Index y = 0; y < call.tiles[1]; y += limit[1]) {
                for (Index x = 0; x < call.tiles[0]; x += limit[0]) {
                    std::array<cl_long, 8> box{x, y, z};
                    for (std::size_t axis = 0; axis < 3; ++axis)
                        box[4 + axis] = std::min(box[axis] + limit[axis], call.tiles[axis]);
                    for (const Step& step : variant.steps)
                        launch(step, box, buffers, scratch, order);
                }
            }
        }
    }

    void launch(const Step& step, const std::array<cl_long, 8>& box,
                std::span<const cl_mem> operands, std::span<const cl_mem> scratch,
                CommandOrder& order) {
        if (step.only_tile != 0 && (step.only_tile <= box[0] || step.only_tile > box[4])) return;
        cl_kernel kernel = kernel_of(step);
        cl_uint position = 0;
        const auto set = [&](std::size_t size, const void* value) {
            check(clSetKernelArg(kernel, position++, size, value), "an argument was refused");
        };
        for (const auto& [kind, index, bytes] : step.arguments) {
            switch (kind) {
                case CL_ARGUMENT_TILES_YOKE: set(sizeof box, &box); break;
                case CL_ARGUMENT_OPERAND_YOKE: set(sizeof(cl_mem), &operands[index]); break;
                case CL_ARGUMENT_SCRATCH_YOKE: set(sizeof(cl_mem), &scratch[index]); break;
                default: set(bytes.size(), bytes.data());
            }
        }
        std::array<std::size_t, 3> local{};
        std::array<std::size_t, 3> global{};
        for (std::size_t i = 0; i < 3; ++i) {
            const auto& [axis, groups, tiles] = step.groups[i];
            local[i] = step.local_size[i];
            global[i] = local[i] * (axis == CL_NO_AXIS_YOKE
                                        ? groups
                                        : divided_up((box[4 + axis] - box[axis]) * groups, tiles));
        }
        order.add([&](const Submission& next) {
            check(clEnqueueNDRangeKernel(next.queue, kernel, 3, nullptr, global.data(),
                                         local.data(), next.wait_list.size(),
                                         next.wait_list.empty() ? nullptr : next.wait_list.data(),
                                         next.event),
                  "a launch was refused");
        });
    }

    cl_context context_;
    cl_device_id device_;
    Workspace& workspace_;
    std::mutex mutex_;
    std::map<std::string, Built> programs_;
};

}  // namespace

std::unique_ptr<Backend> make_plain_backend(cl_context context, cl_device_id device,
                                            Workspace& workspace) {
    return std::make_unique<PlainBackend>(context, device, workspace);
}

}  // namespace yoke::blas
