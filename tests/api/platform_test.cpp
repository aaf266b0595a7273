// The platform, its one device, and contexts.

#include <bit>
#include <set>

#include "tests/api/support.hpp"

namespace yoke::api_test {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::StartsWith;

std::string lower_case(std::string text) {
    for (char& letter : text) letter = static_cast<char>(std::tolower(letter));
    return text;
}

std::multiset<std::string> words_of(const std::string& text) {
    std::istringstream stream(text);
    return {std::istream_iterator<std::string>(stream), {}};
}

std::multiset<std::string> names_of(const std::vector<cl_name_version>& entries) {
    std::multiset<std::string> names;
    for (const cl_name_version& entry : entries) names.insert(entry.name);
    return names;
}

TEST(Platform, IsTheOnlyOneAndIsYoke) {
    cl_uint count = 0;
    check(clGetPlatformIDs(0, nullptr, &count));
    EXPECT_EQ(count, 1);
    const Info about = info(platform());
    EXPECT_THAT(about.text(CL_PLATFORM_NAME), HasSubstr("Yoke"));
    EXPECT_EQ(about.text(CL_PLATFORM_VENDOR), "Yoke");
}

TEST(Platform, AnswersEveryQuery) {
    const Info about = info(platform());
    EXPECT_EQ(about.text(CL_PLATFORM_PROFILE), "FULL_PROFILE");
    EXPECT_THAT(about.text(CL_PLATFORM_VERSION), StartsWith("OpenCL 3.0 "));
    EXPECT_EQ(about.get<cl_version>(CL_PLATFORM_NUMERIC_VERSION) >> 12,
              CL_MAKE_VERSION(3, 0, 0) >> 12);
    EXPECT_THAT(about.text(CL_PLATFORM_ICD_SUFFIX_KHR), Not(IsEmpty()));
    about.get<cl_ulong>(CL_PLATFORM_HOST_TIMER_RESOLUTION);
    const auto extensions = words_of(about.text(CL_PLATFORM_EXTENSIONS));
    EXPECT_EQ(extensions.count("cl_khr_icd"), 1);
    EXPECT_EQ(names_of(about.list<cl_name_version>(CL_PLATFORM_EXTENSIONS_WITH_VERSION)),
              extensions);
    EXPECT_EQ(about.error(unknown_name), CL_INVALID_VALUE);
}

TEST(Platform, KnowsNoMadeUpExtensionFunction) {
    EXPECT_EQ(clGetExtensionFunctionAddressForPlatform(platform(), "clNoSuchFunctionKHR"), nullptr);
    EXPECT_EQ(clUnloadPlatformCompiler(platform()), CL_SUCCESS);
}

TEST(Device, IsFoundByEveryMaskThatIncludesGpus) {
    for (const cl_device_type mask : std::initializer_list<cl_device_type>{
             CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_DEFAULT, CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_CPU,
             CL_DEVICE_TYPE_ALL, ~cl_device_type{0}}) {
        std::array<cl_device_id, 2> found{};
        cl_uint count = 0;
        EXPECT_EQ(clGetDeviceIDs(platform(), mask, 2, found.data(), &count), CL_SUCCESS) << mask;
        EXPECT_EQ(count, 1);
        EXPECT_THAT(found, ElementsAre(device(), nullptr));
    }
}

TEST(Device, SearchRefusesOtherTypesAndBadArguments) {
    cl_device_id found = nullptr;
    const auto search = std::bind_front(clGetDeviceIDs, platform());
    EXPECT_EQ(search(CL_DEVICE_TYPE_CPU, 1, &found, nullptr), CL_DEVICE_NOT_FOUND);
    EXPECT_EQ(search(CL_DEVICE_TYPE_ACCELERATOR, 1, &found, nullptr), CL_DEVICE_NOT_FOUND);
    EXPECT_EQ(search(0, 1, &found, nullptr), CL_INVALID_DEVICE_TYPE);
    EXPECT_EQ(search(CL_DEVICE_TYPE_ALL, 0, &found, nullptr), CL_INVALID_VALUE);
    EXPECT_EQ(search(CL_DEVICE_TYPE_ALL, 1, nullptr, nullptr), CL_INVALID_VALUE);
    EXPECT_EQ(found, nullptr);
}

TEST(Device, IsANeutralGpu) {
    const Info about = info(device());
    EXPECT_EQ(about.get<cl_device_type>(CL_DEVICE_TYPE), CL_DEVICE_TYPE_GPU);
    EXPECT_EQ(about.text(CL_DEVICE_VENDOR), "Yoke");
    EXPECT_THAT(about.get<cl_uint>(CL_DEVICE_VENDOR_ID),
                Not(testing::AnyOf(0x10DE, 0x1002, 0x1022, 0x8086, 0x10006)));
    EXPECT_THAT(about.text(CL_DEVICE_VERSION), StartsWith("OpenCL 3.0 "));
    EXPECT_THAT(about.text(CL_DEVICE_OPENCL_C_VERSION), StartsWith("OpenCL C 1.2 "));
    EXPECT_THAT(about.text(CL_DRIVER_VERSION), ContainsRegex("^[0-9]+\\.[0-9]+"));
    for (const std::string& extension : words_of(about.text(CL_DEVICE_EXTENSIONS))) {
        EXPECT_THAT(extension, ContainsRegex("^cl_(khr|ext|yoke)_"));
    }
}

TEST(Device, IdentityNamesNoMember) {
    std::string identity;
    for (const cl_uint name : {CL_PLATFORM_NAME, CL_PLATFORM_VERSION, CL_PLATFORM_EXTENSIONS}) {
        identity += info(platform()).text(name) + "\n";
    }
    for (const cl_uint name :
         {CL_DEVICE_NAME, CL_DEVICE_VERSION, CL_DRIVER_VERSION, CL_DEVICE_OPENCL_C_VERSION}) {
        identity += info(device()).text(name) + "\n";
    }
    EXPECT_THAT(lower_case(identity), Not(ContainsRegex("pocl|pthread|nvidia|cuda|intel|amd")));
}

TEST(Device, MeetsTheFullProfileMinimums) {
    const Info about = info(device());
    for (const auto& [name, least] :
         std::initializer_list<std::pair<cl_uint, cl_uint>>{{CL_DEVICE_MAX_COMPUTE_UNITS, 1},
                                                            {CL_DEVICE_MAX_CLOCK_FREQUENCY, 1},
                                                            {CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS, 3},
                                                            {CL_DEVICE_MAX_CONSTANT_ARGS, 8},
                                                            {CL_DEVICE_MEM_BASE_ADDR_ALIGN, 1024},
                                                            {CL_DEVICE_ADDRESS_BITS, 64},
                                                            {CL_DEVICE_AVAILABLE, CL_TRUE},
                                                            {CL_DEVICE_COMPILER_AVAILABLE, CL_TRUE},
                                                            {CL_DEVICE_ENDIAN_LITTLE, CL_TRUE},
                                                            {CL_DEVICE_REFERENCE_COUNT, 1}}) {
        EXPECT_GE(about.get<cl_uint>(name), least) << std::hex << name;
    }
    for (const auto& [name, least] : std::initializer_list<std::pair<cl_uint, cl_ulong>>{
             {CL_DEVICE_MAX_WORK_GROUP_SIZE, 1},
             {CL_DEVICE_MAX_PARAMETER_SIZE, 1024},
             {CL_DEVICE_MAX_MEM_ALLOC_SIZE, 32 << 20},
             {CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, 64 << 10},
             {CL_DEVICE_LOCAL_MEM_SIZE, 32 << 10},
             {CL_DEVICE_PRINTF_BUFFER_SIZE, 1 << 20},
             {CL_DEVICE_PROFILING_TIMER_RESOLUTION, 1}}) {
        EXPECT_GE(about.get<cl_ulong>(name), least) << std::hex << name;
    }
    for (const auto& [name, bits] : std::initializer_list<std::pair<cl_uint, cl_bitfield>>{
             {CL_DEVICE_SINGLE_FP_CONFIG, CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN},
             {CL_DEVICE_EXECUTION_CAPABILITIES, CL_EXEC_KERNEL},
             {CL_DEVICE_QUEUE_ON_HOST_PROPERTIES,
              CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE},
             {CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES,
              CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP},
             {CL_DEVICE_ATOMIC_FENCE_CAPABILITIES, CL_DEVICE_ATOMIC_ORDER_RELAXED |
                                                       CL_DEVICE_ATOMIC_ORDER_ACQ_REL |
                                                       CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP}}) {
        EXPECT_EQ(about.get<cl_bitfield>(name) & bits, bits) << std::hex << name;
    }
}

TEST(Device, AnswersAgreeWithEachOther) {
    const Info about = info(device());
    EXPECT_EQ(about.get<cl_platform_id>(CL_DEVICE_PLATFORM), platform());
    EXPECT_EQ(about.get<cl_device_id>(CL_DEVICE_PARENT_DEVICE), nullptr);
    EXPECT_EQ(about.text(CL_DEVICE_PROFILE), "FULL_PROFILE");
    EXPECT_EQ(about.get<cl_version>(CL_DEVICE_NUMERIC_VERSION) >> 12,
              CL_MAKE_VERSION(3, 0, 0) >> 12);
    EXPECT_EQ(about.list<size_t>(CL_DEVICE_MAX_WORK_ITEM_SIZES).size(),
              about.get<cl_uint>(CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS));
    EXPECT_LE(about.get<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE),
              about.get<cl_ulong>(CL_DEVICE_GLOBAL_MEM_SIZE));
    const auto multiple = about.get<size_t>(CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE);
    EXPECT_TRUE(std::has_single_bit(multiple) && multiple <= 128) << multiple;

    const auto extensions = words_of(about.text(CL_DEVICE_EXTENSIONS));
    EXPECT_EQ(names_of(about.list<cl_name_version>(CL_DEVICE_EXTENSIONS_WITH_VERSION)), extensions);
    const bool has_double = extensions.contains("cl_khr_fp64");
    EXPECT_EQ(about.get<cl_device_fp_config>(CL_DEVICE_DOUBLE_FP_CONFIG) != 0, has_double);
    EXPECT_EQ(about.get<cl_uint>(CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE) != 0, has_double);
    const auto features = names_of(about.list<cl_name_version>(CL_DEVICE_OPENCL_C_FEATURES));
    EXPECT_EQ(features.contains("__opencl_c_fp64"), has_double);
    EXPECT_EQ(features.contains("__opencl_c_images"), about.get<cl_bool>(CL_DEVICE_IMAGE_SUPPORT));
    EXPECT_THAT(
        about.list<cl_name_version>(CL_DEVICE_OPENCL_C_ALL_VERSIONS),
        testing::Contains(testing::Field(&cl_name_version::version, CL_MAKE_VERSION(1, 2, 0))));
}

TEST(Device, AnswersEveryOtherQueryWithItsSpecifiedSize) {
    const Info about = info(device());
    for (const cl_uint name : {CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR,
                               CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT,
                               CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT,
                               CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG,
                               CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT,
                               CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF,
                               CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR,
                               CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT,
                               CL_DEVICE_NATIVE_VECTOR_WIDTH_INT,
                               CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG,
                               CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT,
                               CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE,
                               CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF,
                               CL_DEVICE_MAX_READ_IMAGE_ARGS,
                               CL_DEVICE_MAX_WRITE_IMAGE_ARGS,
                               CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS,
                               CL_DEVICE_MAX_SAMPLERS,
                               CL_DEVICE_IMAGE_PITCH_ALIGNMENT,
                               CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT,
                               CL_DEVICE_MAX_PIPE_ARGS,
                               CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS,
                               CL_DEVICE_PIPE_MAX_PACKET_SIZE,
                               CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE,
                               CL_DEVICE_GLOBAL_MEM_CACHE_TYPE,
                               CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE,
                               CL_DEVICE_LOCAL_MEM_TYPE,
                               CL_DEVICE_ERROR_CORRECTION_SUPPORT,
                               CL_DEVICE_HOST_UNIFIED_MEMORY,
                               CL_DEVICE_LINKER_AVAILABLE,
                               CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE,
                               CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE,
                               CL_DEVICE_MAX_ON_DEVICE_QUEUES,
                               CL_DEVICE_MAX_ON_DEVICE_EVENTS,
                               CL_DEVICE_PREFERRED_INTEROP_USER_SYNC,
                               CL_DEVICE_PARTITION_MAX_SUB_DEVICES,
                               CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT,
                               CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT,
                               CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT,
                               CL_DEVICE_MAX_NUM_SUB_GROUPS,
                               CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS,
                               CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT,
                               CL_DEVICE_PIPE_SUPPORT,
                               CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT,
                               CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT}) {
        EXPECT_NO_THROW(about.get<cl_uint>(name));
    }
    for (const cl_uint name :
         {CL_DEVICE_IMAGE2D_MAX_WIDTH, CL_DEVICE_IMAGE2D_MAX_HEIGHT, CL_DEVICE_IMAGE3D_MAX_WIDTH,
          CL_DEVICE_IMAGE3D_MAX_HEIGHT, CL_DEVICE_IMAGE3D_MAX_DEPTH,
          CL_DEVICE_IMAGE_MAX_BUFFER_SIZE, CL_DEVICE_IMAGE_MAX_ARRAY_SIZE,
          CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE, CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE,
          CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES,
          CL_DEVICE_PARTITION_AFFINITY_DOMAIN, CL_DEVICE_SVM_CAPABILITIES,
          CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES}) {
        EXPECT_NO_THROW(about.get<cl_ulong>(name));
    }
    for (const cl_uint name : {CL_DEVICE_IL_VERSION, CL_DEVICE_BUILT_IN_KERNELS,
                               CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED}) {
        EXPECT_NO_THROW(about.text(name));
    }
    for (const cl_uint name : {CL_DEVICE_ILS_WITH_VERSION, CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION,
                               CL_DEVICE_PARTITION_PROPERTIES, CL_DEVICE_PARTITION_TYPE}) {
        EXPECT_NO_THROW(about.bytes(name));
    }
    EXPECT_EQ(about.error(unknown_name), CL_INVALID_VALUE);
}

TEST(Device, OutlivesAnyNumberOfReleases) {
    EXPECT_EQ(clRetainDevice(device()), CL_SUCCESS);
    for (int i = 0; i < 3; ++i) EXPECT_EQ(clReleaseDevice(device()), CL_SUCCESS);
    EXPECT_EQ(info(device()).get<cl_uint>(CL_DEVICE_REFERENCE_COUNT), 1);
}

using Properties = std::vector<cl_context_properties>;

cl_context_properties platform_property() {
    return reinterpret_cast<cl_context_properties>(platform());
}

TEST(Contexts, AnswerEveryQueryAndIgnoreARepeatedDevice) {
    const Properties properties{CL_CONTEXT_PLATFORM, platform_property(), 0};
    const std::array twice{device(), device()};
    const Context made =
        create(clCreateContext, properties.data(), 2, twice.data(), nullptr, nullptr);
    const Info about = info(made);
    EXPECT_EQ(about.get<cl_uint>(CL_CONTEXT_NUM_DEVICES), 1);
    EXPECT_THAT(about.list<cl_device_id>(CL_CONTEXT_DEVICES), ElementsAre(device()));
    EXPECT_EQ(about.list<cl_context_properties>(CL_CONTEXT_PROPERTIES), properties);
    EXPECT_THAT(info(context()).bytes(CL_CONTEXT_PROPERTIES), IsEmpty());
    EXPECT_EQ(about.error(unknown_name), CL_INVALID_VALUE);
}

TEST(Contexts, ComeFromADeviceType) {
    const Properties properties{CL_CONTEXT_PLATFORM, platform_property(), 0};
    for (const cl_context_properties* list : {properties.data(), {}}) {
        const Context made =
            create(clCreateContextFromType, list, CL_DEVICE_TYPE_GPU, nullptr, nullptr);
        EXPECT_EQ(info(made).get<cl_device_id>(CL_CONTEXT_DEVICES), device());
    }
    const auto from_type = [&](cl_device_type type) {
        return error_of(clCreateContextFromType, properties.data(), type, nullptr, nullptr);
    };
    EXPECT_EQ(from_type(CL_DEVICE_TYPE_ACCELERATOR), CL_DEVICE_NOT_FOUND);
    EXPECT_EQ(from_type(0), CL_INVALID_DEVICE_TYPE);
}

TEST(Contexts, RefuseBadPropertiesAndArguments) {
    const cl_device_id only = device();
    const auto with = [&](const Properties& properties) {
        return error_of(clCreateContext, properties.data(), 1, &only, nullptr, nullptr);
    };
    EXPECT_EQ(with({unknown_name, 1, 0}), CL_INVALID_PROPERTY);
    EXPECT_EQ(with({CL_CONTEXT_PLATFORM, platform_property(), CL_CONTEXT_PLATFORM,
                    platform_property(), 0}),
              CL_INVALID_PROPERTY);
    int user_data = 0;
    EXPECT_EQ(error_of(clCreateContext, nullptr, 1, &only, nullptr, &user_data), CL_INVALID_VALUE);
    const Properties named{CL_CONTEXT_PLATFORM, platform_property(), 0};
    EXPECT_EQ(error_of(clCreateContext, named.data(), 0, &only, nullptr, nullptr),
              CL_INVALID_VALUE);
    EXPECT_EQ(error_of(clCreateContext, named.data(), 1, nullptr, nullptr, nullptr),
              CL_INVALID_VALUE);
}

}  // namespace
}  // namespace yoke::api_test
