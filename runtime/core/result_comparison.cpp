#include "runtime/core/result_comparison.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

namespace yoke::runtime {
namespace {

using compiler::StoredType;

struct Format {
    std::size_t size_bytes;
    double epsilon;
    double least_normal;  ///< Members may flush anything smaller to zero.
};

template <class Real>
constexpr Format format_of{sizeof(Real), std::numeric_limits<Real>::epsilon(),
                           std::numeric_limits<Real>::min()};

Format format_for(StoredType type) {
    switch (type) {
        case StoredType::half: return {2, 0x1p-10, 0x1p-14};
        case StoredType::single_precision: return format_of<float>;
        case StoredType::double_precision: return format_of<double>;
        default: return {1, 0, 0};
    }
}

template <class Value>
Value load(const std::byte* from) {
    Value value;
    std::memcpy(&value, from, sizeof value);
    return value;
}

double from_half(std::uint16_t bits) {
    const int exponent = bits >> 10 & 0x1f;
    const int fraction = bits & 0x3ff;
    double size =
        exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 0x400, exponent - 25);
    if (exponent == 0x1f) size = fraction == 0 ? INFINITY : NAN;
    return bits >> 15 ? -size : size;
}

double value_at(Bytes bytes, std::size_t offset, StoredType type) {
    const std::byte* from = bytes.data() + offset;
    switch (type) {
        case StoredType::half: return from_half(load<std::uint16_t>(from));
        case StoredType::single_precision: return load<float>(from);
        case StoredType::double_precision: return load<double>(from);
        default: return load<std::uint8_t>(from);
    }
}

double largest_finite(Bytes bytes, StoredType type) {
    const std::size_t step = format_for(type).size_bytes;
    double largest = 0;
    for (std::size_t at = 0; at + step <= bytes.size(); at += step) {
        const double size = std::abs(value_at(bytes, at, type));
        if (std::isfinite(size)) largest = std::max(largest, size);
    }
    return largest;
}

}  // namespace

std::optional<std::size_t> first_difference(Bytes result, std::span<const Bytes> references,
                                            StoredType type, Tolerance tolerance) {
    constexpr double last_places = 16;  // OpenCL's bound for `pow`.
    const Format format = format_for(type);
    const double slack = tolerance == Tolerance::rounding && type != StoredType::other
                             ? std::sqrt(format.epsilon) * largest_finite(references.front(), type)
                             : format.least_normal;
    const auto is_close = [&](std::size_t at, Bytes reference) {
        if (at + format.size_bytes > result.size())
            return std::ranges::equal(result.subspan(at), reference.subspan(at));
        const double a = value_at(result, at, type);
        const double b = value_at(reference, at, type);
        if (!std::isfinite(a) || !std::isfinite(b))
            return a == b || (std::isnan(a) && std::isnan(b));
        return std::abs(a - b) <= slack + last_places * format.epsilon * std::abs(b);
    };
    for (std::size_t at = 0; at < result.size(); at += format.size_bytes) {
        at = std::mismatch(result.begin() + at, result.end(), references.front().begin() + at)
                 .first -
             result.begin();
        if (at == result.size()) break;
        at -= at % format.size_bytes;
        if (std::ranges::none_of(references,
                                 [&](Bytes reference) { return is_close(at, reference); }))
            return at;
    }
    return std::nullopt;
}

std::string describe_element(Bytes bytes, std::size_t offset, StoredType type) {
    if (type == StoredType::other || offset + format_for(type).size_bytes > bytes.size()) {
        return fmt::format("{:#04x}", std::to_integer<unsigned>(bytes[offset]));
    }
    const double value = value_at(bytes, offset, type);
    return type == StoredType::double_precision ? fmt::format("{}", value)
                                                : fmt::format("{}", static_cast<float>(value));
}

}  // namespace yoke::runtime
