// Hands calls to Yoke, which decides who computes which tiles.

#include <algorithm>
#include <cstring>
#include <unordered_map>

#include "blas/device/backend.hpp"

namespace yoke::blas {
namespace {

bool have_one_kernel(const Step& one, const Step& other) {
    return std::strcmp(one.kernel, other.kernel) == 0 && one.program == other.program;
}

/// A variant's kernels are those of its steps, each once.
std::vector<const Step*> first_uses(const Variant& variant) {
    std::vector<const Step*> steps;
    for (const Step& step : variant.steps) {
        const auto is_same = [&](const Step* seen) { return have_one_kernel(*seen, step); };
        if (std::ranges::none_of(steps, is_same)) steps.push_back(&step);
    }
    return steps;
}

/// The extension's form of one variant's part in a call.
class Sequence {
public:
    explicit Sequence(const Variant& variant) : variant_(variant), kernels_(first_uses(variant)) {
        for (const Step& step : variant.steps) {
            std::vector<cl_argument_yoke>& arguments = arguments_.emplace_back();
            arguments.reserve(step.arguments.size());
            for (const auto& [kind, index, bytes] : step.arguments)
                arguments.push_back({kind, index, bytes.data(), bytes.size()});
            cl_uint kernel = 0;
            while (!have_one_kernel(*kernels_[kernel], step)) ++kernel;
            const auto& [x, y, z] = step.groups;
            steps_.push_back({kernel,
                              {x, y, z},
                              count_of(arguments),
                              arguments.data(),
                              static_cast<cl_ulong>(step.only_tile)});
        }
    }

    cl_sequence_yoke view() const {
        cl_sequence_yoke view{count_of(steps_), steps_.data(), count_of(variant_.scratch),
                              variant_.scratch.data()};
        std::ranges::copy(variant_.max_tiles, view.max_tiles);
        return view;
    }

    void append_identity(std::string& key) const {
        key.append("\n").append(std::to_string(variant_.members));
        for (const Step* step : kernels_) key.append(step->kernel).append(step->program.key());
    }

    static cl_uint count_of(const auto& list) { return static_cast<cl_uint>(list.size()); }

private:
    const Variant& variant_;
    std::vector<const Step*> kernels_;
    std::vector<std::vector<cl_argument_yoke>> arguments_;
    std::vector<cl_step_yoke> steps_;
};

class VariantsBackend final : public Backend {
public:
    VariantsBackend(cl_context context, cl_device_id device) : context_(context), device_(device) {
        const auto platform = ask<cl_platform_id>(clGetDeviceInfo, device, CL_DEVICE_PLATFORM,
                                                  "the device is not valid");
        const auto find = [platform]<class Function>(Function& function, const char* name) {
            function = reinterpret_cast<Function>(
                clGetExtensionFunctionAddressForPlatform(platform, name));
            if (!function) fail(CL_INVALID_PLATFORM, std::string("the platform lacks ") + name);
        };
        clGetMemberCountYOKE_fn get_member_count = nullptr;
        find(get_member_count, "clGetMemberCountYOKE");
        find(get_member_info_, "clGetMemberInfoYOKE");
        find(create_, "clCreateOperationYOKE");
        find(release_, "clReleaseOperationYOKE");
        find(enqueue_, "clEnqueueOperationYOKE");
        check(get_member_count(device, &member_count_), "the members cannot be counted");
    }

    ~VariantsBackend() override {
        for (const auto& [key, operation] : operations_) release_(operation);
    }

    std::vector<Member> members() const override {
        std::vector<Member> members;
        for (cl_uint index = 0; index < member_count_; ++index) {
            const auto query = [&](auto... rest) {
                return get_member_info_(device_, index, rest...);
            };
            members.emplace_back(query, true).mask = std::uint64_t{1} << index;
        }
        return members;
    }

    void enqueue(const Call& call, const Submission& submission) override {
        submit(describe(call), call.buffers, submission);
    }

    PreparedCall prepare(std::shared_ptr<const Call> call) override {
        auto described = std::make_shared<const Described>(describe(*call));
        return [this, call = std::move(call), described](std::span<const cl_mem> buffers,
                                                         const Submission& submission) {
            submit(*described, buffers, submission);
        };
    }

private:
    /// The extension's form of a call, which it points into.
    struct Described {
        std::vector<Sequence> sequences;
        std::vector<cl_sequence_yoke> views;
        std::vector<cl_ulong> partition;
        cl_call_yoke call{};
        cl_operation_yoke operation = nullptr;
    };

    Described describe(const Call& call) {
        Described made{{call.variants.begin(), call.variants.end()}, {}, call.partition};
        std::string key;
        key.reserve(2048);
        key.append(call.name).append(std::to_string(call.operands.size()));
        made.views.reserve(made.sequences.size());
        for (const Sequence& sequence : made.sequences) {
            made.views.push_back(sequence.view());
            sequence.append_identity(key);
        }
        made.call = {.struct_bytes = sizeof(cl_call_yoke),
                     .work = static_cast<cl_ulong>(call.work),
                     .sequences = made.views.data(),
                     .access_count = Sequence::count_of(call.accesses),
                     .accesses = call.accesses.data()};
        std::ranges::copy(call.tiles, made.call.tiles);
        if (!made.partition.empty()) {
            made.partition.resize(member_count_);
            made.call.partition = made.partition.data();
        }
        made.operation = operation_for(call, key);
        return made;
    }

    void submit(const Described& described, std::span<const cl_mem> buffers,
                const Submission& submission) const {
        cl_call_yoke call = described.call;
        call.operands = buffers.data();
        const auto& [queue, waits, event] = submission;
        check(enqueue_(queue, described.operation, &call, waits.size(),
                       waits.empty() ? nullptr : waits.data(), event),
              "the device refused the operation, and YOKE_LOG=info says why");
    }

    cl_operation_yoke operation_for(const Call& call, const std::string& key) {
        const std::scoped_lock lock(mutex_);
        if (const auto known = operations_.find(key); known != operations_.end())
            return known->second;
        std::vector<std::vector<cl_variant_kernel_yoke>> kernels;
        std::vector<cl_variant_yoke> variants;
        for (const Variant& variant : call.variants) {
            auto& list = kernels.emplace_back();
            for (const Step* step : first_uses(variant)) {
                const Program& program = step->program;
                list.push_back({program.language(), program.text().data(), program.text().size(),
                                program.options().c_str(), step->kernel});
                std::ranges::copy(step->local_size, list.back().local_size);
            }
            variants.push_back({variant.members, Sequence::count_of(list), list.data()});
        }
        cl_int code = CL_SUCCESS;
        cl_operation_yoke operation =
            create_(context_, call.name, call.operands.size(), call.operands.data(),
                    variants.size(), variants.data(), &code);
        check(code, "the operation cannot be made");
        return operations_[key] = operation;
    }

    cl_context context_;
    cl_device_id device_;
    cl_uint member_count_ = 0;
    clGetMemberInfoYOKE_fn get_member_info_ = nullptr;
    clCreateOperationYOKE_fn create_ = nullptr;
    clReleaseOperationYOKE_fn release_ = nullptr;
    clEnqueueOperationYOKE_fn enqueue_ = nullptr;
    std::mutex mutex_;
    std::unordered_map<std::string, cl_operation_yoke> operations_;
};

}  // namespace

std::unique_ptr<Backend> make_variants_backend(cl_context context, cl_device_id device) {
    if (!has_extension(query_of(device), CL_YOKE_VARIANTS_EXTENSION_NAME)) return nullptr;
    return std::make_unique<VariantsBackend>(context, device);
}

}  // namespace yoke::blas
