#include <fmt/format.h>
#include <gtest/gtest.h>

#include "tests/analysis/analysed_kernel.hpp"

namespace yoke::compiler {
namespace {

constexpr GroupRange second_of_four{1, {}, {8, 1, 1}, {4, 1, 1}, {1, 0, 0}, {2, 1, 1}};

struct Example {
    const char* type;
    const char* statement;
};

/// Each example has a buffer `p` of its own. `i` is the global id, and `j` is loaded.
template <class Examples>
KernelSummary analyse_each(const Examples& examples) {
    std::string parameters;
    std::string body;
    int index = 0;
    for (const Example& example : examples) {
        parameters += fmt::format("global {}* p{}, ", example.type, index);
        body +=
            fmt::format("{{ global {}* p = p{}; {} }}\n", example.type, index++, example.statement);
    }
    return analyse(fmt::format(R"(
        typedef struct {{ float x, y, z; }} Point;
        typedef struct {{ double2 z[3]; }} Wave;
        typedef struct {{ float x; int n; }} Mixed;
        kernel void k({}global int* data, local float2* t) {{
            int i = get_global_id(0), j = data[i];
            {}
        }})",
                               parameters, body));
}

template <class Examples>
std::vector<Footprint> footprints_of_each(const Examples& examples) {
    return evaluate(analyse_each(examples), std::vector(std::size(examples) + 1, buffer(4096)),
                    second_of_four);
}

TEST(StoreUnits, AreSizesWhereOffsetsAllowAndOtherwiseAlignments) {
    const struct : Example {
        std::uint64_t unit;
        std::uint64_t cell;
    } examples[] = {
        {{"int", "data[0] = p[i];"}, 0, 0},
        {{"int", "if (i > 100) p[i] = 1;"}, 0, 0},
        {{"char", "p[j] = 1;"}, 1, 1},
        {{"long", "p[(long)j * j * j] = 1;"}, 8, 8},
        {{"float3", "p[j] = 1;"}, 16, 16},
        {{"int4", "p[j].x = 1; p[i].zw += 2;"}, 4, 4},
        {{"short3", "p[j].y++;"}, 2, 2},
        {{"char", "*(global int*)(p + j) = 1;"}, 4, 4},
        {{"char", "*(global int*)(p + 4 * j + 2) = 1;"}, 2, 2},
        {{"char", "p[j] = 1; ((global int2*)p)[i] = 1;"}, 1, 8},
        {{"float", "vstore4((float4)1, j, p);"}, 16, 16},
        {{"float", "vstore4((float4)1, 0, p + j);"}, 4, 4},
        {{"float", "vstore3((float3)1, j, p);"}, 12, 12},
        {{"float", "vstore3((float3)1, j, p); vstore2((float2)1, j, p);"}, 4, 24},
        {{"float", "vstore2((float2)1, 0, p + (i < 12 ? 2 * j : 2 * j + 1));"}, 4, 4},
        {{"half", "vstorea_half3((float3)1, 0, p + j);"}, 8, 8},
        {{"Point", "p[j] = p[i];"}, 12, 12},
        {{"float2", "async_work_group_copy(p + j, t, 5, 0);"}, 8, 8},
        {{"short", "global short* both[] = {p, p + 1}; *both[j] = 1;"}, 2, 2},
    };
    const std::vector<Footprint> footprints = footprints_of_each(examples);
    for (std::size_t index = 0; index < std::size(examples); ++index) {
        EXPECT_EQ(footprints[index].store_unit_bytes, examples[index].unit)
            << examples[index].statement;
        EXPECT_EQ(footprints[index].store_cell_bytes, examples[index].cell)
            << examples[index].statement;
    }
}

TEST(KnownParts, LeaveOutAddressesFromDataButNotGuardsOnIt) {
    const struct : Example {
        const char* read;
        const char* written;
    } examples[] = {
        {{"char", "p[i] = p[i + 1];"}, "9+8", "8+8"},
        {{"char", "if (j > 0) p[i] = 1;"}, "", "8+8"},
        {{"char", "p[j & 7] = p[j];"}, "", ""},
        {{"char", "p[j] = p[j]; p[i] = p[2 * i];"}, "16+1/8*2", "8+8"},
        {{"char", "volatile int own = i; p[own] = 1;"}, "", "8+8"},
        {{"char", "p[i * i] = 1;"}, "", ""},
        {{"char", "for (int s = 0; s < (j & 63); ++s) p[4 * i + s] = p[i];"}, "8+8", ""},
        {{"char", "for (int s = 0; s < 4 && data[s]; ++s) p[4 * i + s] = 1;"}, "", "32+32"},
    };
    const std::vector<Footprint> footprints = footprints_of_each(examples);
    for (std::size_t index = 0; index < std::size(examples); ++index) {
        SCOPED_TRACE(examples[index].statement);
        EXPECT_EQ(describe(footprints[index].known_read), examples[index].read);
        EXPECT_EQ(describe(footprints[index].known_write), examples[index].written);
    }
}

TEST(KnownParts, WithNoModelEverythingConflicts) {
    const Footprint footprint = evaluate({}, {buffer(64)}, {})[0];
    EXPECT_EQ(describe(footprint.known_read), "0+64");
    EXPECT_EQ(describe(footprint.known_write), "0+64");
    EXPECT_EQ(footprint.atomics.at(0).operation, AtomicOperation::ordered);
    EXPECT_LT(footprint.store_unit_bytes, footprint.store_cell_bytes);
}

TEST(StoredTypes, AreRealOnlyIfEveryStoreAgrees) {
    using enum StoredType;
    const struct : Example {
        StoredType stored;
    } examples[] = {
        {{"float", "p[i] = j;"}, single_precision},
        {{"double4", "p[i].x = j;"}, double_precision},
        {{"char", "vstore4((float4)j, i, (global float*)p);"}, single_precision},
        {{"half", "vstore_half_rtz(1.0f, i, p);"}, half},
        {{"float", "sincos(1.0f, p + i);"}, single_precision},
        {{"float2", "async_work_group_copy(p, t, 5, 0);"}, single_precision},
        {{"Point", "Point a = {1, j, 3}; p[i] = a;"}, single_precision},
        {{"Point", "Point a = p[j]; a.y += 1; p[i] = a;"}, single_precision},
        {{"Wave", "p[i] = p[j];"}, double_precision},
        {{"Mixed", "p[i] = p[j];"}, other},
        {{"float", "p[i] = 1; ((global int*)p)[j] = 1;"}, other},
        {{"int", "frexp(1.0f, p + i);"}, other},
        {{"int", "p[i] = j;"}, other},
    };
    const std::vector<StoredType> types = analyse_each(examples).stored_types;
    for (std::size_t index = 0; index < std::size(examples); ++index) {
        EXPECT_EQ(types.at(index), examples[index].stored) << examples[index].statement;
    }
}

}  // namespace
}  // namespace yoke::compiler
