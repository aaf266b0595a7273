#include "tests/compiler/compiler_fixture.hpp"
#include "tests/compiler/reference_device.hpp"

namespace yoke::compiler {
namespace {

const std::string queries =
#include "queries.cl.inc"
    ;

constexpr std::size_t slots = 32;
constexpr std::size_t launch_offset = 5;

Launch whole_launch(cl_uint dimensions) {
    const Launch full{3, {}, {12, 6, 4}, {3, 2, 2}};
    Launch launch{dimensions};
    for (cl_uint axis = 0; axis < dimensions; ++axis) {
        launch.offset[axis] = launch_offset;
        launch.global_size[axis] = full.global_size[axis];
        launch.local_size[axis] = full.local_size[axis];
    }
    return launch;
}

Words blank_records() {
    Words words(slots * (1 + 12 * 6 * 4), ~0ULL);
    words[0] = launch_offset;
    words[1] = 5;  // How many dimensions to ask about.
    return words;
}

/// Cuts every axis after its first group, and runs the boxes one by one.
Words run_in_shares(const ReferenceProgram& program, const KernelSignature& kernel,
                    const Launch& whole) {
    Words words = blank_records();
    for (unsigned box = 0; box < 1U << whole.dimensions; ++box) {
        Launch launch = whole;
        ShareArgument share;
        for (unsigned axis = 0; axis < 3; ++axis) {
            const std::size_t local = whole.local_size[axis];
            const std::size_t first = box >> axis & 1U;
            share.first_group[axis] = first;
            share.whole_group_count[axis] = whole.global_size[axis] / local;
            launch.offset[axis] += first * local;
            launch.global_size[axis] = first == 0 ? local : whole.global_size[axis] - local;
        }
        program.run(kernel.name, launch, words, kernel.needs_share_argument ? &share : nullptr);
    }
    return words;
}

class Split : public CompilerTest {
protected:
    std::string rewrite_failure(const std::string& source, const std::string& options = "") const {
        const KernelSignature kernel = built(source, options).kernels.at(0);
        EXPECT_FALSE(kernel.needs_share_argument);
        return kernel.rewrite_failure;
    }
};

TEST_F(Split, SharesAnswerEveryQueryAsTheWholeLaunchDoes) {
    const CompiledProgram program = built(queries, "-cl-std=CL3.0");
    const ReferenceProgram whole(program.whole_source, program.member_options);
    const ReferenceProgram split(program.split_source, program.member_options);
    ASSERT_EQ(program.kernels.size(), 4U);
    for (const KernelSignature& kernel : program.kernels) {
        EXPECT_EQ(kernel.rewrite_failure, "");
        EXPECT_EQ(kernel.needs_share_argument, kernel.name != "offset_only");
        for (cl_uint dimensions = kernel.name == "direct" ? 1 : 3; dimensions <= 3; ++dimensions) {
            Words expected = blank_records();
            whole.run(kernel.name, whole_launch(dimensions), expected);
            EXPECT_NE(expected, blank_records());
            EXPECT_EQ(run_in_shares(split, kernel, whole_launch(dimensions)), expected)
                << kernel.name << " in " << dimensions << " dimensions";
        }
    }
}

TEST_F(Split, ProgramThatNeedsOnlyAnOffsetHasNoSplitSource) {
    const CompiledProgram program =
        built("size_t unused() { return get_group_id(0); }" + plain_kernel);
    EXPECT_EQ(program.split_source, "");
    EXPECT_EQ(program.kernels.at(0).rewrite_failure, "");
}

TEST_F(Split, OwnFunctionNamedLikeAQueryIsNotTakenForIt) {
    EXPECT_EQ(rewrite_failure("static size_t get_group_id(uint d) { return 7; }"
                              "kernel void k(global int* a) { *a = get_group_id(0); }"),
              "");
}

TEST_F(Split, RepeatedPrototypeOfAQueryIsStillTheQuery) {
    EXPECT_TRUE(built("size_t __attribute__((overloadable)) get_group_id(uint);"
                      "kernel void k(global int* a) { *a = get_group_id(0); }")
                    .kernels.at(0)
                    .needs_share_argument);
}

TEST_F(Split, WhatCannotBeRewrittenIsNamed) {
    EXPECT_THAT(rewrite_failure("uint f() { uint x;\n__asm(\"mov.u32 %0, %%ctaid.x;\" : \"=r\"(x));"
                                "return x; } kernel void k(global uint* a) { *a = f(); }"),
                HasSubstr("inline assembly at <source>:2"));
    EXPECT_THAT(
        rewrite_failure("kernel void k(global int* a) { *a = ^{ return 1; }(); }", "-cl-std=CL2.0"),
        HasSubstr(" at <source>:1"));
    EXPECT_THAT(rewrite_failure("void end(int* p) { *p = get_group_id(0); }"
                                "kernel void k() { int x __attribute__((cleanup(end))); }"),
                HasSubstr("cleanup"));
    EXPECT_THAT(rewrite_failure("typedef struct { int v[250]; } Big;"
                                "kernel void k(global int* a, Big b) { *a = get_group_id(0); }"),
                HasSubstr("no room"));
}

TEST_F(Split, KernelThatCannotBeRewrittenLeavesTheOthersValid) {
    const CompiledProgram program = built(R"(
        size_t shared(void) { return get_group_id(0); }
        typedef size_t Getter(void);
        Getter stuck;
        size_t stuck(void) { return shared(); }
        kernel void bad(global int* a) { *a = stuck() + shared(); }
        kernel void good(global int* a) { *a = shared(); })");
    EXPECT_THAT(program.kernels.at(0).rewrite_failure,
                HasSubstr("'stuck' is declared through a typedef"));
    const CompiledProgram split = built(program.split_source, program.member_options);
    EXPECT_EQ(split.kernels.at(0).arguments.size(), 1U);
    EXPECT_EQ(split.kernels.at(1).arguments.at(1).size_bytes, sizeof(ShareArgument));
}

}  // namespace
}  // namespace yoke::compiler
