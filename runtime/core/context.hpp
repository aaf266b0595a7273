#pragma once

#include <CL/cl.h>

#include <functional>
#include <vector>

#include "runtime/core/destructor_callbacks.hpp"
#include "runtime/core/machine.hpp"
#include "runtime/core/object.hpp"

namespace yoke::runtime {

/// Contexts keep applications' objects apart. All of them share the one machine.
class Context final : public Object {
public:
    using ApiHandle = cl_context;
    static constexpr ObjectKind kind = ObjectKind::context;
    static constexpr cl_int invalid_code = CL_INVALID_CONTEXT;

    using ErrorCallback = std::function<void(const char* message)>;

    Context(std::vector<cl_context_properties> properties, ErrorCallback on_error);
    ~Context() override;

    Machine& machine() const { return machine_; }
    const std::vector<cl_context_properties>& properties() const { return properties_; }
    DestructorCallbacks& destructor_callbacks() { return destructor_callbacks_; }

    /// Counts user events whose status has not been set.
    void count_open_user_event(int change) { open_user_events_ += change; }
    bool has_open_user_events() const { return open_user_events_ > 0; }

    /// Tells the user of a failure that no call can return.
    void report_failure(const std::string& message) const;

    /// Calls the error callback, if there is one. The thread must hold no lock.
    void tell_application(const std::string& message) const;

private:
    Machine& machine_;
    std::vector<cl_context_properties> properties_;
    ErrorCallback on_error_;
    DestructorCallbacks destructor_callbacks_;
    std::atomic<int> open_user_events_{0};
};

}  // namespace yoke::runtime
