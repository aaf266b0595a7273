#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "tests/builtins/engine.hpp"

namespace yoke::compiler {
namespace {

struct Rounding {
    const char* suffix;
    Number (*round)(Number);
};

constexpr Rounding roundings[] = {
    {"_rte", rintl}, {"_rtz", truncl}, {"_rtp", ceill}, {"_rtn", floorl}};

/// A type's own edges, and its values on either side of each integer type's limits.
std::vector<Operands> conversion_operands(const ScalarType& from) {
    std::vector<Number> values = from.samples(1000);
    for (const Number edge : from.edges()) values.push_back(edge);
    for (int power = 7; power <= 64; ++power) {
        for (const Number offset : {-17.0, -1.5, -1.0, -0.5, 0.0, 0.5, 1.0}) {
            const Number size = ldexpl(1, power) + offset;
            for (const Number value : {size, -size}) {
                values.push_back(from.is_real()
                                     ? from.rounded(value, truncl)
                                     : std::clamp(truncl(value), from.least(), from.greatest()));
            }
        }
    }
    std::vector<Operands> operands;
    operands.reserve(values.size());
    for (const Number value : values) operands.push_back({value, 0, 0});
    return operands;
}

Case saturating(const std::string& function, const ScalarType& to, Number (*round)(Number)) {
    return {function + "(x)", to,
            OF(std::isnan(x) ? 0 : std::clamp(round(x), to.least(), to.greatest()))};
}

std::vector<Case> conversions_from(const ScalarType& from, const std::string& lanes) {
    std::vector<Case> cases;
    for (const ScalarType& to : integer_types) {
        const std::string function = "convert_" + (to.name + lanes);
        cases.push_back(saturating(function + "_sat", to, truncl));
        cases.push_back({function + "(x)", to, OF(to.decode(to.encode(truncl(x)))), 0,
                         OF(!from.is_real() || (x >= to.least() && x <= to.greatest()))});
        if (!from.is_real()) continue;
        for (const auto& [suffix, round] : roundings) {
            cases.push_back(saturating(function + "_sat" + suffix, to, round));
        }
    }
    for (const ScalarType& to : real_types) {
        const std::string function = "convert_" + (to.name + lanes);
        cases.push_back({function + "(x)", to, OF(from.is_real() ? x : x + 0)});
        for (const Rounding& rounding : roundings) {
            cases.push_back({function + rounding.suffix + "(x)", to,
                             OF(to.rounded(from.is_real() ? x : x + 0, rounding.round))});
        }
    }
    return cases;
}

class SourceType : public testing::TestWithParam<ScalarType> {};

TEST_P(SourceType, RoundsAndSaturatesToEveryType) {
    check_cases(GetParam(), 1, conversions_from(GetParam(), ""), conversion_operands(GetParam()));
}

INSTANTIATE_TEST_SUITE_P(Integers, SourceType, testing::ValuesIn(integer_types),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Reals, SourceType, testing::ValuesIn(real_types),
                         testing::PrintToStringParamName());

TEST(Conversions, WorkOnVectors) {
    for (const ScalarType& from : {int_type, float_type}) {
        check_cases(from, 2, conversions_from(from, "2"), conversion_operands(from));
    }
}

TEST(Conversions, ACastOutOfRangeLeavesItsNeighboursAlone) {
    constexpr unsigned count = 64;
    for (const std::string& set : instruction_sets()) {
        std::vector<float> wild(count, -5), tame(count, 7);
        std::vector<std::uint8_t> bytes(4 * count);
        std::vector<std::uint16_t> words(2 * count);
        run_kernel(R"(kernel void k(global float* wild, global float* tame, global uchar4* bytes,
                                    global ushort2* words) {
                          float x = wild[get_global_id(0)], y = tame[get_global_id(0)];
                          bytes[get_global_id(0)] = (uchar4)((uchar)x, (uchar)y, (uchar)x, (uchar)y);
                          words[get_global_id(0)] = (ushort2)((ushort)x, (ushort)y);
                      })",
                   {wild.data(), tame.data(), bytes.data(), words.data()},
                   {.specialisation = {.local_size = {count, 1, 1}, .instruction_set = set}});
        EXPECT_EQ(std::ranges::count(bytes, 7), 2 * count) << set;
        EXPECT_EQ(std::ranges::count(words, 7), count) << set;
    }
}

TEST(Conversions, HalfStoresRoundOnce) {
    for (const ScalarType& from : {float_type, double_type}) {
        std::vector<Case> cases;
        for (const Rounding& rounding : roundings) {
            cases.push_back({std::string("vstore_half") + rounding.suffix +
                                 "(x, 1, (half*)&n), vload_half(1, (half*)&n)",
                             float_type, OF(half_type.rounded(x, rounding.round))});
        }
        std::vector<Operands> operands = conversion_operands(from);
        // In double precision, this is a tie only if it is first rounded to single.
        operands.push_back({from.rounded(1 + 0x1p-11 + 0x1p-40, rintl), 0, 0});
        check_cases(from, 1, cases, operands);
    }
}

}  // namespace
}  // namespace yoke::compiler
