#include "bench/sparse/settings.hpp"

#include <CLI/CLI.hpp>
#include <cstdlib>

#include "bench/sparse/matrices/catalogue.hpp"

namespace yoke::bench::spmv {

Settings parse_settings(int argc, char** argv) {
    Settings settings;
    CLI::App app("Times sparse matrix-vector products on the first OpenCL device.");
    app.option_defaults()->always_capture_default();
    const auto add_list = [&](const char* name, std::vector<std::string>& list, const char* help,
                              const std::set<std::string>& allowed) {
        app.add_option(name, list, help)->delimiter(',')->check(CLI::IsMember(allowed));
    };
    std::set<std::string> names;
    for (const Recipe& recipe : catalogue()) names.insert(recipe.name);

    app.add_flag("--list", settings.lists, "Print the matrices' statistics, and time nothing");
    app.add_flag("--formats", settings.times_formats, "Also time each single format and hyb");
    add_list("--only", settings.only, "These matrices alone", names);
    add_list("--sizes", settings.sizes, "The matrices' sizes", {"small", "large", "huge"});
    add_list("--precisions", settings.precisions, "The values' types", {"single", "double"});
    add_list("--peers", settings.peers, "Libraries to compare with", {"cusparse", "eigen", "rsb"});
    app.add_option("--batches", settings.schedule.batches, "Timed batches a contender")
        ->check(CLI::Range(1, 1000));
    app.add_option("--batch-ms", settings.schedule.batch_ms, "A batch's length")
        ->check(CLI::Range(0.1, 10'000.0));
    app.add_option("--padded-limit", settings.padded_limit_gb,
                   "Skip a format that pads to over 6 times CSR's size and over so many GB")
        ->check(CLI::Range(0.0, 1000.0));
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        std::exit(app.exit(error));
    }
    return settings;
}

}  // namespace yoke::bench::spmv
