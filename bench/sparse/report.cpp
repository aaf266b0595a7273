#include "bench/sparse/report.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "toolkit/table.hpp"

namespace yoke::bench::spmv {
namespace {

/// A column of numbers. Zero stands for none.
struct Figure {
    std::string heading;
    std::function<double(const Result&)> of;
    enum class Kind { time, speed_up, cost } kind;
};

double time_of(const Times& times, const std::string& name) {
    return times.contains(name) ? times.at(name) : 0;
}

std::pair<std::string, double> fastest(const Times& times) {
    if (times.empty()) return {"-", 0};
    return *std::ranges::min_element(times, {}, &Times::value_type::second);
}

std::pair<std::string, double> best_single(const Result& result) {
    Times singles = result.formats;
    singles.erase("hyb");
    return fastest(singles);
}

std::vector<Figure> figures_for(const Settings& settings) {
    using enum Figure::Kind;
    std::vector<Figure> figures{{"us", [](const Result& r) { return r.seconds * 1e6; }, time}};
    const auto add_ratio = [&](const std::string& name, auto seconds) {
        const auto ratio = [=](const Result& r) { return seconds(r) / r.seconds; };
        figures.push_back({"vs " + name, ratio, speed_up});
    };
    for (const std::string& peer : settings.peers) {
        const auto seconds = [=](const Result& r) { return time_of(r.peers, peer); };
        figures.push_back({peer + " us", [=](const Result& r) { return seconds(r) * 1e6; }, time});
        add_ratio(peer, seconds);
    }
    if (settings.peers.size() > 1)
        add_ratio("best peer", [](const Result& r) { return fastest(r.peers).second; });
    if (settings.times_formats) {
        add_ratio("hyb", [](const Result& r) { return time_of(r.formats, "hyb"); });
        add_ratio("best single", [](const Result& r) { return best_single(r).second; });
    }
    figures.push_back({"set-up", &Result::conversion_products, cost});
    figures.push_back({"memory", &Result::conversion_memory, cost});
    return figures;
}

double value_of(const Figure& figure, const Result& result) {
    return result.seconds > 0 ? figure.of(result) : 0;
}

std::string format_results(const std::vector<Result>& results, const std::vector<Figure>& figures,
                           bool has_formats) {
    std::vector<Row> rows{{"matrix", "precision", "cocktail"}};
    if (has_formats) rows[0].emplace_back("best single");
    for (const Figure& figure : figures) rows[0].push_back(figure.heading);
    for (const Result& result : results) {
        Row row{result.matrix, result.precision, result.seconds > 0 ? result.cocktail : "FAILED"};
        if (has_formats) row.push_back(best_single(result).first);
        for (const Figure& figure : figures) {
            const double value = value_of(figure, result);
            row.push_back(value > 0 ? format_number(value) : "-");
        }
        rows.push_back(row);
    }
    return format_table(rows);
}

/// An empty `precision` stands for both.
Row summarise(const std::vector<Result>& results, const Figure& figure,
              const std::string& precision) {
    std::vector<std::pair<double, std::string>> values;
    size_t cases = 0;
    double logarithms = 0;
    for (const Result& result : results) {
        if (!precision.empty() && result.precision != precision) continue;
        ++cases;
        const double value = value_of(figure, result);
        if (value <= 0) continue;
        values.emplace_back(value, result.matrix);
        logarithms += std::log(value);
    }
    Row row{figure.heading, precision.empty() ? "both" : precision,
            std::to_string(values.size()) + "/" + std::to_string(cases)};
    if (values.empty()) return row;
    const auto [worst, matrix] =
        figure.kind == Figure::Kind::cost ? std::ranges::max(values) : std::ranges::min(values);
    const double mean = std::exp(logarithms / static_cast<double>(values.size()));
    row.insert(row.end(), {format_number(mean), format_number(worst), matrix});
    return row;
}

}  // namespace

std::string format_progress(const Result& result) {
    std::string line = result.matrix + ", " + result.precision + ", us:";
    if (result.seconds > 0)
        line += " auto (" + result.cocktail + ") " + format_number(result.seconds * 1e6);
    for (const Times* times : {&result.peers, &result.formats}) {
        for (const auto& [name, seconds] : *times)
            line += ", " + name + " " + format_number(seconds * 1e6);
    }
    for (const std::string& note : result.notes) line += "; " + note;
    for (const std::string& failure : result.failures) line += "; FAILED " + failure;
    return line + "\n";
}

std::string format_report(const std::vector<Result>& results, const Settings& settings) {
    const std::vector<Figure> figures = figures_for(settings);
    std::vector<std::string> groups = settings.precisions;
    if (groups.size() > 1) groups.emplace_back();
    std::vector<Row> summary{{"", "precision", "cases", "geometric mean", "worst", "on"}};
    for (const Figure& figure : figures) {
        if (figure.kind == Figure::Kind::time) continue;
        for (const std::string& group : groups)
            summary.push_back(summarise(results, figure, group));
    }
    std::string text = format_results(results, figures, settings.times_formats) + "\n" +
                       format_table(summary) +
                       "\nvs: above 1, the automatic choice is faster. set-up: in serial CSR "
                       "products.\nmemory: set-up's peak extra resident size over CSR's size.\n";
    for (const Result& result : results) {
        for (const std::string& failure : result.failures)
            text += "FAILED " + result.matrix + ", " + result.precision + ", " + failure + "\n";
    }
    return text;
}

}  // namespace yoke::bench::spmv
