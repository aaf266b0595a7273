#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/analysis/analysed_kernel.hpp"

namespace yoke::compiler {
namespace {

using enum AtomicOperation;
using testing::HasSubstr;

constexpr const char* helpers = R"(
    #define RELAXED(name, type) \
        atomic_fetch_##name##_explicit((global atomic_##type*)p + 1, 1, memory_order_relaxed)
    int wrapped(volatile global int* p) {
        volatile const int one = 1;
        volatile int old = atomic_add(p, one);
        return old;
    }
    void counted(global int* p, global int* first) {
        const int old = atomic_inc(p);
        if (first) *first = old;
    }
    void noted(global int* p, global int* first, int wanted) {
        const int old = atomic_inc(p);
        if (wanted > 1) *first = old;
    })";

/// Each statement has a buffer `p` of its own, so one run of the compiler serves them all.
std::vector<Footprint> footprints_of_each(const std::vector<std::string>& statements) {
    std::string parameters;
    std::string body;
    for (std::size_t index = 0; index < statements.size(); ++index) {
        parameters += fmt::format("global int* p{}, ", index);
        body += fmt::format("{{ global int* p = p{}; {} }}\n", index, statements[index]);
    }
    const KernelSummary summary =
        analyse(fmt::format("{} kernel void k({}global int* out, local int* t) {{ {} }}", helpers,
                            parameters, body),
                "-cl-std=CL2.0 -w");
    EXPECT_EQ(summary.whole_reason, "");
    for (std::size_t index = 0; index < statements.size(); ++index) {
        EXPECT_TRUE(may_write_through(summary, index)) << statements[index];
    }
    return evaluate(summary, std::vector(statements.size() + 1, buffer()), {});
}

TEST(Atomics, HaveAnOperationOnlyIfTheyCommuteAndNothingComesOfTheResult) {
    const struct {
        const char* statement;
        AtomicOperation operation;
        std::uint32_t width = 4;
    } examples[] = {
        {"atomic_inc(p + 1);", add},
        {"atom_dec(p + 1); atomic_sub(p + 1, 3);", add},
        {"atom_add((global long*)p + 1, 5L);", add, 8},
        {"atomic_min(p + 1, 3);", signed_min},
        {"atomic_min((global uint*)p + 1, 3u);", unsigned_min},
        {"atom_max((global long*)p + 1, 3L);", signed_max, 8},
        {"atom_max((global ulong*)p + 1, 3UL);", unsigned_max, 8},
        {"atomic_and(p + 1, 3);", bit_and},
        {"atomic_or(p + 1, 3);", bit_or},
        {"atomic_xor(p + 1, 3);", bit_xor},
        {"RELAXED(max, uint);", unsigned_max},
        {"RELAXED(min, int);", signed_min},
        {"int unused = max(wrapped(p + 1), 2) + 1;", add},
        {"noted(p + 1, out, 0);", add},
        {"counted(p + 1, 0);", add},
        {"noted(p + 1, out, 2);", ordered},
        {"*out = wrapped(p + 1);", ordered},
        {"out[atomic_inc(p + 1)] = 1;", ordered},
        {"if (atomic_inc(p + 1) == 0) *out = 1;", ordered},
        {"*t = atomic_inc(p + 1);", ordered},
        {"int a[4] = {0}; a[*out] = atomic_inc(p + 1); out[1] = a[out[2]];", ordered},
        {"atomic_add(out, atomic_inc(p + 1));", ordered},
        {"atomic_xchg(p + 1, 1);", ordered},
        {"atomic_xchg((global float*)p + 1, 1.0f);", ordered},
        {"atomic_cmpxchg(p + 1, 0, 1);", ordered},
        {"atomic_fetch_add((global atomic_int*)p + 1, 1);", ordered},
        {"atomic_fetch_or_explicit((global atomic_int*)p + 1, 1, memory_order_release);", ordered},
        {"atomic_store((global atomic_int*)p + 1, 1);", ordered},
    };
    std::vector<std::string> statements;
    for (const auto& example : examples) statements.emplace_back(example.statement);
    const std::vector<Footprint> footprints = footprints_of_each(statements);
    for (std::size_t index = 0; index < statements.size(); ++index) {
        const auto [statement, operation, width] = examples[index];
        SCOPED_TRACE(statement);
        const Footprint& footprint = footprints[index];
        ASSERT_EQ(footprint.atomics.size(), 1U);
        EXPECT_EQ(footprint.atomics[0].operation, operation);
        EXPECT_EQ(footprint.atomics[0].width_bytes, width);
        EXPECT_EQ(describe(footprint.atomics[0].ranges), fmt::format("{0}+{0}", width));
        EXPECT_EQ(describe(footprint.may_read) + describe(footprint.may_write), "");
        EXPECT_EQ(footprint.store_unit_bytes, 0U);
    }
}

TEST(Atomics, EachKindHasItsOwnRangesEvenThroughAStoredPointer) {
    const Footprint footprint = footprints_of_each(
        {"global int* both[] = {p, p + 1}; atomic_or(both[*out], 1); atomic_inc(p + 2);"})[0];
    ASSERT_EQ(footprint.atomics.size(), 2U);
    EXPECT_EQ(describe(footprint.atomics[0].ranges), "8+4");
    EXPECT_EQ(footprint.atomics[1].operation, bit_or);
    EXPECT_EQ(describe(footprint.atomics[1].ranges), "0+1000000");
    EXPECT_FALSE(footprint.writes_unbounded);
}

std::string whole_reason_of(const std::string& body) {
    return analyse(
               "#define POLL atomic_add(p, 0)\n#define SYNC barrier(CLK_GLOBAL_MEM_FENCE);\n"
               "kernel void k(global int* p, global int* row, global int* q, local int* t, int n) {"
               "int i = get_global_id(0);" +
                   body + "}",
               "-w")
        .whole_reason;
}

TEST(Waiting, IsSuspectedOfLoopsThatAnotherGroupCouldEnd) {
    for (const char* body : {
             "while (POLL < n);",
             "for (int j = 0; POLL < 2 && j < n; ++j);",
             "for (int j = 0; j < n; ++j) { int seen = POLL; if (seen) break; }",
             "while (n > 0 && atomic_cmpxchg(p, 0, 1) != 0);",
             "for (int j = 0; j < n;) if (POLL) ++j;",
             "for (int j = 0; j < n; ++j) n = POLL;",
             "for (int j = 0; j < *t; ++j) { SYNC if (i == 0) *t = POLL; SYNC }",
             "for (int j = 0; j < q[i]; ++j) q[i] = POLL;",
             "int a[2] = {1, 1}; for (int j = 0; j < a[i]; ++j) a[n] = POLL;",
             "for (int j = 0;; ++j) if (j > n && POLL) break;",
             "for (int j = 0; j % 8 < n; ++j) if (POLL) break;",
             "for (int done = 0; !done;) for (int j = 0; j < n; ++j) done |= POLL;",
             "if (n) goto b; a: ++i; b: if (!POLL) goto a;",
             "atomic_inc(p); while (*p < n) SYNC",
             "q[i] = 1; while (q[row[i]] == 0) SYNC",
             "while (q[i] == 0) mem_fence(CLK_GLOBAL_MEM_FENCE);",
         }) {
        EXPECT_THAT(whole_reason_of(body), HasSubstr("wait for another work-group (line 3)"))
            << body;
    }
}

TEST(Waiting, IsRuledOutByACounterOrByUnusedResults) {
    for (const char* body : {
             "for (int j = i; j < n; j += get_global_size(0)) q[atomic_inc(p)] = j;",
             "for (int j = 0; j < n; ++j) if (row[j] == i && atomic_inc(p) > 9) break;",
             "for (int j = row[i]; j < row[i + 1]; ++j) if (!atomic_xchg(p + row[j], 1)) return;",
             "for (int s = n; s > 0; s >>= 1) for (int j = s; j--;) q[j] = POLL;",
             "for (int j = 0, end = POLL; j < end; ++j) q[j] = POLL;",
             "for (int j = i; j >= 0; j = row[j]) atomic_inc(p + j);",
             "if (row[i]) *(volatile global int*)q = 1;",
             "while (q[i] > 0) { SYNC q[i] -= row[row[i]]; }",
             "q[i] = 1; mem_fence(CLK_GLOBAL_MEM_FENCE); p[i] = 1;",
         }) {
        EXPECT_EQ(whole_reason_of(body), "") << body;
    }
}

}  // namespace
}  // namespace yoke::compiler
