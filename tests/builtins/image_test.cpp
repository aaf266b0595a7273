#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>
#include <deque>
#include <random>

#include "tests/builtins/engine.hpp"
#include "tests/builtins/reference_image.hpp"

namespace yoke::compiler {
namespace {

using Words = std::array<std::uint32_t, 4>;
using Floats = std::array<float, 4>;
using testing::HasSubstr;

constexpr std::uint64_t group_size = 16;
constexpr ImageKind plane{"image2d_t", 2};
constexpr ImageKind kinds[] = {{"image1d_t", 1},
                               {"image1d_array_t", 1, true},
                               plane,
                               {"image2d_array_t", 2, true},
                               {"image3d_t", 3}};
const char* const swizzles[] = {"x", "xy", "xyzw"};

const ChannelOrder& rgba() {
    return channel_orders.front();
}

Pixel size_for(const ImageKind& kind) {
    return {37, kind.axes() > 1 ? 5 : 1, kind.axes() > 2 ? 3 : 1};
}

/// Runs `k` on the images, then the samplers, then the buffers.
void run(const std::string& source, std::deque<ReferenceImage>& images,
         const std::vector<SamplerBits>& samplers, const std::vector<void*>& buffers,
         std::uint64_t work_items, const std::string& instruction_set = "") {
    Launch launch{
        "-cl-std=CL3.0",
        {{group_size, 1, 1}, true, true, {"scalar-if-faster"}, instruction_set, {}, samplers},
        {.group_count = {work_items / group_size, 1, 1}}};
    std::vector<void*> arguments;
    for (ReferenceImage& image : images) {
        arguments.push_back(image.argument());
        launch.specialisation.image_formats.push_back(image.format());
    }
    arguments.resize(arguments.size() + samplers.size());
    arguments.insert(arguments.end(), buffers.begin(), buffers.end());
    run_kernel(source, arguments, launch);
}

ScalarType colour_type(const ChannelType& type) {
    return type.holds_reals() ? float_type : integer_types[type.stored.is_signed ? 4 : 5];
}

std::string suffix_for(const ChannelType& type) {
    return type.holds_reals() ? "f" : type.stored.is_signed ? "i" : "ui";
}

Words words_of(const Colour& colour, const ScalarType& type) {
    Words words;
    std::ranges::transform(colour, words.begin(), [&](Number part) {
        return type.encode(type.is_real() ? type.rounded(part, rintl) : part);
    });
    return words;
}

/// Edge values, then ones around the range that the channels can hold.
std::vector<Colour> colours_for(const ChannelType& type, std::size_t count) {
    std::vector<Number> parts = colour_type(type).edges();
    std::erase_if(parts, [&](Number part) { return type.stored.is_real() && std::isnan(part); });
    std::mt19937 random(2);
    while (parts.size() < 4 * count) {
        const Number fraction = random() % 5001 / 2000.0L - 1.25L;
        parts.push_back(type.holds_reals()
                            ? static_cast<float>(fraction)
                            : std::clamp(truncl(fraction * type.stored.greatest()),
                                         colour_type(type).least(), colour_type(type).greatest()));
    }
    std::vector<Colour> colours(count);
    for (std::size_t at = 0; at < 4 * count; ++at) colours[at % count][at / count] = parts[at];
    return colours;
}

/// Reads each image along a row that starts and ends in the border, and then writes that row.
void check_formats(const std::vector<std::pair<const ChannelOrder*, const ChannelType*>>& formats,
                   const std::string& instruction_set = "") {
    constexpr std::int64_t count = 64, margin = 3;
    std::deque<ReferenceImage> images, expected;
    std::vector<Words> colours, expected_colours;
    std::string parameters, body;
    for (const auto& [order, type] : formats) {
        parameters +=
            fmt::format("read_only image2d_t r{0}, write_only image2d_t w{0}, ", images.size());
        body += fmt::format(
            "c = *io; *io = as_uint4(read_image{1}(r{0}, border, p)); io += {3};"
            "write_image{1}(w{0}, p, as_{2}4(c));\n",
            images.size(), suffix_for(*type), colour_type(*type).name, count);
        const Pixel size{count - 2 * margin, 2, 1};
        const ReferenceImage& source = images.emplace_back(*order, *type, size);
        images.emplace_back(*order, *type, size);
        ReferenceImage& target = expected.emplace_back(*order, *type, size);
        for (std::int64_t x = -margin; const Colour& colour : colours_for(*type, count)) {
            colours.push_back(words_of(colour, colour_type(*type)));
            expected_colours.push_back(words_of(source.read({x, 1, 0}), colour_type(*type)));
            target.write({x++, 1, 0}, colour);
        }
    }
    run(fmt::format("constant sampler_t border = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;"
                    "kernel void k({} global uint4* io) {{ uint4 c; io += get_global_id(0);"
                    "int2 p = (int2)(get_global_id(0) - {}, 1); {} }}",
                    parameters, margin, body),
        images, {}, {colours.data()}, count, instruction_set);
    for (std::size_t index = 0; index < formats.size(); ++index) {
        SCOPED_TRACE(fmt::format("{} {}", formats[index].first->name, formats[index].second->name));
        EXPECT_THAT(std::span(colours).subspan(index * count, count),
                    testing::ElementsAreArray(&expected_colours[index * count], count));
        EXPECT_EQ(images[2 * index + 1].bytes(), expected[index].bytes());
    }
}

TEST(Images, EveryChannelTypeIsReadAndWrittenExactly) {
    std::vector<std::pair<const ChannelOrder*, const ChannelType*>> formats;
    formats.reserve(channel_types.size());
    for (const ChannelType& type : channel_types) formats.emplace_back(&rgba(), &type);
    for (const std::string& set : instruction_sets()) check_formats(formats, set);
}

TEST(Images, EveryChannelOrderHasItsComponentsAndBorder) {
    std::vector<std::pair<const ChannelOrder*, const ChannelType*>> formats;
    for (const ChannelOrder& order : std::span(channel_orders).subspan(1)) {
        for (int twice = 0; twice < 2; ++twice) {
            formats.emplace_back(&order, &channel_types[formats.size() % channel_types.size()]);
        }
    }
    check_formats(formats);
}

std::vector<SamplerBits> defined_samplers() {
    using namespace sampler;
    std::vector<SamplerBits> samplers;
    for (const SamplerBits filter : {filter_nearest, filter_linear}) {
        for (const SamplerBits mode :
             {address_clamp_to_edge, address_clamp, address_clamp_to_edge | normalised,
              address_clamp | normalised, address_repeat | normalised,
              address_mirrored_repeat | normalised}) {
            samplers.push_back(filter | mode);
        }
    }
    return samplers;
}

/// Samples at `at`, an expression over the work-item's `float4 f` and its id `i`.
void check_sampling(const ImageKind& kind, const std::vector<SamplerBits>& samplers,
                    const std::string& at, std::vector<Floats> positions) {
    SCOPED_TRACE(fmt::format("{} at {}", kind.name, at));
    std::deque<ReferenceImage> images;
    images.emplace_back(rgba(), channel_types.front(), size_for(kind));
    const std::size_t count = positions.size();
    std::string parameters, body;
    for (std::size_t index = 0; index < samplers.size(); ++index) {
        parameters += fmt::format("sampler_t s{}, ", index);
        body += fmt::format("out[{} + i] = fetch(image, s{}, {});\n", index * count, index, at);
    }
    std::vector<Floats> results(samplers.size() * count);
    run(fmt::format("float4 fetch({0} image, sampler_t s, float4 at) {{"
                    "  return read_imagef(image, s, at.{1}); }}"
                    "kernel void k({0} image, {2} global float4* in, global float4* out) {{"
                    "  int i = get_global_id(0); float4 f = in[i]; {3} in[i] = {4}; }}",
                    kind.name, swizzles[kind.axes() - 1], parameters, body, at),
        images, samplers, {positions.data(), results.data()}, count);
    for (std::size_t index = 0; index < results.size(); ++index) {
        const SamplerBits bits = samplers[index / count];
        const Floats& position = positions[index % count];
        const bool is_defined =
            (bits & sampler::address_mask) != sampler::address_none &&
            std::ranges::all_of(position, [](float x) { return std::abs(x) < 1e30F; });
        if (!is_defined) continue;
        ASSERT_THAT(results[index], testing::Pointwise(testing::FloatNear(1e-4F),
                                                       images[0].sample(kind, bits, position)))
            << "sampler " << bits << " at " << testing::PrintToString(position);
    }
}

/// Around the image in both kinds of coordinate, on and off pixels' edges, and then wild.
std::vector<Floats> scattered_positions() {
    const float wild[] = {NAN, INFINITY, -INFINITY, 3e9F, -3e9F, 1e20F, -1e-10F, 0, 1};
    std::mt19937 random(3);
    std::vector<Floats> positions(512);
    for (std::size_t index = 0; index < positions.size(); ++index) {
        for (float reach = 40; float& part : positions[index]) {
            const auto step = static_cast<float>(random() % 4001) - 1000;
            const float choices[] = {step / 1000, step * reach / 2500,
                                     std::round(step * reach / 1000) / 2,
                                     wild[random() % std::size(wild)]};
            part = choices[index % 4];
            reach = 6;
        }
    }
    return positions;
}

TEST(Images, EverySamplerFiltersEveryKindOfImage) {
    for (const ImageKind& kind : kinds)
        check_sampling(kind, defined_samplers(), "f", scattered_positions());
}

TEST(Images, UndefinedAddressingStaysInsideTheImage) {
    using namespace sampler;
    check_sampling(kinds[4], {filter_nearest, filter_linear, filter_linear | normalised}, "f",
                   scattered_positions());
}

TEST(Images, CoordinatesMadeFromIntegersSampleLikeAnyOthers) {
    using namespace sampler;
    for (const char* at :
         {"(float4)(i - 4 + 0.5f, 1 - (float)(i / 16), 0, 0)",
          "convert_float4((int4)(i - 4, i % 7, 0, 0)) - 0.875f",
          "(float4)(40.25f - get_global_id(0), (uint)i - 3, 0, 0)",
          "(float4)((i & 1 ? INT_MAX - i : INT_MIN + i) + 2.f, (char)(i * 4), 0, 0)"}) {
        check_sampling(plane,
                       {filter_nearest | address_clamp, filter_linear | address_clamp,
                        filter_linear | address_clamp_to_edge},
                       at, std::vector<Floats>(48));
    }
}

TEST(Images, WritesOutsideAnyKindOfImageAreDropped) {
    std::vector<ImageKind> all(std::begin(kinds), std::end(kinds));
    all.push_back({"image1d_buffer_t", 1});
    for (const ImageKind& kind : all) {
        const Pixel size = size_for(kind);
        std::deque<ReferenceImage> images;
        images.emplace_back(rgba(), channel_types[1], size);
        ReferenceImage expected(rgba(), channel_types[1], size);
        std::vector<std::array<std::int32_t, 4>> places;
        for (std::int32_t index = 0; index < 64; ++index) {
            const std::int32_t x = index < 60 ? index - 8 : INT32_MIN / (index - 59);
            places.push_back(
                {x, kind.axes() > 1 ? index % 7 - 1 : 0, kind.axes() > 2 ? index % 5 - 1 : 0});
            const Pixel pixel{x, places.back()[1], places.back()[2]};
            const auto [red, green, blue, alpha] = expected.read(pixel);
            expected.write(pixel, {alpha, blue, green, red});
        }
        run(fmt::format("kernel void k(read_write {0} image, global int4* places) {{"
                        "  int4 p = places[get_global_id(0)];"
                        "  write_imageh(image, p.{1}, read_imageh(image, p.{1}).wzyx); }}",
                        kind.name, swizzles[kind.axes() - 1]),
            images, {}, {places.data()}, places.size());
        EXPECT_EQ(images[0].bytes(), expected.bytes()) << kind.name;
    }
}

TEST(Images, QueriesGiveSizesAndFormat) {
    std::deque<ReferenceImage> images;
    for (const Pixel& size : {Pixel{2, 3, 4}, Pixel{5, 6, 7}, Pixel{8, 9, 1}})
        images.emplace_back(channel_orders[1], channel_types[3], size);
    std::array<std::int32_t, 16> answers{};
    run(R"(kernel void k(image3d_t a, write_only image2d_array_t b, image1d_array_t c,
                         global int* out) {
               vstore16((int16)(get_image_dim(a), get_image_width(a), get_image_height(a),
                                get_image_depth(a), get_image_dim(b), get_image_array_size(b),
                                get_image_width(c), get_image_array_size(c),
                                get_image_channel_order(a) == CLK_R,
                                get_image_channel_data_type(b) == CLK_UNORM_INT8, 0, 0), 0, out);
           })",
        images, {}, {answers.data()}, group_size);
    EXPECT_THAT(answers, testing::ElementsAre(2, 3, 4, 0, 2, 3, 4, 5, 6, 7, 8, 9, 1, 1, 0, 0));
}

TEST(Images, AnUnknownFormatIsRefused) {
    EXPECT_THAT(build_kernel("kernel void k(write_only image1d_t a) { write_imagef(a, 0, 0.f); }",
                             {.specialisation = {.image_formats = {{0x10b4, 0x10d4}}}})
                    .log,
                HasSubstr("channel order 0x10B4"));
}

}  // namespace
}  // namespace yoke::compiler
