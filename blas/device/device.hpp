#pragma once

#include <map>

#include "blas/device/backend.hpp"
#include "blas/tuning/table.hpp"

namespace yoke::blas {

/// All that is kept for one device of one context. Any thread may use it.
class Device {
public:
    /// The last few are kept, and keep their contexts.
    static std::shared_ptr<Device> of(cl_command_queue queue);
    static void forget_all();

    Device(cl_context context, cl_device_id device);

    cl_context context() const { return context_.get(); }
    cl_device_id id() const { return device_; }
    /// Those that can compute in that precision, with equal ones as one.
    std::span<const Member> members(Precision precision) const {
        return is_double(precision) ? members_with_double_ : members_;
    }
    /// One for each, in order.
    std::span<const Member> all_members() const { return all_members_; }
    const TuningTable& tuning() const { return tuning_; }
    Workspace& workspace() { return workspace_; }
    Backend& backend() { return *backend_; }

    /// What `judge()` returned the first time for that key.
    bool verdict_on(const std::string& key, const std::function<bool()>& judge);

private:
    Owned<cl_context> context_;
    cl_device_id device_;
    Workspace workspace_;
    std::unique_ptr<Backend> backend_;
    std::vector<Member> all_members_;
    std::vector<Member> members_;
    std::vector<Member> members_with_double_;
    TuningTable tuning_;
    std::mutex verdicts_mutex_;
    std::map<std::string, bool> verdicts_;
};

}  // namespace yoke::blas
