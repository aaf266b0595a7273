#include "algebra/run/session.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "blas/device/device.hpp"

namespace yoke::algebra {
namespace {

constexpr std::size_t max_plans = 1024;
constexpr std::size_t max_kernels = 2048;
constexpr std::size_t max_spare_buffers = 256;
constexpr Index max_spare_bytes = Index{1} << 30;

/// Never destroyed, since drivers may have shut down by then.
std::shared_ptr<Session>& installed() {
    static auto& session = *new std::shared_ptr<Session>;
    return session;
}

cl_device_id usual_device() {
    std::vector<cl_platform_id> platforms(64);
    cl_uint count = 0;
    if (clGetPlatformIDs(platforms.size(), platforms.data(), &count) != CL_SUCCESS) count = 0;
    platforms.resize(std::min<std::size_t>(count, platforms.size()));
    std::ranges::stable_partition(platforms, [](cl_platform_id platform) {
        const auto query = [&](auto... rest) { return clGetPlatformInfo(platform, rest...); };
        return blas::text_of(query, CL_PLATFORM_VENDOR) == "Yoke";
    });
    for (cl_platform_id platform : platforms) {
        cl_device_id device = nullptr;
        if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr) == CL_SUCCESS)
            return device;
    }
    throw Error("there is no OpenCL device; start the program with `yoke run`");
}

Owned<cl_command_queue> usual_queue() {
    cl_device_id device = usual_device();
    cl_int code = CL_SUCCESS;
    const Owned<cl_context> context(clCreateContext(nullptr, 1, &device, nullptr, nullptr, &code));
    require_success(code, "a context cannot be made");
    Owned<cl_command_queue> queue(clCreateCommandQueue(context.get(), device, 0, &code));
    require_success(code, "a queue cannot be made");
    return queue;
}

template <class Answer>
Answer ask_queue(cl_command_queue queue, cl_command_queue_info name) {
    Answer answer{};
    require_success(clGetCommandQueueInfo(queue, name, sizeof(Answer), &answer, nullptr),
                    "the queue is not valid");
    return answer;
}

}  // namespace

void require_success(cl_int code, const char* what) {
    if (code != CL_SUCCESS) throw Error(fmt::format("{} (OpenCL error {})", what, code));
}

Buffer::~Buffer() {
    if (memory) session->take_back(std::move(memory), size_bytes);
}

std::mutex& Session::mutex() {
    static std::mutex instance;
    return instance;
}

Session& Session::current() {
    if (!installed()) installed() = std::make_shared<Session>(usual_queue().get());
    return *installed();
}

Session::Session(cl_command_queue queue)
    : device_(ask_queue<cl_device_id>(queue, CL_QUEUE_DEVICE)) {
    const auto properties = ask_queue<cl_command_queue_properties>(queue, CL_QUEUE_PROPERTIES);
    if ((properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0) {
        refuse("use_queue", "the queue must be in order");
    }
    const auto context = ask_queue<cl_context>(queue, CL_QUEUE_CONTEXT);
    require_success(clRetainContext(context), "the context is not valid");
    context_.reset(context);
    require_success(clRetainCommandQueue(queue), "the queue is not valid");
    queue_.reset(queue);
    set_target(Target::lead_member);
}

void Session::set_target(Target target) {
    blas::Device device(context_.get(), device_);
    const std::span<const blas::Member> members = device.all_members();
    const bool is_lead_gpu = std::ranges::any_of(
        members, [](const blas::Member& member) { return member.is_lead && !member.is_cpu; });
    machine_ = {.is_gpu = target == Target::lead_member ? is_lead_gpu : target == Target::gpu,
                .units = 0,
                .members = std::ssize(members)};
    for (const blas::Member& member : members) {
        if (member.is_cpu != is_lead_gpu) machine_.units += member.units;
        machine_.max_group_items = member.group_size(machine_.max_group_items);
        machine_.local_bytes = std::min(machine_.local_bytes, member.local_bytes);
    }
    cl_ulong max_buffer_bytes = 0;
    require_success(clGetDeviceInfo(device_, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof max_buffer_bytes,
                                    &max_buffer_bytes, nullptr),
                    "the device is not valid");
    machine_.max_buffer_bytes = static_cast<Index>(max_buffer_bytes);
    plans_.clear();
}

void Session::clear_cache() {
    plans_.clear();
    kernels_.clear();
    const std::scoped_lock lock(spare_mutex_);
    spare_.clear();
    spare_bytes_ = 0;
}

const BuiltPlan& Session::plan_for(const Graph& graph) {
    if (const auto known = plans_.find(graph.signature); known != plans_.end()) {
        ++statistics.plans_reused;
        return known->second;
    }
    if (plans_.size() >= max_plans || kernels_.size() >= max_kernels) plans_.clear();
    if (kernels_.size() >= max_kernels) kernels_.clear();
    BuiltPlan built{make_plan(graph, machine_)};
    for (const Stage& stage : built.plan) {
        for (const Launch& launch : stage.code.launches)
            built.kernels.push_back(kernel_for(launch));
    }
    ++statistics.plans_made;
    return plans_[graph.signature] = std::move(built);
}

cl_kernel Session::kernel_for(const Launch& launch) {
    if (const auto known = kernels_.find(launch.source); known != kernels_.end()) {
        return known->second.get();
    }
    const char* text = launch.source.c_str();
    cl_int code = CL_SUCCESS;
    const Owned<cl_program> program(
        clCreateProgramWithSource(context_.get(), 1, &text, nullptr, &code));
    require_success(code, "a program cannot be made");
    // Each statement has one operation, so products are fused into sums only with this option.
    if (clBuildProgram(program.get(), 1, &device_, "-w -cl-mad-enable", nullptr, nullptr) !=
        CL_SUCCESS) {
        const auto query = [&](auto... rest) {
            return clGetProgramBuildInfo(program.get(), device_, rest...);
        };
        refuse(launch.name.c_str(), "the device cannot build this kernel:\n" +
                                        blas::text_of(query, CL_PROGRAM_BUILD_LOG));
    }
    Owned<cl_kernel> kernel(clCreateKernel(program.get(), launch.name.c_str(), &code));
    require_success(code, "a kernel cannot be made");
    ++statistics.kernels_built;
    return (kernels_[launch.source] = std::move(kernel)).get();
}

std::shared_ptr<Buffer> Session::allocate(Index size_bytes) {
    // Whole words can be filled much faster than bytes.
    size_bytes = blas::rounded_up(size_bytes, 16);
    auto buffer = std::make_shared<Buffer>();
    buffer->session = shared_from_this();
    buffer->size_bytes = size_bytes;
    const std::scoped_lock lock(spare_mutex_);
    for (std::size_t i = spare_.size(); i-- > 0;) {
        if (spare_[i].first != size_bytes) continue;
        buffer->memory = std::move(spare_[i].second);
        spare_.erase(spare_.begin() + i);
        spare_bytes_ -= size_bytes;
        return buffer;
    }
    cl_int code = CL_SUCCESS;
    buffer->memory.reset(
        clCreateBuffer(context_.get(), CL_MEM_READ_WRITE, size_bytes, nullptr, &code));
    require_success(code, "the device has no room for a matrix");
    ++statistics.buffers_made;
    statistics.bytes_allocated += size_bytes;
    return buffer;
}

void Session::take_back(Owned<cl_mem> memory, Index size_bytes) {
    const std::scoped_lock lock(spare_mutex_);
    spare_.emplace_back(size_bytes, std::move(memory));
    spare_bytes_ += size_bytes;
    while (spare_bytes_ > max_spare_bytes || spare_.size() > max_spare_buffers) {
        spare_bytes_ -= spare_.front().first;
        spare_.erase(spare_.begin());
    }
}

void use_queue(cl_command_queue queue) {
    const std::scoped_lock lock(Session::mutex());
    if (!installed() || installed()->queue() != queue)
        installed() = std::make_shared<Session>(queue);
}

void set_target(Target target) {
    const std::scoped_lock lock(Session::mutex());
    Session::current().set_target(target);
}

void finish() {
    std::unique_lock lock(Session::mutex());
    const std::shared_ptr<Session> session = Session::current().shared_from_this();
    lock.unlock();
    require_success(clFinish(session->queue()), "a kernel has failed");
}

void clear_cache() {
    const std::scoped_lock lock(Session::mutex());
    if (installed()) installed()->clear_cache();
}

Statistics statistics() {
    const std::scoped_lock lock(Session::mutex());
    return Session::current().statistics;
}

}  // namespace yoke::algebra
