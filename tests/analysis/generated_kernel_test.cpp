#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>

#include "tests/analysis/analysed_kernel.hpp"
#include "tests/analysis/kernel_generator.hpp"

namespace yoke::compiler {
namespace {

constexpr int bodies_per_kernel = 40;
constexpr int launches_per_kernel = 6;
constexpr std::int64_t buffer_bytes = 701;

using Bytes = std::vector<bool>;

Bytes bytes_of(const std::set<std::int64_t>& offsets) {
    Bytes bytes(buffer_bytes);
    for (const std::int64_t offset : offsets) {
        if (offset >= 0 && offset < buffer_bytes) bytes[offset] = true;
    }
    return bytes;
}

Bytes bytes_of(const std::vector<StridedRange>& ranges) {
    return bytes_in(ranges, buffer_bytes);
}

/// Each body has a buffer of its own, so one run of the compiler serves them all. A mask leaves
/// out those that would never end.
std::string kernel_of(const std::vector<GeneratedBody>& bodies) {
    std::string helpers;
    std::string parameters;
    std::string calls;
    const char* shared = "global const int* data, int v0, int v1, int v2";
    for (std::size_t index = 0; index < bodies.size(); ++index) {
        helpers += fmt::format("void body{}(global short* p, {}) {{\n{}}}\n", index, shared,
                               bodies[index].source);
        parameters += fmt::format("global short* p{}, ", index);
        calls += fmt::format("if (mask >> {0} & 1) body{0}(p{0}, data, v0, v1, v2);\n", index);
    }
    return fmt::format("{}kernel void k({}{}, ulong mask) {{\n{}}}", helpers, parameters, shared,
                       calls);
}

std::string describe(const Inputs& inputs) {
    const GroupRange& groups = inputs.groups;
    return fmt::format("v = {}; groups {} to {} of {}; size {}; offset {}\n",
                       fmt::join(inputs.scalars, ","), fmt::join(groups.first_group, ","),
                       fmt::join(groups.end_group, ","), fmt::join(groups.whole_group_count, ","),
                       fmt::join(groups.local_size, ","), fmt::join(groups.global_offset, ","));
}

struct Tally {
    int writing = 0;
    int exact = 0;
};

void check(const Trace& trace, const Footprint& footprint, Tally& tally) {
    const Bytes written = bytes_of(trace.written);
    const Bytes may_write = bytes_of(footprint.may_write);
    const Bytes must_write = bytes_of(footprint.must_write);
    EXPECT_TRUE(is_subset(bytes_of(trace.read), bytes_of(footprint.may_read)))
        << "may read " << describe(footprint.may_read);
    EXPECT_TRUE(is_subset(written, may_write)) << "may write " << describe(footprint.may_write);
    EXPECT_TRUE(is_subset(must_write, written)) << "must write " << describe(footprint.must_write);
    if (std::ranges::count(written, true) == 0) return;
    ++tally.writing;
    tally.exact += may_write == must_write ? 1 : 0;
}

void check_kernel(std::uint64_t seed, Tally& tally) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    std::mt19937_64 random(seed);
    std::vector<GeneratedBody> bodies(bodies_per_kernel);
    std::ranges::generate(bodies, [&] { return generate_body(random); });
    const KernelSummary summary = analyse(kernel_of(bodies), "-w");
    ASSERT_EQ(summary.whole_reason, "");

    for (int launch = 0; launch < launches_per_kernel; ++launch) {
        const Inputs inputs = generate_inputs(random);
        std::vector<Trace> traces;
        std::uint64_t mask = 0;
        for (std::size_t index = 0; index < bodies.size(); ++index) {
            traces.push_back(bodies[index].run(inputs));
            if (traces.back().complete) mask |= std::uint64_t{1} << index;
        }
        std::vector<Argument> arguments(bodies.size() + 1, buffer(buffer_bytes));
        for (const std::int32_t scalar : inputs.scalars) arguments.push_back(value(scalar));
        arguments.push_back(value(mask));
        const std::vector<Footprint> footprints = evaluate(summary, arguments, inputs.groups);
        for (std::size_t index = 0; index < bodies.size(); ++index) {
            SCOPED_TRACE(describe(inputs) + bodies[index].source);
            if (traces[index].complete) check(traces[index], footprints[index], tally);
        }
    }
}

TEST(GeneratedKernels, FootprintsHoldAgainstBruteForceAndMostAreExact) {
    const char* requested = std::getenv("YOKE_TEST_SEEDS");
    const std::uint64_t seeds = requested ? std::stoull(requested) : 8;
    Tally tally;
    for (std::uint64_t seed = 0; seed < seeds && !HasFailure(); ++seed) check_kernel(seed, tally);
    fmt::print("{} of {} launches that wrote had exact footprints\n", tally.exact, tally.writing);
    EXPECT_GT(tally.exact, tally.writing / 2);
}

}  // namespace
}  // namespace yoke::compiler
