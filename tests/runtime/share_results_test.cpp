#include "runtime/memory/merge_rules.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "runtime/core/result_comparison.hpp"
#include "runtime/core/run_time.hpp"

namespace yoke::runtime {
namespace {

using compiler::StoredType;
using scheduler::MergeRule;

template <class Value>
Bytes bytes_of(const std::vector<Value>& values) {
    return std::as_bytes(std::span(values));
}

TEST(TakeChanges, TakesWholeCellsOfAnySizeAndALastOneCutShort) {
    for (const size_t cell : {1, 2, 4, 8, 12, 16}) {
        const std::string pristine(2 * cell + 1, 'p');
        std::string ours(pristine.size(), 'o');
        std::string theirs = pristine;
        theirs[0] = theirs.back() = 't';
        take_changes(std::as_writable_bytes(std::span(ours)),
                     std::as_bytes(std::span(theirs)).data(),
                     std::as_bytes(std::span(pristine)).data(), cell);
        EXPECT_EQ(ours, theirs.substr(0, cell) + std::string(cell, 'o') + 't');
    }
}

TEST(Combine, LeavesEveryValueAloneWithTheIdentity) {
    for (auto rule = MergeRule::add; rule <= MergeRule::bit_xor; rule = MergeRule(int(rule) + 1)) {
        for (const int64_t value : {INT64_MIN, int64_t{-1}, int64_t{0}, int64_t{INT32_MAX},
                                    int64_t{1} << 31, INT64_MAX}) {
            for (const size_t width : {4, 8}) {
                int64_t ours = value;
                combine(std::as_writable_bytes(std::span(&ours, 1)).first(width),
                        identity_of(rule, width).data(), rule, width);
                EXPECT_EQ(ours, value) << int(rule) << ' ' << width;
            }
        }
    }
}

std::optional<size_t> difference(const std::vector<float>& result,
                                 const std::vector<float>& reference, Tolerance tolerance,
                                 StoredType type = StoredType::single_precision) {
    return first_difference(bytes_of(result), std::vector{bytes_of(reference)}, type, tolerance);
}

TEST(FirstDifference, TellsTheLastBitsFromCancellationAndBothFromAnError) {
    const std::vector<float> whole{100, 0.001F, NAN, 7};
    const std::vector<float> last_bit{std::nextafter(100.0F, 0.0F), 0.001F, -NAN, 7};
    const std::vector<float> cancelled{100, 0.002F, NAN, 7};
    EXPECT_EQ(difference(last_bit, whole, Tolerance::last_bits), std::nullopt);
    EXPECT_EQ(difference(last_bit, whole, Tolerance::rounding, StoredType::other), 0U);
    EXPECT_EQ(difference(cancelled, whole, Tolerance::last_bits), 4U);
    EXPECT_EQ(difference(cancelled, whole, Tolerance::rounding), std::nullopt);
    EXPECT_EQ(difference({100, 0.001F, 0, 7}, whole, Tolerance::rounding), 8U);
    EXPECT_EQ(difference({100, 0.001F, NAN, 8}, whole, Tolerance::rounding), 12U);
}

TEST(FirstDifference, LetsEachElementMatchAnotherReference) {
    const std::vector<uint16_t> halves{0x3c00, 0x4400}, first{0x3c01, 0}, second{0, 0x4400};
    const std::vector references{bytes_of(first), bytes_of(second)};
    EXPECT_EQ(
        first_difference(bytes_of(halves), references, StoredType::half, Tolerance::last_bits),
        std::nullopt);
    EXPECT_EQ(describe_element(bytes_of(halves), 2, StoredType::half), "4");
}

TEST(JointRunTime, LeavesOutTheWaitForAShareThatStartsLate) {
    const TimeSpan run = joint_run_time(std::vector<TimeSpan>{{100, 130}, {5000, 5020}});
    EXPECT_EQ(run.start_ns, 4990U);
    EXPECT_EQ(run.end_ns, 5020U);
}

}  // namespace
}  // namespace yoke::runtime
