#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "compiler/summary/access_model.hpp"
#include "tests/analysis/analysed_kernel.hpp"

namespace yoke::compiler {
namespace {

using testing::AllOf;
using testing::HasSubstr;

/// Puts `body` on line 3.
KernelSummary analyse_body(const std::string& body, const std::string& prelude = "") {
    return analyse(prelude +
                       "\nkernel void k(global int* p, local int* t, int n, global int* row) {"
                       " int lid = get_local_id(0), ly = get_local_id(1);\n" +
                       body + "}",
                   "-cl-std=CL2.0");
}

TEST(WholeReasons, NameTheCauseAndItsLine) {
    const struct {
        const char* body;
        const char* cause;
        const char* prelude = "";
    } examples[] = {
        {"while (atomic_xchg(p, 1));", "atomic"},
        {"p[1] = *(volatile global int*)p;", "volatile"},
        {"mem_fence(CLK_GLOBAL_MEM_FENCE); atomic_inc(p);", "mem_fence"},
        {"total += n;", "total", "global int total;"},
        {"__asm__ volatile(\"\");", "assembly"},
        {"*(global int*)(size_t)p[0] = 1;", "pointer"},
    };
    for (const auto& [body, cause, prelude] : examples) {
        EXPECT_THAT(analyse_body(body, prelude).whole_reason,
                    AllOf(HasSubstr(cause), HasSubstr("line 3")));
    }
}

TEST(WholeReasons, RecursionTouchesEverything) {
    const KernelSummary summary = analyse_body(
        "walk(p, n);", "void walk(global int* p, int n) { if (n) walk(p + 1, n - 1); }");
    EXPECT_THAT(summary.whole_reason, HasSubstr("recursive"));
    EXPECT_TRUE(evaluate(summary, {buffer()}, {})[0].writes_unbounded);
}

TEST(WholeReasons, NoneForPrintfLocalAtomicsAndBarriers) {
    const KernelSummary summary = analyse_body(
        "atomic_inc(t); mem_fence(CLK_LOCAL_MEM_FENCE); barrier(CLK_GLOBAL_MEM_FENCE);"
        "printf(\"%d %s\", t[0], \"text\");");
    EXPECT_EQ(summary.whole_reason, "");
    EXPECT_FALSE(summary.needs_lockstep);
    EXPECT_TRUE(summary.prints);
    EXPECT_FALSE(analyse_body("p[0] = 1;").prints);
}

constexpr const char* sync = "#define SYNC barrier(CLK_LOCAL_MEM_FENCE);";

TEST(Lockstep, IsNeededWhenItemsShareDataWithNoBarrier) {
    for (const char* body : {
             "volatile local int* v = t; v[lid] = 1;",
             "if (lid < 32) { t[lid] += t[lid + 32]; t[lid] += t[lid + 16]; }",
             "for (int s = 16; s > 0; s >>= 1) if (lid < s) t[lid] += t[lid + s];",
             ("for (int s = n; s > 1; s /= 2) { SYNC if (lid < s) t[lid] += t[lid + s]; }"
              "if (lid == 0) p[0] = t[0] + t[1];"),
             "t[lid] = n; if (lid == 0) p[0] = t[5];",
             ("for (int s = n; s > 0; s /= 2) { SYNC if (lid < s) t[lid] += t[lid + s]; }"
              "int sum = t[0]; if (lid == 0) p[0] = sum; p[lid + 1] = sum;"),
             "if (lid < n) { t[lid] = 1; p[lid] = t[lid + n - 1]; }",
             "if (lid == 0) t[0] = n; p[lid] = t[0];",
             "t[ly * 8 + lid] = n; p[lid] = t[lid * 8 + ly];",
             "for (int j = 0; j < n; ++j) t[lid + j] += 1;",
             "t[lid * 4] = n; p[lid] = t[lid * 4 + (p[0] & 7)];",
             "for (int j = 0; j < n; ++j) t[p[j] * 16 + lid] += 1;",
         }) {
        EXPECT_TRUE(analyse_body(body, sync).needs_lockstep) << body;
    }
}

TEST(Lockstep, IsNotNeededByOrdinaryTilesReductionsAndScans) {
    for (const char* body : {
             "for (int j = 0; j < n; ++j) { t[ly * 16 + lid] = p[j]; SYNC"
             "  for (int e = 0; e < 16; ++e) p[0] += t[e * 16 + lid]; SYNC }",
             "t[lid] = p[lid]; for (int s = n; s > 0; s >>= 1) { SYNC"
             "  if (lid < s) t[lid] += t[lid + s]; } if (lid == 0) p[0] = t[0];",
             "for (int s = 1; s < n; s *= 2) { SYNC int a = s * (2 * lid + 1) - 1, b = a + s;"
             "  int old = t[a]; t[a] = t[b]; t[b] += old; }",
             "for (int s = 1; s < n; s *= 2) { int v = lid >= s ? t[lid - s] : 0; SYNC"
             "  t[lid] += v; SYNC }",
             "t[lid + 64] = n; for (int s = 1; s < n; s *= 2) { SYNC int b = 2 * s * (lid + 1) - 1;"
             "  if (b < n) t[b] += t[b - s]; } if (lid == 0) p[0] = t[n - 1];",
             "for (int j = lid; j < 256; j += 64) t[j % 4 * 65 + j / 4] = p[j];"
             "if (lid == 0) t[0] += t[4 * 65];",
             "local int2* v = (local int2*)t; for (int s = n; s > 0; s >>= 1) { if (lid < s) {"
             "  v[lid].x += v[lid + s].x; v[lid].y += v[lid + s].y; } SYNC }",
             "for (int s = n; s > 0; s /= 2) { SYNC if (lid < s) t[lid] += t[lid + s]; }"
             "int sum = t[0]; if (lid == 0) p[0] = 2 * sum;",
             "t[lid] = 0; for (int j = 0; j < n; ++j) t[lid] += p[j];",
             "t[lid * 4] = n; p[lid] = t[lid * 4 + (p[0] & 3)] + t[lid * 4 + ((uint)p[1] >> 30)];",
             "for (int j = 0; j < n; ++j) t[p[j] * 64 + lid] += 1;",
             "local int other[64]; other[lid] = 1; p[0] = t[lid + 1];",
         }) {
        EXPECT_FALSE(analyse_body(body, sync).needs_lockstep) << body;
    }
}

TEST(Lockstep, RowsAsWideAsTheRequiredGroupAreApart) {
    const std::string kernel =
        "kernel void k(local int* t) { t += get_local_id(0); t[0] = 1; t[16] += 1; }";
    EXPECT_TRUE(analyse(kernel).needs_lockstep);
    EXPECT_FALSE(
        analyse("__attribute__((reqd_work_group_size(16, 1, 1))) " + kernel).needs_lockstep);
}

TEST(Lockstep, IsNotNeededByAGroupOfOne) {
    const std::string kernel =
        "kernel void k(local int* t, global int* p) { t[p[0]] = 1; p[1] = t[p[2]]; }";
    EXPECT_TRUE(analyse(kernel).needs_lockstep);
    EXPECT_FALSE(
        analyse("__attribute__((reqd_work_group_size(1, 1, 1))) " + kernel).needs_lockstep);
}

KernelSummary busy_summary() {
    return analyse_body(
        "int j = 0; for (; j < n; j += 2) for (int s = n; s > lid; s /= 2) p[j % 5 + s] = 1;"
        "if (p[j] || lid != 3) atomic_inc(p + min(j, lid ^ 6)); p[row[lid]] = 1;");
}

TEST(Summaries, SurviveSerialization) {
    const KernelSummary summary = busy_summary();
    const std::string bytes = serialize(summary);
    const KernelSummary parsed = parse_kernel_summary(bytes).value();
    EXPECT_EQ(parsed.whole_reason, summary.whole_reason);
    EXPECT_EQ(parsed.footprint_arguments, std::vector<std::uint32_t>{2});
    EXPECT_EQ(parsed.index_arguments, std::vector<std::uint32_t>{3});
    EXPECT_EQ(serialize(parsed), bytes);
    EXPECT_EQ(parse_kernel_summary(serialize({})).value().accesses, nullptr);
}

TEST(Summaries, DamagedBytesParseToNothing) {
    const std::string bytes = serialize(busy_summary());
    EXPECT_FALSE(parse_kernel_summary(bytes + "x"));
    for (std::size_t position = 0; position < bytes.size(); ++position) {
        std::string damaged = bytes;
        damaged[position] ^= 0x10;
        ASSERT_FALSE(parse_kernel_summary(damaged)) << position;
        ASSERT_FALSE(parse_kernel_summary(bytes.substr(0, position))) << position;
    }
}

void scramble(AccessModel& model, std::mt19937_64& random) {
    const auto below = [&](std::size_t count) {
        return static_cast<std::uint32_t>(random() % count);
    };
    Node& node = model.nodes[below(model.nodes.size())];
    const NodeId any_node = below(model.nodes.size() + 2);
    switch (below(7)) {
        case 0: node.op = static_cast<Op>(below(40)); break;
        case 1: node.width = below(70); break;
        case 2: node.immediate = below(2) == 0 ? random() : below(5); break;
        case 3: node.operands[below(3)] = any_node; break;
        case 4: node.scope = below(5); break;
        case 5: model.loops[below(model.loops.size())].continues = any_node; break;
        default: model.accesses[below(model.accesses.size())].offset = any_node;
    }
}

TEST(Summaries, SenselessModelsAreRefusedOrStayInsideTheBuffer) {
    const KernelSummary summary = busy_summary();
    const GroupRange groups{1, {}, {8, 1, 1}, {4, 1, 1}, {}, {4, 1, 1}};
    std::mt19937_64 random(1);
    int refused = 0;
    for (int round = 0; round < 600; ++round) {
        auto model = std::make_shared<AccessModel>(*summary.accesses);
        for (int change = 0; change <= round % 4; ++change) scramble(*model, random);
        const auto parsed = parse_kernel_summary(serialize({.accesses = model}));
        refused += parsed ? 0 : 1;
        if (!parsed) continue;
        const auto footprints = evaluate(*parsed, {buffer(100), {}, value(9), buffer(64)}, groups,
                                         [](const IndexQuery& query) {
                                             EXPECT_LE(query.end_bytes, 100U);
                                             return std::optional(IndexBounds{2, 5});
                                         });
        for (const StridedRange& range : footprints[0].may_write) {
            EXPECT_LE(range.offset_bytes + range.length_bytes, 100U);
        }
    }
    EXPECT_GT(refused, 50);
    EXPECT_LT(refused, 500);
}

}  // namespace
}  // namespace yoke::compiler
