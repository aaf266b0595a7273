#include "cli/devices.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "cli/environment.hpp"
#include "runtime/members/survey.hpp"

namespace yoke::cli {
namespace {

using namespace runtime;
using Json = nlohmann::ordered_json;

constexpr int format_version = 1;

/// One row for each member that a device makes, or one for the device if it makes none.
void add_rows(Json& rows, const Survey& survey, std::size_t index, const MemberChoice& choice,
              bool was_named) {
    const VendorDevice& device = survey.devices[index];
    const DeviceProfile& profile = device.profile;
    const char* unused_reason =
        was_named ? "not in the member list" : "the CPU engine uses its cores";
    const Json unused{{"index", index},
                      {"name", profile.name},
                      {"type", profile.type_name()},
                      {"platform", profile.platform_name},
                      {"library", profile.library},
                      {"compute_units", profile.compute_units},
                      {"memory_bytes", profile.global_memory_bytes},
                      {"in_use", false},
                      {"lead", false},
                      {"reason", device.problem.empty() ? unused_reason : device.problem}};
    const std::size_t rows_before = rows.size();
    for (const ChosenMember& member : choice.members) {
        if (member.device != index) continue;
        Json& row = rows.emplace_back(unused);
        row["name"] = member.options.name;
        row["in_use"] = true;
        row["lead"] = &member == &choice.members[choice.lead];
        row["reason"] = was_named ? "in the member list" : "used by default";
        row["private_memory"] = member.options.private_memory || !profile.is_coherent;
        if (row["private_memory"]) row["capacity_bytes"] = capacity_of(profile, member.options);
        row["weight"] = member.options.weight;
    }
    if (rows.size() == rows_before) rows.push_back(unused);
}

void print_for_people(const Json& report) {
    const auto text = [](const Json& value) { return value.get<std::string>(); };
    for (const Json& row : report["members"]) {
        fmt::print("{}: {}\n   {}, {} compute units, {:.1f} GiB; {} ({})\n",
                   row["index"].get<int>(), text(row["name"]), text(row["type"]),
                   row["compute_units"].get<unsigned>(),
                   row["memory_bytes"].get<double>() / (1 << 30), text(row["platform"]),
                   text(row["library"]));
        if (!row["in_use"]) {
            fmt::print("   not in use: {}\n", text(row["reason"]));
            continue;
        }
        const std::string memory =
            row["private_memory"] ? fmt::format("{:.1f} MiB of private",
                                                row["capacity_bytes"].get<double>() / (1 << 20))
                                  : "host";
        fmt::print("   in use{}: {}; {} memory, weight {}\n", row["lead"] ? " as the lead" : "",
                   text(row["reason"]), memory, row["weight"].get<double>());
    }
    for (const Json& row : report["skipped_drivers"]) {
        fmt::print("skipped {}: {}\n", text(row["library"]), text(row["reason"]));
    }
}

}  // namespace

void list_devices(const Settings& settings, bool as_json) {
    const Survey survey = survey_drivers(settings, helpers_folder());
    MemberChoice choice;
    std::string failure;
    try {
        choice = choose_members(survey, settings.members);
    } catch (const std::invalid_argument& error) {
        failure = error.what();
    }

    Json report{{"version", format_version},
                {"members", Json::array()},
                {"skipped_drivers", Json::array()}};
    for (std::size_t index = 0; index < survey.devices.size(); ++index) {
        add_rows(report["members"], survey, index, choice, !settings.members.empty());
    }
    for (const SkippedDriver& driver : survey.skipped) {
        report["skipped_drivers"].push_back(
            {{"library", driver.library}, {"reason", driver.reason}});
    }

    if (as_json) {
        fmt::print("{}\n", report.dump(2, ' ', false, Json::error_handler_t::replace));
    } else if (failure.empty()) {
        print_for_people(report);  // The failure's message lists them too.
    }
    if (!failure.empty()) throw std::invalid_argument(failure);
}

}  // namespace yoke::cli
