// Separate compiling and linking. tests/compiler checks what the joined text means.

#include "tests/api/programs.hpp"

namespace yoke::api_test {
namespace {

using testing::HasSubstr;

constexpr const char* callee_source =
    "kernel void store(global uint* out) { out[get_global_id(0)] = get_group_id(0) + BASE; }";
constexpr const char* caller_source =
    "#include \"lib/store.h\"\nkernel void answer(global uint* out) { store(out); }";

cl_int compile_with(cl_program program, const char* options) {
    const Program header = make_program("kernel void store(global uint*);");
    const char* name = "lib/store.h";
    return clCompileProgram(program, 0, nullptr, options, 1, header.list(), &name, nullptr,
                            nullptr);
}

Program compiled(const char* source, const char* options = "-DBASE=40") {
    Program program = make_program(source);
    check(compile_with(program, options));
    return program;
}

struct Linked {
    Program program;
    cl_int code = CL_INVALID_VALUE;
};

Linked link(const std::vector<cl_program>& inputs, const char* options = nullptr) {
    Linked linked;
    linked.program = Program{clLinkProgram(context(), 0, nullptr, options, inputs.size(),
                                           inputs.data(), nullptr, nullptr, &linked.code)};
    return linked;
}

cl_uint binary_type(cl_program program) {
    return build_info(program).get<cl_uint>(CL_PROGRAM_BINARY_TYPE);
}

TEST(Linking, KernelCallsAKernelOfAnotherUnitInEveryShare) {
    EXPECT_EQ(info(device()).get<cl_bool>(CL_DEVICE_LINKER_AVAILABLE), CL_TRUE);
    const auto [program, code] = link({compiled(caller_source), compiled(callee_source)}, "-w");
    ASSERT_EQ(code, CL_SUCCESS);
    EXPECT_EQ(binary_type(program), CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
    EXPECT_EQ(build_status(program), CL_BUILD_SUCCESS);
    EXPECT_EQ(build_info(program).text(CL_PROGRAM_BUILD_OPTIONS), "-w");
    EXPECT_EQ(info(program).text(CL_PROGRAM_KERNEL_NAMES), "answer;store");
    EXPECT_EQ(info(program).text(CL_PROGRAM_SOURCE), "");
    EXPECT_EQ(answer_of(program, 6), 45);
}

TEST(Linking, ObjectsLibrariesAndExecutablesComeBackFromTheirBinaries) {
    const auto reloaded = [](cl_program program, cl_uint type) {
        EXPECT_EQ(binary_type(program), type);
        Loaded loaded = load(binary_of(program));
        check(loaded.code);
        EXPECT_EQ(binary_type(loaded.program), type);
        return std::move(loaded.program);
    };
    const Program object =
        reloaded(compiled(callee_source), CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT);
    const Program library =
        reloaded(link({compiled(caller_source), object}, "-create-library").program,
                 CL_PROGRAM_BINARY_TYPE_LIBRARY);
    EXPECT_EQ(error_of(clCreateKernel, object, "store"), CL_INVALID_PROGRAM_EXECUTABLE);
    EXPECT_EQ(error_of(clCreateKernel, library, "store"), CL_INVALID_PROGRAM_EXECUTABLE);
    const Program executable = reloaded(link({library}).program, CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
    for (const cl_program program : {executable.get(), library.get()}) {
        check(build_with(program, nullptr));
        EXPECT_EQ(answer_of(program), 40);
        reloaded(program, CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
    }
}

TEST(Linking, FailureGivesAProgramWithTheLogAndCallsBackOnce) {
    const auto note = [](cl_program program, void* seen) {
        static_cast<std::vector<cl_int>*>(seen)->push_back(build_status(program));
    };
    std::vector<cl_int> seen;
    const Program caller = make_program("void absent(void); kernel void k() { absent(); }");
    check(clCompileProgram(caller, 0, nullptr, nullptr, 0, nullptr, nullptr, note, &seen));
    cl_int code = CL_SUCCESS;
    const Program failed{
        clLinkProgram(context(), 0, nullptr, "", 1, caller.list(), note, &seen, &code)};
    EXPECT_EQ(code, CL_LINK_PROGRAM_FAILURE);
    EXPECT_THAT(seen, testing::ElementsAre(CL_BUILD_SUCCESS, CL_BUILD_ERROR));
    EXPECT_THAT(build_info(failed).text(CL_PROGRAM_BUILD_LOG), HasSubstr("'absent'"));
    EXPECT_EQ(binary_type(failed), CL_PROGRAM_BINARY_TYPE_NONE);
}

TEST(Linking, RefusesBadInputsAndOptions) {
    const Program object = compiled(callee_source);
    const Program executable = link({object}).program;
    EXPECT_EQ(link({}).code, CL_INVALID_VALUE);
    EXPECT_EQ(link({object, nullptr}).code, CL_INVALID_PROGRAM);
    EXPECT_EQ(link({executable}).code, CL_INVALID_OPERATION);
    EXPECT_EQ(link({make_program(callee_source)}).code, CL_INVALID_OPERATION);
    EXPECT_EQ(error_of(clLinkProgram, context(), 0, nullptr, "-no-such-option", 1, object.list(),
                       nullptr, nullptr),
              CL_INVALID_LINKER_OPTIONS);
    EXPECT_EQ(link({object}, "-cl-std=CL2.0 -cl-fast-relaxed-math -DX=1 -I.").code, CL_SUCCESS);
    EXPECT_EQ(build_with(executable, ""), CL_INVALID_OPERATION);
    EXPECT_EQ(compile_with(executable, ""), CL_INVALID_OPERATION);
}

TEST(Compiling, RefusesBadArgumentsAndForgetsItsObjectOnFailure) {
    const Program program = compiled(callee_source);
    const char* name = "a.h";
    const auto with_headers = [&](cl_uint count, const cl_program* headers, const char** names) {
        return clCompileProgram(program, 0, nullptr, "", count, headers, names, nullptr, nullptr);
    };
    EXPECT_EQ(with_headers(1, nullptr, &name), CL_INVALID_VALUE);
    EXPECT_EQ(with_headers(1, program.list(), nullptr), CL_INVALID_VALUE);
    EXPECT_EQ(with_headers(0, program.list(), &name), CL_INVALID_VALUE);
    EXPECT_EQ(binary_type(program), CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT);
    EXPECT_EQ(compile_with(program, "-create-library"), CL_INVALID_COMPILER_OPTIONS);
    EXPECT_EQ(compile_with(program, ""), CL_COMPILE_PROGRAM_FAILURE);
    EXPECT_THAT(build_info(program).text(CL_PROGRAM_BUILD_LOG), HasSubstr("BASE"));
    EXPECT_EQ(binary_type(program), CL_PROGRAM_BINARY_TYPE_NONE);

    check(build_with(program, "-DBASE=1"));
    const Kernel attached = create(clCreateKernel, program, "store");
    EXPECT_EQ(compile_with(program, "-DBASE=1"), CL_INVALID_OPERATION);
}

}  // namespace
}  // namespace yoke::api_test
