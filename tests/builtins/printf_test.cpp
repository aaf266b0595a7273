#include <gtest/gtest.h>

#include <iterator>
#include <set>
#include <sstream>

#include "tests/builtins/engine.hpp"

namespace yoke::compiler {
namespace {

std::string printed(const std::string& statements, std::uint64_t group_size = 1) {
    testing::internal::CaptureStdout();
    EXPECT_NO_THROW(run_kernel("kernel void k() {" + statements + "}", {},
                               {"-w", {.local_size = {group_size, 1, 1}}}));
    return testing::internal::GetCapturedStdout();
}

TEST(Printf, FormatsScalarsAsCDoes) {
    EXPECT_EQ(printed(R"(printf("%d %u %#x %hhd %ld|%5.2f %g %e|%c %-4s|%%", -1, -1, 255, 200,
                                -1L << 40, 3.14159f, 0.5, 1000.0, 'x', "ab");)"),
              "-1 4294967295 0xff -56 -1099511627776| 3.14 0.5 1.000000e+03|x ab  |%");
}

TEST(Printf, SeparatesLanesWithCommas) {
    EXPECT_EQ(
        printed(R"(printf("%.1v3hlf %#v4hhx %v2hd %v2lu %v2hg", (float3)(1, 2, 3),
                                (uchar4)(1, 2, 254, 255), (short2)(-1, 1), (ulong2)(-1L), (half2)(0.5));)"),
        "1.0,2.0,3.0 0x1,0x2,0xfe,0xff -1,1 18446744073709551615,18446744073709551615 0.5,0.5");
}

TEST(Printf, AFormatThatDoesNotFitPrintsNothingAndFails) {
    EXPECT_EQ(
        printed(R"(printf("%d%d%d%d%d%d %d", printf("a%d"), printf("b%s", 1), printf("c%n", 0),
                                printf("d%v2d", 1), printf("e%"), printf("f%99999999999d", 1), printf(""));)"),
        "-1-1-1-1-1-1 0");
}

TEST(Printf, EachActiveWorkItemPrintsOnce) {
    std::istringstream text(
        printed(R"(int i = get_local_id(0); if (i % 7 == 3) printf("%d:%d ", i, -i);)", 20));
    EXPECT_EQ(std::multiset<std::string>(std::istream_iterator<std::string>(text), {}),
              (std::multiset<std::string>{"3:-3", "10:-10", "17:-17"}));
}

}  // namespace
}  // namespace yoke::compiler
