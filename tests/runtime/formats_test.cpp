#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "runtime/core/program_binary.hpp"
#include "runtime/core/strided_region.hpp"

namespace yoke::runtime {
namespace {

using compiler::StridedRange;
using scheduler::Region;
using namespace std::string_literals;

const compiler::Unit unit{"kernel void k() {}\n", "-w"};

/// Bytes that a release wrote, and what they hold.
const std::pair<std::string, ProgramBinary> stored[] = {
    {"Yoke program 1\n18092958a7be90af\n-w\0kernel void k() {}\n"s,
     {CL_PROGRAM_BINARY_TYPE_EXECUTABLE, {unit}}},
    {"Yoke object 1\n18092958a7be90af\n-w\0kernel void k() {}\n"s,
     {CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT, {unit}}},
    {"Yoke library 1\nd8e402d132a44990\n19+-w\0kernel void k() {}\n0--g\0"s,
     {CL_PROGRAM_BINARY_TYPE_LIBRARY, {unit, {"", "-g", false}}}},
};

TEST(ProgramBinary, OfFormatOneStillOpens) {
    for (const auto& [bytes, binary] : stored) {
        EXPECT_EQ(decode_program_binary(bytes), binary);
        EXPECT_EQ(encode(binary), bytes);
    }
}

TEST(ProgramBinary, WithAnyByteChangedOrMissingIsRefused) {
    for (const auto& [whole, binary] : stored) {
        for (size_t i = 0; i < whole.size(); ++i) {
            std::string changed = whole;
            changed[i] ^= 1;
            EXPECT_FALSE(decode_program_binary(changed)) << i;
            EXPECT_FALSE(decode_program_binary(whole.substr(0, i))) << i;
        }
    }
}

TEST(ProgramBinary, OfALibraryWhoseLengthsAreWrongIsRefusedDespiteItsChecksum) {
    for (const std::string head : {"4+", "2+", "3", "+", "99999999999999999999+"}) {
        const std::string object =
            encode({CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT, {{"abc", head}}});
        EXPECT_FALSE(decode_program_binary("Yoke library" + object.substr(11))) << head;
    }
}

TEST(StridedRegion, ListsExactlyTheBytesOfSmallRanges) {
    EXPECT_TRUE(rc::check([] {
        const auto pick = [](uint64_t least, uint64_t end) {
            return *rc::gen::resize(100, rc::gen::inRange(least, end));
        };
        std::vector<StridedRange> ranges(pick(0, 4));
        std::vector<scheduler::Range> bytes;
        const uint64_t base = pick(0, 100);
        for (StridedRange& range : ranges) {
            const uint64_t length = pick(1, 5);
            const StridedRange::Step inner{length + pick(1, 5), pick(1, 4)};
            const StridedRange::Step outer{inner.stride_bytes * inner.count + pick(0, 9),
                                           pick(1, 4)};
            range = {pick(0, 50), length, {inner, outer}};
            for (uint64_t i = 0; i < inner.count * outer.count; ++i) {
                const uint64_t start = base + range.offset_bytes +
                                       i % inner.count * inner.stride_bytes +
                                       i / inner.count * outer.stride_bytes;
                bytes.push_back({start, start + length});
            }
        }
        RC_ASSERT(region_covering(ranges, base) == Region::from_ranges(bytes));
        RC_ASSERT(region_within(ranges, base) == Region::from_ranges(bytes));
    }));
}

TEST(StridedRegion, WithTooManyPiecesErrsOnTheSafeSide) {
    const StridedRange field_of_structs[] = {{4, 4, {{16, 1'000'000}, {20'000'000, 2}}}};
    EXPECT_EQ(region_covering(field_of_structs, 0),
              Region::from_ranges({{4, 15'999'992}, {20'000'004, 35'999'992}}));
    EXPECT_TRUE(region_within(field_of_structs, 0).empty());
}

}  // namespace
}  // namespace yoke::runtime
