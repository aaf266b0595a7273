#include <gmock/gmock.h>

#include <cmath>

#include "tests/builtins/engine.hpp"

namespace yoke::compiler {
namespace {

using Floats = std::vector<float>;
using testing::NanSensitiveFloatEq;
using testing::Pointwise;

/// What `statements` leave in `out`, which starts as `count` of -1. They read `input` from `in`.
Floats output_of(const std::string& statements, Floats input, std::size_t count) {
    Floats output(count, -1);
    run_kernel("kernel void k(global float* in, global float* out) {" + statements + "}",
               {input.data(), output.data()});
    return output;
}

TEST(Geometry, LengthNeitherOverflowsNorVanishes) {
    const Floats lengths = output_of(
        "for (int i = 0; i < 6; ++i) out[i] = length(vload2(i, in));"
        "out[6] = distance(vload2(0, in), -vload2(0, in)); out[7] = fast_length(vload2(0, in));",
        {3, -4, 3e37, 4e37, 3e-30, 4e-30, 0x3p-149, 0x4p-149, 1, -INFINITY, NAN, 1}, 8);
    EXPECT_THAT(lengths, Pointwise(NanSensitiveFloatEq(),
                                   Floats{5, 5e37, 5e-30, 0x5p-149, INFINITY, NAN, 10, 5}));
}

TEST(Geometry, NormalizeHandlesExtremesAndSpecialValues) {
    const Floats directions =
        output_of("for (int i = 0; i < 5; ++i) vstore2(normalize(vload2(i, in)), i, out);",
                  {3e37, -4e37, 0x3p-149, 0x4p-149, 0, 0, -INFINITY, 7, NAN, 1}, 10);
    EXPECT_THAT(directions, Pointwise(NanSensitiveFloatEq(),
                                      Floats{0.6, -0.8, 0.6, 0.8, 0, 0, -1, 0, NAN, NAN}));
}

TEST(Geometry, NormalizeKeepsALaneFarBelowTheLargest) {
    EXPECT_THAT(output_of("for (int i = 0; i < 2; ++i) vstore2(normalize(vload2(i, in)), i, out);",
                          {0x1p62, 0x1.234568p-60, 0x1p-50, 0x3p-149}, 4),
                Pointwise(NanSensitiveFloatEq(), Floats{1, 0x1.234568p-122, 1, 0x3p-99}));
}

TEST(Geometry, DotAndCrossMatchWorkedValues) {
    EXPECT_EQ(
        output_of(
            "float4 a = vload4(0, in), b = vload4(1, in); vstore4(cross(a, b), 0, out);"
            "out[4] = dot(a, b); out[5] = dot(convert_double3(a.xyz), convert_double3(b.xyz));"
            "out[6] = length(convert_half2(a.zw) * 1000);",
            {1, 2, 3, 4, 5, 6, 8, 9}, 7),
        (Floats{-2, 7, -4, 0, 77, 41, 5000}));
}

TEST(Vectors, ScalarsStandInForVectors) {
    EXPECT_EQ(
        output_of("float2 a = vload2(0, in); vstore2(mix(a, a * 3, in[2]), 0, out);"
                  "vstore2(smoothstep(0.0f, in[1], a), 1, out); vstore2(step(3.0f, a), 2, out);",
                  {2, 4, 0.25}, 6),
        (Floats{3, 6, 0.5, 1, 0, 1}));
}

TEST(Vectors, ShufflesUseOnlyTheLowBitsOfTheMask) {
    EXPECT_EQ(output_of("uint4 mask = convert_uint4(vload4(2, in));"
                        "vstore4(shuffle(vload2(0, in), mask), 0, out);"
                        "vstore4(shuffle2(vload4(0, in), vload4(1, in), mask), 1, out);",
                        {10, 11, 12, 13, 14, 15, 16, 17, 7, 0, 13, 2}, 8),
              (Floats{11, 10, 11, 10, 17, 10, 15, 12}));
}

TEST(Vectors, AnyAndAllTestTopBits) {
    EXPECT_EQ(output_of("char3 a = convert_char3(vload3(0, in));"
                        "out[0] = any(a); out[1] = all(a); out[2] = all(a.xy); out[3] = any(a.z);",
                        {-1, -128, 127}, 4),
              (Floats{1, 0, 1, 0}));
}

TEST(Vectors, ThreeLanesAreStoredWithoutAFourth) {
    EXPECT_EQ(output_of("vstore3(vload3(1, in), 1, out);", {0, 1, 2, 3, 4, 5}, 7),
              (Floats{-1, -1, -1, 3, 4, 5, -1}));
}

TEST(Vectors, AlignedHalfTriplesAreFourApart) {
    EXPECT_EQ(
        output_of(
            "local ushort8 bits; local half* halves = (local half*)&bits; bits = 0;"
            "vstorea_half3(vload3(0, in), 1, halves); vstore8(vload_half8(0, halves), 0, out);"
            "vstore3(vload_half3(1, halves), 3, out);",
            {1, 2, 3}, 12),
        (Floats{0, 0, 0, 0, 1, 2, 3, 0, -1, 0, 1, 2}));
}

TEST(Vectors, SecondResultsReachEveryAddressSpace) {
    EXPECT_EQ(output_of("local float2 shared; float2 own, a = vload2(0, in);"
                        "modf(a, (global float2*)out); fract(a, &shared); modf(a * 2, &own);"
                        "vstore4((float4)(shared, own), 0, out + 2);",
                        {-1.5, 2.5}, 6),
              (Floats{-1, 2, -2, 2, -3, 5}));
}

TEST(Declarations, OnesWithoutDefinitionsAreNamedInTheLog) {
    const NativeBuild build = build_kernel(
        "float absent(float); __attribute__((overloadable)) float exp(float, float);"
        "kernel void k(global float* a) { a[0] = absent(a[0]) + exp(a[1], a[2]); }");
    EXPECT_EQ(build.kernel, nullptr);
    EXPECT_THAT(build.log, testing::HasSubstr("no definition of 'absent'"));
    EXPECT_THAT(build.log, testing::HasSubstr("no definition of 'exp(float, float)'"));
}

}  // namespace
}  // namespace yoke::compiler
