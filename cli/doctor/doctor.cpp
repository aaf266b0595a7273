#include "cli/doctor/doctor.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "cli/cache.hpp"
#include "cli/doctor/examination.hpp"
#include "cli/printable.hpp"
#include "cli/quantities.hpp"

namespace yoke::cli {
namespace {

using Json = nlohmann::ordered_json;

constexpr int format_version = 1;

struct Problem {
    std::string subject;
    Complaint complaint;
};

std::vector<Problem> problems_in(const std::vector<DriverFindings>& drivers,
                                 const compiler::Cache& cache) {
    std::vector<Problem> problems;
    bool has_member = false;
    for (const DriverFindings& driver : drivers) {
        problems.push_back({driver.library, driver.complaint});
        for (const DeviceFindings& device : driver.devices) {
            const std::string& name = device.facts.name;
            problems.push_back(
                {driver.library + (name.empty() ? "" : ", " + name), device.complaint});
            has_member = has_member || device.test.is_right;
        }
    }
    problems.push_back(
        {"the cache",
         {cache_problem(cache),
          "Mend the folder or its disk, or set YOKE_CACHE_DIR to a private folder"}});
    if (!has_member)
        problems.push_back({"Yoke", {"no device works", "Install a driver, or mend one above"}});
    std::erase_if(problems, [](const Problem& each) { return each.complaint.problem.empty(); });
    return problems;
}

const char* verdict_on(const DeviceFindings& device) {
    if (!device.facts.problem.empty()) return "not run";
    return device.test.is_right ? "passed" : "failed";
}

Json as_json(const DeviceFindings& device) {
    const auto figure = [](std::uint64_t value, double unit) {
        return value == 0 ? Json() : Json(static_cast<double>(value) / unit);
    };
    const runtime::DeviceReport& facts = device.facts;
    Json limits = Json::object();
    for (const runtime::DeviceLimit& limit : facts.limits) limits[limit.name] = limit.value;
    return {{"name", facts.name},
            {"type", facts.type},
            {"platform", facts.platform},
            {"version", facts.version},
            {"language_version", facts.language_version},
            {"driver_version", facts.driver_version},
            {"profile", facts.profile},
            {"has_host_memory", facts.has_host_memory},
            {"extensions", facts.extensions},
            {"quirks", facts.quirks},
            {"limits", limits},
            {"self_test", verdict_on(device)},
            {"source_build_ms", figure(device.test.source_build_ns, 1e6)},
            {"binary_build_ms", figure(device.test.binary_build_ns, 1e6)},
            {"launch_us", figure(device.test.launch_ns, 1e3)},
            {"upload_bytes_per_second", figure(device.test.upload_bytes_per_second, 1)},
            {"download_bytes_per_second", figure(device.test.download_bytes_per_second, 1)},
            {"problem", device.complaint.problem}};
}

void print_json(const std::vector<DriverFindings>& drivers, const std::vector<Problem>& problems) {
    Json report{{"version", format_version},
                {"yoke_version", YOKE_VERSION},
                {"drivers", Json::array()},
                {"problems", Json::array()}};
    for (const DriverFindings& driver : drivers) {
        Json devices = Json::array();
        for (const DeviceFindings& device : driver.devices) devices.push_back(as_json(device));
        report["drivers"].push_back({{"library", driver.library},
                                     {"found_through", driver.found_through},
                                     {"path", driver.path},
                                     {"entry", driver.entry_kind},
                                     {"note", driver.note},
                                     {"problem", driver.complaint.problem},
                                     {"devices", devices}});
    }
    for (const auto& [subject, complaint] : problems) {
        report["problems"].push_back(
            {{"subject", subject}, {"problem", complaint.problem}, {"remedy", complaint.remedy}});
    }
    fmt::print("{}\n", report.dump(2, ' ', false, Json::error_handler_t::replace));
}

/// A label, and words that are wrapped beside it. An empty text prints nothing.
void print_row(std::string_view label, const std::string& text) {
    constexpr std::size_t width = 82;
    const std::string shown = printable(text);
    for (std::string_view rest = shown; !rest.empty(); label = "") {
        std::size_t end = rest.size() <= width ? rest.size() : rest.rfind(' ', width);
        if (end == rest.npos) end = std::min(rest.find(' '), rest.size());
        fmt::print("    {:12}{}\n", label, rest.substr(0, end));
        rest.remove_prefix(std::min(end + 1, rest.size()));
    }
}

std::string limits_text(const runtime::DeviceReport& facts) {
    std::vector<std::string> parts;
    for (auto [name, value] : facts.limits) {
        const bool is_size = name.ends_with("_bytes");
        if (is_size) name.erase(name.rfind('_'));
        std::ranges::replace(name, '_', ' ');
        parts.push_back(fmt::format(
            "{} {}", name,
            is_size ? format_bytes(static_cast<double>(value)) : std::to_string(value)));
    }
    if (facts.has_host_memory) parts.emplace_back("in the host's memory");
    return fmt::to_string(fmt::join(parts, ", "));
}

void print_device(const DeviceFindings& device) {
    const auto time = [](std::uint64_t ns) {
        return ns == 0 ? "no figure" : format_duration(static_cast<double>(ns) / 1e9);
    };
    const auto rate = [](std::uint64_t bytes) { return format_bytes(static_cast<double>(bytes)); };
    const runtime::DeviceReport& facts = device.facts;
    const runtime::TestReport& test = device.test;
    if (!facts.name.empty()) {
        fmt::print("  {} ({}, {})\n", printable(facts.name), facts.type, printable(facts.platform));
        print_row("Version", fmt::format("{}; {}; driver {}", facts.version, facts.language_version,
                                         facts.driver_version));
    }
    print_row("Profile", facts.profile);
    print_row("Extensions", fmt::to_string(fmt::join(facts.extensions, " ")));
    print_row("Limits", limits_text(facts));
    print_row("Quirks", fmt::to_string(fmt::join(facts.quirks, " ")));
    print_row("Self-test", verdict_on(device));
    if (test.source_build_ns > 0) {
        print_row("Build", fmt::format("{} from source, {} from a binary",
                                       time(test.source_build_ns), time(test.binary_build_ns)));
    }
    if (test.launch_ns > 0) print_row("Launch", time(test.launch_ns) + " with its clFinish");
    if (test.download_bytes_per_second > 0) {
        print_row("Bandwidth",
                  fmt::format("{}/s to it, {}/s from it", rate(test.upload_bytes_per_second),
                              rate(test.download_bytes_per_second)));
    }
}

void print_for_people(const std::vector<DriverFindings>& drivers,
                      const std::vector<Problem>& problems) {
    for (const DriverFindings& driver : drivers) {
        fmt::print("{}{}\n", printable(driver.library),
                   driver.complaint.problem.empty() ? "" : ": unusable");
        print_row("Named by", driver.found_through);
        print_row("File", driver.path);
        print_row("Entry", driver.entry_kind);
        print_row("No devices", driver.note);
        std::ranges::for_each(driver.devices, print_device);
        fmt::print("\n");
    }
    if (problems.empty()) fmt::print("Nothing is wrong.\n");
    for (const auto& [subject, complaint] : problems) {
        fmt::print("Problem with {}: {}\n  {}.\n", printable(subject),
                   printable_lines(complaint.problem), complaint.remedy);
    }
}

}  // namespace

bool run_doctor(const runtime::Settings& settings, bool as_json) {
    const std::vector<DriverFindings> drivers = examine_drivers(settings);
    const std::vector<Problem> problems = problems_in(drivers, settings.cache);
    (as_json ? print_json : print_for_people)(drivers, problems);
    return problems.empty();
}

}  // namespace yoke::cli
