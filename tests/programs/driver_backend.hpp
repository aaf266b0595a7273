#pragma once

// For the tests' drivers, which have a real one do the work.

#include <CL/cl_icd.h>
#include <dlfcn.h>

#include <cstring>
#include <string>

namespace yoke::test_driver {

inline cl_platform_id first_platform_of(const char* library) {
    const auto find = reinterpret_cast<void* (*)(const char*)>(
        dlsym(dlopen(library, RTLD_LAZY), "clGetExtensionFunctionAddress"));
    cl_platform_id first = nullptr;
    reinterpret_cast<clIcdGetPlatformIDsKHR_fn>(find("clIcdGetPlatformIDsKHR"))(1, &first, nullptr);
    return first;
}

inline const cl_icd_dispatch& table_of(cl_platform_id platform) {
    return **reinterpret_cast<cl_icd_dispatch**>(platform);
}

/// The last arguments of a clGet*Info function.
struct Reply {
    size_t capacity;
    void* value;
    size_t* size;

    cl_int bytes(const void* data, size_t count) const {
        if (value && capacity < count) return CL_INVALID_VALUE;
        if (value) std::memcpy(value, data, count);
        if (size) *size = count;
        return CL_SUCCESS;
    }
    cl_int text(const std::string& words) const { return bytes(words.c_str(), words.size() + 1); }
    template <class Value>
    cl_int with(Value answer) const {
        return bytes(&answer, sizeof(Value));
    }
};

}  // namespace yoke::test_driver
