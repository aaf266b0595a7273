#include <climits>
#include <cstring>

#include "compiler/native/native_image.hpp"
#include "tests/compiler/compiler_fixture.hpp"
#include "tests/cpu/engine.hpp"

namespace yoke::compiler {
namespace {

using std::uint32_t;

const Launch one_item = line_of_groups(1, 1);

std::string refusal(const std::string& source, const std::string& options = "") {
    const NativeBuild build = build_kernel(source, {}, options);
    EXPECT_EQ(build.kernel, nullptr);
    return build.log;
}

TEST(NativeCode, DividesByZeroAndMinusOneWithoutTrapping) {
    expect_results(R"(
        const int zero = in[0] / 0xffffffffu, divisor = l % 2 - 1 + zero;
        out[g] = (INT_MIN + zero) % divisor + g / (uint)zero + 7 % zero;
        SYNC;
        if (divisor != 0) out[g] = (INT_MIN + (int)l) / divisor; else out[g] &= zero;)",
                   line_of_groups(1, 16),
                   [](uint32_t g) { return g % 2 == 0 ? 0x80000000U - g : 0; });
}

TEST(NativeCode, ReadsArgumentsAndBuffersAtAnyAlignment) {
    const NativeBuild build = build_kernel(R"(
        typedef struct { uint4 v; char c; } Pair;
        kernel void k(global uint4* out, Pair pair, uint3 three, char small, local uint* spare) {
            pair.c += get_global_id(0);
            *spare = pair.c;
            out[get_global_id(0)] += pair.v + three.xyzx + small + *spare;
        })",
                                           {});
    ASSERT_TRUE(build.kernel) << build.log;
    Values memory(32);
    uint32_t* out = &memory[1];
    uint32_t* pair = &memory[9];
    uint32_t* three = &memory[17];
    std::ranges::copy(Values{1, 2, 3, 4, 50}, pair);
    std::ranges::copy(Values{100, 200, 300}, three);
    char small = 7;
    alignas(128) uint32_t spare = 0;
    run_groups(*build.kernel, line_of_groups(2, 1), {out, pair, three, &small, &spare});
    EXPECT_THAT(Values(out, out + 8), ElementsAre(158, 259, 360, 161, 159, 260, 361, 162));
}

TEST(NativeCode, SeesStoresThroughAnotherArgumentWhenBuffersOverlap) {
    const NativeBuild build =
        build_kernel(kernel_with("uint a = in[0]; out[0] = 5; out[1] = a + in[0];"), {});
    Values data{1, 0};
    run_groups(*build.kernel, one_item, {data.data(), data.data()});
    EXPECT_THAT(data, ElementsAre(5, 6));
}

TEST(NativeCode, GivesGlobalIdsBeyondThirtyTwoBits) {
    Launch launch = line_of_groups(1, 8);
    launch.offset[0] = (std::size_t{1} << 32) - 4;
    EXPECT_THAT(
        run_body("out[l] = get_global_id(0) >> 31;", launch, {.local_size = {8, 1, 1}}, 8).out,
        ElementsAre(1, 1, 1, 1, 2, 2, 2, 2));
}

TEST(NativeCode, FusesAcrossStatementsOnlyWhenAsked) {
    // The square of 1 + 2^-12 has a last term of 2^-24, which rounding drops.
    const std::string source =
        "kernel void k(global float* a) { float p = a[0] * a[0]; a[0] = p - a[1]; }";
    const auto result_with = [&](const std::string& options) {
        std::array<float, 2> data{1 + 0x1p-12F, 1 + 0x1p-11F};
        run_groups(*build_kernel(source, {}, options).kernel, one_item, {data.data()});
        return data[0];
    };
    EXPECT_EQ(result_with(""), 0);
    EXPECT_EQ(result_with("-cl-mad-enable"),
              instruction_sets().back() == "baseline" ? 0 : 0x1p-24F);
}

TEST(NativeCode, RunsNoOptionalPassWhenOptimisationIsOff) {
    const NativeBuild build =
        build_kernel(plain_kernel, {.local_size = {64, 1, 1}}, "-cl-opt-disable");
    EXPECT_FALSE((Outcome{.remarks = build.kernel->remarks()}.applied("vectorise")));
}

const std::string mixed_body = R"(
    constant uint table[4] = {3, 1, 4, 1};
    local half s[16];
    s[l] = (half)2049.0f + (half)(l * 2) * (half)table[l % 4];
    SYNC;
    out[g] = (uint)s[15 - l] + (uint)exp2((float)(l % 2));)";

TEST(NativeCode, ComputesWithHalvesTablesAndHostFunctionsOnEveryInstructionSet) {
    const Launch launch = line_of_groups(1, 16);
    Values expected;
    for (uint32_t l = 0; l < 16; ++l)
        expected.push_back(2048 + (15 - l) * 2 * Values{3, 1, 4, 1}[(15 - l) % 4] + 1 + l % 2);
    Specialisation specialisation = specialise(launch);
    for (const std::string& name : instruction_sets()) {
        specialisation.instruction_set = name;
        EXPECT_EQ(run_body(mixed_body, launch, specialisation, 16).out, expected) << name;
    }
}

TEST(NativeCode, CompilesButDoesNotLoadForOtherProcessors) {
    for (const std::string name : {"baseline", "avx2", "avx512", "neon"}) {
        if (std::ranges::count(instruction_sets(), name) > 0) continue;
        EXPECT_THAT(build_kernel(kernel_with(mixed_body),
                                 {.local_size = {16, 1, 1}, .instruction_set = name})
                        .log,
                    HasSubstr("this processor does not run " + name));
    }
}

TEST(NativeCode, RefusesWhatItCannotRunAndSaysWhy) {
    EXPECT_THAT(refusal("int f(int n) { return n < 2 ? n : f(n - 1) + f(n - 2); }\n"
                        "kernel void k(global int* a) { *a = f(*a); }"),
                HasSubstr("the call of f at line 1 is recursive"));
    EXPECT_THAT(refusal("kernel void k(read_only image2d_t picture) {}"), HasSubstr("an image"));
    EXPECT_THAT(refusal("global int total; kernel void k() { ++total; }", "-cl-std=CL2.0"),
                HasSubstr("mutable program-scope variable total"));
    EXPECT_THAT(refusal("kernel void k() { __asm__(\"exit;\"); }"), HasSubstr("inline assembly"));
    EXPECT_THAT(refusal("kernel void other() {}"), HasSubstr("no such kernel"));
    EXPECT_THAT(build_kernel(plain_kernel, {.local_size = {0, 1, 1}}).log, HasSubstr("from 1 to"));
    EXPECT_THAT(build_kernel(plain_kernel, {.instruction_set = "mmx"}).log,
                HasSubstr("no instruction set mmx"));
}

TEST(NativeCode, IgnoresWhatOtherKernelsOfTheProgramUse) {
    EXPECT_TRUE(build_kernel(plain_kernel +
                                 "kernel void other(read_only image2d_t picture, global int* a) {"
                                 " *a = get_image_width(picture); }",
                             {})
                    .kernel);
}

TEST(Loader, RefusesImagesThatAreDamagedOrForeign) {
    const NativeImage good{.instruction_set = instruction_sets().front(),
                           .bytes = std::string(16, '\0'),
                           .fixups = {{8, "memcpy"}}};
    EXPECT_TRUE(load_image(good).kernel);
    const auto log_after = [&](const auto& change) {
        NativeImage image = good;
        change(image);
        return load_image(image).log;
    };
    EXPECT_THAT(log_after([](NativeImage& image) { ++image.version; }),
                HasSubstr("another version"));
    EXPECT_THAT(log_after([](NativeImage& image) { image.entry_offset = 16; }),
                HasSubstr("damaged"));
    EXPECT_THAT(log_after([](NativeImage& image) { image.fixups[0].offset = 9; }),
                HasSubstr("damaged"));
    EXPECT_THAT(log_after([](NativeImage& image) { image.fixups[0].offset = UINT64_MAX - 3; }),
                HasSubstr("damaged"));
    EXPECT_THAT(log_after([](NativeImage& image) { image.fixups[0].import = "absent"; }),
                HasSubstr("calls absent"));
}

using NativeCache = CompilerTest;

TEST_F(NativeCache, StartsTheCompilerOnceForEachSpecialisation) {
    use_script("echo >> starts; exec \"$real\" \"$@\"");
    for (const std::uint64_t size : {4, 4, 8, 4, 8}) {
        EXPECT_TRUE(
            client().build_native(plain_kernel, "", "k", {.local_size = {size, 1, 1}}).kernel);
    }
    EXPECT_EQ(fs::file_size("starts"), 2);
}

}  // namespace
}  // namespace yoke::compiler
