#include "cli/compare/results.hpp"

#include <fmt/format.h>

#include <limits>

#include "cli/printable.hpp"
#include "cli/quantities.hpp"
#include "toolkit/table.hpp"
#include "toolkit/timing.hpp"

namespace yoke::cli {
namespace {

constexpr int csv_version = 1;

double spread_of(const Timing& timing) {
    return (timing.max_ms - timing.min_ms) / timing.median_ms;
}

/// A policy that failed is not the best, however quick it was until then.
double best_median_ms(const std::vector<PolicyResult>& results) {
    double best = std::numeric_limits<double>::infinity();
    for (const PolicyResult& result : results) {
        if (result.times_ms.empty() || !result.failure.empty()) continue;
        best = std::min(best, timing_of(result.times_ms).median_ms);
    }
    return best;
}

Row table_row(const PolicyResult& result, double best_ms) {
    Row row{printable(result.policy), std::to_string(result.times_ms.size())};
    if (!result.times_ms.empty()) {
        const Timing timing = timing_of(result.times_ms);
        row.push_back(format_duration(timing.median_ms / 1e3));
        row.push_back(result.failure.empty() ? format_number(timing.median_ms / best_ms) : "-");
        if (result.times_ms.size() > 1) row.push_back(format_percent(spread_of(timing)));
    }
    row.resize(5, "-");
    if (const auto& counts = result.counts) {
        row.insert(row.end(), {format_percent(counts->balance), format_bytes(counts->bytes_moved),
                               fmt::format("{} of {}", counts->split_launches, counts->launches)});
    }
    row.resize(8, "-");
    if (!result.failure.empty()) row.emplace_back("FAILED");
    return row;
}

std::string csv_text(const std::string& text) {
    std::string cell = printable(text);
    // Spreadsheets take these for the start of a formula, even within quotes.
    if (cell.find_first_of("=+-@") == 0) cell.insert(0, "'");
    if (cell.find_first_of(",;\"") == cell.npos) return cell;
    std::string quoted = "\"";
    for (const char letter : cell) quoted.append(letter == '"' ? 2 : 1, letter);
    return quoted + '"';
}

Row csv_row(const PolicyResult& result) {
    Row row{csv_text(result.policy), std::to_string(result.times_ms.size())};
    if (!result.times_ms.empty()) {
        const Timing timing = timing_of(result.times_ms);
        for (const double time : {timing.median_ms, timing.min_ms, timing.max_ms}) {
            row.push_back(fmt::format("{:.3f}", time));
        }
        row.push_back(fmt::format("{:.4f}", spread_of(timing)));
    }
    row.resize(6);
    if (const auto& counts = result.counts) {
        row.push_back(fmt::format("{:.4f}", counts->balance));
        for (const auto count : {counts->bytes_moved, counts->launches, counts->split_launches}) {
            row.push_back(std::to_string(count));
        }
    }
    row.resize(10);
    row.insert(row.end(), {fmt::format("{:.3f}", fmt::join(result.times_ms, " ")),
                           csv_text(result.failure), std::to_string(csv_version)});
    return row;
}

}  // namespace

std::string results_as_table(const std::vector<PolicyResult>& results) {
    std::vector<Row> rows{{"policy", " runs", "   median", " ×best", " spread", " balance",
                           "    moved", "      split"}};
    const double best_ms = best_median_ms(results);
    for (const PolicyResult& result : results) rows.push_back(table_row(result, best_ms));
    return format_table(rows);
}

std::string results_as_csv(const std::vector<PolicyResult>& results) {
    std::string text =
        "policy,runs,median_ms,min_ms,max_ms,spread,balance,bytes_moved,launches,split_launches,"
        "times_ms,failure,version\n";
    for (const PolicyResult& result : results) {
        text += fmt::format("{}\n", fmt::join(csv_row(result), ","));
    }
    return text;
}

}  // namespace yoke::cli
