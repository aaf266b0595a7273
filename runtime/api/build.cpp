#include "runtime/api/boundary.hpp"
#include "runtime/core/program.hpp"

// Building, compiling and linking. Each has ended, and has called back, when its call returns.
namespace yoke::runtime::api {
namespace {

/// The arguments that the three calls share, checked.
class BuildCall {
public:
    using Notify = void(CL_CALLBACK*)(cl_program, void*);

    BuildCall(cl_uint device_count, const cl_device_id* devices, const char* options, Notify notify,
              void* user_data)
        : options_(options ? options : ""), notify_(notify), user_data_(user_data) {
        check_devices(device_count, devices);
        require(notify || !user_data, CL_INVALID_VALUE, "there is user data but no callback");
    }

    const std::string& options() const { return options_; }

    /// Calls back, and then throws unless `code` is CL_SUCCESS.
    void conclude(const Program& program, cl_int code) const {
        const std::string build_log = code == CL_SUCCESS ? "" : program.state().log;
        if (notify_) notify_(handle_of(program), user_data_);
        if (code != CL_SUCCESS) throw ApiError(code, "its log is:\n" + build_log);
    }

private:
    std::string options_;
    Notify notify_;
    void* user_data_;
};

cl_int CL_API_CALL build_program(cl_program handle, cl_uint device_count,
                                 const cl_device_id* devices, const char* options,
                                 BuildCall::Notify notify, void* user_data) noexcept {
    return guarded([&] {
        const Ref<Program> program = ref_to(resolve<Program>(handle));
        const BuildCall call(device_count, devices, options, notify, user_data);
        call.conclude(*program, program->build(call.options()));
    });
}

std::vector<compiler::EmbeddedHeader> checked_headers(cl_uint count, const cl_program* programs,
                                                      const char** names) {
    require((count == 0) == (programs == nullptr) && (count == 0) == (names == nullptr),
            CL_INVALID_VALUE, "the headers, their names and their number disagree");
    std::vector<compiler::EmbeddedHeader> headers;
    for (cl_uint i = 0; i < count; ++i) {
        const std::optional<std::string>& source = resolve<Program>(programs[i]).source();
        require(source.has_value(), CL_INVALID_OPERATION, "a header has no source");
        require(names[i] && *names[i], CL_INVALID_VALUE, "a header has no name");
        headers.push_back({names[i], *source});
    }
    return headers;
}

cl_int CL_API_CALL compile_program(cl_program handle, cl_uint device_count,
                                   const cl_device_id* devices, const char* options,
                                   cl_uint header_count, const cl_program* header_programs,
                                   const char** header_names, BuildCall::Notify notify,
                                   void* user_data) noexcept {
    return guarded([&] {
        const Ref<Program> program = ref_to(resolve<Program>(handle));
        const BuildCall call(device_count, devices, options, notify, user_data);
        const auto headers = checked_headers(header_count, header_programs, header_names);
        call.conclude(*program, program->compile(call.options(), headers));
    });
}

std::vector<Program::BuildState> checked_inputs(const Context& context, cl_uint count,
                                                const cl_program* inputs) {
    require(count > 0 && inputs, CL_INVALID_VALUE, "there is nothing to link");
    std::vector<Program::BuildState> states;
    for (cl_uint i = 0; i < count; ++i) {
        const Program& input = resolve<Program>(inputs[i]);
        require(&input.context() == &context, CL_INVALID_PROGRAM,
                "an input belongs to another context");
        const cl_program_binary_type type = states.emplace_back(input.state()).binary_type();
        require(type == CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT ||
                    type == CL_PROGRAM_BINARY_TYPE_LIBRARY,
                CL_INVALID_OPERATION, "an input is neither a compiled object nor a library");
    }
    return states;
}

/// A link that fails still gives a program, which holds the log.
cl_program CL_API_CALL link_program(cl_context context_handle, cl_uint device_count,
                                    const cl_device_id* devices, const char* options,
                                    cl_uint input_count, const cl_program* inputs,
                                    BuildCall::Notify notify, void* user_data,
                                    cl_int* code_out) noexcept {
    cl_program linked = nullptr;
    const cl_int result = guarded([&] {
        Context& context = resolve<Context>(context_handle);
        const BuildCall call(device_count, devices, options, notify, user_data);
        const auto program = std::make_shared<Program>(context);
        const cl_int code =
            program->link(call.options(), checked_inputs(context, input_count, inputs));
        if (code == CL_INVALID_LINKER_OPTIONS) throw ApiError(code, program->state().log);
        linked = publish(program);
        call.conclude(*program, code);
    });
    if (code_out) *code_out = result;
    return linked;
}

}  // namespace

void install_build(cl_icd_dispatch& table) {
    table.clBuildProgram = build_program;
    table.clCompileProgram = compile_program;
    table.clLinkProgram = link_program;
}

}  // namespace yoke::runtime::api
