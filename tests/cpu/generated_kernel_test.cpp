#include <cstdlib>
#include <cstring>

#include "tests/cpu/engine.hpp"
#include "tests/cpu/kernel_generator.hpp"

namespace yoke::compiler {
namespace {

std::uint32_t setting(const char* name, std::uint32_t fallback) {
    const char* text = std::getenv(name);
    return text ? std::stoul(text) : fallback;
}

template <class To, class From>
To same_bytes(const From& from) {
    To to(from.size() * sizeof(from[0]) / sizeof(typename To::value_type));
    std::memcpy(to.data(), from.data(), from.size() * sizeof(from[0]));
    return to;
}

Values run_on_oclgrind(const GeneratedKernel& kernel) {
    setenv("OCL_ICD_VENDORS", YOKE_OCLGRIND, 1);
    auto out = same_bytes<Words>(Values(kernel.out_count));
    auto in = same_bytes<Words>(test_input());
    ReferenceProgram(kernel_with(kernel.body), "-cl-opt-disable", "Oclgrind")
        .run("k", kernel.launch, out, nullptr, &in);
    return same_bytes<Values>(out);
}

class GeneratedKernels : public testing::TestWithParam<std::uint32_t> {};

TEST_P(GeneratedKernels, AgreeWithOclgrindWithAllPassesNoneAndSome) {
    const std::uint32_t seed = GetParam();
    const GeneratedKernel kernel = generate_kernel(seed);
    const Values expected = run_body(kernel.body, kernel.launch,
                                     specialise(kernel.launch, optional_passes()), kernel.out_count)
                                .out;
    if (!kernel.skips_barriers) {
        ASSERT_EQ(expected, run_on_oclgrind(kernel)) << kernel_with(kernel.body);
    }

    const std::vector<std::string> passes = optional_passes(), targets = instruction_sets();
    Specialisation mixed = specialise(kernel.launch, {passes[seed / 2 % passes.size()]});
    mixed.disabled_passes.emplace_back(seed % 2 == 0 ? "vectorise" : "scalar-if-faster");
    // Without these two, small launches stream their stores and vectors always stay whole.
    mixed.disabled_passes.emplace_back("cache-if-small");
    if (seed % 4 == 1) mixed.disabled_passes.emplace_back("split-vectors");
    mixed.instruction_set = targets[seed / 2 % targets.size()];
    mixed.buffers_are_distinct = seed % 3 != 0;
    mixed.ids_are_small = seed % 5 != 0;
    for (const Specialisation& choice : {specialise(kernel.launch), mixed}) {
        EXPECT_EQ(run_body(kernel.body, kernel.launch, choice, kernel.out_count).out, expected)
            << "without " << testing::PrintToString(choice.disabled_passes) << " in groups of "
            << testing::PrintToString(choice.local_size) << '\n'
            << kernel_with(kernel.body);
    }
}

const std::uint32_t first_seed = setting("FIRST_SEED", 0);
INSTANTIATE_TEST_SUITE_P(Seeds, GeneratedKernels,
                         testing::Range(first_seed, first_seed + setting("SEEDS", 12)),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace yoke::compiler
