#include "runtime/api/boundary.hpp"
#include "runtime/api/info.hpp"
#include "runtime/core/queue.hpp"

namespace yoke::runtime::api {
namespace {

/// Who the device is. These need no member, and tell nothing of them: programs sniff names.
bool answer_identity(cl_device_info name, InfoReply& reply) {
    switch (name) {
        case CL_DEVICE_TYPE:
            require(process_settings(), CL_DEVICE_NOT_AVAILABLE, "a setting is bad");
            reply.value<cl_device_type>(process_settings()->device_type);
            break;
        case CL_DEVICE_NAME:
        case CL_DEVICE_VENDOR: reply.text("Yoke"); break;
        case CL_DEVICE_VENDOR_ID: reply.value<cl_uint>(0); break;
        case CL_DEVICE_PLATFORM: reply.value<cl_platform_id>(the_platform()); break;
        case CL_DEVICE_PROFILE: reply.text("FULL_PROFILE"); break;
        case CL_DEVICE_VERSION: reply.text(opencl_version_text); break;
        case CL_DEVICE_NUMERIC_VERSION: reply.value<cl_version>(opencl_version); break;
        case CL_DEVICE_OPENCL_C_VERSION: reply.text("OpenCL C 1.2 Yoke"); break;
        case CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED: reply.text("v0000-01-01-00"); break;
        case CL_DEVICE_AVAILABLE: reply.value<cl_bool>(guarded(machine) == CL_SUCCESS); break;
        default: return false;
    }
    return true;
}

/// What Yoke itself offers, whatever the members.
bool answer_capability(cl_device_info name, InfoReply& reply) {
    switch (name) {
        case CL_DEVICE_COMPILER_AVAILABLE:
        case CL_DEVICE_ENDIAN_LITTLE:
        case CL_DEVICE_PREFERRED_INTEROP_USER_SYNC: reply.value<cl_bool>(CL_TRUE); break;
        case CL_DEVICE_LINKER_AVAILABLE:
            reply.value<cl_bool>(process_settings() && process_settings()->has_compiler);
            break;
        case CL_DEVICE_ADDRESS_BITS: reply.value<cl_uint>(64); break;
        case CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS: reply.value<cl_uint>(3); break;
        case CL_DEVICE_REFERENCE_COUNT: reply.value<cl_uint>(1); break;
        case CL_DEVICE_PROFILING_TIMER_RESOLUTION: reply.value<std::size_t>(1000); break;
        case CL_DEVICE_EXECUTION_CAPABILITIES:
            reply.value<cl_device_exec_capabilities>(CL_EXEC_KERNEL);
            break;
        case CL_DEVICE_QUEUE_ON_HOST_PROPERTIES:
            reply.value<cl_command_queue_properties>(Queue::supported_properties);
            break;
        case CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES:
            reply.value<cl_device_atomic_capabilities>(CL_DEVICE_ATOMIC_ORDER_RELAXED |
                                                       CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP);
            break;
        case CL_DEVICE_ATOMIC_FENCE_CAPABILITIES:
            reply.value<cl_device_atomic_capabilities>(CL_DEVICE_ATOMIC_ORDER_RELAXED |
                                                       CL_DEVICE_ATOMIC_ORDER_ACQ_REL |
                                                       CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP);
            break;
        case CL_DEVICE_OPENCL_C_ALL_VERSIONS:
            reply.list<cl_name_version>({{CL_MAKE_VERSION(1, 0, 0), "OpenCL C"},
                                         {CL_MAKE_VERSION(1, 1, 0), "OpenCL C"},
                                         {CL_MAKE_VERSION(1, 2, 0), "OpenCL C"},
                                         {CL_MAKE_VERSION(3, 0, 0), "OpenCL C"}});
            break;
        default: return false;
    }
    return true;
}

/// Optional features that are absent. Zero is the prescribed answer to each, in its own width.
bool answer_absence(cl_device_info name, InfoReply& reply) {
    switch (name) {
        case CL_DEVICE_PIPE_SUPPORT:
        case CL_DEVICE_HOST_UNIFIED_MEMORY:
        case CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT:
        case CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT:
        case CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT:
        case CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS:
        case CL_DEVICE_MAX_NUM_SUB_GROUPS:
        case CL_DEVICE_MAX_PIPE_ARGS:
        case CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS:
        case CL_DEVICE_PIPE_MAX_PACKET_SIZE:
        case CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE:
        case CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE:
        case CL_DEVICE_MAX_ON_DEVICE_QUEUES:
        case CL_DEVICE_MAX_ON_DEVICE_EVENTS:
        case CL_DEVICE_PARTITION_MAX_SUB_DEVICES:
        case CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT:
        case CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT:
        case CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT: reply.value<cl_uint>(0); break;
        case CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE:
        case CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE:
        case CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES:
        case CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES:
        case CL_DEVICE_SVM_CAPABILITIES:
        case CL_DEVICE_PARENT_DEVICE:
        case CL_DEVICE_PARTITION_PROPERTIES:
        case CL_DEVICE_PARTITION_AFFINITY_DOMAIN: reply.value<cl_ulong>(0); break;
        case CL_DEVICE_IL_VERSION:
        case CL_DEVICE_BUILT_IN_KERNELS: reply.text(""); break;
        case CL_DEVICE_PARTITION_TYPE:
        case CL_DEVICE_ILS_WITH_VERSION:
        case CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION: reply.nothing(); break;
        default: return false;
    }
    return true;
}

bool answer_images(const ImageLimits& limits, cl_device_info name, InfoReply& reply) {
    switch (name) {
        case CL_DEVICE_IMAGE_SUPPORT: reply.value<cl_bool>(limits.has_images()); break;
        case CL_DEVICE_IMAGE2D_MAX_WIDTH: reply.value<std::size_t>(limits.max_2d[0]); break;
        case CL_DEVICE_IMAGE2D_MAX_HEIGHT: reply.value<std::size_t>(limits.max_2d[1]); break;
        case CL_DEVICE_IMAGE3D_MAX_WIDTH: reply.value<std::size_t>(limits.max_3d[0]); break;
        case CL_DEVICE_IMAGE3D_MAX_HEIGHT: reply.value<std::size_t>(limits.max_3d[1]); break;
        case CL_DEVICE_IMAGE3D_MAX_DEPTH: reply.value<std::size_t>(limits.max_3d[2]); break;
        case CL_DEVICE_IMAGE_MAX_BUFFER_SIZE:
            reply.value<std::size_t>(limits.max_buffer_pixels);
            break;
        case CL_DEVICE_IMAGE_MAX_ARRAY_SIZE: reply.value<std::size_t>(limits.max_layers); break;
        case CL_DEVICE_MAX_READ_IMAGE_ARGS: reply.value<cl_uint>(limits.max_read_arguments); break;
        case CL_DEVICE_MAX_WRITE_IMAGE_ARGS:
            reply.value<cl_uint>(limits.max_write_arguments);
            break;
        case CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS:
            reply.value<cl_uint>(limits.max_read_write_arguments);
            break;
        case CL_DEVICE_MAX_SAMPLERS: reply.value<cl_uint>(limits.max_samplers); break;
        case CL_DEVICE_IMAGE_PITCH_ALIGNMENT: reply.value<cl_uint>(limits.pitch_alignment); break;
        case CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT:
            reply.value<cl_uint>(limits.base_alignment);
            break;
        default: return false;
    }
    return true;
}

/// Limits and preferences that are simply the lead's.
constexpr cl_device_info forwarded_to_lead[] = {
    CL_DEVICE_MAX_WORK_GROUP_SIZE,
    CL_DEVICE_GLOBAL_MEM_CACHE_TYPE,
    CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE,
    CL_DEVICE_GLOBAL_MEM_CACHE_SIZE,
    CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE,
    CL_DEVICE_MAX_CONSTANT_ARGS,
    CL_DEVICE_LOCAL_MEM_TYPE,
    CL_DEVICE_LOCAL_MEM_SIZE,
    CL_DEVICE_MAX_PARAMETER_SIZE,
    CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE,
    CL_DEVICE_PRINTF_BUFFER_SIZE,
    CL_DEVICE_ERROR_CORRECTION_SUPPORT,
    CL_DEVICE_SINGLE_FP_CONFIG,
    CL_DEVICE_DOUBLE_FP_CONFIG,
    CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR,
    CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT,
    CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT,
    CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG,
    CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT,
    CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE,
    CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF,
    CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR,
    CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT,
    CL_DEVICE_NATIVE_VECTOR_WIDTH_INT,
    CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG,
    CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT,
    CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE,
    CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF,
};

/// The lead's answer, or `fallback` if its driver is too old to have one.
template <class Value>
Value from_lead(const Member& lead, cl_device_info name, Value fallback) {
    const std::vector<std::byte> bytes = lead.device_info(name);
    if (bytes.size() == sizeof fallback) std::memcpy(&fallback, bytes.data(), sizeof fallback);
    return fallback;
}

void answer_from_machine(const Machine& machine, cl_device_info name, InfoReply& reply) {
    const Member& lead = machine.team.lead();
    const DeviceProfile& profile = lead.profile();
    switch (name) {
        case CL_DRIVER_VERSION: return reply.text(machine.build_name());
        case CL_DEVICE_MAX_COMPUTE_UNITS: return reply.value<cl_uint>(profile.compute_units);
        case CL_DEVICE_MAX_CLOCK_FREQUENCY: return reply.value<cl_uint>(profile.clock_mhz);
        case CL_DEVICE_GLOBAL_MEM_SIZE:
            return reply.value<cl_ulong>(machine.memory_limits.global_bytes);
        case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
            return reply.value<cl_ulong>(machine.memory_limits.max_allocation_bytes);
        case CL_DEVICE_MAX_WORK_ITEM_SIZES:
            return reply.value<scheduler::Triple>(profile.max_local_size);
        case CL_DEVICE_MEM_BASE_ADDR_ALIGN:
            return reply.value<cl_uint>(static_cast<cl_uint>(machine.alignment_bytes() * 8));
        case CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
            return reply.value<std::size_t>(as_warp_width(from_lead<std::size_t>(lead, name, 1)));
        case CL_DEVICE_HALF_FP_CONFIG:
            return reply.value<cl_device_fp_config>(
                profile.has_extension("cl_khr_fp16") ? from_lead<cl_device_fp_config>(lead, name, 0)
                                                     : 0);
        case CL_DEVICE_EXTENSIONS: return reply.joined(machine.extensions, ' ');
        case CL_DEVICE_EXTENSIONS_WITH_VERSION:
            return reply.versioned(machine.extensions, CL_MAKE_VERSION(1, 0, 0));
        case CL_DEVICE_OPENCL_C_FEATURES:
            return reply.versioned(machine.language_features, opencl_version);
        default: break;
    }
    if (answer_images(machine.image_limits, name, reply)) return;
    if (std::ranges::count(forwarded_to_lead, name) == 0) InfoReply::unknown();
    const std::vector<std::byte> answer = lead.device_info(name);
    require(!answer.empty(), CL_OUT_OF_RESOURCES, "the lead member's driver gave no answer");
    reply.list(answer);
}

cl_int CL_API_CALL get_device_info(cl_device_id device, cl_device_info name, std::size_t capacity,
                                   void* value, std::size_t* size_out) noexcept {
    return guarded([&] {
        check_device(device);
        InfoReply reply(capacity, value, size_out);
        if (answer_identity(name, reply) || answer_capability(name, reply)) return;
        if (!answer_absence(name, reply)) answer_from_machine(machine(), name, reply);
    });
}

/// The one device is a root device, which is not counted.
cl_int CL_API_CALL retain_or_release_device(cl_device_id device) noexcept {
    return guarded([&] { check_device(device); });
}

}  // namespace

void install_device(cl_icd_dispatch& table) {
    table.clGetDeviceInfo = get_device_info;
    table.clRetainDevice = table.clReleaseDevice = retain_or_release_device;
}

}  // namespace yoke::runtime::api
