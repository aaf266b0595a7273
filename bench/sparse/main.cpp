// yoke-spmv-bench times Yoke's sparse matrix-vector products against its own single formats and
// against other libraries.

#include <algorithm>
#include <cstdio>
#include <stdexcept>

#include "bench/sparse/contest.hpp"
#include "bench/sparse/matrices/catalogue.hpp"
#include "bench/sparse/report.hpp"
#include "toolkit/table.hpp"

namespace yoke::bench::spmv {
namespace {

std::vector<Recipe> chosen_recipes(const Settings& settings) {
    std::vector<Recipe> recipes = catalogue();
    std::erase_if(recipes, [&](const Recipe& recipe) {
        return std::ranges::count(settings.sizes, recipe.size) == 0 ||
               (!settings.only.empty() && std::ranges::count(settings.only, recipe.name) == 0);
    });
    if (recipes.empty()) throw std::runtime_error("no matrix of --only comes in those --sizes");
    return recipes;
}

void list(const std::vector<Recipe>& recipes) {
    using std::to_string;
    std::vector<Row> rows{{"matrix", "rows", "columns", "non-zeros", "mean", "least", "most",
                           "deviation", "diagonals", "ms to make"}};
    for (const Recipe& recipe : recipes) {
        Pattern pattern;
        const double seconds = seconds_of([&] { pattern = recipe.generate(); });
        const Statistics statistics = statistics_of(pattern);
        rows.push_back({recipe.label(), to_string(pattern.rows), to_string(pattern.columns),
                        to_string(pattern.entries()),
                        format_number(static_cast<double>(pattern.entries()) / pattern.rows),
                        to_string(statistics.shortest_row), to_string(statistics.longest_row),
                        format_number(statistics.deviation), to_string(statistics.diagonals),
                        format_number(seconds * 1e3)});
    }
    std::fputs(format_table(rows).c_str(), stdout);
}

/// Returns whether every result was right.
bool compare(const std::vector<Recipe>& recipes, const Settings& settings) {
    std::vector<Peer> peers(settings.peers.size());
    std::ranges::transform(settings.peers, peers.begin(), load_peer);
    const Device device;
    std::printf("%s, %s\n", device.platform_name().c_str(), device.name().c_str());
    for (const Peer& peer : peers) std::printf("%s\n", peer.description.c_str());
    std::fflush(stdout);

    std::vector<Result> results;
    for (const Recipe& recipe : recipes) {
        const Pattern pattern = recipe.generate();
        const Statistics statistics = statistics_of(pattern);
        for (const std::string& precision : settings.precisions) {
            const Problem problem(pattern, precision == "double");
            Result& result =
                results.emplace_back(hold_contest(device, peers, settings, problem, statistics));
            result.matrix = recipe.label();
            result.precision = precision;
            std::fputs(format_progress(result).c_str(), stderr);
        }
    }
    std::printf("\n%s", format_report(results, settings).c_str());
    return std::ranges::all_of(results, [](const Result& r) { return r.failures.empty(); });
}

}  // namespace
}  // namespace yoke::bench::spmv

int main(int argc, char** argv) {
    using namespace yoke::bench::spmv;
    const Settings settings = parse_settings(argc, argv);
    try {
        const std::vector<Recipe> recipes = chosen_recipes(settings);
        if (!settings.lists) return compare(recipes, settings) ? 0 : 1;
        list(recipes);
        return 0;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "yoke-spmv-bench: %s\n", error.what());
        return 1;
    }
}
