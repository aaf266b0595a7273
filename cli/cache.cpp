#include "cli/cache.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "cli/printable.hpp"
#include "cli/quantities.hpp"

namespace yoke::cli {
namespace {

using compiler::CacheFolder;
using Json = nlohmann::ordered_json;

constexpr int format_version = 1;

std::uint64_t total_bytes(const std::vector<CacheFolder::File>& files) {
    std::uint64_t total = 0;
    for (const CacheFolder::File& file : files) total += file.size_bytes;
    return total;
}

void print_for_people(const Json& report) {
    fmt::print("{}: {} of at most {}\n", printable(report["folder"].get<std::string>()),
               format_bytes(report["size_bytes"]), format_bytes(report["capacity_bytes"]));
    for (const Json& row : report["sections"]) {
        fmt::print("  {:9} {:6} entries {:>9} of {:>9}  {}\n", row["name"].get<std::string>(),
                   row["entries"].get<std::size_t>(), format_bytes(row["size_bytes"]),
                   format_bytes(row["capacity_bytes"]), row["contents"].get<std::string>());
    }
    const std::string problem = report["problem"];
    if (!problem.empty()) fmt::print("problem: {}\n", printable(problem));
}

}  // namespace

std::string cache_problem(const compiler::Cache& cache) {
    const std::string refusal = cache_refusal(cache);
    return refusal.empty() ? cache_write_failure(cache) : refusal;
}

void show_cache(const compiler::Cache& cache, bool as_json) {
    Json sections;
    std::uint64_t size_bytes = 0;
    for (const compiler::CacheSection& section : compiler::cache_sections) {
        const CacheFolder folder(cache, section);
        const std::vector<CacheFolder::File> files = folder.files();
        size_bytes += total_bytes(files);
        sections.push_back({{"name", section.name},
                            {"contents", section.contents},
                            {"entries", files.size()},
                            {"size_bytes", total_bytes(files)},
                            {"capacity_bytes", folder.capacity_bytes()}});
    }
    const Json report{{"version", format_version},       {"folder", cache.folder.string()},
                      {"size_bytes", size_bytes},        {"capacity_bytes", cache.capacity_bytes},
                      {"problem", cache_problem(cache)}, {"sections", sections}};
    if (!as_json) return print_for_people(report);
    fmt::print("{}\n", report.dump(2, ' ', false, Json::error_handler_t::replace));
}

void clear_cache(const compiler::Cache& cache) {
    std::vector<CacheFolder::File> removed;
    for (const compiler::CacheSection& section : compiler::cache_sections) {
        for (const CacheFolder::File& file : CacheFolder(cache, section).files()) {
            std::error_code error;
            if (std::filesystem::remove(file.path, error)) removed.push_back(file);
            if (!error) continue;
            throw std::runtime_error(
                fmt::format("cannot remove {}: {}", file.path.string(), error.message()));
        }
    }
    fmt::print("Removed {} entries, {}, from {}\n", removed.size(),
               format_bytes(static_cast<double>(total_bytes(removed))),
               printable(cache.folder.string()));
}

}  // namespace yoke::cli
