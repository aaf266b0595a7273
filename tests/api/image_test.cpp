// Making images and samplers, their queries, and the checks and formats of their transfers.

#include <bit>
#include <cmath>

#include "tests/api/image_support.hpp"

namespace yoke::api_test {
namespace {

class Images : public testing::Test {
protected:
    static cl_int creation_error(const cl_image_format& format, const cl_image_desc& descriptor,
                                 cl_mem_flags flags = 0, void* host = nullptr) {
        return error_of(clCreateImage, context(), flags, &format, &descriptor, host);
    }

    cl_int read_error(cl_mem from, Triple origin, Triple region, size_t row_pitch = 0) {
        return clEnqueueReadImage(queue, from, CL_TRUE, origin.data(), region.data(), row_pitch, 0,
                                  host.data(), 0, nullptr, nullptr);
    }

    cl_int copy_error(cl_mem from, cl_mem to, Triple target_origin, Triple region) {
        return clEnqueueCopyImage(queue, from, to, corner.data(), target_origin.data(),
                                  region.data(), 0, nullptr, nullptr);
    }

    /// Passes if the device lacks the format.
    template <class Channel, class Component>
    void expect_fill(const cl_image_format& format, const std::array<Component, 4>& colour,
                     const std::vector<Channel>& pixel) {
        if (!is_offered(format)) return;
        const Buffer filled = make_image(format, describe_2d(1, 1));
        const Triple one{1, 1, 1};
        check(clEnqueueFillImage(queue, filled, colour.data(), corner.data(), one.data(), 0,
                                 nullptr, nullptr));
        EXPECT_EQ(pixels_of<Channel>(queue, filled, one), pixel)
            << std::hex << format.image_channel_order << ' ' << format.image_channel_data_type;
    }

    Info limits = info(device());
    Queue queue = make_queue();
    Bytes host = Bytes(4096);
    Buffer image = make_image(rgba_bytes, describe_2d(8, 4));
};

TEST_F(Images, MeetTheLeastThatOpenClRequires) {
    EXPECT_TRUE(limits.get<cl_bool>(CL_DEVICE_IMAGE_SUPPORT));
    EXPECT_GE(limits.get<size_t>(CL_DEVICE_IMAGE2D_MAX_WIDTH), 8192);
    EXPECT_GE(limits.get<size_t>(CL_DEVICE_IMAGE3D_MAX_DEPTH), 2048);
    EXPECT_GE(limits.get<size_t>(CL_DEVICE_IMAGE_MAX_BUFFER_SIZE), 65536);
    EXPECT_GE(limits.get<cl_uint>(CL_DEVICE_MAX_SAMPLERS), 16);
    EXPECT_TRUE(std::has_single_bit(limits.get<cl_uint>(CL_DEVICE_IMAGE_PITCH_ALIGNMENT)));
    EXPECT_THAT(limits.text(CL_DEVICE_EXTENSIONS),
                testing::HasSubstr("cl_khr_image2d_from_buffer"));
    for (const cl_channel_type type :
         {CL_UNORM_INT8, CL_UNORM_INT16, CL_SIGNED_INT8, CL_SIGNED_INT16, CL_SIGNED_INT32,
          CL_UNSIGNED_INT8, CL_UNSIGNED_INT16, CL_UNSIGNED_INT32, CL_HALF_FLOAT, CL_FLOAT}) {
        EXPECT_TRUE(is_offered({CL_RGBA, type}, CL_MEM_OBJECT_IMAGE3D)) << type;
    }
    EXPECT_TRUE(is_offered({CL_BGRA, CL_UNORM_INT8}));
}

TEST_F(Images, FormatListKeepsToItsRoom) {
    std::array<cl_image_format, 2> formats{};
    cl_uint count = 0;
    const auto list = [&](cl_mem_object_type type, cl_uint room) {
        return clGetSupportedImageFormats(context(), 0, type, room, formats.data(), &count);
    };
    EXPECT_EQ(list(CL_MEM_OBJECT_IMAGE2D, 1), CL_SUCCESS);
    EXPECT_GT(count, 10);
    EXPECT_NE(formats[0].image_channel_order, 0);
    EXPECT_EQ(formats[1].image_channel_order, 0);
    EXPECT_EQ(list(CL_MEM_OBJECT_IMAGE2D, 0), CL_INVALID_VALUE);
    EXPECT_EQ(list(CL_MEM_OBJECT_BUFFER, 1), CL_INVALID_VALUE);
}

TEST_F(Images, DescribeThemselves) {
    cl_image_desc descriptor = describe_image(CL_MEM_OBJECT_IMAGE1D_ARRAY, {5, 3, 1});
    descriptor.image_row_pitch = 24;
    descriptor.image_slice_pitch = 48;
    const Buffer lines = make_image(rgba_bytes, descriptor, CL_MEM_USE_HOST_PTR, host.data());
    const Info about = image_info(lines);
    for (const auto& [name, value] : {std::pair{CL_IMAGE_ELEMENT_SIZE, 4},
                                      {CL_IMAGE_ROW_PITCH, 24},
                                      {CL_IMAGE_SLICE_PITCH, 48},
                                      {CL_IMAGE_WIDTH, 5},
                                      {CL_IMAGE_HEIGHT, 0},
                                      {CL_IMAGE_DEPTH, 0},
                                      {CL_IMAGE_ARRAY_SIZE, 3},
                                      {CL_IMAGE_BUFFER, 0}}) {
        EXPECT_EQ(about.get<size_t>(name), value) << name;
    }
    EXPECT_EQ(about.get<cl_image_format>(CL_IMAGE_FORMAT).image_channel_order, CL_RGBA);
    EXPECT_EQ(about.get<cl_uint>(CL_IMAGE_NUM_MIP_LEVELS), 0);
    EXPECT_EQ(about.error(unknown_name), CL_INVALID_VALUE);
    EXPECT_EQ(info(lines).get<cl_uint>(CL_MEM_TYPE), CL_MEM_OBJECT_IMAGE1D_ARRAY);
    EXPECT_EQ(info(lines).get<size_t>(CL_MEM_SIZE), 144);
    EXPECT_EQ(info(lines).get<void*>(CL_MEM_HOST_PTR), host.data());
}

TEST_F(Images, OverABufferTakeItsFlagsAndKeepItAlive) {
    Buffer buffer = buffer_of(sequence(8), CL_MEM_READ_ONLY);
    cl_image_desc descriptor = describe_image(CL_MEM_OBJECT_IMAGE1D_BUFFER, {9, 1, 1});
    descriptor.buffer = buffer;
    EXPECT_EQ(creation_error(rgba_bytes, descriptor), CL_INVALID_IMAGE_SIZE);
    descriptor.image_width = 8;
    EXPECT_EQ(creation_error(rgba_bytes, descriptor, CL_MEM_READ_WRITE), CL_INVALID_VALUE);
    const Buffer line = make_image(rgba_bytes, descriptor);
    EXPECT_EQ(image_info(line).get<cl_mem>(CL_IMAGE_BUFFER), buffer.get());
    EXPECT_EQ(info(line).get<cl_mem_flags>(CL_MEM_FLAGS), CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR);
    buffer.reset();
    EXPECT_EQ(pixels_of<cl_uint>(queue, line, {8, 1, 1}), sequence(8));
}

TEST_F(Images, ComeFromTheDeprecatedCallsToo) {
    const Words words = sequence(24);
    void* data = const_cast<cl_uint*>(words.data());
    const cl_mem_flags flags = CL_MEM_COPY_HOST_PTR;
    const Buffer plane = create(clCreateImage2D, context(), flags, &rgba_bytes, 2, 2, 12, data);
    EXPECT_EQ(pixels_of<cl_uint>(queue, plane, {2, 2, 1}), (Words{0, 1, 3, 4}));
    const Buffer volume =
        create(clCreateImage3D, context(), flags, &rgba_bytes, 1, 2, 2, 8, 24, data);
    EXPECT_EQ(pixels_of<cl_uint>(queue, volume, {1, 2, 2}), (Words{0, 2, 6, 8}));
    EXPECT_EQ(error_of(clCreateImage2D, context(), 0, &rgba_bytes, 0, 2, 0, nullptr),
              CL_INVALID_IMAGE_SIZE);
    EXPECT_EQ(error_of(clCreateImage3D, context(), 0, &rgba_bytes, 2, 2, 1, 0, 0, nullptr),
              CL_INVALID_IMAGE_SIZE);
}

TEST_F(Images, BadRequestsGetTheirCodes) {
    const cl_image_desc good = describe_2d(4, 4);
    EXPECT_EQ(creation_error({CL_BGRA, CL_FLOAT}, good), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
    EXPECT_EQ(creation_error({0, 0}, good), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
    EXPECT_EQ(creation_error({CL_RGB, CL_UNORM_SHORT_565}, good), CL_IMAGE_FORMAT_NOT_SUPPORTED);
    EXPECT_EQ(error_of(clCreateImage, context(), 0, &rgba_bytes, nullptr, nullptr),
              CL_INVALID_IMAGE_DESCRIPTOR);
    EXPECT_EQ(creation_error(rgba_bytes, describe_2d(4, 0)), CL_INVALID_IMAGE_DESCRIPTOR);
    EXPECT_EQ(creation_error(rgba_bytes, describe_2d(SIZE_MAX, 1)), CL_INVALID_IMAGE_SIZE);
    EXPECT_EQ(creation_error(rgba_bytes, describe_image(CL_MEM_OBJECT_IMAGE1D_BUFFER, {4, 1, 1})),
              CL_INVALID_IMAGE_DESCRIPTOR);
    EXPECT_EQ(creation_error(rgba_bytes, good, CL_MEM_USE_HOST_PTR), CL_INVALID_HOST_PTR);
    EXPECT_EQ(creation_error(rgba_bytes, good, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY),
              CL_INVALID_VALUE);

    cl_image_desc pitched = good;
    for (const size_t row_pitch : {size_t{12}, size_t{18}, SIZE_MAX - 3}) {
        pitched.image_row_pitch = row_pitch;
        EXPECT_EQ(creation_error(rgba_bytes, pitched, CL_MEM_USE_HOST_PTR, host.data()),
                  CL_INVALID_IMAGE_DESCRIPTOR);
    }
    pitched.image_row_pitch = 16;
    EXPECT_EQ(creation_error(rgba_bytes, pitched), CL_INVALID_IMAGE_DESCRIPTOR);
}

TEST_F(Images, BadTransfersGetTheirCodes) {
    EXPECT_EQ(read_error(image, {7, 0, 0}, {2, 1, 1}), CL_INVALID_VALUE);
    EXPECT_EQ(read_error(image, {0, 0, 1}, {1, 1, 1}), CL_INVALID_VALUE);
    EXPECT_EQ(read_error(image, {1, 0, 0}, {SIZE_MAX, 1, 1}), CL_INVALID_VALUE);
    EXPECT_EQ(read_error(image, corner, {1, 1, 0}), CL_INVALID_VALUE);
    EXPECT_EQ(read_error(image, corner, {2, 2, 1}, 4), CL_INVALID_VALUE);
    EXPECT_EQ(read_error(make_image(rgba_bytes, describe_2d(1, 1), CL_MEM_HOST_NO_ACCESS), corner,
                         {1, 1, 1}),
              CL_INVALID_OPERATION);
    EXPECT_EQ(copy_error(image, make_image(rgba_floats, describe_2d(8, 4)), corner, {1, 1, 1}),
              CL_IMAGE_FORMAT_MISMATCH);
    EXPECT_EQ(copy_error(image, image, {3, 1, 0}, {4, 2, 1}), CL_MEM_COPY_OVERLAP);
    EXPECT_EQ(copy_error(image, image, {4, 1, 0}, {4, 2, 1}), CL_SUCCESS);

    const Triple region{8, 4, 1};
    EXPECT_EQ(clEnqueueCopyImageToBuffer(queue, image, make_buffer(128), corner.data(),
                                         region.data(), 4, 0, nullptr, nullptr),
              CL_INVALID_VALUE);
    EXPECT_EQ(error_of(clEnqueueMapImage, queue, image, CL_TRUE, CL_MAP_READ, corner.data(),
                       region.data(), nullptr, nullptr, 0, nullptr, nullptr),
              CL_INVALID_VALUE);
}

TEST_F(Images, AreNotBuffersNorBuffersImages) {
    EXPECT_EQ(read_error(make_buffer(64), corner, {1, 1, 1}), CL_INVALID_MEM_OBJECT);
    EXPECT_EQ(image_info(make_buffer(64)).error(CL_IMAGE_WIDTH), CL_INVALID_MEM_OBJECT);
    EXPECT_EQ(clEnqueueReadBuffer(queue, image, CL_TRUE, 0, 4, host.data(), 0, nullptr, nullptr),
              CL_INVALID_MEM_OBJECT);
}

TEST_F(Images, FillsConvertTheColourAsKernelsDo) {
    const std::array<float, 4> colour{0.2F, -1, 2, 0.6F};
    expect_fill({CL_RGBA, CL_UNORM_INT8}, colour, Bytes{51, 0, 255, 153});
    expect_fill({CL_BGRA, CL_UNORM_INT8}, colour, Bytes{255, 0, 51, 153});
    expect_fill({CL_ARGB, CL_UNORM_INT8}, colour, Bytes{153, 51, 0, 255});
    expect_fill({CL_A, CL_UNORM_INT8}, colour, Bytes{153});
    expect_fill({CL_RA, CL_UNORM_INT16}, colour, std::vector<cl_ushort>{13107, 39321});
    expect_fill({CL_R, CL_UNORM_INT16}, std::array<float, 4>{2.9F / 65535},
                std::vector<cl_ushort>{3});
    expect_fill({CL_R, CL_SNORM_INT8}, std::array<float, 4>{-2.9F / 127}, std::vector<cl_char>{-3});
    expect_fill({CL_RG, CL_SNORM_INT8}, colour, std::vector<cl_char>{25, -127});
    expect_fill({CL_LUMINANCE, CL_FLOAT}, colour, std::vector<float>{0.2F});
    expect_fill({CL_RGBA, CL_HALF_FLOAT}, std::array<float, 4>{0.5F, -1, 2, INFINITY},
                std::vector<cl_half>{0x3800, 0xBC00, 0x4000, 0x7C00});
    expect_fill({CL_RGBA, CL_SIGNED_INT8}, std::array<cl_int, 4>{-300, -3, 3, 300},
                std::vector<cl_char>{-128, -3, 3, 127});
    expect_fill({CL_R, CL_UNSIGNED_INT16}, std::array<cl_uint, 4>{70000, 0, 0, 0},
                std::vector<cl_ushort>{65535});
}

TEST_F(Images, LargeOnesTravelInSlicesThatCutThroughRows) {
    // 4.6 MB is enough for staging, and no slice is a whole number of these rows.
    const Triple size{333, 31, 28};
    const Bytes pixels = random_bytes(size[0] * size[1] * size[2] * 16, 1);
    const Buffer volume = make_image(rgba_floats, describe_image(CL_MEM_OBJECT_IMAGE3D, size),
                                     CL_MEM_COPY_HOST_PTR, pixels.data());
    EXPECT_TRUE(same_bytes(pixels_of(queue, volume, size), pixels));
}

TEST_F(Images, CommandsHaveTheirTypesAndTimes) {
    const Queue timed = make_queue(CL_QUEUE_PROFILING_ENABLE);
    const Triple region{8, 4, 1};
    Event event;
    check(clEnqueueWriteImage(timed, image, CL_FALSE, corner.data(), region.data(), 0, 0,
                              host.data(), 0, nullptr, event.out()));
    wait(event);
    EXPECT_EQ(info(event).get<cl_command_type>(CL_EVENT_COMMAND_TYPE), CL_COMMAND_WRITE_IMAGE);
    const Info times([&](auto... query) { return clGetEventProfilingInfo(event, query...); });
    EXPECT_LE(times.get<cl_ulong>(CL_PROFILING_COMMAND_START),
              times.get<cl_ulong>(CL_PROFILING_COMMAND_END));
}

Info sampler_info(cl_sampler sampler) {
    return Info([sampler](auto... query) { return clGetSamplerInfo(sampler, query...); });
}

TEST(Samplers, DescribeThemselves) {
    const Sampler sampler = make_sampler(CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_LINEAR);
    const Info about = sampler_info(sampler.get());
    EXPECT_EQ(about.get<cl_bool>(CL_SAMPLER_NORMALIZED_COORDS), CL_FALSE);
    EXPECT_EQ(about.get<cl_uint>(CL_SAMPLER_ADDRESSING_MODE), CL_ADDRESS_CLAMP_TO_EDGE);
    EXPECT_EQ(about.get<cl_uint>(CL_SAMPLER_FILTER_MODE), CL_FILTER_LINEAR);
    EXPECT_EQ(about.get<cl_context>(CL_SAMPLER_CONTEXT), context());
    EXPECT_THAT(about.bytes(CL_SAMPLER_PROPERTIES), testing::IsEmpty());
    check(clRetainSampler(sampler.get()));
    EXPECT_EQ(about.get<cl_uint>(CL_SAMPLER_REFERENCE_COUNT), 2);
    check(clReleaseSampler(sampler.get()));
}

TEST(Samplers, PropertiesHaveDefaultsAndAreChecked) {
    using Properties = std::vector<cl_sampler_properties>;
    const Properties given{CL_SAMPLER_FILTER_MODE, CL_FILTER_LINEAR, 0};
    const Sampler sampler(clCreateSamplerWithProperties(context(), given.data(), nullptr),
                          clReleaseSampler);
    const Info about = sampler_info(sampler.get());
    EXPECT_EQ(about.get<cl_bool>(CL_SAMPLER_NORMALIZED_COORDS), CL_TRUE);
    EXPECT_EQ(about.get<cl_uint>(CL_SAMPLER_ADDRESSING_MODE), CL_ADDRESS_CLAMP);
    EXPECT_EQ(about.list<cl_sampler_properties>(CL_SAMPLER_PROPERTIES), given);

    for (const Properties& bad :
         {Properties{unknown_name, 1, 0}, Properties{CL_SAMPLER_FILTER_MODE, CL_ADDRESS_NONE, 0},
          Properties{CL_SAMPLER_NORMALIZED_COORDS, 1, CL_SAMPLER_NORMALIZED_COORDS, 1, 0}}) {
        EXPECT_EQ(error_of(clCreateSamplerWithProperties, context(), bad.data()), CL_INVALID_VALUE);
    }
    EXPECT_EQ(error_of(clCreateSampler, context(), CL_TRUE, 0, CL_FILTER_LINEAR), CL_INVALID_VALUE);
}

}  // namespace
}  // namespace yoke::api_test
