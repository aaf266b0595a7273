#include "runtime/members/engine/engine_profile.hpp"

#include <CL/cl_ext.h>
#include <oneapi/tbb/info.h>
#include <unistd.h>

#include <fstream>
#include <span>

#include "runtime/support/text.hpp"

namespace yoke::runtime {
namespace {

/// The first processor's entry in /proc/cpuinfo. Reading on would ask every core for its clock.
std::string cpu_fact(std::string_view key) {
    std::ifstream facts("/proc/cpuinfo");
    for (std::string line; std::getline(facts, line) && !line.empty();) {
        const std::size_t colon = line.find(':');
        if (colon != line.npos && trimmed(line.substr(0, colon)) == key) {
            return std::string(trimmed(line.substr(colon + 1)));
        }
    }
    return {};
}

unsigned float_lanes() {
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx512f")) return 16;
    if (__builtin_cpu_supports("avx2")) return 8;
#endif
    return 4;
}

std::uint64_t system_fact(int name, std::uint64_t fallback) {
    const long value = sysconf(name);
    return value > 0 ? value : fallback;
}

template <class Wire>
std::vector<std::byte> answer(std::type_identity_t<Wire> value) {
    const auto bytes = std::as_bytes(std::span(&value, 1));
    return {bytes.begin(), bytes.end()};
}

}  // namespace

unsigned engine_vector_bytes() {
    return float_lanes() * sizeof(float);
}

DeviceProfile engine_profile(unsigned threads) {
    constexpr std::uint32_t usual_clock_mhz = 2000;
    const std::string model = cpu_fact("model name");
    const auto clock_mhz =
        static_cast<std::uint32_t>(std::strtoul(cpu_fact("cpu MHz").c_str(), nullptr, 10));
    const auto cores = static_cast<unsigned>(tbb::info::default_concurrency());

    DeviceProfile profile;
    profile.name = model.empty() ? "CPU engine" : "CPU engine on " + model;
    profile.platform_name = "Yoke";
    profile.library = "built in";
    profile.driver_version = YOKE_VERSION;
    profile.identity = "engine";
    profile.is_engine = profile.has_host_memory = profile.is_coherent = true;
    profile.type = CL_DEVICE_TYPE_CPU;
    // oneTBB runs no more threads than there are cores, and kernels count on every unit running.
    profile.compute_units = threads == 0 ? cores : std::min(threads, cores);
    profile.clock_mhz = clock_mhz > 0 ? clock_mhz : usual_clock_mhz;
    // Twice what a vendor's runtime is credited with on the same cores, so that the engine leads.
    profile.peak_rate = 2.0 * profile.compute_units * profile.clock_mhz * float_lanes();
    profile.max_group_items = 1024;
    profile.max_local_size = {1024, 1024, 1024};
    profile.global_memory_bytes =
        system_fact(_SC_PHYS_PAGES, 1 << 18) * system_fact(_SC_PAGESIZE, 4096);
    profile.max_allocation_bytes = profile.global_memory_bytes / 2 / 4096 * 4096;
    profile.local_memory_bytes = 256 << 10;
    profile.max_constant_bytes = 16 << 20;
    profile.images = {.max_2d = {32768, 32768},
                      .max_3d = {4096, 4096, 4096},
                      .max_buffer_pixels = 1 << 27,
                      .max_layers = 2048,
                      .max_read_arguments = 128,
                      .max_write_arguments = 64,
                      .max_read_write_arguments = 64,
                      .max_samplers = 32,
                      .pitch_alignment = 1,
                      .base_alignment = 1};
    profile.extensions = split_text(
        "cl_khr_byte_addressable_store cl_khr_global_int32_base_atomics "
        "cl_khr_global_int32_extended_atomics cl_khr_local_int32_base_atomics "
        "cl_khr_local_int32_extended_atomics cl_khr_int64_base_atomics "
        "cl_khr_int64_extended_atomics cl_khr_fp64 cl_khr_fp16 cl_khr_3d_image_writes",
        ' ');
    return profile;
}

std::vector<std::byte> engine_device_info(const DeviceProfile& profile, cl_device_info name) {
    constexpr cl_device_fp_config least_fp = CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN | CL_FP_DENORM;
    constexpr cl_device_fp_config full_fp =
        least_fp | CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF | CL_FP_FMA;
    switch (name) {
        case CL_DEVICE_MAX_WORK_GROUP_SIZE: return answer<std::size_t>(profile.max_group_items);
        case CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
            return answer<std::size_t>(engine_warp_items);
        case CL_DEVICE_MAX_MEM_ALLOC_SIZE: return answer<cl_ulong>(profile.max_allocation_bytes);
        case CL_DEVICE_GLOBAL_MEM_SIZE: return answer<cl_ulong>(profile.global_memory_bytes);
        case CL_DEVICE_GLOBAL_MEM_CACHE_TYPE:
            return answer<cl_device_mem_cache_type>(CL_READ_WRITE_CACHE);
        case CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE: return answer<cl_uint>(64);
        case CL_DEVICE_GLOBAL_MEM_CACHE_SIZE:
            return answer<cl_ulong>(system_fact(_SC_LEVEL2_CACHE_SIZE, 256 << 10));
        case CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE:
            return answer<cl_ulong>(profile.max_constant_bytes);
        case CL_DEVICE_MAX_CONSTANT_ARGS: return answer<cl_uint>(128);
        case CL_DEVICE_LOCAL_MEM_TYPE: return answer<cl_device_local_mem_type>(CL_GLOBAL);
        case CL_DEVICE_LOCAL_MEM_SIZE: return answer<cl_ulong>(profile.local_memory_bytes);
        case CL_DEVICE_MAX_PARAMETER_SIZE: return answer<std::size_t>(4096);
        case CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE: return answer<cl_uint>(128);
        case CL_DEVICE_PRINTF_BUFFER_SIZE: return answer<std::size_t>(1 << 20);
        case CL_DEVICE_ERROR_CORRECTION_SUPPORT: return answer<cl_bool>(CL_FALSE);
        case CL_DEVICE_SINGLE_FP_CONFIG:
            return answer<cl_device_fp_config>(full_fp | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT);
        case CL_DEVICE_DOUBLE_FP_CONFIG: return answer<cl_device_fp_config>(full_fp);
        case CL_DEVICE_HALF_FP_CONFIG: return answer<cl_device_fp_config>(least_fp);
        // The engine fills its registers across work-items, so it likes scalar code as a GPU does.
        case CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR:
        case CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT:
        case CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT:
        case CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG:
        case CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT:
        case CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE:
        case CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF:
        case CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR:
        case CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT:
        case CL_DEVICE_NATIVE_VECTOR_WIDTH_INT:
        case CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG:
        case CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT:
        case CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE:
        case CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF: return answer<cl_uint>(1);
        default: return {};
    }
}

}  // namespace yoke::runtime
