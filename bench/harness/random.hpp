#pragma once

#include <cstddef>
#include <cstdint>

namespace yoke::bench {

/// Draw number `index` of the stream `seed`, by SplitMix64. Any thread can make any draw.
constexpr uint64_t random_bits(uint64_t seed, uint64_t index) {
    uint64_t bits = ((seed << 40) + index + 1) * 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
}

// A generator maps an element's index and its random bits to its value.

/// Generates floats between `low` and `high`.
constexpr auto uniform(float low, float high) {
    return [=](size_t, uint64_t bits) {
        return low + (high - low) * static_cast<float>(bits >> 40) * 0x1p-24F;
    };
}

/// Generates integers in [0, limit).
constexpr auto below(uint32_t limit) {
    return [=](size_t, uint64_t bits) { return static_cast<uint32_t>((bits >> 32) * limit >> 32); };
}

}  // namespace yoke::bench
