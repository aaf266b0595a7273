// Each kernel must give the answers of the scalar path, and must be vectorised in the way expected.

#include <sys/mman.h>
#include <unistd.h>

#include "tests/cpu/engine.hpp"

namespace yoke::compiler {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;

constexpr std::size_t out_count = 4096;

std::vector<std::string> remarks_of(const Outcome& outcome) {
    std::vector<std::string> texts;
    texts.reserve(outcome.remarks.size());
    for (const Remark& remark : outcome.remarks) texts.push_back(remark.text);
    return texts;
}

Outcome run(const std::string& body, const Launch& launch, std::vector<std::string> disabled = {}) {
    return run_body(body, launch, specialise(launch, std::move(disabled)), out_count);
}

struct Case {
    const char* name;
    const char* remark;
    const char* body;
};

std::ostream& operator<<(std::ostream& stream, const Case& example) {
    return stream << example.body;
}

/// `u` is a small number that is the same everywhere, and `r` differs for each work-item.
constexpr const char* locals =
    "const int i = get_global_id(0), u = 3 + in[0] % 5; const uint r = in[i]; ";

constexpr Case cases[] = {
    {"SignedIndex", "contiguous store", "out[i + u] = in[i + 2 * u] + r;"},
    {"UnsignedIndexThatWraps", "contiguous load, after a test",
     "uint j = i - (uint)u; out[i] = j < 900 ? in[j] : 7;"},
    {"NarrowIndexThatWraps", "contiguous load, after a test",
     "out[i] = in[(uchar)(i + 200 + u)] + in[200 + (char)(i + u)];"},
    {"ClampedIndex", "contiguous load, after a test", "out[i] = in[clamp(i - u, 0, 30 * u)];"},
    {"PeriodicIndex", "contiguous load, after a test",
     "out[i] = in[i == 0 ? 500 : i - 1] + in[(i + 5) % (u + 70)] + in[i / (u + 70)];"},
    {"MaskedIndex", "contiguous load, after a test",
     "for (uint s = 1; s < 32 * u; s *= 2) out[i] += in[2 * i - (i & (s - 1))] ^ in[i ^ s] ^ "
     "in[i & s] ^ in[i | s] ^ in[i >> (s & 7)] ^ in[i ^ 63];"},
    {"SharedAfterDivision", "shared load, after a test", "out[i] = in[(i + u) / 100];"},
    {"Reversed", "contiguous store", "if (r & 1) out[900 - i] = in[800 - i];"},
    {"Interleaved", "interleaved load",
     "out[3 * i] = in[2 * i + 1]; if (r & 1) out[3 * i + 1] = in[900 - 3 * i];"},
    {"Gathered", "scattered load", "out[i] = in[r % 1024]; if (r & 4) out[i] += in[r >> 22];"},
    {"SeveralScatteredAccesses", "scattered store",
     "if (r & 3) { const int at = i * u; out[at] += in[at % 1000]; out[at + 1] = out[at] + 1; }"},
    {"KnownIdsPartAPacket", "packets of",
     "if (l < 5) out[i] = r; SYNC; if (l == 33) out[i] = 2; SYNC; if (l > 40) out[i] = in[l];"},
    {"LastLaneWinsAScatter", "scattered store", "out[r % 8] = i; if (r & 8) out[8 + r % 8] = i;"},
    {"LastLaneWinsASharedStore", "shared store", "if (r & 1) out[group] = i;"},
    {"BytesUnderAMask", "contiguous store",
     "if (r & 1) ((global uchar*)out)[i] = ((global const ushort*)in)[i + u];"},
    {"WholeVectors", "vector types keep their layout",
     "uint4 v = vload4(i, in); if (r & 1) v += v.w; vstore4(max(v * v.yxwz, 9u), i, out);"},
    {"CoordinatesBesideWholeVectors", "contiguous load, after a test",
     "const int2 at = clamp((int2)(i, 1) - u, 0, 200); vstore4(vload4(at.x + at.y, in) * 3, i, "
     "out);"},
    {"OneComponentOfAVector", "scattered load",
     "out[i] = ((global const uint4*)in)[r % 256].z + vload4(i, in).w;"},
    {"ScatteredVectors", "scattered load",
     "vstore4(vload4(r % 256, in) + 1, i, out); vstore3(vload3(r % 300, in), i, out + 2000);"},
    {"NoUniformWorkForNoLane", "packets of", "out[i] = 1; if (r == 5) out[(long)u << 40] = in[1];"},
    {"UniformLoopUnderAMask", "uniform loop",
     "if (r & 1) for (int j = 0; j < u; ++j) if (in[j] & 2) out[i] += in[j + i];"},
    {"ValuesLeaveALoopAtDifferentTimes", "masked loop",
     "int j = 0, k = i; while (in[j] % 64 != r % 64 && j < 500) { ++j; k += u; }"
     "out[i] = in[j] + k;"},
    {"NestedLoopsWithJumps", "masked loop",
     "for (uint a = 0; a < r % 7; ++a) { for (uint b = 0; b < u; ++b) { uint x = in[r % 99 + a + "
     "b];"
     "if (x % 13 == 0) goto done; if (x % 17 == 0) return; if (x & 1) continue;"
     "if (x % 10 == 0) break; out[i] += b; } out[i] *= 3; } out[i] += 100; done: out[i] += 1;"},
    {"GridStrideLoop", "masked loop",
     "for (uint j = i; j < 100 * u; j += get_global_size(0)) out[i] += in[j];"},
    {"Switch", "packets of",
     "switch (r % 6) { case 0: out[i] = 4; case 1: out[i] += u; break; case 4: return;"
     "default: out[i] = in[u]; } ++out[i];"},
    {"IrreducibleLoop", "packets of",
     "uint x = r % 50; if (r & 64) goto b; a: out[i] += x; b: out[i] ^= 5; if (x-- > 0) goto a;"},
    {"BarrierAfterAnEarlyReturn", "packets of",
     "local uint t[64]; if (l >= 5 * u) return; t[l] = r; SYNC; out[i] = t[l / 2];"},
    {"BarriersInALoopAfterAnEarlyReturn", "packets of",
     "local uint t[64]; if (l >= 5 * u) return; uint s = 0; for (int j = 0; j < in[1] % 4 + u - 3; "
     "++j) {"
     "t[l] = r + j; SYNC; s += t[l / 2]; SYNC; } out[i] = s + 1;"},
    {"StoreBeforeAnEarlyReturn", "skip a barrier",
     "local uint t[1]; if (l == 9) { t[0] = r; return; } SYNC; out[i] = t[0];"},
    {"TreeReduction", "contiguous store",
     "local uint t[128]; t[l] = r; t[l + N] = 0; for (uint s = 32; s > 0; s /= 2) { SYNC;"
     "if (l < s && l + s < N) t[l] += t[l + s]; } if (l == 0) out[group] = t[0];"},
    {"VectorTypes", "contiguous load",
     "uint4 v = vload4(i, in); uchar4 c = as_uchar4(r); float3 f = convert_float3(vload3(i, in) & "
     "9);"
     "v.xz += v.wy + c.y; c.w = dot(f, f); v[r & 3] = as_uint(c.wzyx); vstore4(v, i, out);"},
    {"PrivateArray", "contiguous store",
     "uint t[24] = {0}; for (int j = 0; j < 3 * u; ++j) t[j] = r * j; t[r % 24] = 1; SYNC;"
     "out[i] = t[u] + t[(r >> 8) % 24];"},
    {"PrivateRecords", "packets of",
     "struct { uchar a; ulong b[9]; } t[4] = {0}; t[r & 3].a = r; t[u & 3].b[u] = r;"
     "t[0] = t[r >> 30]; out[i] = t[0].a + t[0].b[u];"},
    {"AtomicsInOrder", "packets of",
     "if (r & 1) out[9 + i] = atomic_add(&out[r >> 30], i) + atomic_cmpxchg(&out[5], 0, i);"},
    {"CombinedAtomics", "packets of",
     "if (r & 1) { atomic_sub(out, r); atomic_min((global int*)out + 1, (int)r);"
     "atomic_max(out + 2, r); atomic_xor(out + 3, r); }"},
    {"Division", "packets of",
     "uint d = in[i + 1] >> (r & 31); out[i] = r / d + r % u + (int)r / (int)d + (int)r % (3 - u) +"
     "(short)r / (short)d + ((ulong)r << 20) / d;"},
    {"MathsAndIntrinsics", "packets of",
     "out[i] = (uint)rint(exp2((float)(r % 9))) + (uint)sqrt((float)(r & 255)) + clz(r) +"
     "add_sat(r, in[i + 1]) + rotate(r, (uint)u) + mul_hi(r, r);"},
};

class Packets : public testing::TestWithParam<Case> {};

TEST_P(Packets, AgreeWithSingleWorkItems) {
    const std::string body = locals + std::string(GetParam().body);
    for (const Launch& launch : {line_of_groups(3, 64), line_of_groups(4, 37)}) {
        const Outcome outcome = run(body, launch, {"scalar-if-faster"});
        EXPECT_EQ(outcome.out, run(body, launch, {"vectorise"}).out);
        EXPECT_NE(outcome.out, Values(out_count));
        EXPECT_THAT(remarks_of(outcome), Contains(HasSubstr(GetParam().remark)));
    }
}

INSTANTIATE_TEST_SUITE_P(Kernels, Packets, testing::ValuesIn(cases),
                         [](const auto& example) { return example.param.name; });

TEST(Vectoriser, DeclinesWhatWouldTakeTooLongToCompile) {
    std::string body = locals + std::string("uint x = r; if (r & 3) {");
    for (int step = 0; step < 300; ++step)
        body += "x = x * 5 + in[x >> 22] + in[min(i + " + std::to_string(step) + ", 99 * u)];";
    body += "} out[i] = x;";
    const Launch launch = line_of_groups(3, 64);
    Specialisation without_gathers = specialise(launch, {"scalar-if-faster"});
    without_gathers.instruction_set = instruction_sets().front();
    const Outcome outcome = run_body(body, launch, without_gathers, out_count);
    EXPECT_FALSE(outcome.applied("vectorise"));
    EXPECT_EQ(outcome.out, run(body, launch, {"vectorise"}).out);
}

TEST(Vectoriser, SignedIndicesNeedNoTest) {
    const Outcome outcome = run(locals + std::string("out[u * u + i] = r;"), line_of_groups(2, 64));
    EXPECT_THAT(remarks_of(outcome), Contains("contiguous store"));
    EXPECT_THAT(remarks_of(outcome), Not(Contains(HasSubstr("after a test"))));
}

TEST(Vectoriser, TakesTheAxisAlongWhichAccessesAreContiguous) {
    const Launch launch{.dimensions = 2, .global_size = {16, 32, 1}, .local_size = {16, 16, 1}};
    const std::string body =
        "int at = get_global_id(0) * (int)get_global_size(1) + get_global_id(1); out[at] = in[at];";
    const Outcome outcome = run(body, launch);
    EXPECT_THAT(remarks_of(outcome), Contains(HasSubstr("along axis 1")));
    EXPECT_EQ(outcome.out, run(body, launch, {"vectorise"}).out);
}

TEST(Vectoriser, DividesExactlyUnderRelaxedMaths) {
    const Launch launch = line_of_groups(16, 64);
    const std::string source = kernel_with(
        "uint d = 41 + in[0] % 2 * 6; ushort s = in[g] % 255 + 1;"
        "out[g] = (in[g] - in[g] % d) / d + (ushort)(s * 251) / (ushort)in[1023 - g];");
    Values out(1024), in = test_input();
    const NativeBuild build =
        build_kernel(source, specialise(launch, {"scalar-if-faster"}), "-cl-fast-relaxed-math");
    run_groups(*build.kernel, launch, {out.data(), in.data()});
    for (std::size_t i = 0; i < out.size(); ++i) {
        const std::uint32_t small = (in[i] % 255 + 1) * 251 / (in[1023 - i] & 0xffff);
        EXPECT_EQ(out[i], in[i] / (41 + in[0] % 2 * 6) + small);
    }
}

TEST(Vectoriser, LeavesWalksOfRaggedRowsScalar) {
    const Outcome outcome =
        run("uint s = 0; for (uint j = in[g] % 99; j < in[g + 1] % 999; ++j) s += in[in[j] % 1024];"
            "out[g] = s;",
            line_of_groups(1, 64));
    EXPECT_THAT(remarks_of(outcome), Contains("packets are estimated to be slower"));
}

TEST(Vectoriser, LeavesLocksToSingleWorkItems) {
    const Outcome outcome = run(
        "while (atomic_cmpxchg(out, 0, 1) != 0) {} atomic_add(out + 1, l); atomic_xchg(out, 0);",
        line_of_groups(1, 64), {"scalar-if-faster"});
    EXPECT_EQ(outcome.out[1], 63 * 64 / 2);
    EXPECT_THAT(remarks_of(outcome), Contains(HasSubstr("wait for each other")));
}

/// The arguments stand in for `start`, `end` and `step`, so that one build serves every case.
void expect_strided_loops(const std::string& type) {
    const Launch launch = line_of_groups(2, 96);
    const std::string source = prelude + "typedef " + type + R"( T;
        kernel void k(global uint* out, global const uint* in, T start, T end, T step) {
            uint sum = 0;
            for (T i = start + (T)get_global_id(0); i < end; i += step) sum = 3 * sum + in[i & 1023];
            out[get_global_id(0)] = sum;
        })";
    const NativeBuild ordered = build_kernel(source, specialise(launch));
    const NativeBuild plain = build_kernel(source, specialise(launch, {"loop-order", "vectorise"}));
    EXPECT_TRUE((Outcome{{}, ordered.kernel->remarks()}.applied("loop-order")));
    for (std::int64_t start : {-100, 0, 7}) {
        for (std::int64_t end : {0, 50, 287, 288, 384, 2000}) {
            for (std::int64_t step : {1, 192}) {
                Values in = test_input(), out(192), expected(192);
                run_groups(*ordered.kernel, launch, {out.data(), in.data(), &start, &end, &step});
                run_groups(*plain.kernel, launch,
                           {expected.data(), in.data(), &start, &end, &step});
                EXPECT_EQ(out, expected) << type << ' ' << start << ' ' << end << ' ' << step;
            }
        }
    }
}

TEST(LoopOrder, KeepsEachWorkItemsIterationsInOrder) {
    for (const char* type : {"int", "uint", "long", "ulong"}) expect_strided_loops(type);
}

TEST(LoopOrder, WalksColumnsAlongTheirRows) {
    const Values in = test_input();
    for (const std::string type : {"int", "uint", "size_t"}) {
        const std::string body = "typedef " + type + R"( Index;
            Index i = get_global_id(0), n = get_global_size(0) / 11, sum = group;
            if (i >= 500) return;
            for (Index row = 0; row < get_num_groups(0) % 20; ++row)
                sum = (sum & 0xfff) * 3 + in[row * n + i] % 99;
            out[i] = sum + l;)";
        for (const Launch& launch :
             {line_of_groups(7, 64), line_of_groups(39, 7), line_of_groups(1, 2048)}) {
            const std::size_t items = launch.global_size[0], size = launch.local_size[0];
            Values expected(out_count);
            for (std::size_t i = 0; i < std::min<std::size_t>(items, 500); ++i) {
                std::uint32_t sum = i / size;
                for (std::size_t row = 0; row < items / size % 20; ++row) {
                    sum = (sum & 0xfff) * 3 + in[row * (items / 11) + i] % 99;
                }
                expected[i] = sum + i % size;
            }
            const Outcome outcome = run(body, launch);
            EXPECT_EQ(outcome.out, expected) << type << ' ' << size;
            EXPECT_TRUE(outcome.applied("loop-order")) << type << ' ' << size;
        }
    }
}

TEST(LoopOrder, LeavesALoopThatOnlySomeWorkItemsReach) {
    const Outcome outcome = run("if (in[g] & 1) for (uint i = l; i < 900; i += N) out[g] += in[i];",
                                line_of_groups(2, 64));
    EXPECT_FALSE(outcome.applied("loop-order"));
}

TEST(Vectoriser, TouchesNothingBeyondTheActiveLanes) {
    const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    auto* memory =
        static_cast<char*>(mmap(nullptr, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    ASSERT_EQ(mprotect(memory + page, page, PROT_READ | PROT_WRITE), 0);
    auto* words = reinterpret_cast<std::uint32_t*>(memory + page);
    const std::size_t count = page / sizeof *words;
    std::fill_n(words, count, 1);

    const Launch launch = line_of_groups(2, 64);
    const std::string source = kernel_with(
        "int i = get_global_id(0); global const uint* end = in + " + std::to_string(count) +
        ";"
        "global const uchar* bytes = (global const uchar*)end; if (i < 4) atomic_add(out + 128, "
        "bytes[i - 4]);"
        "out[i] = end[2 * i - 255]; if (i >= 3) out[i] += in[i - 3]; if (i < 5) out[i] += end[i - "
        "5];");
    const NativeBuild build = build_kernel(source, specialise(launch, {"scalar-if-faster"}));
    Values out(129), expected(129, 2);
    run_groups(*build.kernel, launch, {out.data(), words});
    expected[3] = expected[4] = 3;
    expected[128] = 1;
    EXPECT_EQ(out, expected);
    munmap(memory, 3 * page);
}

}  // namespace
}  // namespace yoke::compiler
