#include "runtime/core/program.hpp"

#include "runtime/api/boundary.hpp"
#include "runtime/api/info.hpp"

namespace yoke::runtime::api {
namespace {

cl_program CL_API_CALL create_from_source(cl_context context_handle, cl_uint count,
                                          const char** strings, const std::size_t* lengths,
                                          cl_int* code_out) noexcept {
    return guarded(code_out, [&] {
        Context& context = resolve<Context>(context_handle);
        require(count > 0 && strings, CL_INVALID_VALUE, "there is no source");
        std::string source;
        for (cl_uint i = 0; i < count; ++i) {
            require(strings[i], CL_INVALID_VALUE, "a source string is null");
            // Programs often count the terminator, or the rest of a larger buffer, in the length.
            const bool has_length = lengths && lengths[i] > 0;
            source.append(strings[i],
                          has_length ? strnlen(strings[i], lengths[i]) : strlen(strings[i]));
        }
        return publish(std::make_shared<Program>(context, std::move(source)));
    });
}

cl_program CL_API_CALL create_from_binary(cl_context context_handle, cl_uint count,
                                          const cl_device_id* devices, const std::size_t* lengths,
                                          const unsigned char** binaries, cl_int* statuses,
                                          cl_int* code_out) noexcept {
    return guarded(code_out, [&] {
        Context& context = resolve<Context>(context_handle);
        require(count > 0 && lengths && binaries, CL_INVALID_VALUE, "there is no binary");
        check_devices(count, devices);

        std::optional<ProgramBinary> binary;
        cl_int worst = CL_SUCCESS;
        for (cl_uint i = 0; i < count; ++i) {
            const bool is_given = lengths[i] > 0 && binaries[i];
            const auto* bytes = reinterpret_cast<const char*>(binaries[i]);
            if (is_given) binary = decode_program_binary({bytes, lengths[i]});
            const cl_int status = !is_given ? CL_INVALID_VALUE
                                  : binary  ? CL_SUCCESS
                                            : CL_INVALID_BINARY;
            if (statuses) statuses[i] = status;
            worst = std::min(worst, status);
        }
        require(worst == CL_SUCCESS, worst, "a binary is missing, damaged or not Yoke's");
        return publish(std::make_shared<Program>(context, std::move(*binary)));
    });
}

std::vector<std::string> kernel_names(const Program& program) {
    std::vector<std::string> names;
    const Ref<Executable> executable = program.executable();
    for (const auto& kernel : executable->compiled().kernels) names.push_back(kernel.name);
    return names;
}

/// The caller gives an array of pointers, one for each device, to memory of its own.
void answer_binaries(const Program& program, std::size_t capacity, void* value,
                     std::size_t* size_out) {
    require(!value || capacity >= sizeof(char*), CL_INVALID_VALUE, "the answer does not fit");
    if (size_out) *size_out = sizeof(char*);
    if (char* target = value ? *static_cast<char**>(value) : nullptr) {
        std::ranges::copy(program.encoded_binary(), target);
    }
}

cl_int CL_API_CALL get_program_info(cl_program handle, cl_program_info name, std::size_t capacity,
                                    void* value, std::size_t* size_out) noexcept {
    return guarded([&] {
        const Program& program = resolve<Program>(handle);
        InfoReply reply(capacity, value, size_out);
        switch (name) {
            case CL_PROGRAM_REFERENCE_COUNT: return reply.value<cl_uint>(program.api_references());
            case CL_PROGRAM_CONTEXT: return reply.value<cl_context>(handle_of(program.context()));
            case CL_PROGRAM_NUM_DEVICES: return reply.value<cl_uint>(1);
            case CL_PROGRAM_DEVICES: return reply.value<cl_device_id>(the_device());
            case CL_PROGRAM_SOURCE: return reply.text(program.source().value_or(""));
            case CL_PROGRAM_IL: return reply.nothing();
            case CL_PROGRAM_BINARY_SIZES:
                return reply.value<std::size_t>(program.encoded_binary().size());
            case CL_PROGRAM_BINARIES: return answer_binaries(program, capacity, value, size_out);
            case CL_PROGRAM_NUM_KERNELS:
                return reply.value<std::size_t>(kernel_names(program).size());
            case CL_PROGRAM_KERNEL_NAMES: return reply.joined(kernel_names(program), ';');
            case CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT:
            case CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT: return reply.value<cl_bool>(CL_FALSE);
            default: InfoReply::unknown();
        }
    });
}

cl_int CL_API_CALL get_build_info(cl_program handle, cl_device_id device,
                                  cl_program_build_info name, std::size_t capacity, void* value,
                                  std::size_t* size_out) noexcept {
    return guarded([&] {
        const Program& program = resolve<Program>(handle);
        check_device(device);
        const Program::BuildState state = program.state();
        InfoReply reply(capacity, value, size_out);
        switch (name) {
            case CL_PROGRAM_BUILD_STATUS: return reply.value<cl_build_status>(state.status);
            case CL_PROGRAM_BUILD_OPTIONS: return reply.text(state.options);
            case CL_PROGRAM_BUILD_LOG: return reply.text(state.log);
            case CL_PROGRAM_BINARY_TYPE:
                return reply.value<cl_program_binary_type>(state.binary_type());
            case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE: return reply.value<std::size_t>(0);
            default: InfoReply::unknown();
        }
    });
}

}  // namespace

void install_program(cl_icd_dispatch& table) {
    table.clCreateProgramWithSource = create_from_source;
    table.clCreateProgramWithBinary = create_from_binary;
    table.clRetainProgram = retain<Program>;
    table.clReleaseProgram = release<Program>;
    table.clGetProgramInfo = get_program_info;
    table.clGetProgramBuildInfo = get_build_info;
}

}  // namespace yoke::runtime::api
