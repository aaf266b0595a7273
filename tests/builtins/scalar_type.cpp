#include "tests/builtins/scalar_type.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace yoke::compiler {
namespace {

int bias(const ScalarType& type) {
    return (1 << (type.bits - type.fraction_bits - 2)) - 1;
}

std::uint64_t sign_bit(const ScalarType& type) {
    return std::uint64_t{1} << (type.bits - 1);
}

std::uint64_t infinity_bits(const ScalarType& type) {
    return (2ULL * bias(type) + 1) << type.fraction_bits;
}

int exponent(const ScalarType& type, Number value) {
    return std::max(ilogbl(value), 1 - bias(type));
}

}  // namespace

Number ScalarType::greatest() const {
    return is_real() ? decode(infinity_bits(*this) - 1) : ldexpl(1, bits - (is_signed ? 1 : 0)) - 1;
}

Number ScalarType::least() const {
    if (is_real()) return -greatest();
    return is_signed ? -greatest() - 1 : 0;
}

Number ScalarType::spacing(Number value) const {
    return ldexpl(1, std::min(exponent(*this, value), bias(*this)) - fraction_bits);
}

Number ScalarType::rounded(Number value, Number (*round)(Number)) const {
    if (!std::isfinite(value)) return value;
    const Number result = round(value / spacing(value)) * spacing(value);
    if (fabsl(result) <= greatest()) return result;
    const bool rounds_outwards = round(copysignl(0.75, value)) != 0;
    return copysignl(rounds_outwards ? INFINITY : greatest(), value);
}

std::uint64_t ScalarType::encode(Number value) const {
    if (!is_real()) return static_cast<std::uint64_t>(static_cast<__int128>(value));
    if (std::isnan(value)) return sign_bit(*this) - 1;
    const std::uint64_t sign = std::signbit(value) ? sign_bit(*this) : 0;
    if (std::isinf(value)) return sign | infinity_bits(*this);
    const std::uint64_t binades = exponent(*this, value) + bias(*this) - 1;
    return sign + (binades << fraction_bits) +
           static_cast<std::uint64_t>(fabsl(value) / spacing(value));
}

Number ScalarType::decode(std::uint64_t word) const {
    const bool has_top_bit = (word & sign_bit(*this)) != 0;
    const std::uint64_t rest = word & (sign_bit(*this) - 1);
    if (!is_real()) return rest + (has_top_bit ? ldexpl(is_signed ? -1 : 1, bits - 1) : 0);
    if (rest > infinity_bits(*this)) return NAN;
    const std::uint64_t binades = std::max<std::uint64_t>(rest >> fraction_bits, 1) - 1;
    const Number size = ldexpl(rest - (binades << fraction_bits),
                               static_cast<int>(binades) + 1 - bias(*this) - fraction_bits);
    return copysignl(rest == infinity_bits(*this) ? INFINITY : size, has_top_bit ? -1 : 1);
}

std::vector<Number> ScalarType::edges() const {
    if (!is_real()) {
        return {0,
                1,
                2,
                3,
                decode(-2),
                decode(-1),
                decode(bits),
                decode(sign_bit(*this) >> 1),
                least(),
                least() + 1,
                greatest() - 1,
                greatest()};
    }
    const Number one_step = spacing(1), overflowing_exponent = logl(greatest());
    std::vector<Number> values{NAN};
    for (const Number size : std::initializer_list<Number>{0,
                                                           spacing(0),
                                                           3 * spacing(0),
                                                           spacing(0) / one_step,
                                                           0.25,
                                                           0.5 - one_step / 4,
                                                           0.5,
                                                           1 - one_step / 2,
                                                           1,
                                                           1 + one_step,
                                                           1.5,
                                                           2,
                                                           2.5,
                                                           3,
                                                           10,
                                                           M_PIl,
                                                           overflowing_exponent,
                                                           overflowing_exponent + 0.5,
                                                           1 / one_step + 1,
                                                           sqrtl(greatest()) * 2,
                                                           greatest() / 3,
                                                           greatest(),
                                                           INFINITY}) {
        values.insert(values.end(), {rounded(size, rintl), -rounded(size, rintl)});
    }
    return values;
}

std::vector<Number> ScalarType::samples(std::size_t count) const {
    std::mt19937_64 random(bits);
    std::vector<Number> values;
    while (values.size() < count) {
        const std::uint64_t word = random(), choice = random();
        if (choice % 4 == 0) {
            values.push_back(decode(word));
        } else if (is_real()) {
            const int scale = static_cast<int>(choice / 4 % 14) - 3 - 63;
            values.push_back(rounded(ldexpl(static_cast<std::int64_t>(word), scale), rintl));
        } else {
            values.push_back(decode(static_cast<std::int64_t>(word) >> (63 - choice / 4 % bits)));
        }
    }
    return values;
}

}  // namespace yoke::compiler
