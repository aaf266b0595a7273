// Images and samplers as kernel arguments, and where their launches run.

#include "tests/api/fresh_process.hpp"
#include "tests/api/image_support.hpp"

namespace yoke::api_test {
namespace {

using Floats = std::vector<float>;

constexpr size_t width = 24;
constexpr size_t height = 18;
constexpr Triple plane{width, height, 1};

/// What the kernel sum_neighbours does. The values are small integers, so sums are exact.
Floats sum_neighbours(const Floats& source, size_t channels) {
    Floats sums(source.size());
    for (size_t i = 0; i < sums.size(); ++i) {
        const size_t x = i / channels % width;
        const size_t y = i / channels / width;
        const size_t row = channels * width;
        sums[i] = source[x > 0 ? i - channels : i] + source[x + 1 < width ? i + channels : i] +
                  source[y > 0 ? i - row : i] + source[y + 1 < height ? i + row : i];
    }
    return sums;
}

void run_stencil_chain(const cl_image_format& format, size_t channels) {
    const Bytes noise = random_bytes(width * height * channels, 3);
    Floats expected(noise.begin(), noise.end());
    Buffer source =
        make_image(format, describe_2d(width, height), CL_MEM_COPY_HOST_PTR, expected.data());
    Buffer target = make_image(format, describe_2d(width, height));
    const Queue queue = make_queue();
    const Kernel kernel = image_kernel("sum_neighbours");
    for (int step = 0; step < 4; ++step) {
        set_arguments(kernel, source, target);
        launch_over(queue, kernel, plane);
        expected = sum_neighbours(expected, channels);
        std::swap(source, target);
    }
    EXPECT_EQ(pixels_of<float>(queue, source, plane), expected);
}

TEST(ImageKernel, ThatWritesAtItsOwnCoordinatesSplits) {
    const auto kernels = kernel_statistics_of([] { run_stencil_chain(rgba_floats, 4); });
    ASSERT_EQ(kernels.size(), 1);
    EXPECT_EQ(kernels[0].launches, 4);
    if (must_split()) {
        EXPECT_EQ(kernels[0].split_launches, 4) << kernels[0].whole_reason;
    }
}

TEST(ImageKernel, GoesToAMemberThatHasTheFormat) {
    run_in_fresh_process([] {
        // PoCL 3.1 lacks two-channel images, and leads if it has more cores than the engine.
        setenv("YOKE_MEMBERS", "pocl,cpu:threads=1", 1);
        run_stencil_chain({CL_RG, CL_FLOAT}, 2);
    });
}

TEST(ImageKernel, RunsWithEveryOfferedLayoutOfFloats) {
    for (const auto& [order, channels] :
         {std::pair<cl_channel_order, size_t>{CL_R, 1}, {CL_RG, 2}, {CL_A, 1}}) {
        SCOPED_TRACE(order);
        if (is_offered({order, CL_FLOAT})) run_stencil_chain({order, CL_FLOAT}, channels);
    }
}

TEST(ImageKernel, SeesWhatAKernelWroteToItsBuffer) {
    Words words = sequence(width * height, 0x01020304, 0x00010001);
    const Buffer buffer = buffer_of(words);
    cl_image_desc descriptor = describe_2d(width, height);
    const Buffer target = make_image(rgba_bytes, descriptor);
    descriptor.buffer = buffer;
    const Buffer over_buffer = make_image(rgba_bytes, descriptor);
    const Queue queue = make_queue();
    const Kernel add = image_kernel("add_to_words");
    const Kernel increment = image_kernel("increment_2d");
    set_arguments(add, buffer, cl_uint{0x1000});
    set_arguments(increment, over_buffer, target);

    for (int round = 0; round < 2; ++round) {
        launch(queue, add, words.size());
        launch_over(queue, increment, plane);
        for (cl_uint& word : words) word += 0x1000;
        Bytes expected(words.size() * 4);
        std::memcpy(expected.data(), words.data(), expected.size());
        for (cl_uchar& channel : expected) ++channel;
        EXPECT_TRUE(same_bytes(pixels_of(queue, target, plane), expected));
    }
}

TEST(ImageKernel, LeavesThePixelsThatItDoesNotWrite) {
    const Bytes before = random_bytes(width * height * 4, 5);
    const Buffer buffer = buffer_of(before);
    cl_image_desc descriptor = describe_2d(width, height);
    const Buffer zeros = make_image(rgba_bytes, descriptor);
    const Buffer own = make_image(rgba_bytes, descriptor, CL_MEM_COPY_HOST_PTR, before.data());
    descriptor.buffer = buffer;
    const Buffer over_buffer = make_image(rgba_bytes, descriptor);
    Bytes expected = before;
    std::fill_n(expected.begin(), width * 4 * 6, 1);

    const Queue queue = make_queue();
    const Kernel increment = image_kernel("increment_2d");
    for (const Buffer* target : {&own, &over_buffer}) {
        set_arguments(increment, zeros, *target);
        launch_over(queue, increment, {width, 6, 1});
        EXPECT_TRUE(same_bytes(pixels_of(queue, *target, plane), expected));
    }
}

TEST(ImageKernel, SamplesAsItsSamplerArgumentSays) {
    const Floats row{10, 0, 0, 1, 20, 0, 0, 1, 30, 0, 0, 1, 40, 0, 0, 1};
    const Buffer image =
        make_image(rgba_floats, describe_2d(4, 1), CL_MEM_COPY_HOST_PTR, row.data());
    const Queue queue = make_queue();
    const Kernel kernel = image_kernel("sample");
    const auto sample = [&](const Sampler& sampler, const Floats& places) {
        const Buffer inputs = buffer_of(places);
        const Buffer reds = make_buffer(places.size() * sizeof(float));
        set_arguments(kernel, image, sampler.get(), inputs, reds);
        launch(queue, kernel, Range{1, {places.size(), 1, 1}});
        return contents<float>(queue, reds);
    };

    EXPECT_EQ(sample(make_sampler(false, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST), {-0.5, 1.5, 4.5}),
              (Floats{0, 20, 0}));
    EXPECT_THAT(
        sample(make_sampler(false, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_LINEAR), {-2, 1, 2.75}),
        testing::Pointwise(testing::FloatNear(0.1F), Floats{10, 15, 32.5}));
    EXPECT_EQ(sample(make_sampler(true, CL_ADDRESS_REPEAT, CL_FILTER_NEAREST), {-0.125, 1.125}),
              (Floats{40, 10}));
    EXPECT_EQ(
        sample(make_sampler(true, CL_ADDRESS_MIRRORED_REPEAT, CL_FILTER_NEAREST), {-0.125, 1.125}),
        (Floats{10, 40}));
}

TEST(ImageKernel, RefusesArgumentsOfTheWrongKind) {
    const Kernel kernel = image_kernel("increment_2d");
    const auto set = [](cl_kernel to, cl_uint index, const void* handle) {
        return clSetKernelArg(to, index, sizeof handle, &handle);
    };
    const Buffer read_only = make_image(rgba_bytes, describe_2d(2, 2), CL_MEM_READ_ONLY);
    const Buffer write_only = make_image(rgba_bytes, describe_2d(2, 2), CL_MEM_WRITE_ONLY);
    const Buffer volume = make_image(rgba_bytes, describe_image(CL_MEM_OBJECT_IMAGE3D, {2, 2, 2}));
    EXPECT_EQ(set(kernel, 0, write_only), CL_INVALID_ARG_VALUE);
    EXPECT_EQ(set(kernel, 1, read_only), CL_INVALID_ARG_VALUE);
    EXPECT_EQ(set(kernel, 0, volume), CL_INVALID_MEM_OBJECT);
    EXPECT_EQ(set(kernel, 0, make_buffer(16)), CL_INVALID_MEM_OBJECT);
    EXPECT_EQ(set(kernel, 0, nullptr), CL_INVALID_MEM_OBJECT);
    EXPECT_EQ(clSetKernelArg(kernel, 0, 4, read_only.list()), CL_INVALID_ARG_SIZE);
    EXPECT_EQ(clSetKernelArg(kernel, 0, sizeof(cl_mem), nullptr), CL_INVALID_ARG_VALUE);

    const Kernel sample = image_kernel("sample");
    EXPECT_EQ(set(sample, 1, read_only), CL_INVALID_SAMPLER);
    EXPECT_EQ(set(sample, 2, read_only), CL_INVALID_MEM_OBJECT);
}

}  // namespace
}  // namespace yoke::api_test
