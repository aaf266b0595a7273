// Generated kernels, however they are split, must do what the host's interpretation of them does.

#include "tests/api/fresh_process.hpp"
#include "tests/api/kernel_generator.hpp"

namespace yoke::api_test {
namespace {

constexpr unsigned kernel_count = 22;
constexpr unsigned trials_per_kernel = 8;
constexpr unsigned launches_per_trial = 3;

std::string describe(const GeneratedLaunch& launch) {
    using testing::PrintToString;
    return "global " + PrintToString(launch.range.global) + ", offset " +
           PrintToString(launch.range.offset) + ", arguments " +
           PrintToString(
               std::array{launch.width, launch.height, launch.depth, launch.step, launch.limit});
}

/// Launches swap the two buffers, so each reads what the shares of the last left on the members.
void run_trial(cl_command_queue queue, cl_kernel kernel, const GeneratedKernel& generated,
               std::mt19937& random) {
    std::vector<GeneratedLaunch> launches;
    size_t size = 0;
    for (unsigned i = 0; i < launches_per_trial; ++i) {
        launches.push_back(generate_launch(generated.dimensions, random));
        size = std::max(size, launches.back().buffer_size_bytes());
    }
    Bytes expected_out = random_bytes(size, random());
    Bytes expected_in = random_bytes(size, random());
    Buffer out = buffer_of(expected_out);
    Buffer in = buffer_of(expected_in);

    std::string story = generated.source;
    for (const GeneratedLaunch& next : launches) {
        story += describe(next) + "\n";
        std::swap(in, out);
        std::swap(expected_in, expected_out);
        generated.interpret(next, expected_out, expected_in);
        set_arguments(kernel, out, in, next.width, next.height, next.depth, next.step, next.limit);
        launch(queue, kernel, next.range);
    }
    ASSERT_TRUE(same_bytes(contents<cl_uchar>(queue, in), expected_in)) << story;
    ASSERT_TRUE(same_bytes(contents<cl_uchar>(queue, out), expected_out)) << story;
}

/// Pass --gtest_random_seed=N for other kernels and launches.
void run_generated_kernels() {
    std::mt19937 random(GTEST_FLAG_GET(random_seed));
    std::vector<GeneratedKernel> kernels;
    std::string source;
    for (unsigned number = 0; number < kernel_count; ++number) {
        source += kernels.emplace_back(generate_kernel(number, random)).source;
    }
    const Program program = build(source);
    const Queue queue = make_queue();
    for (const GeneratedKernel& generated : kernels) {
        const Kernel kernel = create(clCreateKernel, program, generated.name.c_str());
        for (unsigned trial = 0; trial < trials_per_kernel; ++trial) {
            ASSERT_NO_FATAL_FAILURE(run_trial(queue, kernel, generated, random));
        }
    }
}

TEST(GeneratedKernels, GiveTheHostsAnswersAndMostOfThemSplit) {
    const auto kernels = kernel_statistics_of(run_generated_kernels);
    ASSERT_EQ(kernels.size(), kernel_count);

    size_t split_launches = 0;
    std::string reasons;
    for (const KernelStatistics& kernel : kernels) {
        EXPECT_EQ(kernel.launches, trials_per_kernel * launches_per_trial) << kernel.name;
        split_launches += kernel.split_launches;
        reasons += kernel.name + " split " + std::to_string(kernel.split_launches) + " times. " +
                   kernel.whole_reason + "\n";
    }
    RecordProperty("splits", reasons);
    if (must_split()) {
        EXPECT_GT(split_launches, kernel_count * trials_per_kernel * launches_per_trial / 2)
            << reasons;
    }
}

}  // namespace
}  // namespace yoke::api_test
