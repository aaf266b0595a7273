// Building programs from source and from binaries.

#include <filesystem>
#include <fstream>

#include "tests/api/programs.hpp"

namespace yoke::api_test {
namespace {

using testing::HasSubstr;

constexpr const char* answer_source =
    "kernel void answer(global uint* out) { out[get_global_id(0)] = ANSWER; }\n";

TEST(Programs, JoinTheirStringsAndHaveNoKernelsUntilBuilt) {
    const char* strings[] = {"kernel void IGNORED", "nothing() {}"};
    const size_t lengths[] = {12, 0};
    const Program program = create(clCreateProgramWithSource, context(), 2, &strings[0], lengths);
    const Info about = info(program);
    EXPECT_EQ(about.text(CL_PROGRAM_SOURCE), "kernel void nothing() {}");
    EXPECT_EQ(about.get<cl_context>(CL_PROGRAM_CONTEXT), context());
    EXPECT_EQ(about.get<cl_uint>(CL_PROGRAM_NUM_DEVICES), 1);
    EXPECT_EQ(about.get<cl_device_id>(CL_PROGRAM_DEVICES), device());
    EXPECT_EQ(about.get<size_t>(CL_PROGRAM_BINARY_SIZES), 0);
    EXPECT_EQ(about.error(CL_PROGRAM_NUM_KERNELS), CL_INVALID_PROGRAM_EXECUTABLE);
    EXPECT_EQ(about.error(CL_PROGRAM_KERNEL_NAMES), CL_INVALID_PROGRAM_EXECUTABLE);
    EXPECT_EQ(build_status(program), CL_BUILD_NONE);
    EXPECT_EQ(build_info(program).text(CL_PROGRAM_BUILD_LOG), "");
    EXPECT_EQ(build_info(program).get<cl_uint>(CL_PROGRAM_BINARY_TYPE),
              CL_PROGRAM_BINARY_TYPE_NONE);
    EXPECT_EQ(error_of(clCreateKernel, program, "nothing"), CL_INVALID_PROGRAM_EXECUTABLE);
}

TEST(Programs, AnswerEveryQueryOnceBuilt) {
    const Program program = build("void helper() {} kernel void a() {} kernel void b() {}", "-w");
    const Info about = info(program);
    EXPECT_EQ(about.get<size_t>(CL_PROGRAM_NUM_KERNELS), 2);
    EXPECT_THAT(about.text(CL_PROGRAM_KERNEL_NAMES), testing::AnyOf("a;b", "b;a"));
    EXPECT_THAT(about.bytes(CL_PROGRAM_IL), testing::IsEmpty());
    EXPECT_EQ(about.get<cl_bool>(CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT), CL_FALSE);
    EXPECT_EQ(about.get<cl_bool>(CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT), CL_FALSE);
    EXPECT_EQ(about.error(unknown_name), CL_INVALID_VALUE);

    const Info built = build_info(program);
    EXPECT_EQ(build_status(program), CL_BUILD_SUCCESS);
    EXPECT_EQ(built.text(CL_PROGRAM_BUILD_OPTIONS), "-w");
    EXPECT_EQ(built.get<cl_uint>(CL_PROGRAM_BINARY_TYPE), CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
    EXPECT_EQ(built.get<size_t>(CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE), 0);
    EXPECT_EQ(built.error(unknown_name), CL_INVALID_VALUE);

    std::array<cl_kernel, 2> kernels{};
    EXPECT_EQ(clCreateKernelsInProgram(program, 1, kernels.data(), nullptr), CL_INVALID_VALUE);
    cl_uint count = 0;
    check(clCreateKernelsInProgram(program, 2, kernels.data(), &count));
    EXPECT_EQ(count, 2);
    const auto name_of = [](const Kernel& k) { return info(k).text(CL_KERNEL_FUNCTION_NAME); };
    EXPECT_THAT((std::array{name_of(Kernel{kernels[0]}), name_of(Kernel{kernels[1]})}),
                testing::UnorderedElementsAre("a", "b"));
    EXPECT_EQ(error_of(clCreateKernel, program, "helper"), CL_INVALID_KERNEL_NAME);
    EXPECT_EQ(error_of(clCreateKernel, program, nullptr), CL_INVALID_VALUE);
}

TEST(Programs, DescribeTheirArgumentsWhateverTheOptions) {
    const Program program = make_program("kernel void k(int n) {}");
    for (const char* options : std::array<const char*, 3>{"", nullptr, "-w"}) {
        check(build_with(program, options));
        const Kernel kernel = create(clCreateKernel, program, "k");
        const Info about{std::bind_front(clGetKernelArgInfo, kernel.get(), 0)};
        EXPECT_EQ(about.text(CL_KERNEL_ARG_NAME), "n");
    }
}

TEST(Programs, RefuseBadArguments) {
    const char* none = nullptr;
    EXPECT_EQ(error_of(clCreateProgramWithSource, context(), 0, &none, nullptr), CL_INVALID_VALUE);
    EXPECT_EQ(error_of(clCreateProgramWithSource, context(), 1, &none, nullptr), CL_INVALID_VALUE);
    EXPECT_EQ(error_of(clCreateProgramWithSource, context(), 1, nullptr, nullptr),
              CL_INVALID_VALUE);
    const Program program = make_program(answer_source);
    cl_device_id only = device();
    EXPECT_EQ(clBuildProgram(program, 1, nullptr, "", nullptr, nullptr), CL_INVALID_VALUE);
    EXPECT_EQ(clBuildProgram(program, 0, &only, "", nullptr, nullptr), CL_INVALID_VALUE);
    EXPECT_EQ(clBuildProgram(program, 0, nullptr, "", nullptr, &only), CL_INVALID_VALUE);
    EXPECT_EQ(build_with(program, "-DANSWER=1 -no-such-option"), CL_INVALID_BUILD_OPTIONS);
}

TEST(Programs, BuildLogHasTheUsersLineNumber) {
    const Program program = make_program(std::string(36, '\n') + answer_source);
    EXPECT_EQ(build_with(program, nullptr), CL_BUILD_PROGRAM_FAILURE);
    EXPECT_EQ(build_status(program), CL_BUILD_ERROR);
    EXPECT_THAT(build_info(program).text(CL_PROGRAM_BUILD_LOG),
                testing::AllOf(HasSubstr(":37:"), HasSubstr("ANSWER")));
    EXPECT_EQ(error_of(clCreateKernel, program, "answer"), CL_INVALID_PROGRAM_EXECUTABLE);
}

TEST(Programs, CallToAnUndefinedFunctionFailsTheBuild) {
    const Program program = make_program(std::string("uint absent(void);\n") + answer_source);
    EXPECT_EQ(build_with(program, "-DANSWER=absent()"), CL_BUILD_PROGRAM_FAILURE);
    EXPECT_THAT(build_info(program).text(CL_PROGRAM_BUILD_LOG), HasSubstr("absent"));
}

TEST(Programs, RebuildAfterAFailureOrOnceTheirKernelsAreGone) {
    const Program program = make_program(answer_source);
    EXPECT_EQ(build_with(program, ""), CL_BUILD_PROGRAM_FAILURE);
    check(build_with(program, "-DANSWER=1"));
    Kernel attached = create(clCreateKernel, program, "answer");
    EXPECT_EQ(build_with(program, "-DANSWER=2"), CL_INVALID_OPERATION);
    EXPECT_EQ(answer_of(program), 1);
    attached.reset();
    check(build_with(program, "-DANSWER=2"));
    EXPECT_EQ(answer_of(program), 2);
}

TEST(Programs, CallBackOnceWhetherTheBuildWorksOrNot) {
    struct Seen {
        std::atomic<int> calls = 0;
        cl_build_status status = CL_BUILD_NONE;
    };
    const auto note = [](cl_program program, void* data) {
        static_cast<Seen*>(data)->status = build_status(program);
        ++static_cast<Seen*>(data)->calls;
    };
    for (const auto& [options, outcome] :
         {std::pair{"-DANSWER=1", CL_BUILD_SUCCESS}, std::pair{"", CL_BUILD_ERROR}}) {
        const Program program = make_program(answer_source);
        Seen seen;
        clBuildProgram(program, 0, nullptr, options, note, &seen);
        ASSERT_TRUE(eventually([&] { return seen.calls > 0; }));
        EXPECT_EQ(seen.calls, 1);
        EXPECT_EQ(seen.status, outcome);
    }
}

TEST(Programs, TakeOptionsAndSourceAsApplicationsWriteThem) {
    const std::filesystem::path folder =
        testing::TempDir() + "api tests " + std::to_string(getpid());
    std::filesystem::create_directory(folder);
    const std::string source = R"(
        #pragma OPENCL EXTENSION cl_nv_pragma_unroll : enable
        #include TEXT(value.h)
        constant uint table[] = TABLE;
        inline uint sum() { return VALUE + table[1]; }
        )" + std::string(answer_source);
    const std::string options = "-I\"" + folder.string() +
                                "\" -D TEXT(x)=#x -DTABLE={1,20} -D ANSWER=sum() -cl-nv-verbose "
                                "-cl-mad-enable -cl-std=CL2.0";
    // The second build must notice that the header changed, whatever is cached.
    for (const cl_uint value : {100, 200}) {
        std::ofstream(folder / "value.h") << "#define VALUE " << value << "\n";
        EXPECT_EQ(answer_of(build(source, options)), value + 20);
    }
    std::filesystem::remove_all(folder);
}

TEST(Programs, SeeTheMacrosOfTheDeviceNotOfAMember) {
    const std::string source = R"(
        #if defined(__IMAGE_SUPPORT__) != IMAGES || defined(cl_khr_fp64) != DOUBLES
        #error The macros disagree with the device.
        #endif
        #define ANSWER __OPENCL_VERSION__
        )" + std::string(answer_source);
    const Info about = info(device());
    const bool doubles = about.get<cl_device_fp_config>(CL_DEVICE_DOUBLE_FP_CONFIG) != 0;
    const std::string options = "-DDOUBLES=" + std::to_string(doubles) + " -DIMAGES=" +
                                std::to_string(about.get<cl_bool>(CL_DEVICE_IMAGE_SUPPORT));
    EXPECT_EQ(answer_of(build(source, options)), 300);
}

TEST(Binaries, KeepTheOptionsTheyWereBuiltWithThroughTwoRoundTrips) {
    Bytes binary = binary_of(build(answer_source, "-DANSWER=2"));
    for (int trip = 0; trip < 2; ++trip) {
        const Loaded loaded = load(binary);
        ASSERT_EQ(loaded.code, CL_SUCCESS);
        EXPECT_EQ(loaded.binary_status, CL_SUCCESS);
        EXPECT_EQ(build_info(loaded.program).get<cl_uint>(CL_PROGRAM_BINARY_TYPE),
                  CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
        check(build_with(loaded.program, nullptr));
        EXPECT_EQ(answer_of(loaded.program), 2);
        binary = binary_of(loaded.program);
    }
}

TEST(Binaries, ThatAreDamagedAreRefused) {
    const Bytes sound = binary_of(build(answer_source, "-DANSWER=2"));
    std::vector<Bytes> damaged{random_bytes(500, 1)};
    for (size_t eighths = 0; eighths <= 8; ++eighths) {
        const size_t at = (sound.size() - 1) * eighths / 8;
        damaged.emplace_back(sound)[at] ^= 0x10;
        if (at > 0) damaged.emplace_back(sound).resize(at);
    }
    for (const Bytes& binary : damaged) {
        const Loaded loaded = load(binary);
        EXPECT_EQ(loaded.code, CL_INVALID_BINARY) << "case " << &binary - damaged.data();
        EXPECT_EQ(loaded.binary_status, CL_INVALID_BINARY);
        EXPECT_EQ(loaded.program.get(), nullptr);
    }
    EXPECT_EQ(load({}).code, CL_INVALID_VALUE);
}

}  // namespace
}  // namespace yoke::api_test
