#include <gtest/gtest.h>

#include <climits>
#include <cmath>

#include "tests/builtins/engine.hpp"

namespace yoke::compiler {
namespace {

constexpr std::size_t sample_count = 4000;

bool is_odd(Number whole) {
    return fabsl(fmodl(whole, 2)) == 1;
}

Number whole_part(Number value) {
    return std::isnan(value) ? 0 : std::clamp<Number>(truncl(value), INT_MIN, INT_MAX) + 0;
}

Number sinpi(Number x) {
    const Number nearest = rintl(x), sine = sinl((x - nearest) * M_PIl);
    if (sine == 0) return copysignl(0, x);
    return is_odd(nearest) ? -sine : sine;
}

Number cospi(Number x) {
    return sinpi(0.5 - fabsl(remainderl(x, 2)));
}

Number powr(Number x, Number y) {
    return x < 0 || std::isnan(y * logl(x)) ? NAN : powl(fabsl(x), y);
}

Number rootn(Number x, Number n) {
    if (n == 0 || (x < 0 && !is_odd(n))) return NAN;
    return copysignl(powl(fabsl(x), 1 / n), is_odd(n) ? x : 1);
}

Number fraction(const ScalarType& type, Number x) {
    if (x == 0 || std::isinf(x)) return copysignl(0, x);
    return std::min(x - floorl(x), 1 - type.spacing(0.5));
}

Number next_after(const ScalarType& type, Number x, Number y) {
    if (std::isnan(x) || std::isnan(y)) return NAN;
    return x == y ? y : type.rounded(nextafterl(x, y), x < y ? ceill : floorl);
}

Number low_quotient_bits(Number x, Number y) {
    const Number rest = fmodl(fabsl(x), 128 * fabsl(y));
    const Number quotient = fmodl(rintl((rest - remainderl(rest, fabsl(y))) / fabsl(y)), 128);
    return whole_part(std::signbit(x) == std::signbit(y) ? quotient : -quotient);
}

Number fused(const ScalarType& type, Number x, Number y, Number z) {
    if (type.bits == 64) return std::fma(double(x), double(y), double(z));
    return type.bits == 32 ? std::fma(float(x), float(y), float(z)) : x * y + z;
}

Number exponent_after_frexp(Number x) {
    return std::isfinite(x) && x != 0 ? ilogbl(x) + 1 : 0;
}

/// The bounds are OpenCL's for single and double precision. It sets none for lgamma. Half is held
/// to one unit.
std::vector<Case> approximate_cases(const ScalarType& type) {
    std::vector<Case> cases{
        {"acos(x)", type, OF(acosl(x)), 4},
        {"acosh(x)", type, OF(acoshl(x)), 4},
        {"acospi(x)", type, OF(acosl(x) / M_PIl), 5},
        {"asin(x)", type, OF(asinl(x)), 4},
        {"asinh(x)", type, OF(asinhl(x)), 4},
        {"asinpi(x)", type, OF(asinl(x) / M_PIl), 5},
        {"atan(x)", type, OF(atanl(x)), 5},
        {"atan2(x, y)", type, OF(atan2l(x, y)), 6},
        {"atan2pi(x, y)", type, OF(atan2l(x, y) / M_PIl), 6},
        {"atanh(x)", type, OF(atanhl(x)), 5},
        {"atanpi(x)", type, OF(atanl(x) / M_PIl), 5},
        {"cbrt(x)", type, OF(cbrtl(x)), 2},
        {"cos(x)", type, OF(cosl(x)), 4},
        {"cosh(x)", type, OF(coshl(x)), 4},
        {"cospi(x)", type, OF(cospi(x)), 4},
        {"degrees(x)", type, OF(x * 180 / M_PIl), 2},
        {"erf(x)", type, OF(erfl(x)), 16},
        {"erfc(x)", type, OF(erfcl(x)), 16},
        {"exp(x)", type, OF(expl(x)), 3},
        {"exp2(x)", type, OF(exp2l(x)), 3},
        {"exp10(x)", type, OF(exp10l(x)), 3},
        {"expm1(x)", type, OF(expm1l(x)), 3},
        {"hypot(x, y)", type, OF(hypotl(x, y)), 4},
        {"lgamma(x)", type, OF(lgammal(x)), 16, OF(x > 3 && x < type.greatest() / 1000)},
        {"log(x)", type, OF(logl(x)), 3},
        {"log2(x)", type, OF(log2l(x)), 3},
        {"log10(x)", type, OF(log10l(x)), 3},
        {"log1p(x)", type, OF(log1pl(x)), 2},
        {"pow(x, y)", type, OF(powl(x, y)), 16},
        {"pown(x, to_int(y))", type, OF(powl(x, whole_part(y))), 16},
        {"powr(x, y)", type, OF(powr(x, y)), 16},
        {"radians(x)", type, OF(x * M_PIl / 180), 2},
        {"rootn(x, to_int(y))", type, OF(rootn(x, whole_part(y))), 16},
        {"rsqrt(x)", type, OF(1 / sqrtl(x)), 2},
        {"sin(x)", type, OF(sinl(x)), 4},
        {"sincos(x, &t)", type, OF(sinl(x)), 4},
        {"sincos(x, &t), t", type, OF(cosl(x)), 4},
        {"sinh(x)", type, OF(sinhl(x)), 4},
        {"sinpi(x)", type, OF(sinpi(x)), 4},
        {"sqrt(x)", type, OF(sqrtl(x)), 0.501},
        {"tan(x)", type, OF(tanl(x)), 5},
        {"tanh(x)", type, OF(tanhl(x)), 5},
        {"tanpi(x)", type, OF(sinpi(x) / cospi(x)), 6},
        {"tgamma(x)", type, OF(tgammal(x)), 16},
    };
    if (type.bits == 16) {
        for (Case& each : cases) each.ulps = 1;
    }
    return cases;
}

std::vector<Case> exact_cases(const ScalarType& type) {
    const auto not_two_zeros = OF(x != 0 || y != 0);
    return {
        {"ceil(x)", type, OF(ceill(x))},
        {"floor(x)", type, OF(floorl(x))},
        {"trunc(x)", type, OF(truncl(x))},
        {"rint(x)", type, OF(rintl(x))},
        {"round(x)", type, OF(roundl(x))},
        {"fabs(x)", type, OF(fabsl(x))},
        {"copysign(x, y)", type, OF(copysignl(x, y)), 0, OF(!std::isnan(y))},
        {"fdim(x, y)", type, OF(type.bits == 64 ? std::fdim(double(x), double(y)) : fdiml(x, y))},
        {"fma(x, y, z)", type, OF(fused(type, x, y, z))},
        {"fmax(x, y)", type, OF(fmaxl(x, y)), 0, not_two_zeros},
        {"fmin(x, y)", type, OF(fminl(x, y)), 0, not_two_zeros},
        {"maxmag(x, y)", type, OF(fmaxmagl(x, y)), 0, not_two_zeros},
        {"minmag(x, y)", type, OF(fminmagl(x, y)), 0, not_two_zeros},
        {"clamp(x, (S)1, (S)2.5)", type, OF(fminl(fmaxl(x, 1), 2.5))},
        {"sign(x)", type, OF(std::isnan(x) ? 0 : copysignl(x != 0, x))},
        {"step(x, y)", type, OF(!(y < x))},
        {"fmod(x, y)", type, OF(fmodl(x, y))},
        {"remainder(x, y)", type, OF(remainderl(x, y))},
        {"remquo(x, y, &n), n", int_type, OF(low_quotient_bits(x, y))},
        {"fract(x, &t)", type, OF(fraction(type, x))},
        {"fract(x, &t), t", type, OF(floorl(x))},
        {"modf(x, &t)", type, OF(copysignl(std::isinf(x) ? 0 : x - truncl(x), x))},
        {"modf(x, &t), t", type, OF(truncl(x))},
        {"frexp(x, &n)", type, OF(ldexpl(x, -exponent_after_frexp(x)))},
        {"frexp(x, &n), n", int_type, OF(exponent_after_frexp(x))},
        {"lgamma_r(x, &n), n", int_type,
         OF(x <= 0 && x == truncl(x)     ? 0
            : x < 0 && is_odd(floorl(x)) ? -1
                                         : 1)},
        {"ilogb(x)", int_type,
         OF(std::isnan(x) ? INT_MAX
            : x == 0      ? INT_MIN
                          : ilogbl(x))},
        {"logb(x)", type, OF(logbl(x))},
        {"ldexp(x, to_int(y))", type, OF(ldexpl(x, whole_part(y)))},
        {"ldexp(x, -1030)", type, OF(ldexpl(x, -1030))},
        {"nextafter(x, y)", type, OF(next_after(type, x, y))},
    };
}

std::vector<Case> all_cases(const ScalarType& type) {
    std::vector<Case> cases = approximate_cases(type);
    for (const Case& each : exact_cases(type)) cases.push_back(each);
    return cases;
}

class RealType : public testing::TestWithParam<ScalarType> {};

TEST_P(RealType, MathsIsWithinItsBoundsOnEveryInstructionSet) {
    const ScalarType type = GetParam();
    for (const std::string& set : instruction_sets()) {
        check_cases(type, 1, all_cases(type), operands_of(type, sample_count),
                    {.specialisation = {.instruction_set = set}});
    }
}

TEST_P(RealType, TestsGiveOneInScalarsAndAllOnesInVectors) {
    const ScalarType type = GetParam();
    for (const unsigned lanes : {1, 4}) {
        const Number yes = lanes == 1 ? 1 : -1;
        std::vector<Case> cases{
            {"isequal(x, y)", int_type, OF(yes * (x == y))},
            {"isnotequal(x, y)", int_type, OF(yes * (x != y))},
            {"isgreater(x, y)", int_type, OF(yes * (x > y))},
            {"isgreaterequal(x, y)", int_type, OF(yes * (x >= y))},
            {"isless(x, y)", int_type, OF(yes * (x < y))},
            {"islessequal(x, y)", int_type, OF(yes * (x <= y))},
            {"islessgreater(x, y)", int_type, OF(yes * std::islessgreater(x, y))},
            {"isordered(x, y)", int_type, OF(yes * !std::isunordered(x, y))},
            {"isunordered(x, y)", int_type, OF(yes * std::isunordered(x, y))},
            {"isfinite(x)", int_type, OF(yes * std::isfinite(x))},
            {"isinf(x)", int_type, OF(yes * std::isinf(x))},
            {"isnan(x)", int_type, OF(yes * std::isnan(x))},
            {"isnormal(x)", int_type,
             OF(yes * (std::isfinite(x) && fabsl(x) * type.spacing(1) >= type.spacing(0)))},
            {"signbit(x)", int_type, OF(yes * std::signbit(x)), 0, OF(!std::isnan(x))},
        };
        for (Case& each : cases) each.expression = "N(convert_int)(" + each.expression + ")";
        check_cases(type, lanes, cases, operands_of(type, 0));
    }
}

INSTANTIATE_TEST_SUITE_P(Maths, RealType, testing::ValuesIn(real_types),
                         testing::PrintToStringParamName());

TEST(Maths, ResultsAreTheSameAtEveryWidth) {
    // Large arguments take another path through SLEEF, which must not touch their neighbours.
    const std::vector<Case> cases{
        {"sin(x)", float_type, OF(sinl(x)), 4, OF(std::isfinite(x))},
        {"exp(x)", float_type, OF(expl(x)), 3, OF(std::isfinite(x))},
        {"rsqrt(x)", float_type, OF(1 / sqrtl(x)), 2, OF(x > 0)},
    };
    std::vector<Operands> operands;
    for (const Number x : float_type.samples(sample_count)) {
        if (std::isfinite(x)) operands.push_back({fabsl(x), 0, 0});
    }
    const auto vectorised = check_cases(float_type, 1, cases, operands);
    EXPECT_TRUE(vectorised ==
                check_cases(float_type, 1, cases, operands,
                            {.specialisation = {.disabled_passes = optional_passes()}}));
    EXPECT_TRUE(vectorised == check_cases(float_type, 3, cases, operands));
}

TEST(Maths, WholePowersAreExact) {
    std::vector<Operands> operands;
    for (int base = -40; base <= 40; ++base) {
        for (int power = 0; power < 25 && fabsl(powl(base, power)) < 0x1p24; ++power) {
            operands.push_back({Number(base), Number(power), 0});
        }
    }
    const Case cases[] = {{"pow(x, y)", float_type, OF(powl(x, y))},
                          {"pown(x, (int)y)", float_type, OF(powl(x, y))}};
    check_cases(float_type, 1, cases, operands);
}

TEST(Maths, TheFirstPowerOfTheGreatestNumberIsFinite) {
    for (const ScalarType& type : {float_type, double_type}) {
        const Case cases[] = {{"pow(x, y) / 2", type, OF(x / 2), 2},
                              {"pown(x, (int)y) / 2", type, OF(x / 2), 2},
                              {"rootn(x, (int)y) / 2", type, OF(x / 2), 2}};
        check_cases(type, 1, cases, {{type.greatest(), 1, 0}, {type.least(), 1, 0}});
    }
}

TEST(Maths, LogarithmsOfWholePowersAreExact) {
    std::vector<Operands> operands;
    for (int power = 0; power <= 10; ++power) {
        operands.push_back({Number(power), ldexpl(1, power), exp10l(power)});
    }
    const Case cases[] = {{"log2(y)", float_type, OF(x)}, {"log10(z)", float_type, OF(x)}};
    check_cases(float_type, 1, cases, operands);
}

TEST(Maths, SubnormalsAreFlushedOnlyOnRequest) {
    const auto results = [](const char* options) {
        std::vector<float> a{0x1p-140, 0x1p-100, 0x1p-40};
        run_kernel("kernel void k(global float* a) { a[0] /= a[2]; a[1] *= a[2]; }", {a.data()},
                   {.options = options});
        return a;
    };
    EXPECT_EQ(results("-cl-denorms-are-zero"), (std::vector<float>{0, 0, 0x1p-40}));
    EXPECT_EQ(results(""), (std::vector<float>{0x1p-100, 0x1p-140, 0x1p-40}));
}

TEST(Maths, RelaxedOptionsSelectTheNativeForms) {
    const Case cases[] = {
        {"as_int(sin(x)) ^ as_int(native_sin(x))", int_type, OF(0), 0, OF(std::isfinite(x))}};
    for (const char* options : {"-cl-fast-relaxed-math", "-cl-unsafe-math-optimizations"}) {
        check_cases(float_type, 1, cases, operands_of(float_type, 100), {.options = options});
    }
}

TEST(Maths, QuickFormsAreCloseOnOrdinaryArguments) {
    const auto ordinary = OF(fabsl(x) < 1000 && fabsl(x) > 1e-9);
    const auto modest = OF(x > 0.01 && x < 100 && fabsl(y) < 4);
    // Adding 2 turns the bound into one on absolute error.
    const Case cases[] = {
        {"native_sin(x) + 2", float_type, OF(sinl(x) + 2), 2, ordinary},
        {"native_cos(x) + 2", float_type, OF(cosl(x) + 2), 2, ordinary},
        {"native_tan(x)", float_type, OF(tanl(x)), 8, OF(fabsl(x) < 1.5 && x != 0)},
        {"native_powr(x, y)", float_type, OF(powl(x, y)), 64, modest},
        {"native_exp(x)", float_type, OF(expl(x)), 3},
        {"native_rsqrt(x)", float_type, OF(1 / sqrtl(x)), 2},
        {"native_divide(x, y)", float_type, OF(x / y), 1},
        {"half_recip(x)", float_type, OF(1 / x), 1},
        {"half_sin(x)", float_type, OF(sinl(x)), 4},
    };
    check_cases(float_type, 1, cases, operands_of(float_type, sample_count));
    const Case relaxed[] = {{"cos(x) + 2", float_type, OF(cosl(x) + 2), 2, ordinary},
                            {"exp(x)", float_type, OF(expl(x)), 4, modest},
                            {"log(x)", float_type, OF(logl(x)), 4, modest}};
    check_cases(float_type, 1, relaxed, operands_of(float_type, sample_count),
                {.options = "-cl-fast-relaxed-math"});
}

}  // namespace
}  // namespace yoke::compiler
