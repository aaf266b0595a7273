#include "bench/compare/report.hpp"

#include <algorithm>
#include <cmath>

#include "toolkit/table.hpp"

namespace yoke::bench {
namespace {

/// What Yoke is compared with: a peer, or the best of several.
struct Baseline {
    std::string title;
    Results results;
};

/// A number about one workload.
struct Figure {
    double value;
    std::string workload;
};

using Figures = std::vector<Figure>;
using Filter = bool (*)(const Measurement& peer);

bool is_any(const Measurement&) {
    return true;
}

bool is_not_tiny(const Measurement& peer) {
    return !peer.tiny_launches;
}

bool is_other(const Measurement& peer) {
    return !peer.tiny_launches && !is_transfer_bound(peer);
}

std::string geometric_mean(const Figures& figures) {
    if (figures.empty()) return "-";
    double logarithms = 0;
    for (const Figure& figure : figures) logarithms += std::log(figure.value);
    return format_number(std::exp(logarithms / figures.size())) + " of " +
           std::to_string(figures.size());
}

std::string worst(const Figures& figures) {
    if (figures.empty()) return "-";
    const Figure lowest = std::ranges::min(figures, {}, &Figure::value);
    return format_number(lowest.value) + " " + lowest.workload;
}

std::string describe(const std::string& title, const Results& results) {
    return title + ": " + results.device + " (" + results.platform + ")\n";
}

class Report {
public:
    Report(const Contender& yoke, const std::vector<Contender>& peers, std::vector<Mode> modes,
           bool are_members)
        : yoke_(combine_rounds(yoke.rounds)), modes_(std::move(modes)) {
        devices_ = describe(yoke.label, yoke_);
        std::vector<Results> combined;
        for (const Contender& peer : peers) {
            const std::string title = "P" + std::to_string(combined.size() + 1);
            baselines_.push_back({title, combined.emplace_back(combine_rounds(peer.rounds))});
            devices_ += describe(title + ", " + peer.label, combined.back());
        }
        if (are_members) baselines_.push_back({"sum", summed(combined)});
        if (peers.size() > 1) baselines_.push_back({"best", best_of(combined)});
    }

    std::string text() const {
        std::string legend = "Size " + yoke_.size + ". Times in ms. xP is P's time over Yoke's.";
        if (has_round_trips()) legend += " * is transfer-bound on " + baselines_.back().title + ".";
        std::vector<Row> rows = headings();
        for (size_t index = 0; index < yoke_.workloads.size(); ++index) rows.push_back(row(index));
        return devices_ + legend + "\n\n" + format_table(rows) + "\n" + format_table(summary());
    }

private:
    bool has_round_trips() const { return modes_.size() > 1; }
    /// With several peers there is no room for their times.
    bool shows_peer_times() const { return baselines_.size() == 1; }

    std::vector<Row> headings() const {
        constexpr std::array short_titles{"kernels", "blocking", "non-block"};
        Row above{""};
        Row below{"workload"};
        for (const Mode mode : modes_) {
            above.insert(above.end(), {"|", short_titles[mode]});
            below.insert(below.end(), {"|", "Yoke"});
            if (shows_peer_times()) below.push_back(baselines_.front().title);
            for (const Baseline& baseline : baselines_) below.push_back("x" + baseline.title);
            above.resize(below.size());
        }
        if (has_round_trips()) below.insert(below.end(), {"|", "copy"});
        return {above, below};
    }

    Row row(size_t index) const {
        const Measurement& yoke = yoke_.workloads[index];
        const Measurement& best = baselines_.back().results.workloads.at(index);
        Row cells{yoke.name + (is_transfer_bound(best) ? " *" : "")};
        for (const Mode mode : modes_) {
            cells.insert(cells.end(), {"|", time_cell(yoke, mode)});
            if (shows_peer_times()) cells.push_back(time_cell(best, mode));
            for (const Baseline& baseline : baselines_) {
                const auto ratio = speed_up(yoke, baseline.results.workloads.at(index), mode);
                cells.push_back(ratio ? format_number(*ratio) : "-");
            }
        }
        if (const auto share = best.copy_share()) {
            cells.insert(cells.end(), {"|", format_percent(*share)});
        }
        return cells;
    }

    static std::string time_cell(const Measurement& measurement, Mode mode) {
        if (!measurement.error.empty() || !measurement.timings[mode]) return "FAILED";
        return format_number(measurement.timings[mode]->median_ms);
    }

    std::vector<Row> summary() const {
        std::vector<Row> rows{{"Against"}};
        for (const Baseline& baseline : baselines_) {
            rows[0].insert(rows[0].end(), {"|", baseline.title});
        }
        const auto add = [&](const std::string& title, const auto& cell) {
            Row& cells = rows.emplace_back(Row{title});
            for (const Baseline& peer : baselines_) cells.insert(cells.end(), {"|", cell(peer)});
        };
        const auto add_ratios = [&](const char* title, auto sum_up, Filter filter,
                                    const std::vector<Mode>& modes) {
            add(title, [&](const Baseline& peer) { return sum_up(ratios(peer, filter, modes)); });
        };
        if (has_round_trips()) {
            add_ratios("Transfer-bound, blocking, geomean", geometric_mean, is_transfer_bound,
                       {blocking});
            add_ratios("Transfer-bound, non-blocking, geomean", geometric_mean, is_transfer_bound,
                       {non_blocking});
            add_ratios("Other round trips but tiny, worst", worst, is_other,
                       {blocking, non_blocking});
        }
        add_ratios("Kernels only, geomean", geometric_mean, is_any, {kernels_only});
        add_ratios("Kernels only but tiny, worst", worst, is_not_tiny, {kernels_only});
        for (size_t index = 0; index < yoke_.workloads.size(); ++index) {
            if (!yoke_.workloads[index].tiny_launches) continue;
            add(yoke_.workloads[index].name + ", Yoke's time over P's",
                [&](const Baseline& peer) { return time_ratio(peer, index); });
        }
        add("Extra MB beyond buffers, largest",
            [&](const Baseline& peer) { return largest_extra_memory(peer); });
        return rows;
    }

    Figures ratios(const Baseline& baseline, Filter filter, const std::vector<Mode>& modes) const {
        Figures figures;
        for (size_t index = 0; index < yoke_.workloads.size(); ++index) {
            const Measurement& peer = baseline.results.workloads.at(index);
            for (const Mode mode : modes) {
                const auto ratio = speed_up(yoke_.workloads[index], peer, mode);
                if (ratio && filter(peer)) figures.push_back({*ratio, peer.name});
            }
        }
        return figures;
    }

    std::string time_ratio(const Baseline& baseline, size_t index) const {
        const auto ratio =
            speed_up(yoke_.workloads[index], baseline.results.workloads.at(index), kernels_only);
        return ratio ? format_number(1 / *ratio) : "-";
    }

    std::string largest_extra_memory(const Baseline& baseline) const {
        Figures figures;
        for (size_t index = 0; index < yoke_.workloads.size(); ++index) {
            const Measurement& yoke = yoke_.workloads[index];
            const Measurement& peer = baseline.results.workloads.at(index);
            if (!yoke.error.empty() || !peer.error.empty()) continue;
            const double allowed_bytes = peer.peak_resident_bytes + yoke.buffer_bytes;
            figures.push_back({yoke.peak_resident_bytes - allowed_bytes, yoke.name});
        }
        if (figures.empty()) return "-";
        const Figure largest = std::ranges::max(figures, {}, &Figure::value);
        return format_megabytes(largest.value) + " " + largest.workload;
    }

    Results yoke_;
    std::vector<Mode> modes_;
    std::vector<Baseline> baselines_;
    std::string devices_;
};

}  // namespace

std::string format_report(const Contender& yoke, const std::vector<Contender>& peers,
                          const std::vector<Mode>& modes, bool are_members) {
    return Report(yoke, peers, modes, are_members).text();
}

}  // namespace yoke::bench
