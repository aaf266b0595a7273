#include "compiler/native/host_functions.hpp"

#include <dlfcn.h>
#include <sleef.h>

#include <cmath>
#include <cstring>
#include <string>

#include "compiler/host/kernel_printf.hpp"

namespace yoke::compiler {
namespace {

struct HostFunction {
    std::string_view name;
    void* address;
};

template <class Function>
HostFunction named(std::string_view name, Function* function) {
    return {name, reinterpret_cast<void*>(function)};
}

template <class From, class To>
To convert(From value) {
    return static_cast<To>(value);
}

/// The library that holds `function`, for `dlsym`. The application may have loaded Yoke privately,
/// so the global scope need not hold it.
void* library_of(void* function) {
    Dl_info place{};
    return dladdr(function, &place) != 0 ? dlopen(place.dli_fname, RTLD_LAZY) : nullptr;
}

void* find_in(void* library, std::string_view name) {
    return library != nullptr ? dlsym(library, std::string(name).c_str()) : nullptr;
}

/// What the built-in library calls, and LLVM's back end where the processor has no instruction.
/// Each has a single-precision twin.
constexpr std::string_view libm_functions[] = {
    "ceil",  "cos",       "exp", "exp2",  "floor",  "fma",       "fmax", "fmin",
    "fmod",  "ldexp",     "log", "log10", "log2",   "nearbyint", "pow",  "rint",
    "round", "roundeven", "sin", "sqrt",  "tgamma", "trunc",
};

bool is_from_libm(std::string_view name) {
    for (const std::string_view function : libm_functions) {
        if (name == function || name == std::string(function) + 'f') return true;
    }
    return false;
}

}  // namespace

void* find_host_function(std::string_view name) {
    if (name.starts_with("Sleef_")) {
        static void* const sleef = library_of(reinterpret_cast<void*>(&Sleef_sin_u10));
        return find_in(sleef, name);
    }
    if (is_from_libm(name)) {
        static void* const libm = library_of(reinterpret_cast<void*>(&::fmodf));
        return find_in(libm, name);
    }
    static const HostFunction others[] = {
        named(kernel_printf_name, &kernel_printf),
        named("memcpy", &std::memcpy),
        named("memmove", &std::memmove),
        named("memset", &std::memset),
#if defined(__x86_64__)
        named("__extendhfsf2", &convert<_Float16, float>),
        named("__extendhfdf2", &convert<_Float16, double>),
        named("__truncsfhf2", &convert<float, _Float16>),
        named("__truncdfhf2", &convert<double, _Float16>),
#endif
    };
    for (const HostFunction& function : others) {
        if (function.name == name) return function.address;
    }
    return nullptr;
}

}  // namespace yoke::compiler
