#include "runtime/api/refusal.hpp"

#include "runtime/core/context.hpp"
#include "runtime/support/error.hpp"
#include "runtime/support/process.hpp"

namespace yoke::runtime::api {

cl_int CurrentCall::report_refusal(const char* entry_point) noexcept {
    cl_int code = CL_OUT_OF_HOST_MEMORY;
    try {
        const ApiError error = current_error();
        code = error.code();
        // A forked child may have inherited the log's lock from a thread that it does not have.
        if (is_forked_child()) return code;
        const std::string_view name = entry_point;
        const std::string message =
            fmt::format("{}: {}", name.substr(0, name.find('<')), error.describe());
        log(LogLevel::info, "{}", message);

        // A callback whose own call is refused would otherwise never end.
        if (outer_ && outer_->is_reporting_) return code;
        is_reporting_ = true;
        if (Context* context = handle_ ? context_of_(handle_) : nullptr) {
            ref_to(*context)->tell_application(message);
        }
    } catch (...) {
        // There is no memory for the message, or the callback threw. The code still stands.
    }
    return code;
}

}  // namespace yoke::runtime::api
