#include <gtest/gtest.h>

#include "tests/analysis/analysed_kernel.hpp"

namespace yoke::compiler {
namespace {

/// Work-items 20 to 39 of 100, in groups of 10.
const GroupRange line{.local_size = {10, 1, 1},
                      .whole_group_count = {10, 1, 1},
                      .first_group = {2, 0, 0},
                      .end_group = {4, 1, 1}};
/// Rows 8 to 15 of a 32 by 32 launch, in groups of 4 by 4.
const GroupRange band{.dimensions = 2,
                      .local_size = {4, 4, 1},
                      .whole_group_count = {8, 8, 1},
                      .first_group = {0, 2, 0},
                      .end_group = {8, 4, 1}};

/// A kernel body over `p` (1000 bytes), `data`, `n`, and the ids `i`, `y` and `lid`.
struct Example {
    const char* name;
    const char* body;
    int n;
    /// What happens to `p`: "reads", then "writes" if they are certain, or "may" and "must".
    const char* expected;
    GroupRange groups = line;
};

std::string describe(const Footprint& footprint) {
    std::string text;
    const auto add = [&](const char* label, const std::string& ranges) {
        if (!ranges.empty()) text += (text.empty() ? "" : "; ") + (label + ranges);
    };
    const std::string may = describe(footprint.may_write);
    const std::string must = describe(footprint.must_write);
    add("reads ", describe(footprint.may_read));
    add(may == must ? "writes " : "may ", may);
    if (may != must) add("must ", must);
    return footprint.writes_unbounded ? text + "; unbounded" : text;
}

const Example examples[] = {
    // Guards
    {"plain", "p[i] = 1;", 0, "writes 20+20"},
    {"ragged_end", "if (i < n) p[i] = 1;", 33, "writes 20+13"},
    {"early_return", "if (i >= n) return; p[i] += 1;", 33, "reads 20+13; writes 20+13"},
    {"guard_excludes_share", "if (i < n) p[i] = 1;", 5, ""},
    {"either_side", "if (i < 23 || i > n) p[i] = 1;", 36, "writes 20+3 37+3"},
    {"first_of_group", "if (lid == 0) p[get_group_id(0)] = 1;", 0, "writes 2+2"},
    {"guard_on_data", "if (data[i] > 0) p[i] = 1;", 0, "may 20+20"},
    {"both_arms", "if (data[i] > 0) p[i] = 1; else if (data[0]) p[i] = 2; else p[i] = 3;", 0,
     "writes 20+20"},
    {"guard_on_index",
     "for (int k = 0; k < 4; ++k) { int j = get_group_id(0) * 40 + lid + k * 10;"
     "  if (j < n) p[j] = 1; }",
     143, "writes 80+63"},
    {"switch_on_argument", "switch (n) { case 1: p[i] = 1; break; default: p[i + 100] = 1; }", 2,
     "writes 120+20"},
    {"null_test", "if (data) p[i] = 1; else p[0] = 1;", 0, "writes 20+20"},
    // Arithmetic
    {"backwards", "p[n - 1 - i] = 1;", 100, "writes 60+20"},
    {"strided", "p[i * n] = 1;", 7, "writes 140+1/20*7"},
    {"interleaved", "p[2 * i] = 1; p[2 * i + 1] = 1;", 0, "writes 40+40"},
    {"clipped_to_buffer", "p[i * n - 2500] = 1;", 100, "writes 0+1/10*100"},
    {"narrowing_wraps", "p[(uchar)(i + n)] = 1;", 226, "writes 0+10 246+10"},
    {"int_overflows", "p[(i + n) + n] = 1;", INT32_MIN, "writes 20+20"},
    {"row_and_column", "p[i / n * 100 + i % n] = 1;", 8, "writes 204+4 300+8/2*100"},
    {"periodic", "p[i] = p[500 + (i + n - 21) % n];", 100, "reads 500+19 599+1; writes 20+20"},
    {"clamped", "p[clamp(i - 25, 0, n)] = 1;", 9, "writes 0+10"},
    {"absolute", "p[abs(i - n)] = 1;", 25, "writes 0+15"},
    {"mad24", "p[mad24(i, n, 1)] = 1;", 2, "writes 41+1/20*2"},
    {"butterfly", "int j = 2 * i - (i & (n - 1)); p[j] = 1; p[j + n] = 1;", 4, "writes 40+40"},
    {"bitonic", "int j = i ^ n; if (j > i) p[j] = 1;", 64, "writes 84+20"},
    {"vector_lanes", "int2 at = (int2)(i, n) * 2 + 1; p[at.x + at.y] = 1;", 3, "writes 48+1/20*2"},
    {"three_coordinates", "p[i / (n * n) * n * n + i / n % n * n + i % n] = 1;", 3, "writes 20+20"},
    // Data
    {"scatter", "p[data[i]] = 1;", 0, "may 0+1000; unbounded"},
    {"masked_data", "p[i * 16 + (data[i] & 7)] = 1;", 0, "may 320+8/20*16"},
    {"narrow_data", "p[i] = p[100 + (uchar)data[i]];", 0, "reads 100+256; writes 20+20"},
    {"checked_data", "uint j = data[i]; if (j < n) p[j] = 1;", 50, "may 0+50"},
    {"constant_table", "p[i] = p[500 + i + shifts[data[i]]];", 0, "reads 518+25; writes 20+20"},
    // Loops
    {"counted", "for (int k = 0; k < n; ++k) p[i * n + k] = 1;", 5, "writes 100+100"},
    {"no_iterations", "for (int k = 0; k < n; ++k) p[k] = 1;", -3, ""},
    {"at_least_once", "int k = 0; do p[i + k] = 1; while (++k < n);", -3, "writes 20+20"},
    {"grid_stride", "for (int k = i; k < n; k += get_global_size(0)) p[k] = 1;", 325,
     "writes 20+20/3*100 320+5"},
    {"downward", "for (uint k = n; k-- > 0;) p[k * 100 + i] = 1;", 3, "writes 20+20/3*100"},
    {"chunk", "for (int k = i * 8; k < min(i * 8 + 8, n); ++k) p[k] = 1;", 301, "writes 160+141"},
    {"triangular", "for (int k = 0; k <= i; ++k) p[k] = 1;", 0, "writes 0+40"},
    {"pointer_bump", "for (global char *q = p + i * n, *end = q + n; q != end;) *q++ = 1;", 3,
     "writes 60+60"},
    {"nested_bump", "p += i * 6; for (int r = 0; r < 2; ++r) for (int c = 0; c < n; ++c) *p++ = 1;",
     3, "writes 120+120"},
    {"remainder_loop", "int k = 0; for (; k + 4 <= n; k += 4); for (; k < n; ++k) p[k] = 1;", 11,
     "writes 8+3"},
    {"halving", "for (int s = n; s > 0; s >>= 1) p[s * 100 + i] = 1;", 4,
     "writes 120+20 220+20 420+20"},
    {"break_in_scope", "int k = i; while (1) { int t = k; if (t >= n) break; p[t] = 1; k += 100; }",
     200, "writes 20+20/2*100"},
    {"break_on_data", "for (int k = 0; k < n; ++k) { if (data[k]) break; p[i * n + k] = 1; }", 2,
     "may 40+40"},
    {"return_from_inner_loop",
     "int r, c; for (r = 0; r < 2; ++r) for (c = 0; c < 3; ++c) {"
     "  if (data[c]) return; p[i * 6 + r * 3 + c] = 1; }",
     0, "may 120+120"},
    {"after_data_loop", "for (int k = 0; data[k]; ++k); p[i] = 1;", 0, "writes 20+20"},
    {"counter_wraps", "for (uchar k = 250; k != n; ++k) p[k] = 1;", 3, "may 0+256"},
    {"goto_into_loop", "int k = 0; if (n) goto in; for (; k < 3; ++k) { in: p[i] = 1; }", 1,
     "may 20+20"},
    // Pointers and built-ins
    {"pointer_select", "*(i < n ? p + i : (global char*)data) = 1;", 30, "writes 20+10"},
    {"helper", "put(p + n, i);", 100, "writes 120+20"},
    {"struct_copy", "((global Five*)p)[i] = ((global Five*)p)[100 + i];", 0,
     "reads 600+100; writes 100+100"},
    {"vload3", "vstore3(vload3(i, p + 500), i, p);", 0, "reads 560+60; writes 60+60"},
    {"vstore_half", "vstore_half2((float2)1, i, (global half*)p);", 0, "writes 80+80"},
    {"padded_vector", "((global char3*)p)[i] = (char3)n;", 0, "may 80+80"},
    {"second_result", "sincos((float2)n, (global float2*)p + i);", 0, "writes 160+160"},
    {"exponent", "frexp((double)n, (global int*)p + i);", 0, "writes 80+80"},
    {"async_copies",
     "local short2 t[8]; global short2* q = (global short2*)p + get_group_id(0) * 16;"
     "event_t e = async_work_group_copy(t, q, n, 0);"
     "e = async_work_group_strided_copy(q + 100, t, 8, 2, e); wait_group_events(1, &e);",
     3, "reads 128+12/2*64; writes 528+4/16*8"},
    {"prefetch", "prefetch(p, n);", 100, ""},
    {"pointer_table", "global char* rows[2] = {p, p + n}; rows[i & 1][i] = 1;", 0,
     "may 0+1000; unbounded"},
    // Two dimensions
    {"rows", "p[y * n + i] = 1;", 32, "writes 256+256", band},
    {"ragged_rows", "if (i < n && y < 14) p[y * n + i] = 1;", 30, "writes 240+180", band},
    {"vector_guard",
     "int2 at = (int2)(i, y); if (any(at >= n) || !all(at > -1)) return; p[y * n + i] = 1;", 14,
     "writes 112+84", band},
    {"transpose", "if (i < n) p[i * n + y] = 1;", 30, "writes 8+8/30*30", band},
    {"interior", "if (i > 0 && i < n - 1 && y > 0) p[y * n + i] = 1;", 30, "writes 241+28/8*30",
     band},
    {"clamped_halo",
     "if (i < n) for (int v = -1; v < 2; ++v) for (int u = -1; u < 2; ++u)"
     "  p[0] += p[clamp(y + v, 0, n - 1) * n + clamp(i + u, 0, n - 1)];",
     30, "reads 0+1 210+300; writes 0+1", band},
};

class Footprints : public testing::TestWithParam<Example> {};

TEST_P(Footprints, MatchHandWorkedRanges) {
    const Example& example = GetParam();
    const KernelSummary summary = analyse(std::string(R"(
        typedef struct { char bytes[5]; } Five;
        constant int shifts[] = {3, -2, 0};
        inline void put(global char* to, int at) { to[at] = 1; }
        kernel void k(global char* p, global const int* data, int n) {
            int i = get_global_id(0), y = get_global_id(1), lid = get_local_id(0);)") +
                                          example.body + "}");
    EXPECT_EQ(summary.whole_reason, "");
    const auto footprints =
        evaluate(summary, {buffer(1000), buffer(), value(example.n)}, example.groups);
    EXPECT_EQ(describe(footprints[0]), example.expected);
}

INSTANTIATE_TEST_SUITE_P(, Footprints, testing::ValuesIn(examples),
                         [](const auto& info) { return info.param.name; });

TEST(Arguments, FieldsOfStructuresAndVectorsAreKnown) {
    const KernelSummary summary = analyse(R"(
        typedef struct { char tag; long base; int pitch; } Layout;
        kernel void k(global char* p, float unused, Layout layout, short4 shift) {
            layout.pitch += 1;
            p[layout.base + get_global_id(0) * layout.pitch + shift.z] = unused;
        })");
    const struct {
        char tag = 0;
        std::int64_t base = 1000;
        int pitch = 2;
    } layout;
    const std::int16_t shift[] = {9, 9, -5, 9};
    EXPECT_EQ(summary.footprint_arguments, (std::vector<std::uint32_t>{2, 3}));
    const auto footprints = evaluate(summary, {buffer(), {}, value(layout), value(shift)}, line);
    EXPECT_EQ(describe(footprints[0]), "writes 1055+1/20*3");
}

TEST(Arguments, ConstIsNotTrustedAndGenericPointersAreFollowed) {
    const KernelSummary summary = analyse(R"(
        void put(int* to) { *to = 1; }
        kernel void k(global const int* p) { int own; put(&own); put((global int*)p + get_global_id(0)); })",
                                          "-cl-std=CL2.0");
    EXPECT_EQ(describe(evaluate(summary, {buffer()}, line)[0]), "writes 80+80");
}

TEST(Launches, OffsetsAndThreeDimensionsCount) {
    const KernelSummary summary = analyse(R"(kernel void k(global char* p) {
        p[get_global_id(2) * 10000 + get_global_id(1) * 100 + get_global_id(0)] = 1; })");
    const GroupRange box{3, {1, 2, 3}, {2, 2, 2}, {9, 9, 9}, {1, 0, 2}, {3, 2, 3}};
    EXPECT_EQ(describe(evaluate(summary, {buffer()}, box)[0]), "writes 70203+4/4*100/2*10000");
}

TEST(Launches, AnIntIdWrapsInAHugeLaunch) {
    const KernelSummary summary =
        analyse("kernel void k(global char* p) { int i = get_global_id(0); p[i] = 1; }");
    const GroupRange huge{
        1, {}, {256, 1, 1}, {1 << 25, 1, 1}, {1 << 23, 0, 0}, {(1 << 24) + 1, 1, 1}};
    EXPECT_EQ(describe(evaluate(summary, {buffer(1ULL << 34)}, huge)[0]), "writes 0+256");
}

std::string repeated(const std::string& text, int count) {
    std::string result;
    for (int index = 0; index < count; ++index) result += text;
    return result;
}

TEST(LongKernels, UnrolledPointerBumpsStayExact) {
    const KernelSummary summary =
        analyse("kernel void k(global char* p) { p += get_global_id(0) * 300;" +
                repeated("*p++ = 1;", 300) + "}");
    EXPECT_EQ(describe(evaluate(summary, {buffer()}, line)[0]), "writes 6000+6000");
}

TEST(LongKernels, GuardsPastTheNestingLimitGiveTheWholeBuffer) {
    const KernelSummary summary = analyse("kernel void k(global char* p, int n) {" +
                                          repeated("if (--n == 0) return;", 300) + "*p = 1; }");
    EXPECT_EQ(describe(evaluate(summary, {buffer(64), value(1000)}, line)[0]),
              "may 0+64; unbounded");
}

TEST(Launches, NoModelMeansEveryByte) {
    const auto footprints = evaluate({}, {buffer(64), value(1)}, line);
    EXPECT_EQ(describe(footprints[0]), "reads 0+64; may 0+64; unbounded");
    EXPECT_EQ(describe(footprints[1]), "");
}

}  // namespace
}  // namespace yoke::compiler
