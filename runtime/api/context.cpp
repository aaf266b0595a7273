#include "runtime/core/context.hpp"

#include "runtime/api/boundary.hpp"
#include "runtime/api/info.hpp"

namespace yoke::runtime::api {
namespace {

using Notify = void(CL_CALLBACK*)(const char*, const void*, std::size_t, void*);

std::vector<cl_context_properties> checked_properties(const cl_context_properties* list) {
    if (!list) return {};
    std::vector<cl_context_properties> properties;
    for (; list[0] != 0; list += 2) {
        require(list[0] == CL_CONTEXT_PLATFORM || list[0] == CL_CONTEXT_INTEROP_USER_SYNC,
                CL_INVALID_PROPERTY, "there is no such context property");
        for (std::size_t i = 0; i < properties.size(); i += 2) {
            require(properties[i] != list[0], CL_INVALID_PROPERTY, "a property is given twice");
        }
        if (list[0] == CL_CONTEXT_PLATFORM) {
            require(reinterpret_cast<cl_platform_id>(list[1]) == the_platform(),
                    CL_INVALID_PLATFORM, "the platform is not Yoke's");
        } else {
            require(list[1] == CL_TRUE || list[1] == CL_FALSE, CL_INVALID_PROPERTY,
                    "CL_CONTEXT_INTEROP_USER_SYNC takes a truth value");
        }
        properties.insert(properties.end(), list, list + 2);
    }
    properties.push_back(0);
    return properties;
}

/// `check_device_choice` throws unless the call asks for Yoke's device.
cl_context make_context(const cl_context_properties* list, Notify notify, void* user_data,
                        std::invocable auto&& check_device_choice) {
    Context::ErrorCallback on_error;
    if (notify) on_error = [=](const char* message) { notify(message, nullptr, 0, user_data); };
    try {
        std::vector<cl_context_properties> properties = checked_properties(list);
        check_device_choice();
        require(notify || !user_data, CL_INVALID_VALUE, "there is user data but no callback");
        return publish(std::make_shared<Context>(std::move(properties), on_error));
    } catch (const ApiError& error) {
        if (on_error) on_error(error.describe().c_str());
        throw;
    }
}

cl_context CL_API_CALL create_context(const cl_context_properties* list, cl_uint device_count,
                                      const cl_device_id* devices, Notify notify, void* user_data,
                                      cl_int* code_out) noexcept {
    return guarded(code_out, [&] {
        return make_context(list, notify, user_data, [&] {
            require(device_count > 0, CL_INVALID_VALUE, "a context needs a device");
            check_devices(device_count, devices);
        });
    });
}

cl_context CL_API_CALL create_context_from_type(const cl_context_properties* list,
                                                cl_device_type type, Notify notify, void* user_data,
                                                cl_int* code_out) noexcept {
    return guarded(code_out, [&] {
        return make_context(list, notify, user_data, [&] { check_device_type(type); });
    });
}

cl_int CL_API_CALL get_context_info(cl_context handle, cl_context_info name, std::size_t capacity,
                                    void* value, std::size_t* size_out) noexcept {
    return guarded([&] {
        const Context& context = resolve<Context>(handle);
        InfoReply reply(capacity, value, size_out);
        switch (name) {
            case CL_CONTEXT_REFERENCE_COUNT: return reply.value<cl_uint>(context.api_references());
            case CL_CONTEXT_NUM_DEVICES: return reply.value<cl_uint>(1);
            case CL_CONTEXT_DEVICES: return reply.value<cl_device_id>(the_device());
            case CL_CONTEXT_PROPERTIES: return reply.list(context.properties());
            default: InfoReply::unknown();
        }
    });
}

cl_int CL_API_CALL set_destructor_callback(cl_context handle,
                                           void(CL_CALLBACK* notify)(cl_context, void*),
                                           void* user_data) noexcept {
    return guarded([&] {
        Context& context = resolve<Context>(handle);
        require(notify, CL_INVALID_VALUE, "the callback is null");
        context.destructor_callbacks().add([=] { notify(handle, user_data); });
    });
}

}  // namespace

void install_context(cl_icd_dispatch& table) {
    table.clCreateContext = create_context;
    table.clCreateContextFromType = create_context_from_type;
    table.clRetainContext = retain<Context>;
    table.clReleaseContext = release<Context>;
    table.clGetContextInfo = get_context_info;
    table.clSetContextDestructorCallback = set_destructor_callback;
}

}  // namespace yoke::runtime::api
