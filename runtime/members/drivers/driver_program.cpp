#include "runtime/members/drivers/driver_program.hpp"

#include <fmt/core.h>

namespace yoke::runtime {
namespace {

cl_program create_program(const VendorDevice& device, cl_context context, ProgramForm form,
                          const std::string& text) {
    const char* source = text.c_str();
    const auto* binary = reinterpret_cast<const unsigned char*>(source);
    const std::size_t size = text.size();
    cl_int code = CL_SUCCESS;
    cl_program program =
        form == ProgramForm::source
            ? device.api.clCreateProgramWithSource(context, 1, &source, nullptr, &code)
            : device.api.clCreateProgramWithBinary(context, 1, &device.device, &size, &binary,
                                                   nullptr, &code);
    check_vendor(code, "create a program");
    return program;
}

}  // namespace

DriverProgram::DriverProgram(const VendorDevice& device, cl_context context, ProgramForm form,
                             const std::string& text, const std::string& options)
    : device_(device),
      program_(create_program(device, context, form, text), device.api.clReleaseProgram) {
    const cl_int code =
        device.api.clBuildProgram(get(), 1, &device.device, options.c_str(), nullptr, nullptr);
    if (code == CL_SUCCESS) return;
    throw ApiError(CL_BUILD_PROGRAM_FAILURE,
                   fmt::format("{} could not build the program (error {}):\n{}",
                               device.profile.name, code, log()));
}

std::string DriverProgram::log() const {
    return query_text(device_.api.clGetProgramBuildInfo, get(), device_.device,
                      CL_PROGRAM_BUILD_LOG);
}

std::string DriverProgram::binary() const {
    const auto get_info = device_.api.clGetProgramInfo;
    if (!get_info) return {};
    std::string bytes(query_value<std::size_t>(get_info, get(), CL_PROGRAM_BINARY_SIZES), '\0');
    char* place = bytes.data();
    if (bytes.empty() ||
        get_info(get(), CL_PROGRAM_BINARIES, sizeof place, &place, nullptr) != CL_SUCCESS) {
        return {};
    }
    return bytes;
}

}  // namespace yoke::runtime
