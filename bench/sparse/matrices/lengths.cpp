#include "bench/sparse/matrices/lengths.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "bench/harness/parallel.hpp"
#include "bench/sparse/matrices/pattern.hpp"

namespace yoke::bench::spmv {
namespace {

int32_t length_of(const Lengths& lengths, double scaled_weight) {
    if (scaled_weight == 0) return 0;
    return static_cast<int32_t>(
        std::clamp<double>(scaled_weight + 0.5, lengths.least, lengths.most));
}

/// Clamping, rounding and a heavy tail all move the mean, so the scale is fitted to the draws.
double fit_scale(const Lengths& lengths, const std::vector<float>& weights) {
    const double wanted = lengths.mean * static_cast<double>(weights.size());
    double low = lengths.mean / 32;
    double high = lengths.mean * 32;
    for (int step = 0; step < 13; ++step) {
        const double scale = std::sqrt(low * high);
        std::atomic<int64_t> total = 0;
        parallel_slices(weights.size(), 1 << 18, [&](size_t begin, size_t end) {
            int64_t sum = 0;
            for (size_t i = begin; i < end; ++i) sum += length_of(lengths, scale * weights[i]);
            total += sum;
        });
        (static_cast<double>(total) < wanted ? low : high) = scale;
    }
    return std::sqrt(low * high);
}

}  // namespace

std::vector<int32_t> draw_lengths(const Lengths& lengths, int32_t count, uint64_t seed) {
    std::vector<float> weights(count);
    parallel_for(count, [&](size_t i) {
        Draws draws(seed, i / lengths.run);
        const double rank = draws.real();
        const bool is_empty = draws.real() < lengths.empty_share;
        weights[i] = is_empty ? 0 : static_cast<float>(std::pow(rank / (1 - rank), lengths.spread));
    });
    Draws draws(seed, count);
    for (int planted = 0; planted < 4; ++planted) weights[draws.within(0, count)] = INFINITY;

    const double scale = fit_scale(lengths, weights);
    std::vector<int32_t> result(count);
    parallel_for(count, [&](size_t i) { result[i] = length_of(lengths, scale * weights[i]); });
    return result;
}

}  // namespace yoke::bench::spmv
