#include "tests/cpu/engine.hpp"

namespace yoke::compiler {
namespace {

const Values in = test_input();

Outcome run(const std::string& body, std::size_t out_count) {
    const Launch launch = line_of_groups(16, 64);
    return run_body(body, launch, specialise(launch), out_count);
}

TEST(CombinedAtomics, GiveTheTotalsWhenAddressesCollideInTheTable) {
    const Outcome outcome =
        run("atomic_add(&out[in[g] % 5 * 1024], g); atomic_dec(&out[in[g] % 5000]);", 5000);
    Values expected(5000);
    for (std::uint32_t g = 0; g < 1024; ++g) {
        expected[in[g] % 5 * std::size_t{1024}] += g;
        --expected[in[g] % 5000];
    }
    EXPECT_EQ(outcome.out, expected);
    EXPECT_TRUE(outcome.applied("combine-atomics"));
}

TEST(CombinedAtomics, KeepTheSignOfAMinimum) {
    const Outcome outcome = run("atomic_min((global int*)&out[g % 3], 500 - (int)g);", 3);
    EXPECT_EQ(outcome.out, (Values{-523U, -521U, -522U}));
    EXPECT_TRUE(outcome.applied("combine-atomics"));
}

TEST(CombinedAtomics, AreLeftAloneWhenAnythingElseTouchesTheBuffer) {
    const std::pair<const char*, std::uint32_t> cases[] = {
        {"atomic_add(&out[g], 4); atomic_xor(&out[g], 5);", 1},
        {"atomic_add(&out[g], 4); out[g] *= 3;", 12},
        {"if (atomic_inc(&out[g]) == 0) atomic_add(&out[g], 6);", 7}};
    for (const auto& [body, value] : cases) {
        const Outcome outcome = run(body, 1024);
        EXPECT_EQ(outcome.out, Values(1024, value)) << body;
        EXPECT_FALSE(outcome.applied("combine-atomics")) << body;
    }
}

TEST(StreamedStores, AreRightAtEveryAlignment) {
    if (instruction_sets().back() == "neon") GTEST_SKIP() << "only x86 streams its stores";
    const Launch launch = line_of_groups(4, 64);
    const NativeBuild build =
        build_kernel(kernel_with("out[g] = in[g] + 1;"), specialise(launch, {"cache-if-small"}));
    ASSERT_TRUE(build.kernel) << build.log;
    EXPECT_TRUE((Outcome{{}, build.kernel->remarks()}.applied("stream-stores")));
    Values source = in;
    for (std::size_t skipped = 0; skipped < 16; ++skipped) {
        Values out(256 + 16), expected = out;
        for (std::size_t g = 0; g < 256; ++g) expected[skipped + g] = in[g] + 1;
        run_groups(*build.kernel, launch, {&out[skipped], source.data()});
        EXPECT_EQ(out, expected);
    }
}

TEST(StreamedStores, SpareABufferThatIsRead) {
    EXPECT_FALSE(run("out[g] += in[g];", 1024).applied("stream-stores"));
}

}  // namespace
}  // namespace yoke::compiler
