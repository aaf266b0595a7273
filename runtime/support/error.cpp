#include "runtime/support/error.hpp"

#include <new>

namespace yoke::runtime {

void refuse(cl_int code, const char* reason) {
    throw ApiError(code, reason);
}

ApiError current_error() {
    try {
        throw;
    } catch (const ApiError& error) {
        return error;
    } catch (const std::bad_alloc&) {
        return {CL_OUT_OF_HOST_MEMORY, "the host is out of memory"};
    } catch (const std::exception& error) {
        return {CL_OUT_OF_RESOURCES, error.what()};
    } catch (...) {
        return {CL_OUT_OF_RESOURCES, "a driver or callback threw an exception"};
    }
}

}  // namespace yoke::runtime
