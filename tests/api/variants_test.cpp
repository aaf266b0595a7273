// cl_yoke_variants.

#include <numeric>

#include "include/yoke/variants.h"
#include "tests/api/fresh_process.hpp"
#include "tests/api/support.hpp"

namespace yoke::api_test {
namespace {

#define EXTENSION(name) \
    reinterpret_cast<name##_fn>(clGetExtensionFunctionAddressForPlatform(platform(), #name))

constexpr std::string_view source =
#include "variants_kernels.cl.inc"
    ;
constexpr cl_ulong everyone = ~cl_ulong{0};
constexpr size_t tile = 64;
constexpr size_t tiles = 12;

cl_uint member_count() {
    cl_uint count = 0;
    check(EXTENSION(clGetMemberCountYOKE)(device(), &count));
    return count;
}

cl_variant_kernel_yoke kernel_named(const char* name, std::string_view text = source) {
    return {CL_LANGUAGE_PORTABLE_YOKE, text.data(), text.size(), nullptr, name, {group_size, 1, 1}};
}

/// A call whose variant number v adds v + 1, which tests then change.
class Addition {
public:
    explicit Addition(const std::vector<cl_variant_yoke>& variants) {
        const cl_operand_yoke operands[] = {{"in", CL_FALSE, 0}, {"out", CL_TRUE, 0}};
        cl_int code = CL_SUCCESS;
        operation = EXTENSION(clCreateOperationYOKE)(context(), "addition", 2, operands,
                                                     variants.size(), variants.data(), &code);
        check(code);
        for (cl_uint v = 0; v < 2; ++v) {
            arguments[v] = {{{CL_ARGUMENT_TILES_YOKE},
                             {CL_ARGUMENT_OPERAND_YOKE, 0},
                             {CL_ARGUMENT_OPERAND_YOKE, 1},
                             {CL_ARGUMENT_VALUE_YOKE, 0, &amounts_[v], sizeof(cl_uint)}}};
            steps[v] = {0,
                        {{0, tile, group_size}, {CL_NO_AXIS_YOKE, 1}, {CL_NO_AXIS_YOKE, 1}},
                        4,
                        arguments[v].data()};
            sequences[v] = {1, &steps[v]};
        }
    }
    ~Addition() { EXTENSION(clReleaseOperationYOKE)(operation); }

    cl_int enqueue() {
        return EXTENSION(clEnqueueOperationYOKE)(queue_, operation, &call, 0, nullptr, nullptr);
    }

    /// What was added in each tile.
    Words run() {
        check(enqueue());
        const Words out = contents(queue_, out_);
        Words added;
        for (size_t i = 0; i < out.size(); ++i) {
            if (i % tile == 0) added.push_back(out[i] - (i + 1));
            EXPECT_EQ(out[i], i + 1 + added.back());
        }
        return added;
    }

private:
    Queue queue_ = make_queue();
    Buffer in_ = buffer_of(sequence(tile * tiles + 1));
    Buffer out_ = buffer_of(Words(tile * tiles));
    cl_mem buffers_[2] = {in_, out_};
    cl_uint amounts_[2] = {1, 2};

public:
    cl_operation_yoke operation = nullptr;
    std::array<cl_argument_yoke, 4> arguments[2];
    cl_step_yoke steps[2];
    cl_sequence_yoke sequences[2];
    cl_access_yoke accesses[2] = {
        {0, CL_ACCESS_READ_YOKE, 4, 4, {{tile * tiles, 4, 0, tile}}},
        {1, CL_ACCESS_OVERWRITE_YOKE, 0, 4, {{tile * tiles, 4, 0, tile}}}};
    cl_call_yoke call{sizeof call, {tiles, 1, 1}, tile* tiles, buffers_, sequences, 2, accesses};
};

const cl_variant_kernel_yoke add = kernel_named("add");

TEST(Variants, MembersAreListedWithOneLead) {
    EXPECT_THAT(info(device()).text(CL_DEVICE_EXTENSIONS), testing::HasSubstr("cl_yoke_variants"));
    const auto info_of = [](cl_uint member) {
        return Info([member](auto... rest) {
            return EXTENSION(clGetMemberInfoYOKE)(device(), member, rest...);
        });
    };
    cl_uint leads = 0;
    for (cl_uint member = 0; member < member_count(); ++member) {
        leads += info_of(member).get<cl_bool>(CL_MEMBER_IS_LEAD_YOKE);
        EXPECT_NE(info_of(member).text(CL_MEMBER_IDENTITY_YOKE), "");
        EXPECT_GE(info_of(member).get<size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE), group_size);
        EXPECT_EQ(info_of(member).error(CL_DEVICE_PLATFORM), CL_INVALID_VALUE);
    }
    EXPECT_EQ(leads, 1);
    EXPECT_EQ(info_of(member_count()).error(CL_MEMBER_KIND_YOKE), CL_INVALID_DEVICE);
}

TEST(Variants, DeclaredFootprintsLetACallSplit) {
    const KernelStatistics counted =
        kernel_statistics_of([] {
            EXPECT_EQ(Addition({{everyone, 1, &add}}).run(), Words(tiles, 1));
        }).at(0);
    EXPECT_EQ(counted.launches, 1);
    if (must_split()) {
        EXPECT_EQ(counted.split_launches, 1) << counted.whole_reason;
    }
}

TEST(Variants, APartitionSaysWhichMembersVariantComputesEachTile) {
    Addition addition({{1, 1, &add}, {everyone, 1, &add}});
    std::vector<cl_ulong> partition(member_count());
    partition.front() += 5;
    partition.back() += tiles - 5;
    addition.call.partition = partition.data();
    Words expected(tiles, member_count() == 1 ? 1 : 2);
    std::fill_n(expected.begin(), 5, 1);
    EXPECT_EQ(addition.run(), expected);

    check(EXTENSION(clGetPartitionYOKE)(addition.operation, tiles, partition.size(),
                                        partition.data()));
    EXPECT_EQ(std::reduce(partition.begin(), partition.end()), tiles);
    expected.assign(tiles, 2);
    std::fill_n(expected.begin(), partition[0], 1);
    EXPECT_EQ(addition.run(), expected);
}

TEST(Variants, OneThatDoesNotBuildGivesWayToTheNext) {
    const cl_variant_kernel_yoke broken = kernel_named("add", "kernel void add(");
    EXPECT_EQ(Addition({{everyone, 1, &broken}, {everyone, 1, &add}}).run(), Words(tiles, 2));
    EXPECT_NE(Addition({{everyone, 1, &broken}}).enqueue(), CL_SUCCESS);
}

TEST(Variants, StepsShareScratchMemoryWithinEachPart) {
    const cl_variant_kernel_yoke kernels[] = {kernel_named("stage"), kernel_named("add_staged")};
    Addition addition({{everyone, 2, kernels}});
    addition.arguments[0][2] = addition.arguments[1][1] = {CL_ARGUMENT_SCRATCH_YOKE, 0};
    addition.steps[0].argument_count = 3;
    addition.steps[1].kernel = 1;
    const cl_scratch_yoke scratch{tile * sizeof(cl_uint), 1};
    addition.sequences[0] = {2, addition.steps, 1, &scratch, {2, 0, 0}};
    EXPECT_THAT(addition.run(), testing::Each(testing::AnyOf(1002, 2002)));
}

TEST(Variants, AStepForOneTileRunsOnlyWithThatTile) {
    Addition addition({{everyone, 1, &add}});
    addition.steps[1].only_tile = 8;
    addition.sequences[0] = {2, addition.steps, 0, nullptr, {1, 0, 0}};
    Words expected(tiles, 1);
    expected[7] = 2;
    EXPECT_EQ(addition.run(), expected);
    addition.steps[0].only_tile = 1;
    EXPECT_EQ(addition.enqueue(), CL_INVALID_VALUE);
}

TEST(Variants, ABadCallIsRefused) {
    const auto code_after = [](const std::function<void(Addition&)>& change) {
        Addition addition({{everyone, 1, &add}});
        change(addition);
        return addition.enqueue();
    };
    EXPECT_EQ(code_after([](Addition& a) { a.accesses[0].offset_bytes = 8; }), CL_INVALID_VALUE);
    EXPECT_EQ(code_after([](Addition& a) { a.accesses[0].mode = CL_ACCESS_UPDATE_YOKE; }),
              CL_INVALID_VALUE);
    EXPECT_EQ(code_after([](Addition& a) { a.steps[0].kernel = 1; }), CL_INVALID_VALUE);
    EXPECT_EQ(code_after([](Addition& a) { a.arguments[0][1].index = 2; }), CL_INVALID_ARG_INDEX);
    EXPECT_EQ(code_after([](Addition& a) { a.call.struct_bytes = 8; }), CL_INVALID_VALUE);
    const std::vector<cl_ulong> too_few(member_count());
    EXPECT_EQ(code_after([&](Addition& a) { a.call.partition = too_few.data(); }),
              CL_INVALID_VALUE);
}

}  // namespace
}  // namespace yoke::api_test
