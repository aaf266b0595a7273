#include "runtime/core/context.hpp"

#include "runtime/memory/link.hpp"
#include "runtime/support/error.hpp"
#include "runtime/support/worker_pool.hpp"

namespace yoke::runtime {

Context::Context(std::vector<cl_context_properties> properties, ErrorCallback on_error)
    : machine_(runtime::machine()),
      properties_(std::move(properties)),
      on_error_(std::move(on_error)) {
    // The lead starts here, where programs expect the wait and can be told of a failure.
    Member& lead = machine_.team.lead();
    try {
        lead.lane(0, false);
    } catch (const ApiError& error) {
        if (machine_.team.members.size() == 1) throw;
        lead.health().lose(error.what());
        return;
    }
    static std::once_flag warmed;
    if (!lead.profile().is_cpu() && !lead.profile().is_remote) {
        std::call_once(warmed, [&lead] { workers().post([&lead] { link_to(lead).warm_up(); }); });
    }
}

Context::~Context() {
    withdraw_handle();
    destructor_callbacks_.take()();
}

void Context::report_failure(const std::string& message) const {
    log(LogLevel::error, "{}", message);
    tell_application(message);
}

void Context::tell_application(const std::string& message) const {
    if (on_error_) on_error_(message.c_str());
}

}  // namespace yoke::runtime
