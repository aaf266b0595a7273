#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "tests/analysis/analysed_kernel.hpp"

namespace yoke::compiler {
namespace {

using namespace sampler;

Argument image(const ImageLayout& layout) {
    const auto& [size, pixel, row, slice] = layout;
    return {{}, (size[2] - 1) * slice + (size[1] - 1) * row + size[0] * pixel, layout};
}

/// A body over the 30 by 32 image `m`, whose rows are 1000 bytes apart and hold 60, and the ids `x`
/// and `y`, which `p` holds too. It runs on rows 8 to 15 of a 32 by 32 launch.
struct Example {
    const char* name;
    const char* body;
    const char* expected;  ///< What is read, may be written, and must be.
    SamplerBits bits = address_clamp_to_edge | filter_nearest;
};

const Example examples[] = {
    {"own_pixel", "write_imagef(m, p, 0.f);", "|8000+60/8*1000|8000+60/8*1000"},
    {"early_return",
     "if (x >= 20 || y >= get_image_height(m) - 22) return; write_imagef(m, (int2)(x, y), 0.f);",
     "|8000+40/2*1000|8000+40/2*1000"},
    {"vector_guard", "if (all(p < get_image_dim(m) / 2)) write_imagef(m, p, 0.f);",
     "|8000+30/8*1000|8000+30/8*1000"},
    {"lanes_set_in_turn",
     "int2 q; q.y = y; q.x = get_image_width(m) - 1 - x; write_imagef(m, q, 0.f);",
     "|8000+60/8*1000|8000+60/8*1000"},
    {"transposed", "write_imagef(m, p.yx, 0.f);", "|16+16/32*1000|16+16/32*1000"},
    {"both_arms", "if (data[x]) write_imagef(m, p, 0.f); else write_imagef(m, p, 1.f);",
     "|8000+60/8*1000|8000+60/8*1000"},
    {"guard_on_data", "if (data[x]) write_imagef(m, p, 0.f);", "|8000+60/8*1000|"},
    {"scattered_in_row", "write_imagef(m, (int2)(data[x], y), 0.f);", "|8000+60/8*1000|"},
    {"scattered", "write_imagef(m, vload2(x, data), 0.f);", "|0+31060|"},
    {"no_sampler", "read_imagef(m, p);", "8000+60/8*1000||"},
    {"halo", "for (int d = -2; d <= 2; ++d) read_imagef(m, s, p + (int2)(0, d));",
     "6000+60/12*1000||"},
    {"constant_sampler",
     "const sampler_t t = CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;"
     "read_imagef(m, t, convert_float2(p));",
     "7000+60/9*1000||"},
    {"pixel_centre", "read_imagef(m, s, (float2)(x, y) + 0.5f);", "8000+60/8*1000||"},
    {"wrapping", "read_imagef(m, s, (float2)(x, y));", "0+31060||", address_repeat | normalised},
    {"scaled", "read_imagef(m, s, (float2)(x, y) * 0.3f);", "0+31060||"},
    {"rounded_sum", "read_imagef(m, s, (float2)(x, (float)(y + (1 << 28)) - (1 << 28)));",
     "0+60/32*1000||"},
    {"only_measured", "data[x] = get_image_width(m);", "||"},
};

class ImageExample : public testing::TestWithParam<Example> {};

TEST_P(ImageExample, HasItsFootprint) {
    const Example& example = GetParam();
    const bool writes = std::string_view(example.body).find("write_") != std::string_view::npos;
    const KernelSummary summary = analyse(
        fmt::format("kernel void k({} image2d_t m, sampler_t s, global int* data) {{"
                    "int x = get_global_id(0), y = get_global_id(1); int2 p = {{x, y}}; {} }}",
                    writes ? "write_only" : "read_only", example.body));
    EXPECT_EQ(summary.whole_reason, "");
    const Footprint footprint =
        evaluate(summary, {image({{30, 32, 1}, 2, 1000, 32000}), value(example.bits), buffer()},
                 {2, {}, {4, 4, 1}, {8, 8, 1}, {0, 2, 0}, {8, 4, 1}})[0];
    EXPECT_EQ(fmt::format("{}|{}|{}", describe(footprint.may_read), describe(footprint.may_write),
                          describe(footprint.must_write)),
              example.expected);
}

INSTANTIATE_TEST_SUITE_P(Images, ImageExample, testing::ValuesIn(examples),
                         [](const auto& info) { return info.param.name; });

/// A launch that uses the pixels at `id * scale + shift + fraction`.
struct Trial {
    ImageLayout layout;
    GroupRange groups{.dimensions = 3};
    std::array<std::int32_t, 4> scale{}, shift{};
    SamplerBits bits = 0;

    explicit Trial(std::mt19937& random) {
        for (std::size_t axis = 0; axis < 3; ++axis) {
            layout.size[axis] = 1 + random() % 9;
            groups.local_size[axis] = 1 + random() % 3;
            groups.global_offset[axis] = random() % 2;
            groups.first_group[axis] = random() % 3;
            groups.end_group[axis] = groups.first_group[axis] + 1 + random() % 2;
            groups.whole_group_count[axis] = 4;
            scale[axis] = static_cast<std::int32_t>(random() % 4) - 1;
            shift[axis] = static_cast<std::int32_t>(random() % 9) - 3;
        }
        layout.pixel_bytes = 1U << random() % 3;
        layout.row_pitch_bytes = (layout.size[0] + random() % 2) * layout.pixel_bytes;
        layout.slice_pitch_bytes = (layout.size[1] + random() % 2) * layout.row_pitch_bytes;
        bits = (random() % 2 == 0 ? filter_nearest : filter_linear) | random() % 3 * 2;
    }

    /// `taps` gives an axis's indices for a work-item's position along it.
    std::vector<bool> bytes_touched(auto taps) const {
        std::array<std::vector<std::int64_t>, 3> indices;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const std::uint64_t local = groups.local_size[axis],
                                offset = groups.global_offset[axis];
            for (auto id = groups.first_group[axis] * local; id < groups.end_group[axis] * local;
                 ++id) {
                const auto position =
                    static_cast<std::int32_t>(id + offset) * scale[axis] + shift[axis];
                for (const double index :
                     taps(axis, position, static_cast<double>(layout.size[axis] - 1)))
                    indices[axis].push_back(static_cast<std::int64_t>(index));
            }
        }
        std::vector<bool> bytes(image(layout).buffer_size_bytes);
        for (const std::int64_t z : indices[2]) {
            for (const std::int64_t y : indices[1]) {
                for (const std::int64_t x : indices[0]) {
                    const std::uint64_t at = z * layout.slice_pitch_bytes +
                                             y * layout.row_pitch_bytes + x * layout.pixel_bytes;
                    std::fill_n(bytes.begin() + static_cast<std::ptrdiff_t>(at), layout.pixel_bytes,
                                true);
                }
            }
        }
        return bytes;
    }
};

TEST(ImageFootprints, MatchBruteForce) {
    constexpr double fractions[] = {0.5, -0.25, 1.5};
    const KernelSummary summary = analyse(R"(
        kernel void k(write_only image2d_array_t written, image3d_t plain, image3d_t volume,
                      image2d_array_t layers, sampler_t s, int4 scale, int4 shift) {
            int4 p = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0) * scale + shift;
            float4 f = convert_float4(p) + (float4)(0.5f, -0.25f, 1.5f, 0);
            write_imagef(written, p, read_imagef(plain, p) + read_imagef(volume, s, f) +
                                     read_imagef(layers, s, f));
        })");
    std::mt19937 random(1);
    for (int round = 0; round < 500; ++round) {
        SCOPED_TRACE(round);
        const Trial trial(random);
        const Argument pixels = image(trial.layout);
        const std::vector<Footprint> footprints =
            evaluate(summary,
                     {pixels, pixels, pixels, pixels, value(trial.bits), value(trial.scale),
                      value(trial.shift)},
                     trial.groups);
        const auto found = [&](const std::vector<StridedRange>& ranges) {
            return bytes_in(ranges, pixels.buffer_size_bytes);
        };
        const std::vector<bool> written = trial.bytes_touched([](auto, double at, double last) {
            return at >= 0 && at <= last ? std::vector{at} : std::vector<double>{};
        });
        ASSERT_EQ(found(footprints[0].may_write), written);
        ASSERT_EQ(found(footprints[0].must_write), written);
        ASSERT_EQ(found(footprints[1].may_read),
                  trial.bytes_touched([](auto, double at, double last) {
                      return std::vector{std::clamp(at, 0.0, last)};
                  }));
        for (const std::size_t filtered_axes : {3, 2}) {
            const std::vector<bool> sampled =
                trial.bytes_touched([&](std::size_t axis, double at, double last) {
                    at += fractions[axis];
                    if (axis >= filtered_axes)
                        return std::vector{std::clamp(std::rint(at), 0.0, last)};
                    const double reach = (trial.bits & filter_linear) != 0 ? 0.5 : 0;
                    return std::vector{std::clamp(std::floor(at - reach), 0.0, last),
                                       std::clamp(std::floor(at + reach), 0.0, last)};
                });
            ASSERT_TRUE(is_subset(sampled, found(footprints[filtered_axes == 3 ? 2 : 3].may_read)));
        }
    }
}

}  // namespace
}  // namespace yoke::compiler
