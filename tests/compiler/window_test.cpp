#include <cstring>
#include <random>

#include "tests/compiler/window_fixture.hpp"
#include "tests/cpu/engine.hpp"

namespace yoke::compiler {
namespace {

const std::string every_access =
#include "windows.cl.inc"
    ;
const std::string matrix_kernels =
#include "matrix.cl.inc"
    ;
const std::string stencil_kernels =
#include "stencil.cl.inc"
    ;

PitchedWindow linear(std::uint64_t origin, std::uint64_t size_bytes) {
    return {origin, size_bytes, size_bytes, 1};
}

/// Three cells in each of four rows of the matrices of windows.cl, and two windows that hold them.
const Launch cells{2, {1, 2, 0}, {3, 4, 1}};
constexpr std::size_t matrix_bytes = 8 * 448;
const PitchedWindow cell_columns{2 * 448 + 64, 192, 448, 4};
const PitchedWindow cell_rows = linear(2 * 448, 4 * 448);

WindowedInput matrix(const PitchedWindow& window) {
    return buffer_with(window, matrix_bytes);
}

/// The block of a float matrix that starts at a row and column.
WindowedInput block(std::size_t columns, std::size_t rows, std::size_t left, std::size_t top,
                    std::size_t width, std::size_t height) {
    return buffer_with({4 * (top * columns + left), 4 * width, 4 * columns, height},
                       4 * columns * rows, true);
}

class Windows : public WindowTest, public testing::WithParamInterface<Device> {};

TEST_P(Windows, ServeEveryKindOfAccess) {
    const CompiledProgram program = built(every_access);
    ASSERT_EQ(program.kernels.size(), 10U);
    for (const KernelSignature& kernel : program.kernels) {
        // PoCL takes seconds for a kernel, and the last three reach nearly all the others.
        if (GetParam() == Device::pocl && &kernel < &program.kernels[7]) continue;
        // Oclgrind, which checks every access, is also the quickest to build.
        for (const unsigned pitched : {7, 2, 0}) {
            SCOPED_TRACE(pitched);
            std::vector<WindowedInput> inputs;
            for (const unsigned bit : {1, 2, 4}) {
                inputs.push_back(matrix(pitched & bit ? cell_columns : cell_rows));
            }
            expect_same_on_windows(GetParam(), program, kernel.name, cells, inputs);
            if (GetParam() != Device::oclgrind) break;
        }
    }
}

TEST_P(Windows, MayStartBeforeOrAfterASubBufferAndLeaveNullAlone) {
    const CompiledProgram program = built(R"(
        kernel void k(global int* out, constant int* table, global void* absent, global int* in) {
            int i = get_global_id(0);
            out[i] = table[i] + in[i] + (absent ? 1000 : 1);
        })");
    WindowedInput out = buffer_with(linear(128, 1024), 2048);
    out.argument_offset = 384;
    WindowedInput in = buffer_with({128, 512, 640, 2}, 2048);
    in.argument_offset = 512;
    expect_same_on_windows(GetParam(), program, "k", {1, {64}, {64, 1, 1}, {16, 1, 1}},
                           {out, buffer_with(linear(256, 256), 1024), {{}, linear(0, 0)}, in});
}

TEST_P(Windows, KeepAliasedArgumentsEqual) {
    const CompiledProgram program = built(R"(
        kernel void k(global uint* out, global uint* a, global uint* b) {
            size_t i = get_global_id(1) * 112 + get_global_id(0) * 16;
            out[i] = (out == a) + 2 * (out == b) + 4 * (a == b);
            out[i + 1] = (a[i + 2] & 1 ? a : b)[i];
        })");
    const WindowedInput out = matrix(cell_columns);
    WindowedInput b = out;
    b.alias_of = 0;
    expect_same_on_windows(GetParam(), program, "k", cells, {out, matrix(cell_columns), b});
}

TEST_P(Windows, MayHaveRowsShorterThanAPacketOfWorkItems) {
    const CompiledProgram program = built(R"(
        kernel void k(global int* out, global int* in, int pitch, int width) {
            int i = get_global_id(0);
            if (i % pitch < width) out[i] = in[i];
        })");
    for (const auto& [pitch, width] : {std::pair(7, 5), {16, 1}, {21, 20}, {40, 33}}) {
        const std::size_t rows = 256 / pitch + 1;
        expect_same_on_windows(
            GetParam(), program, "k", line_of_groups(4, 64),
            {block(pitch, rows, 0, 0, width, rows), block(pitch, rows, 0, 0, width, rows),
             int_value(pitch), int_value(width)});
    }
}

TEST_P(Windows, HoldTheBlocksOfAMatrixProductAndATranspose) {
    const CompiledProgram program = built(matrix_kernels);
    const Launch tile{2, {32, 16, 0}, {16, 16, 1}, {16, 16, 1}};
    for (const char* name : {"gemm_naive", "gemm_tiled"}) {
        expect_same_on_windows(GetParam(), program, name, tile,
                               {int_value(40), int_value(77), int_value(20),
                                buffer_with(linear(1280, 1280), 3200, true),
                                block(77, 20, 32, 0, 16, 20), block(77, 40, 32, 16, 16, 16)});
    }
    expect_same_on_windows(GetParam(), program, "transpose", tile,
                           {block(77, 41, 32, 16, 16, 16), block(41, 77, 16, 32, 16, 16),
                            int_value(41), int_value(77)});
}

TEST_P(Windows, HoldASlabOfEveryPlaneOfAStencil) {
    // Rows 4 to 7 of five planes of 16 by 12, with a row more on each side to read.
    expect_same_on_windows(GetParam(), built(stencil_kernels), "jacobi_3d",
                           {3, {0, 4, 0}, {16, 4, 5}, {16, 2, 1}},
                           {block(192, 5, 48, 0, 96, 5), block(192, 5, 64, 0, 64, 5), int_value(16),
                            int_value(12), int_value(5)});
}

/// The buffer is never made, so it can be far larger than memory.
TEST_P(Windows, FindBothEndsOfEveryRowOfHugeBuffersAndCatchStrays) {
    const CompiledProgram program = built(R"(
        kernel void k(global uchar* data, ulong4 shape) {
            ulong row = get_global_id(0), first = shape.x + row * shape.z;
            data[first] = 1 + row;
            data[first + shape.y - 1] += 100;
            if (row == 0) data[first - 1] = data[shape.x + shape.w * shape.z];
        })");
    const std::string source = client().window_source(program, "k", {false, {0}}).source;
    const std::uint64_t tera = std::uint64_t{1} << 40;
    for (PitchedWindow window :
         {PitchedWindow{0, 1, 2, 64}, PitchedWindow{tera, 999, 1000, 64},
          PitchedWindow{5, 3, tera / 2 + 12345, 64}, PitchedWindow{7, 100, (1ULL << 26) - 1, 64}}) {
        Bytes data(window.allocation_bytes()), expected = data;
        for (std::size_t row = 0; row < window.rows; ++row) {
            const std::size_t width = window.width_bytes;
            expected[(row + 1) * width - 1] = std::byte{100};
            expected[row * width] = std::byte(1 + row + (width == 1 ? 100 : 0));
        }
        const WindowArgument argument = WindowArgument::pitched(window, 0).value();
        Bytes description(argument.bytes().begin(), argument.bytes().end());
        const KernelArgument arguments[] = {
            {data, true}, {std::as_writable_bytes(std::span(&window, 1))}, {description}};
        run(GetParam(), source, program.member_options, "k", {1, {}, {64, 1, 1}}, arguments);
        EXPECT_EQ(data, expected) << window.pitch_bytes;
    }
}

constexpr const char* device_names[] = {"PoCL", "Oclgrind", "Engine"};
INSTANTIATE_TEST_SUITE_P(On, Windows,
                         testing::Values(Device::pocl, Device::oclgrind, Device::engine),
                         [](const auto& test) { return device_names[test.index]; });

TEST(PitchedWindows, AreDescribedUpToTheStatedLimitAndThenDivideExactly) {
    std::mt19937_64 random(1);
    const auto up_to_bits = [&](unsigned bits) { return 1 + (random() >> (63 - random() % bits)); };
    for (int trial = 0; trial < 100'000; ++trial) {
        const std::uint64_t width = up_to_bits(30), gap = up_to_bits(30), rows = up_to_bits(32);
        const std::uint64_t pitch = width + gap;
        const auto argument = WindowArgument::pitched({0, width, pitch, rows}, 0);
        if (rows * pitch <= std::min(gap << 28, std::uint64_t{1} << 46)) {
            ASSERT_TRUE(argument);
        }
        if (!argument) continue;
        std::array<std::uint64_t, 8> words{};
        std::memcpy(words.data(), argument->bytes().data(), sizeof words);
        for (const std::uint64_t row : {std::uint64_t{0}, random() % rows, rows - 1}) {
            for (const std::uint64_t offset : {row * pitch, row * pitch + width - 1}) {
                const std::uint64_t factor = static_cast<std::uint32_t>((offset >> words[1]) + 1);
                ASSERT_EQ(factor * static_cast<std::uint32_t>(words[2]) >> words[3], row);
            }
        }
    }
    EXPECT_FALSE(WindowArgument::pitched({0, 8, 8, 2}, 0));
    EXPECT_FALSE(WindowArgument::pitched({0, 8, 16, 0}, 0));
    EXPECT_FALSE(WindowArgument::pitched({0, 8, ~std::uint64_t{0}, 2}, 0));
}

class WindowSource : public CompilerTest {
protected:
    WindowedKernel windowed(const std::string& source, std::vector<std::uint32_t> pitched,
                            const std::string& options = "") const {
        return client().window_source(built(source, options), "k", {false, std::move(pitched)});
    }

    /// Linear windows must still serve.
    std::string refusal(const std::string& source, const std::string& options = "") const {
        EXPECT_EQ(windowed(source, {}, options).refusal, "");
        const WindowedKernel kernel = windowed(source, {0}, options);
        EXPECT_EQ(kernel.source, "");
        return kernel.refusal;
    }
};

TEST_F(WindowSource, LeavesOtherArgumentsAloneAndTestsOnlyWhereOriginsMeet) {
    const std::string source = windowed(R"(
        int get(global int* p) { return p[2]; }
        kernel void other(global int* c) { c[77] = get(c); }
        kernel void k(global int* a, global int* b) { global int* p = b + 1; p[1] = get(a); })",
                                        {0})
                                   .source;
    EXPECT_THAT(source, HasSubstr("; p[1] = get(a, "));
    EXPECT_THAT(source, HasSubstr("(address) yoke_place(address"));
    EXPECT_THAT(source, Not(HasSubstr("(address) yoke_place_if_inside(")));
    EXPECT_THAT(source, Not(HasSubstr("77")));
}

TEST_F(WindowSource, GivesTheAlignmentThatEachArgumentNeeds) {
    EXPECT_THAT(windowed(R"(
        kernel void k(global float* a, global float* b, global half* c, global char* unused) {
            ((global float8*)a)->x = vload16(0, b).y + vloada_half3(0, c).z;
        })",
                         {0, 1, 2, 3})
                    .alignment_bytes,
                ElementsAre(32, 4, 8, 1));
}

TEST_F(WindowSource, SaysWhyAnArgumentCannotBePitched) {
    EXPECT_EQ(refusal("kernel void k(global int* a, local int* b) {\n"
                      "async_work_group_strided_copy(b, a, 4, 9, 0); }"),
              "a call to async_work_group_strided_copy at <source>:2:1");
    EXPECT_THAT(refusal("struct __attribute__((packed)) S { char c; int i[2]; };"
                        "kernel void k(global struct S* a) { a->i[1] = 1; }"),
                HasSubstr("packed struct"));
    EXPECT_THAT(refusal("kernel void k(constant int* a) {}"), HasSubstr("global pointer"));
    EXPECT_THAT(refusal("kernel void k(global int* a) { int* p = a; *p = 1; }", "-cl-std=CL2.0"),
                HasSubstr("generic pointer"));
    std::string nest = "0";
    for (int depth = 0; depth < 40; ++depth) nest.insert(0, "a[").append("]");
    EXPECT_THAT(refusal("kernel void k(global int* a) { a[0] = " + nest + "; }"),
                HasSubstr("nested too deeply"));
    EXPECT_THAT(refusal("typedef struct { char c[960]; } S; kernel void k(global int* a, S s) {}"),
                HasSubstr("no room"));
}

TEST_F(WindowSource, WithLinearWindowsIsCompiledForTheEngineAsTheWholeSourceIs) {
    const CompiledProgram program = built(matrix_kernels + "\n#undef TILE\n" + stencil_kernels);
    for (const char* name : {"gemm_naive", "gemm_tiled", "transpose", "heat_2d", "convolution"}) {
        const auto passes = [&](const std::string& source) {
            const NativeBuild build = client().build_native(
                source, program.member_options, name, specialise({.local_size = {16, 16, 1}}));
            std::string list;
            for (const Remark& remark : build.kernel->remarks()) {
                // What follows a semicolon counts values, among them the moved pointers.
                if (remark.applied)
                    list += std::to_string(remark.line) +
                            remark.text.substr(0, remark.text.find(';')) + '\n';
            }
            return list;
        };
        EXPECT_EQ(passes(client().window_source(program, name, {}).source),
                  passes(program.whole_source));
    }
}

}  // namespace
}  // namespace yoke::compiler
