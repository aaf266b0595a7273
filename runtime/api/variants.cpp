#include <fmt/core.h>

#include "runtime/api/info.hpp"
#include "runtime/api/operation_call.hpp"
#include "runtime/members/engine/engine_profile.hpp"

namespace yoke::runtime::api {
namespace {

constexpr std::size_t max_operands = 64;
constexpr std::size_t max_variants = 256;
constexpr std::size_t max_kernels = 64;
constexpr std::size_t max_text_bytes = 64 << 20;
constexpr std::size_t max_local_size = 1 << 16;

cl_int CL_API_CALL get_member_count(cl_device_id device, cl_uint* count) noexcept {
    return guarded([&] {
        check_device(device);
        require(count, CL_INVALID_VALUE, "there is nowhere to put the answer");
        *count = machine().team.members.size();
    });
}

cl_uint kind_of(const DeviceProfile& profile) {
    if (profile.is_engine) return CL_MEMBER_ENGINE_YOKE;
    if (profile.is_cpu()) return CL_MEMBER_CPU_YOKE;
    return profile.is_gpu() ? CL_MEMBER_GPU_YOKE : CL_MEMBER_OTHER_YOKE;
}

double fixed_weight_of(const Member& member) {
    switch (machine().settings.policy) {
        case Policy::by_weight: return member.options().weight;
        case Policy::single: return member.id() == machine().team.lead_id ? 1 : 0;
        default: return -1;
    }
}

void answer_for_member(InfoReply& reply, const Member& member, cl_device_info name) {
    const DeviceProfile& profile = member.profile();
    switch (name) {
        case CL_MEMBER_KIND_YOKE: return reply.value<cl_uint>(kind_of(profile));
        case CL_MEMBER_NAME_YOKE: return reply.text(member.name());
        case CL_MEMBER_IDENTITY_YOKE:
            return reply.text(fmt::format("{}, {} units", profile.name, profile.compute_units));
        case CL_MEMBER_IS_LEAD_YOKE:
            return reply.value<cl_bool>(member.id() == machine().team.lead_id);
        case CL_MEMBER_VECTOR_BYTES_YOKE:
            return reply.value<cl_uint>(profile.is_engine ? engine_vector_bytes() : 0);
        case CL_MEMBER_FIXED_WEIGHT_YOKE: return reply.value<cl_double>(fixed_weight_of(member));
        case CL_MEMBER_SLOWDOWN_YOKE:
            return reply.value<cl_double>(member.options().emulation.slow);
        // The engine has no answers of its own to these.
        case CL_DEVICE_NAME: return reply.text(profile.name);
        case CL_DEVICE_TYPE: return reply.value<cl_device_type>(profile.type);
        case CL_DEVICE_MAX_COMPUTE_UNITS: return reply.value<cl_uint>(profile.compute_units);
        case CL_DEVICE_MAX_CLOCK_FREQUENCY: return reply.value<cl_uint>(profile.clock_mhz);
        case CL_DEVICE_EXTENSIONS: return reply.joined(profile.extensions, ' ');
        case CL_DRIVER_VERSION: return reply.text(profile.driver_version);
        // The driver's own objects must not reach the application's loader.
        case CL_DEVICE_PLATFORM:
        case CL_DEVICE_PARENT_DEVICE: InfoReply::unknown();
        default: break;
    }
    const std::vector<std::byte> answer = member.device_info(name);
    if (answer.empty()) InfoReply::unknown();
    reply.bytes(answer.data(), answer.size());
}

cl_int CL_API_CALL get_member_info(cl_device_id device, cl_uint member, cl_device_info name,
                                   std::size_t capacity, void* value,
                                   std::size_t* size_out) noexcept {
    return guarded([&] {
        check_device(device);
        const auto& members = machine().team.members;
        require(member < members.size(), CL_INVALID_DEVICE, "there is no such member");
        InfoReply reply(capacity, value, size_out);
        answer_for_member(reply, *members[member], name);
    });
}

void check_variant(const cl_variant_yoke& variant) {
    require(variant.kernel_count > 0, CL_INVALID_VALUE, "a variant has no kernels");
    for (const auto& kernel : checked_list(variant.kernels, variant.kernel_count, max_kernels)) {
        require(kernel.language <= CL_LANGUAGE_DRIVER_BINARY_YOKE, CL_INVALID_VALUE,
                "there is no such language");
        require(kernel.name && kernel.text && kernel.text_bytes > 0 &&
                    kernel.text_bytes <= max_text_bytes,
                CL_INVALID_VALUE, "a kernel has no name, or its text is empty or above 64 MiB");
        for (const std::size_t size : kernel.local_size) {
            require(size > 0 && size <= max_local_size, CL_INVALID_WORK_GROUP_SIZE,
                    "a local size is zero or too large");
        }
    }
}

cl_operation_yoke CL_API_CALL create_operation(
    cl_context handle, const char* name, cl_uint operand_count, const cl_operand_yoke* operand_list,
    cl_uint variant_count, const cl_variant_yoke* variant_list, cl_int* code_out) noexcept {
    return guarded(code_out, [&] {
        Context& context = resolve<Context>(handle);
        require(name && variant_count > 0, CL_INVALID_VALUE, "there is no name, or no variant");
        const auto operands = checked_list(operand_list, operand_count, max_operands);
        for (const cl_operand_yoke& operand : operands)
            require(operand.name, CL_INVALID_VALUE, "an operand has no name");
        const auto variants = checked_list(variant_list, variant_count, max_variants);
        for (const cl_variant_yoke& variant : variants) check_variant(variant);
        return publish(std::make_shared<TiledOperation>(context, name, operands, variants));
    });
}

cl_int CL_API_CALL enqueue_operation(cl_command_queue queue, cl_operation_yoke handle,
                                     const cl_call_yoke* call, cl_uint wait_count,
                                     const cl_event* wait_list, cl_event* event_out) noexcept {
    return guarded([&] {
        const EnqueueCall enqueue(queue, wait_count, wait_list, event_out);
        const TiledOperation& operation = enqueue.in_context(resolve<TiledOperation>(handle));
        require(call && call->struct_bytes == sizeof *call, CL_INVALID_VALUE,
                "the call is null, or of an unknown version");
        const bool is_empty = std::ranges::count(call->tiles, 0) > 0;
        enqueue.submit(
            {CL_COMMAND_NDRANGE_KERNEL},
            is_empty ? no_work() : launch_work(checked_operation_call(enqueue, operation, *call)));
    });
}

cl_int CL_API_CALL get_partition(cl_operation_yoke handle, cl_ulong tiles, cl_uint capacity,
                                 cl_ulong* partition) noexcept {
    return guarded([&] {
        const TiledOperation& operation = resolve<TiledOperation>(handle);
        KernelCode& code = *operation.code();
        require(partition && capacity >= code.machine().team.members.size(), CL_INVALID_VALUE,
                "there is no room for a count for each member");
        require(tiles > 0 && tiles <= INT32_MAX, CL_INVALID_VALUE,
                "there are no tiles, or too many");
        code.home();
        std::ranges::copy(operation.partitioner()->divide(code, tiles), partition);
    });
}

template <class Declared>
void* address_of(Declared function) {
    return reinterpret_cast<void*>(function);
}

}  // namespace

void* find_variants_function(std::string_view name) {
    const std::pair<std::string_view, void*> functions[] = {
        {"clGetMemberCountYOKE", address_of<clGetMemberCountYOKE_fn>(get_member_count)},
        {"clGetMemberInfoYOKE", address_of<clGetMemberInfoYOKE_fn>(get_member_info)},
        {"clCreateOperationYOKE", address_of<clCreateOperationYOKE_fn>(create_operation)},
        {"clRetainOperationYOKE", address_of<clRetainOperationYOKE_fn>(retain<TiledOperation>)},
        {"clReleaseOperationYOKE", address_of<clReleaseOperationYOKE_fn>(release<TiledOperation>)},
        {"clEnqueueOperationYOKE", address_of<clEnqueueOperationYOKE_fn>(enqueue_operation)},
        {"clGetPartitionYOKE", address_of<clGetPartitionYOKE_fn>(get_partition)}};
    for (const auto& [known, address] : functions) {
        if (known == name) return address;
    }
    return nullptr;
}

}  // namespace yoke::runtime::api
