#include "blas/device/device.hpp"

#include <algorithm>
#include <cstdio>

namespace yoke::blas {
namespace {

constexpr std::size_t max_kept_devices = 8;

struct Kept {
    std::mutex mutex;
    std::list<std::shared_ptr<Device>> devices;  ///< The latest first.
};

/// Never destroyed, since drivers may have shut down by then.
Kept& kept() {
    static Kept& instance = *new Kept;
    return instance;
}

}  // namespace

Device::Device(cl_context context, cl_device_id device) : device_(device), workspace_(context) {
    check(clRetainContext(context), "the context is not valid");
    context_.reset(context);
    backend_ = make_variants_backend(context, device);
    if (!backend_) backend_ = make_plain_backend(context, device, workspace_);
    all_members_ = backend_->members();
    for (const Member& member : all_members_) {
        // A driver and the engine may call one processor by the same name.
        const auto twin = std::ranges::find_if(members_, [&](const Member& known) {
            return known.identity == member.identity && known.is_engine == member.is_engine;
        });
        if (twin == members_.end()) {
            members_.push_back(member);
            continue;
        }
        twin->mask |= member.mask;
        twin->is_lead |= member.is_lead;
    }
    std::ranges::stable_partition(members_, &Member::is_lead);
    std::ranges::copy_if(members_, std::back_inserter(members_with_double_), &Member::has_double);
    try {
        tuning_ = TuningTable::read(usual_table_path());
    } catch (const std::runtime_error& error) {
        std::fprintf(stderr, "yoke-blas: %s; the defaults are used\n", error.what());
    }
}

std::shared_ptr<Device> Device::of(cl_command_queue queue) {
    const char* const failure = "the queue is not valid";
    const auto context = ask<cl_context>(clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT, failure);
    const auto device = ask<cl_device_id>(clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE, failure);
    // Releasing a context runs the application's callbacks, so it happens after the lock.
    std::shared_ptr<Device> oldest;
    auto& [mutex, devices] = kept();
    const std::scoped_lock lock(mutex);
    const auto found = std::ranges::find_if(devices, [&](const auto& known) {
        return known->context() == context && known->device_ == device;
    });
    if (found != devices.end()) {
        devices.splice(devices.begin(), devices, found);
        return devices.front();
    }
    devices.push_front(std::make_shared<Device>(context, device));
    if (devices.size() > max_kept_devices) {
        oldest = std::move(devices.back());
        devices.pop_back();
    }
    return devices.front();
}

bool Device::verdict_on(const std::string& key, const std::function<bool()>& judge) {
    const std::scoped_lock lock(verdicts_mutex_);
    const auto known = verdicts_.find(key);
    return known != verdicts_.end() ? known->second : verdicts_.emplace(key, judge()).first->second;
}

void Device::forget_all() {
    std::list<std::shared_ptr<Device>> forgotten;
    const std::scoped_lock lock(kept().mutex);
    forgotten.swap(kept().devices);
}

}  // namespace yoke::blas
