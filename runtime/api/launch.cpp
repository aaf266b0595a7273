#include "runtime/core/launch.hpp"

#include "runtime/api/enqueue.hpp"

namespace yoke::runtime::api {
namespace {

using namespace scheduler;

/// For a launch that gives no local size. It keeps a GPU busy, and leaves groups to share out.
constexpr std::uint64_t usual_group_items = 256;

/// A missing global size is an empty launch.
LaunchShape checked_global_shape(cl_uint dimensions, const std::size_t* offset,
                                 const std::size_t* size) {
    require(dimensions >= 1 && dimensions <= 3, CL_INVALID_WORK_DIMENSION,
            "a launch has one to three dimensions");
    LaunchShape shape{dimensions};
    std::uint64_t items = 1;
    for (cl_uint axis = 0; axis < dimensions; ++axis) {
        shape.global_size[axis] = size ? size[axis] : 0;
        shape.global_offset[axis] = offset ? offset[axis] : 0;
        require(!__builtin_mul_overflow(items, shape.global_size[axis], &items),
                CL_INVALID_GLOBAL_WORK_SIZE, "there are more work-items than a size_t can count");
        require(shape.global_size[axis] <= ~shape.global_offset[axis], CL_INVALID_GLOBAL_OFFSET,
                "the offset plus the size is more than a size_t can hold");
    }
    return shape;
}

void check_local_size(const LaunchShape& shape, const Kernel& kernel, const DeviceProfile& lead) {
    const Triple& required = kernel.signature().required_local_size;
    require(required == Triple{} || required == shape.local_size, CL_INVALID_WORK_GROUP_SIZE,
            "the local size is not the kernel's reqd_work_group_size");
    std::uint64_t items = 1;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const std::uint64_t local = shape.local_size[axis];
        require(local <= lead.max_local_size[axis], CL_INVALID_WORK_ITEM_SIZE,
                "a local size is above CL_DEVICE_MAX_WORK_ITEM_SIZES");
        require(local > 0 && shape.global_size[axis] % local == 0, CL_INVALID_WORK_GROUP_SIZE,
                "the local size does not divide the global size");
        items *= local;
    }
    // The lead judges the kernel's own limit: NVIDIA's driver runs more than it reports.
    require(items <= lead.max_group_items, CL_INVALID_WORK_GROUP_SIZE,
            "the work-group is above CL_DEVICE_MAX_WORK_GROUP_SIZE");
}

std::unique_ptr<Work> checked_launch(const Kernel& kernel, LaunchShape shape,
                                     const std::size_t* local_size) {
    CapturedArguments arguments = kernel.capture();
    if (volume(shape.global_size) == 0) return no_work();

    const DeviceProfile& lead = kernel.context().machine().team.lead().profile();
    const Triple& required = kernel.signature().required_local_size;
    const bool is_given = local_size || required != Triple{};
    if (local_size) {
        std::copy_n(local_size, shape.dimensions, shape.local_size.begin());
    } else if (is_given) {
        shape.local_size = required;
    } else {
        shape.local_size =
            choose_local_size(shape.global_size, lead.max_local_size,
                              std::min({usual_group_items, kernel.limits().max_group_items,
                                        kernel.context().machine().common_group_items}));
    }
    check_local_size(shape, kernel, lead);
    // Drivers count a few bytes of their own in a kernel's use, which must not make a full one
    // fail. The engine has room for any variables that it can compile.
    constexpr std::uint64_t driver_allowance_bytes = 128;
    const std::uint64_t own_bytes = lead.is_engine ? 0 : kernel.limits().local_memory_bytes;
    require(
        arguments.local_bytes() <= lead.local_memory_bytes &&
            own_bytes + arguments.local_bytes() <= lead.local_memory_bytes + driver_allowance_bytes,
        CL_OUT_OF_RESOURCES, "the kernel needs more than CL_DEVICE_LOCAL_MEM_SIZE");
    return launch_work(
        {kernel.code(), std::move(arguments), shape, !is_given && !kernel.signature().sees_groups});
}

template <cl_command_type type>
cl_int CL_API_CALL enqueue_launch(cl_command_queue queue, cl_kernel handle, cl_uint dimensions,
                                  const std::size_t* global_offset, const std::size_t* global_size,
                                  const std::size_t* local_size, cl_uint wait_count,
                                  const cl_event* wait_list, cl_event* event_out) noexcept {
    return guarded([&] {
        const EnqueueCall call(queue, wait_count, wait_list, event_out);
        const Kernel& kernel = call.in_context(resolve<Kernel>(handle));
        const LaunchShape shape = checked_global_shape(dimensions, global_offset, global_size);
        call.submit({type}, checked_launch(kernel, shape, local_size));
    });
}

cl_int CL_API_CALL enqueue_task(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count,
                                const cl_event* wait_list, cl_event* event_out) noexcept {
    const std::size_t one = 1;
    return enqueue_launch<CL_COMMAND_TASK>(queue, kernel, 1, nullptr, &one, &one, wait_count,
                                           wait_list, event_out);
}

}  // namespace

void install_launch(cl_icd_dispatch& table) {
    table.clEnqueueNDRangeKernel = enqueue_launch<CL_COMMAND_NDRANGE_KERNEL>;
    table.clEnqueueTask = enqueue_task;
}

}  // namespace yoke::runtime::api
