// What the device lacks: it says so, and the calls give the errors of the specification's appendix
// on optional features.

#include "tests/api/support.hpp"

namespace yoke::api_test {
namespace {

class Absent : public testing::Test {
protected:
    Info about = info(device());
    Queue queue = make_queue();
    Buffer buffer = make_buffer(64);
    std::array<cl_ulong, 8> host{};
};

TEST_F(Absent, SharedVirtualMemory) {
    EXPECT_EQ(about.get<cl_bitfield>(CL_DEVICE_SVM_CAPABILITIES), 0);
    EXPECT_EQ(clSVMAlloc(context(), CL_MEM_READ_WRITE, 64, 0), nullptr);
    EXPECT_EQ(clEnqueueSVMMemcpy(queue, CL_TRUE, &host[0], &host[1], 8, 0, nullptr, nullptr),
              CL_INVALID_OPERATION);
    EXPECT_EQ(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, host.data(), 8, 0, nullptr, nullptr),
              CL_INVALID_OPERATION);
    EXPECT_EQ(clSetKernelArgSVMPointer(kernel_with("add"), 0, host.data()), CL_INVALID_OPERATION);
}

TEST_F(Absent, Pipes) {
    EXPECT_EQ(about.get<cl_bool>(CL_DEVICE_PIPE_SUPPORT), CL_FALSE);
    EXPECT_EQ(error_of(clCreatePipe, context(), 0, 4, 4, nullptr), CL_INVALID_OPERATION);
    EXPECT_THAT(clGetPipeInfo(buffer, CL_PIPE_PACKET_SIZE, 4, host.data(), nullptr),
                testing::AnyOf(CL_INVALID_OPERATION, CL_INVALID_MEM_OBJECT));
}

TEST_F(Absent, IntermediateLanguages) {
    EXPECT_EQ(about.text(CL_DEVICE_IL_VERSION), "");
    EXPECT_EQ(error_of(clCreateProgramWithIL, context(), host.data(), sizeof host),
              CL_INVALID_OPERATION);
    EXPECT_EQ(clSetProgramSpecializationConstant(shared_program(), 0, 4, host.data()),
              CL_INVALID_OPERATION);
}

TEST_F(Absent, ProgramDestructorsAndKernelExecutionInfo) {
    EXPECT_EQ(clSetProgramReleaseCallback(
                  shared_program(), [](cl_program, void*) {}, nullptr),
              CL_INVALID_OPERATION);
    EXPECT_EQ(clSetKernelExecInfo(kernel_with("add"), CL_KERNEL_EXEC_INFO_SVM_PTRS, 0, nullptr),
              CL_INVALID_OPERATION);
}

TEST_F(Absent, NativeAndBuiltInKernels) {
    EXPECT_EQ(about.get<cl_bitfield>(CL_DEVICE_EXECUTION_CAPABILITIES), CL_EXEC_KERNEL);
    EXPECT_EQ(clEnqueueNativeKernel(
                  queue, [](void*) {}, nullptr, 0, 0, nullptr, nullptr, 0, nullptr, nullptr),
              CL_INVALID_OPERATION);
    EXPECT_EQ(about.text(CL_DEVICE_BUILT_IN_KERNELS), "");
    const cl_device_id only = device();
    EXPECT_EQ(error_of(clCreateProgramWithBuiltInKernels, context(), 1, &only, "any"),
              CL_INVALID_VALUE);
}

TEST_F(Absent, SubDevices) {
    EXPECT_EQ(about.get<cl_uint>(CL_DEVICE_PARTITION_MAX_SUB_DEVICES), 0);
    const cl_device_partition_property equally[] = {CL_DEVICE_PARTITION_EQUALLY, 1, 0};
    cl_uint count = 0;
    EXPECT_EQ(clCreateSubDevices(device(), equally, 0, nullptr, &count), CL_INVALID_VALUE);
}

TEST_F(Absent, DeviceQueues) {
    EXPECT_EQ(about.get<cl_bitfield>(CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES), 0);
    const cl_queue_properties on_device[] = {
        CL_QUEUE_PROPERTIES, CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0};
    EXPECT_EQ(error_of(clCreateCommandQueueWithProperties, context(), device(), on_device),
              CL_INVALID_QUEUE_PROPERTIES);
    EXPECT_EQ(clSetDefaultDeviceCommandQueue(context(), device(), queue), CL_INVALID_OPERATION);
}

TEST_F(Absent, SubGroups) {
    EXPECT_EQ(about.get<cl_uint>(CL_DEVICE_MAX_NUM_SUB_GROUPS), 0);
    EXPECT_EQ(clGetKernelSubGroupInfo(kernel_with("add"), device(), CL_KERNEL_MAX_NUM_SUB_GROUPS, 0,
                                      nullptr, 8, host.data(), nullptr),
              CL_INVALID_OPERATION);
}

}  // namespace
}  // namespace yoke::api_test
