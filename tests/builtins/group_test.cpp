#include <gmock/gmock.h>

#include <climits>
#include <numeric>

#include "tests/builtins/engine.hpp"

namespace yoke::compiler {
namespace {

using Ints = std::vector<int>;

/// `a` after one group of `size` work-items has run `statements`, each with its id in `i`.
Ints after(const std::string& statements, Ints a, std::uint64_t size) {
    run_kernel("kernel void k(global int* a) { int i = get_local_id(0);" + statements + "}",
               {a.data()}, {"-cl-std=CL2.0", {.local_size = {size, 1, 1}}});
    return a;
}

TEST(WorkItems, QueriesTakeAnyDimension) {
    Ints answers(4 * 7 + 3);
    run_kernel(R"(
        kernel void k(global int* a) {
            if (get_global_id(0) != 104 || get_global_id(1) != 203 || get_global_id(2) != 304) return;
            for (uint d = a[0]; d < 4; ++d) {
                *a++ = get_global_id(d), *a++ = get_local_id(d), *a++ = get_group_id(d);
                *a++ = get_global_offset(d), *a++ = get_global_size(d), *a++ = get_local_size(d);
                *a++ = get_num_groups(d);
            }
            *a++ = get_work_dim(), *a++ = get_local_linear_id(), *a++ = get_global_linear_id();
        })",
               {answers.data()},
               {"-cl-std=CL3.0",
                {.local_size = {3, 2, 4}},
                {.global_offset = {100, 200, 300}, .group_count = {2, 5, 3}, .dimensions = 3}});
    EXPECT_EQ(answers, (Ints{104, 1, 1,  100, 6,  3, 2,  //
                             203, 1, 1,  200, 10, 2, 5,  //
                             304, 0, 1,  300, 12, 4, 3,  //
                             0,   0, 0,  0,   1,  1, 1,  //
                             3,   4, 262}));
}

TEST(Atomics, EveryWorkItemTakesPart) {
    EXPECT_EQ(after("atomic_add(a, i); atom_sub(a + 1, 2); atomic_inc(a + 2); atomic_dec(a + 3);"
                    "atomic_min(a + 4, i - 3); atomic_max((global uint*)a + 5, (uint)(i - 3));"
                    "atomic_or(a + 6, 1 << i); atomic_and(a + 7, ~(1 << i)); atomic_xor(a + 8, i);"
                    "atomic_add(a + 10, atomic_cmpxchg(a + 9, 0, 7) == 0);"
                    "atomic_add(a + 12, (int)atomic_xchg((global float*)a + 11, 2.0f));",
                    {0, 0, 0, 0, 0, 0, 0, -1, 0, 0, 0, 0, 0}, 10),
              (Ints{45, -20, 10, -10, -3, -1, 1023, -1024, 1, 7, 1, 0x40000000, 18}));
}

TEST(Atomics, SixtyFourBitsCarry) {
    EXPECT_EQ(after("global long* wide = (global long*)a; atom_add(wide, 1L << 30);"
                    "atom_min(wide + 1, -((long)i << 32)); atom_max((global ulong*)wide + 2, "
                    "(ulong)(i - 1L));",
                    Ints(6), 9),
              (Ints{1 << 30, 2, 0, -8, -1, -1}));
}

TEST(Atomics, TheC11FormsWork) {
    EXPECT_EQ(after(R"(
        global atomic_int* cells = (global atomic_int*)a;
        atomic_fetch_add_explicit(cells, i, memory_order_relaxed, memory_scope_work_group);
        int seen = atomic_load_explicit(cells + 1, memory_order_relaxed, memory_scope_work_group);
        while (!atomic_compare_exchange_weak_explicit(cells + 1, &seen, seen * 2, memory_order_relaxed,
                                                      memory_order_relaxed, memory_scope_work_group)) {}
        if (!atomic_flag_test_and_set_explicit((global atomic_flag*)a + 2, memory_order_acquire,
                                               memory_scope_work_group)) atomic_inc(a + 3);
        atomic_store_explicit((global atomic_float*)a + 4, 2.0f, memory_order_release,
                              memory_scope_work_group);)",
                    {0, 1, 0, 0, 0}, 10),
              (Ints{45, 1024, 1, 1, 0x40000000}));
}

TEST(GroupCopies, StrideAppliesToTheGlobalSide) {
    Ints a(16);
    std::iota(a.begin(), a.end(), 0);
    EXPECT_EQ(after(R"(
        local int tile[5];
        prefetch(a, 16);
        event_t copy = async_work_group_strided_copy(tile, a, 5, 3, 0);
        wait_group_events(1, &copy);
        copy = async_work_group_strided_copy(a + 1, tile, 5, 2, 0);
        copy = async_work_group_copy(a + 11, tile, 5, copy);
        wait_group_events(1, &copy);)",
                    a, 3),
              (Ints{0, 0, 2, 3, 4, 6, 6, 9, 8, 12, 10, 0, 3, 6, 9, 12}));
}

TEST(GroupCopies, TriplesMoveAsFours) {
    EXPECT_EQ(after("local char3 tile[2]; event_t copy = async_work_group_copy(tile, (global "
                    "char3*)a, 2, 0);"
                    "wait_group_events(1, &copy); a[2] = tile[1].z;",
                    {0x01020304, 0x05060708, 0}, 1),
              (Ints{0x01020304, 0x05060708, 6}));
}

TEST(Collectives, CombineTheWholeGroup) {
    Ints a{4, -2, 9};
    a.resize(18);
    EXPECT_EQ(
        after("int x = a[i]; a[i] = work_group_reduce_add(x);"
              "a[3 + i] = work_group_scan_inclusive_add((float)x);"
              "a[6 + i] = work_group_scan_exclusive_min(x); a[9 + i] = work_group_broadcast(x, 2);"
              "a[12 + i] = work_group_all(x + 2); a[15 + i] = work_group_any(x < 0);",
              a, 3),
        (Ints{11, 11, 11, 4, 2, 11, INT_MAX, 4, -2, 9, 9, 9, 0, 0, 0, 1, 1, 1}));
}

}  // namespace
}  // namespace yoke::compiler
