#include "bench/compare/comparison.hpp"

#include <algorithm>
#include <span>

namespace yoke::bench {
namespace {

std::optional<Timing> combined_timing(const std::vector<Results>& rounds, size_t index, Mode mode) {
    std::vector<double> medians_ms;
    std::vector<double> extremes_ms;
    for (const Results& round : rounds) {
        const std::optional<Timing>& timing = round.workloads.at(index).timings[mode];
        if (!timing) return std::nullopt;
        medians_ms.push_back(timing->median_ms);
        extremes_ms.insert(extremes_ms.end(), {timing->min_ms, timing->max_ms});
    }
    Timing combined = timing_of(std::move(extremes_ms));
    combined.median_ms = timing_of(std::move(medians_ms)).median_ms;
    return combined;
}

void keep_better(Measurement& best, const Measurement& other) {
    if (!other.error.empty()) return;
    if (!best.error.empty()) best = other;
    best.peak_resident_bytes = std::min(best.peak_resident_bytes, other.peak_resident_bytes);
    for (const Mode mode : all_modes) {
        if (speed_up(other, best, mode) > 1.0) best.timings[mode] = other.timings[mode];
    }
}

}  // namespace

Results combine_rounds(const std::vector<Results>& rounds) {
    Results combined = rounds.at(0);
    for (size_t index = 0; index < combined.workloads.size(); ++index) {
        Measurement& all = combined.workloads[index];
        for (const Mode mode : all_modes) all.timings[mode] = combined_timing(rounds, index, mode);
        for (const Results& round : rounds) {
            const Measurement& one = round.workloads.at(index);
            all.peak_resident_bytes = std::max(all.peak_resident_bytes, one.peak_resident_bytes);
            if (all.error.empty()) all.error = one.error;
        }
    }
    return combined;
}

Results best_of(const std::vector<Results>& peers) {
    Results best = peers.at(0);
    for (const Results& peer : peers) {
        for (size_t index = 0; index < best.workloads.size(); ++index) {
            keep_better(best.workloads[index], peer.workloads.at(index));
        }
    }
    return best;
}

Results summed(const std::vector<Results>& peers) {
    Results sum = peers.at(0);
    for (const Results& peer : std::span(peers).subspan(1)) {
        for (size_t index = 0; index < sum.workloads.size(); ++index) {
            Measurement& all = sum.workloads[index];
            for (const Mode mode : all_modes) {
                const auto ratio = speed_up(peer.workloads.at(index), all, mode);
                if (ratio) all.timings[mode]->median_ms /= 1 + *ratio;
            }
            if (all.error.empty()) all.error = peer.workloads.at(index).error;
        }
    }
    return sum;
}

std::optional<double> speed_up(const Measurement& yoke, const Measurement& peer, Mode mode) {
    if (!yoke.error.empty() || !peer.error.empty()) return std::nullopt;
    if (!yoke.timings[mode] || !peer.timings[mode]) return std::nullopt;
    return peer.timings[mode]->median_ms / yoke.timings[mode]->median_ms;
}

bool is_transfer_bound(const Measurement& peer) {
    return peer.transfer_bytes >= 64'000'000 && peer.copy_share() >= 0.8;
}

}  // namespace yoke::bench
