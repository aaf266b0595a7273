#include <gtest/gtest.h>

#include <bit>
#include <cmath>

#include "tests/builtins/engine.hpp"

namespace yoke::compiler {
namespace {

using Wide = __int128;

std::uint64_t bits_of(const ScalarType& type, Number x) {
    return type.encode(x) & (~std::uint64_t{0} >> (64 - type.bits));
}

Number saturated(const ScalarType& type, Number x) {
    return std::clamp(x, type.least(), type.greatest());
}

std::uint64_t high_half(const ScalarType& type, Number x, Number y) {
    return static_cast<unsigned __int128>(Wide(x)) * Wide(y) >> type.bits;
}

Number rotated(const ScalarType& type, Number x, Number y) {
    const unsigned __int128 shifted = static_cast<unsigned __int128>(bits_of(type, x))
                                      << bits_of(type, y) % type.bits;
    return type.decode(shifted | shifted >> type.bits);
}

std::vector<Case> cases_for(const ScalarType& type, unsigned lanes) {
    const ScalarType unsigned_type = integer_types[2 * std::countr_zero(type.bits / 8U) + 1];
    const auto bits = [=](Number x) { return bits_of(type, x); };
    std::vector<Case> cases{
        {"abs(x)", unsigned_type, OF(fabsl(x))},
        {"abs_diff(x, y)", unsigned_type, OF(fabsl(x - y))},
        {"add_sat(x, y)", type, OF(saturated(type, x + y))},
        {"sub_sat(x, y)", type, OF(saturated(type, x - y))},
        {"mad_sat(x, y, z)", type, OF(saturated(type, fmal(x, y, z)))},
        {"hadd(x, y)", type, OF((Wide(x) + Wide(y)) >> 1)},
        {"rhadd(x, y)", type, OF((Wide(x) + Wide(y) + 1) >> 1)},
        {"min(x, y)", type, OF(std::min(x, y))},
        {"max(x, (S)2)", type, OF(std::max<Number>(x, 2))},
        {"clamp(x, y, z)", type, OF(std::clamp(x, y, z)), 0, OF(y <= z)},
        {"clz(x)", type, OF(type.bits - std::bit_width(bits(x)))},
        {"ctz(x)", type, OF(std::min(std::countr_zero(bits(x)), type.bits))},
        {"popcount(x)", type, OF(std::popcount(bits(x)))},
        {"rotate(x, y)", type, OF(rotated(type, x, y))},
        {"mul_hi(x, y)", type, OF(type.decode(high_half(type, x, y)))},
        {"mad_hi(x, y, z)", type, OF(type.decode(high_half(type, x, y) + bits(z)))},
        {"bitselect(x, y, z)", type, OF(type.decode((bits(x) & ~bits(z)) | (bits(y) & bits(z))))},
        {"select(x, y, z)", type,
         OF((lanes == 1 ? z != 0 : bits(z) >> (type.bits - 1) != 0) ? y : x)},
    };
    if (type.bits == 32) {
        cases.push_back({"mad24(x, y, z)", type, OF(type.decode(type.encode(x * y + z))), 0,
                         OF(fabsl(x) < 0x1p23 && fabsl(y) < 0x1p23)});
    }
    if (type.bits < 64) {
        const ScalarType wider =
            integer_types[2 * std::countr_zero(type.bits / 4U) + !type.is_signed];
        cases.push_back({"upsample(x, abs(y))", wider, OF(ldexpl(x, type.bits) + fabsl(y))});
    }
    return cases;
}

class IntegerType : public testing::TestWithParam<ScalarType> {};

TEST_P(IntegerType, FunctionsAreExact) {
    for (const unsigned lanes : {1, 2}) {
        check_cases(GetParam(), lanes, cases_for(GetParam(), lanes), operands_of(GetParam(), 2000),
                    {.options = "-cl-std=CL3.0"});
    }
}

INSTANTIATE_TEST_SUITE_P(Integers, IntegerType, testing::ValuesIn(integer_types),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace yoke::compiler
