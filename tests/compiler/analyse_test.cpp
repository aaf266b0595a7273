#include "compiler/summary/footprint.hpp"
#include "tests/compiler/compiler_fixture.hpp"

namespace yoke::compiler {
namespace {

using testing::FieldsAre;

class Analyse : public CompilerTest {
protected:
    /// What the second of four groups of eight work-items may write through the only argument.
    std::vector<StridedRange> writes(const CompiledProgram& program,
                                     const std::string& name) const {
        const KernelSummary summary = client().analyse(program, name);
        EXPECT_EQ(summary.whole_reason, "");
        const ArgumentValue buffer{.buffer_size_bytes = 4096};
        const GroupRange groups{.local_size = {8, 1, 1},
                                .whole_group_count = {4, 1, 1},
                                .first_group = {1, 0, 0},
                                .end_group = {2, 1, 1}};
        return evaluate_footprints(summary, {&buffer, 1}, groups).at(0).may_write;
    }
};

auto is_bytes(std::uint64_t offset, std::uint64_t length) {
    return ElementsAre(FieldsAre(offset, length, testing::IsEmpty()));
}

TEST_F(Analyse, DescribesTheProgramAsItWasBuiltEvenIfItsHeaderChanges) {
    write_file("shift.h", "inline size_t shift(size_t i) { return i + SHIFT; }");
    const CompiledProgram program = built(
        "#include \"shift.h\"\nkernel void k(global int* a) { a[shift(get_global_id(0))] = 1; }",
        "-DSHIFT=100 -cl-opt-disable -cl-denorms-are-zero");
    write_file("shift.h", "#error changed");
    EXPECT_THAT(writes(program, "k"), is_bytes(108 * 4, 8 * 4));
}

TEST_F(Analyse, OwnFunctionIsNotTakenForTheBuiltInOfItsName) {
    const CompiledProgram program = built(
        "static size_t __attribute__((overloadable)) get_local_id(uint d) { return 3; }"
        "kernel void step(global float* a) { a[get_local_id(0)] = step(1.f, 2.f); }");
    EXPECT_THAT(writes(program, "step"), is_bytes(3 * 4, 4));
}

TEST_F(Analyse, FailureGivesASummaryThatKnowsNothing) {
    const CompiledProgram program = built(plain_kernel);
    EXPECT_NE(client().analyse(program, "absent").whole_reason, "");
    EXPECT_THAT(client().analyse({.whole_source = "broken"}, "k").whole_reason, HasSubstr("error"));
    use_script("kill -KILL $$");
    const KernelSummary summary = client().analyse(program, "k");
    EXPECT_THAT(summary.whole_reason, HasSubstr("crashed"));
    EXPECT_EQ(summary.accesses, nullptr);
}

}  // namespace
}  // namespace yoke::compiler
