#pragma once

#include <CL/cl.h>

#include <type_traits>

#include "runtime/core/object.hpp"

namespace yoke::runtime {
class Context;
}

namespace yoke::runtime::api {

/// The entry point that this thread is in. It knows whom to tell if the call is refused: the
/// context of the first object that the call names. Calls nest when a callback makes one.
class CurrentCall {
public:
    CurrentCall() : outer_(innermost) { innermost = this; }
    CurrentCall(const CurrentCall&) = delete;
    CurrentCall& operator=(const CurrentCall&) = delete;
    ~CurrentCall() { innermost = outer_; }

    /// Only the handle is kept, since the call may release the object.
    template <class T>
    static void note_object(const void* handle) {
        CurrentCall* call = innermost;
        if (!call || call->handle_) return;
        call->handle_ = handle;
        call->context_of_ = context_of<T>;
    }

    /// Logs the exception being handled, passes it to the context's callback, and returns its code.
    /// The thread must hold no lock.
    cl_int report_refusal(const char* entry_point) noexcept;

private:
    template <class T>
    static Context* context_of(const void* handle) {
        auto* object = static_cast<T*>(find_object(handle, T::kind));
        if constexpr (std::is_same_v<T, Context>) {
            return object;
        } else {
            return object ? &object->context() : nullptr;
        }
    }

    static constinit inline thread_local CurrentCall* innermost = nullptr;

    CurrentCall* outer_;
    const void* handle_ = nullptr;
    Context* (*context_of_)(const void*) = nullptr;
    bool is_reporting_ = false;
};

}  // namespace yoke::runtime::api
