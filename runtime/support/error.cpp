#include "runtime/support/error.hpp"

#include <new>

namespace yoke::runtime {
namespace {

const char* name_of(cl_int code) {
#define YOKE_NAME(name) \
    case name: return #name
    switch (code) {
        YOKE_NAME(CL_DEVICE_NOT_FOUND);
        YOKE_NAME(CL_DEVICE_NOT_AVAILABLE);
        YOKE_NAME(CL_COMPILER_NOT_AVAILABLE);
        YOKE_NAME(CL_MEM_OBJECT_ALLOCATION_FAILURE);
        YOKE_NAME(CL_OUT_OF_RESOURCES);
        YOKE_NAME(CL_OUT_OF_HOST_MEMORY);
        YOKE_NAME(CL_PROFILING_INFO_NOT_AVAILABLE);
        YOKE_NAME(CL_MEM_COPY_OVERLAP);
        YOKE_NAME(CL_IMAGE_FORMAT_MISMATCH);
        YOKE_NAME(CL_IMAGE_FORMAT_NOT_SUPPORTED);
        YOKE_NAME(CL_BUILD_PROGRAM_FAILURE);
        YOKE_NAME(CL_MAP_FAILURE);
        YOKE_NAME(CL_MISALIGNED_SUB_BUFFER_OFFSET);
        YOKE_NAME(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        YOKE_NAME(CL_COMPILE_PROGRAM_FAILURE);
        YOKE_NAME(CL_LINKER_NOT_AVAILABLE);
        YOKE_NAME(CL_LINK_PROGRAM_FAILURE);
        YOKE_NAME(CL_DEVICE_PARTITION_FAILED);
        YOKE_NAME(CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
        YOKE_NAME(CL_INVALID_VALUE);
        YOKE_NAME(CL_INVALID_DEVICE_TYPE);
        YOKE_NAME(CL_INVALID_PLATFORM);
        YOKE_NAME(CL_INVALID_DEVICE);
        YOKE_NAME(CL_INVALID_CONTEXT);
        YOKE_NAME(CL_INVALID_QUEUE_PROPERTIES);
        YOKE_NAME(CL_INVALID_COMMAND_QUEUE);
        YOKE_NAME(CL_INVALID_HOST_PTR);
        YOKE_NAME(CL_INVALID_MEM_OBJECT);
        YOKE_NAME(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
        YOKE_NAME(CL_INVALID_IMAGE_SIZE);
        YOKE_NAME(CL_INVALID_SAMPLER);
        YOKE_NAME(CL_INVALID_BINARY);
        YOKE_NAME(CL_INVALID_BUILD_OPTIONS);
        YOKE_NAME(CL_INVALID_PROGRAM);
        YOKE_NAME(CL_INVALID_PROGRAM_EXECUTABLE);
        YOKE_NAME(CL_INVALID_KERNEL_NAME);
        YOKE_NAME(CL_INVALID_KERNEL_DEFINITION);
        YOKE_NAME(CL_INVALID_KERNEL);
        YOKE_NAME(CL_INVALID_ARG_INDEX);
        YOKE_NAME(CL_INVALID_ARG_VALUE);
        YOKE_NAME(CL_INVALID_ARG_SIZE);
        YOKE_NAME(CL_INVALID_KERNEL_ARGS);
        YOKE_NAME(CL_INVALID_WORK_DIMENSION);
        YOKE_NAME(CL_INVALID_WORK_GROUP_SIZE);
        YOKE_NAME(CL_INVALID_WORK_ITEM_SIZE);
        YOKE_NAME(CL_INVALID_GLOBAL_OFFSET);
        YOKE_NAME(CL_INVALID_EVENT_WAIT_LIST);
        YOKE_NAME(CL_INVALID_EVENT);
        YOKE_NAME(CL_INVALID_OPERATION);
        YOKE_NAME(CL_INVALID_BUFFER_SIZE);
        YOKE_NAME(CL_INVALID_GLOBAL_WORK_SIZE);
        YOKE_NAME(CL_INVALID_PROPERTY);
        YOKE_NAME(CL_INVALID_IMAGE_DESCRIPTOR);
        YOKE_NAME(CL_INVALID_COMPILER_OPTIONS);
        YOKE_NAME(CL_INVALID_LINKER_OPTIONS);
        default: return "error";
    }
#undef YOKE_NAME
}

}  // namespace

std::string ApiError::describe() const {
    return std::string(name_of(code_)) + " (" + std::to_string(code_) + "): " + what();
}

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
