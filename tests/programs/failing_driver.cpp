// A driver that has a second copy of Yoke, FAILING_DRIVER_BACKEND, do the work on its engine, and
// fails in the manner of FAILING_DRIVER at FAILING_DRIVER_CALL, a number or a function's first
// call:
//
//   refuses   That call alone.
//   dies      That call and every later one.
//   fades     From then on it takes commands, runs half of a launch, and reads rubbish. Only waits
//             and events tell.
//
// It prints that call, or all if the number is 0. With FAILING_DRIVER_LEADS it claims to be the
// fastest member. It fails only failing_workload.

#include <CL/cl_icd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <tuple>

#include "runtime/members/vendor_api.hpp"
#include "tests/programs/driver_backend.hpp"

namespace {

using namespace yoke::test_driver;

std::string setting(const char* name) {
    const char* value = std::getenv(name);
    return value ? value : "";
}

/// The backend reads the same variables as the Yoke in front, which has read them by now.
cl_platform_id backend() {
    static cl_platform_id platform = [] {
        setenv("YOKE_MEMBERS", "cpu:threads=1", 1);
        setenv("YOKE_POLICY", "single", 1);
        setenv("YOKE_VENDORS", ":", 1);
        unsetenv("YOKE_STATS");
        return first_platform_of(setting("FAILING_DRIVER_BACKEND").c_str());
    }();
    return platform;
}

const cl_icd_dispatch& real() {
    return table_of(backend());
}

/// The count for the kind of object that a name mentions. A member keeps the last kinds for good.
std::atomic<long>& live_objects(std::string_view name) {
    static constexpr std::string_view kinds[] = {"Buffer", "Program", "Kernel", "Event", ""};
    static std::atomic<long> counts[std::size(kinds)];
    if (name.ends_with("MemObject")) name = kinds[0];
    const auto is_named = [&](std::string_view kind) { return name.find(kind) != name.npos; };
    return counts[std::ranges::find_if(kinds, is_named) - kinds];
}

enum class Fate { works, refused, faded };

Fate fate_of_call(const char* name) {
    static const std::string manner = setting("FAILING_DRIVER");
    static const std::string chosen = setting("FAILING_DRIVER_CALL");
    static std::atomic<long> failing{chosen.starts_with("cl") ? LONG_MAX : std::stol("0" + chosen)};
    static std::atomic<long> calls{0};
    if (program_invocation_short_name != std::string_view("failing_workload")) return Fate::works;
    const long call = ++calls;
    if (chosen == name && failing == LONG_MAX) failing = call;
    if (call == failing || failing == 0) std::printf("call %s\n", name);
    if (failing == 0 || call < failing) return Fate::works;
    if (manner == "fades") return Fate::faded;
    return call == failing || manner == "dies" ? Fate::refused : Fate::works;
}

cl_int get_platform_info(cl_platform_id, cl_platform_info name, size_t capacity, void* value,
                         size_t* size) {
    const std::string text = name == CL_PLATFORM_VERSION ? "OpenCL 1.2 Failing" : "Failing";
    return Reply{capacity, value, size}.text(text);
}

cl_int get_device_ids(cl_platform_id, cl_device_type type, cl_uint capacity, cl_device_id* devices,
                      cl_uint* count) {
    return real().clGetDeviceIDs(backend(), type, capacity, devices, count);
}

cl_int get_device_info(cl_device_id device, cl_device_info name, size_t capacity, void* value,
                       size_t* size) {
    const cl_int code = real().clGetDeviceInfo(device, name, capacity, value, size);
    if (value && name == CL_DEVICE_MAX_CLOCK_FREQUENCY)
        *static_cast<cl_uint*>(value) = std::getenv("FAILING_DRIVER_LEADS") ? 10'000'000 : 1000;
    if (value && name == CL_DEVICE_TYPE) *static_cast<cl_device_type*>(value) = CL_DEVICE_TYPE_CPU;
    return code;
}

cl_context create_context(const cl_context_properties*, cl_uint count, const cl_device_id* devices,
                          void(CL_CALLBACK*)(const char*, const void*, size_t, void*), void*,
                          cl_int* code) {
    return real().clCreateContext(nullptr, count, devices, nullptr, nullptr, code);
}

void fill_with_rubbish(cl_command_queue queue, cl_mem memory) {
    size_t size = 0;
    real().clGetMemObjectInfo(memory, CL_MEM_SIZE, sizeof size, &size, nullptr);
    const cl_uchar rubbish = 0xDD;
    real().clEnqueueFillBuffer(queue, memory, &rubbish, 1, 0, size, 0, nullptr, nullptr);
}

cl_int launch_half(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                   const size_t* offset, const size_t* global, const size_t* local, cl_uint count,
                   const cl_event* waits, cl_event* event) {
    std::vector<size_t> half(global, global + dimensions);
    const size_t group = local ? local[0] : 1;
    half[0] = std::max<size_t>(half[0] / group / 2, 1) * group;
    return real().clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, half.data(), local,
                                         count, waits, event);
}

template <std::size_t size>
struct Name {
    constexpr Name(const char (&given)[size]) { std::copy_n(given, size, text); }
    char text[size];
};

template <Name name, class Function>
struct Wrapper;

template <Name name, class Result, class... Argument>
struct Wrapper<name, Result (*)(Argument...)> {
    inline static Result (*inner)(Argument...) = nullptr;

    static constexpr bool is(std::string_view start) {
        return std::string_view(name.text).starts_with(start);
    }
    static auto last(Argument... arguments) {
        return std::get<sizeof...(Argument) - 1>(std::tie(arguments...));
    }

    static Result call(Argument... arguments) {
        const Fate fate = fate_of_call(name.text);
        if constexpr (std::is_pointer_v<Result>) {
            if (fate == Fate::refused) {
                *last(arguments...) = CL_OUT_OF_RESOURCES;
                return nullptr;
            }
            ++live_objects(name.text);
            return inner(arguments...);
        } else if constexpr (is("clEnqueue")) {
            if (fate == Fate::refused) return CL_OUT_OF_RESOURCES;
            const cl_int code = fate == Fate::faded ? spoil(arguments...) : inner(arguments...);
            live_objects("Event") += code == CL_SUCCESS && last(arguments...);
            return code;
        } else if constexpr (is("clRelease") || is("clFinish") || is("clWaitForEvents")) {
            live_objects(name.text) -= is("clRelease");
            const cl_int code = inner(arguments...);
            return fate == Fate::works ? code : CL_OUT_OF_RESOURCES;
        } else {
            if (fate == Fate::refused) return CL_OUT_OF_RESOURCES;
            const cl_int code = inner(arguments...);
            if constexpr (is("clGetEventInfo")) {
                void* status = std::get<3>(std::tie(arguments...));
                if (fate == Fate::faded) *static_cast<cl_int*>(status) = CL_OUT_OF_RESOURCES;
            }
            return code;
        }
    }

    static cl_int spoil(Argument... arguments) {
        const auto all = std::tie(arguments...);
        cl_command_queue queue = std::get<0>(all);
        if constexpr (is("clEnqueueNDRangeKernel")) return launch_half(arguments...);
        if constexpr (is("clEnqueueRead")) fill_with_rubbish(queue, std::get<1>(all));
        if constexpr (is("clEnqueueRead") || is("clEnqueueWrite")) {
            if (std::get<2>(all) == CL_TRUE) return CL_OUT_OF_RESOURCES;
        }
        if constexpr (is("clEnqueueRead")) return inner(arguments...);
        return real().clEnqueueMarkerWithWaitList(queue, 0, nullptr, last(arguments...));
    }

    static auto around(Result (*function)(Argument...)) {
        inner = function;
        return call;
    }
};

cl_int get_platforms(cl_uint, cl_platform_id* platforms, cl_uint* count) {
    static cl_icd_dispatch table = [] {
        cl_icd_dispatch made = real();
        made.clGetPlatformInfo = get_platform_info;
        made.clGetDeviceIDs = get_device_ids;
        made.clGetDeviceInfo = get_device_info;
        made.clCreateContext = create_context;
#define WRAP(function) \
    made.function = Wrapper<#function, decltype(made.function)>::around(made.function);
        YOKE_VENDOR_FUNCTIONS(WRAP)
        return made;
    }();
    static cl_icd_dispatch* handle = &table;
    if (platforms) *platforms = reinterpret_cast<cl_platform_id>(&handle);
    if (count) *count = 1;
    return CL_SUCCESS;
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

void* clGetExtensionFunctionAddress(const char* wanted) {
    const bool is_known = wanted == std::string_view("clIcdGetPlatformIDsKHR");
    return is_known ? reinterpret_cast<void*>(get_platforms) : nullptr;
}

long live_objects_of(const char* kind) {
    return live_objects(kind);
}
}
#pragma GCC visibility pop
