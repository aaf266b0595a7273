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
    int narrowed = 0;
};

void check_atomics(const Trace& trace, const Footprint& footprint) {
    for (const auto& [operation, offsets] : trace.atomics) {
        const auto found =
            std::ranges::find(footprint.atomics, operation, &AtomicFootprint::operation);
        const auto ranges =
            found == footprint.atomics.end() ? std::vector<StridedRange>{} : found->ranges;
        EXPECT_TRUE(is_subset(bytes_of(offsets), bytes_of(ranges)))
            << "atomics " << describe(ranges);
    }
}

void check_units(const Trace& trace, const Footprint& footprint) {
    const auto unit = static_cast<std::int64_t>(footprint.store_unit_bytes);
    const auto cell = static_cast<std::int64_t>(footprint.store_cell_bytes);
    for (const auto [offset, size, part] : trace.stores) {
        if (offset <= -size || offset >= buffer_bytes) continue;
        ASSERT_TRUE(unit > 0 && offset % unit == 0 && size % unit == 0 && cell % part == 0)
            << size << " bytes at " << offset << ", in units of " << unit << " and cells of "
            << cell;
    }
}

/// Index arrays may narrow the known and certain parts, and never add to them.
void compare(const Footprint& plain, const Footprint& indexed, Tally& tally) {
    const auto adds_to = [&](std::vector<StridedRange> Footprint::*part) {
        return (plain.*part).empty() && !(indexed.*part).empty();
    };
    EXPECT_FALSE(adds_to(&Footprint::known_write) || adds_to(&Footprint::must_write));
    // Once all of a buffer may be read, further reads that follow data are not evaluated.
    EXPECT_TRUE(!adds_to(&Footprint::known_read) ||
                bytes_of(plain.may_read) == Bytes(buffer_bytes, true));
    tally.narrowed += is_subset(bytes_of(plain.may_write), bytes_of(indexed.may_write)) ? 0 : 1;
}

void check(const Trace& trace, const Footprint& footprint, Tally& tally) {
    const Bytes written = bytes_of(trace.written);
    const Bytes may_write = bytes_of(footprint.may_write);
    const Bytes must_write = bytes_of(footprint.must_write);
    EXPECT_TRUE(is_subset(bytes_of(trace.read), bytes_of(footprint.may_read)))
        << "may read " << describe(footprint.may_read);
    EXPECT_TRUE(is_subset(written, may_write)) << "may write " << describe(footprint.may_write);
    EXPECT_TRUE(is_subset(must_write, written)) << "must write " << describe(footprint.must_write);
    EXPECT_TRUE(is_subset(bytes_of(footprint.known_read), bytes_of(footprint.may_read)));
    EXPECT_TRUE(is_subset(bytes_of(footprint.known_write), may_write));
    EXPECT_TRUE(is_subset(must_write, bytes_of(footprint.known_write)));
    check_atomics(trace, footprint);
    check_units(trace, footprint);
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
    ASSERT_TRUE(summary.whole_reason.empty() || summary.whole_reason.starts_with("repeats"))
        << summary.whole_reason;

    for (int launch = 0; launch < launches_per_kernel; ++launch) {
        const Inputs inputs = generate_inputs(random);
        std::vector<Trace> traces;
        std::uint64_t mask = 0;
        for (std::size_t index = 0; index < bodies.size(); ++index) {
            traces.push_back(bodies[index].run(inputs));
            if (traces.back().complete) mask |= std::uint64_t{1} << index;
        }
        std::vector<Argument> arguments(bodies.size(), buffer(buffer_bytes));
        arguments.push_back(buffer(sizeof inputs.data));
        for (const std::int32_t scalar : inputs.scalars) arguments.push_back(value(scalar));
        arguments.push_back(value(mask));
        const std::vector<Footprint> footprints = evaluate(summary, arguments, inputs.groups);
        const std::vector<Footprint> indexed =
            evaluate(summary, arguments, inputs.groups,
                     reader_of({{bodies_per_kernel, {inputs.data.begin(), inputs.data.end()}}}));
        for (std::size_t index = 0; index < bodies.size(); ++index) {
            SCOPED_TRACE(describe(inputs) + bodies[index].source);
            if (!traces[index].complete) continue;
            check(traces[index], footprints[index], tally);
            check(traces[index], indexed[index], tally);
            compare(footprints[index], indexed[index], tally);
        }
    }
}

TEST(GeneratedKernels, FootprintsHoldAgainstBruteForceAndMostAreExact) {
    const char* requested = std::getenv("YOKE_TEST_SEEDS");
    const std::uint64_t seeds = requested ? std::stoull(requested) : 8;
    Tally tally;
    for (std::uint64_t seed = 0; seed < seeds && !HasFailure(); ++seed) check_kernel(seed, tally);
    fmt::print("{} of {} launches that wrote had exact footprints, and indices narrowed {}\n",
               tally.exact, tally.writing, tally.narrowed);
    EXPECT_GT(tally.narrowed, tally.writing / 100);
    EXPECT_GT(tally.exact, tally.writing / 2);
}

}  // namespace
}  // namespace yoke::compiler
