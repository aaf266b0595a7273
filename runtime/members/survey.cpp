#include "runtime/members/survey.hpp"

#include "runtime/members/drivers/remote.hpp"
#include "runtime/members/drivers/verdicts.hpp"
#include "runtime/members/engine/engine_profile.hpp"
#include "runtime/support/vendor_list.hpp"

namespace yoke::runtime {
namespace {

void add_driver(Survey& survey, const std::string& library, VendorDriver driver) {
    if (!driver.problem.empty())
        survey.skipped.push_back({library, driver.problem, !driver.remedy.empty()});
    for (VendorDevice& device : driver.devices) {
        const bool is_known = std::ranges::any_of(survey.devices, [&](const VendorDevice& known) {
            return known.profile.identity == device.profile.identity;
        });
        if (!is_known) survey.devices.push_back(std::move(device));
    }
}

void add_drivers(Survey& survey, const std::vector<std::string>& libraries, Verdicts& verdicts) {
    std::vector<ProbeRequest> requests;
    requests.reserve(libraries.size());
    for (const std::string& library : libraries) requests.push_back({library});
    const std::vector<std::string> failures = verdicts.failures(requests);
    for (std::size_t index = 0; index < libraries.size(); ++index) {
        if (failures[index].empty()) {
            add_driver(survey, libraries[index], open_vendor_driver(libraries[index]));
        } else {
            survey.skipped.push_back({libraries[index], failures[index], true});
        }
    }
}

bool is_remote(const VendorDevice& device) {
    return device.profile.is_remote;
}

/// Takes the client out of `libraries` if it opens it, and leaves at most one PoCL.
void add_servers(Survey& survey, std::span<const MemberRequest> requests,
                 std::vector<std::string>& libraries, const Prober& prober) {
    const bool has_servers = std::ranges::any_of(requests, &MemberRequest::is_remote);
    const std::string client = has_servers ? find_remote_client(libraries) : "";
    for (const std::string& rival : remove_rival_pocls(libraries, client))
        survey.skipped.push_back({rival, "a process can hold only one PoCL", client.empty()});
    std::vector<ServerSurvey> servers = survey_servers(requests, client, prober);
    if (std::ranges::count(servers, "", &ServerSurvey::problem) > 0) {
        std::erase(libraries, client);
        VendorDriver driver = open_remote_client(client, servers);
        if (!driver.devices.empty() && std::ranges::none_of(driver.devices, is_remote))
            survey.skipped.push_back({client, "the program had opened this PoCL already", true});
        // A server's absence is a fault, where other drivers merely lack their hardware.
        if (driver.devices.empty()) driver.remedy = "Start the program again";
        add_driver(survey, client, std::move(driver));
    }
    for (const ServerSurvey& server : servers) {
        if (!server.problem.empty())
            survey.skipped.push_back({server.server, server.problem, true});
    }
}

void add_engine(Survey& survey, const Settings& settings) {
    VendorDevice& engine = survey.devices.emplace_back();
    engine.profile = engine_profile();
    if (!settings.has_compiler) engine.problem = "it needs Yoke's compiler";
}

void test_future_members(Survey& survey, std::vector<MemberRequest> requests, Verdicts& verdicts) {
    if (requests.empty()) requests.emplace_back();
    std::vector<VendorDevice*> devices;
    std::vector<ProbeRequest> tests;
    for (std::size_t index = 0; index < survey.devices.size(); ++index) {
        VendorDevice& device = survey.devices[index];
        const auto names_it = [&](const MemberRequest& request) {
            return is_asked_for(survey, index, request);
        };
        if (device.profile.is_engine || is_remote(device) ||
            device.quirks.has(Quirk::needs_no_self_test) ||
            std::ranges::none_of(requests, names_it)) {
            continue;
        }
        devices.push_back(&device);
        tests.push_back({device.profile.library, ProbeTask::test, device.place});
    }
    const std::vector<std::string> failures = verdicts.failures(tests);
    for (std::size_t index = 0; index < devices.size(); ++index) {
        if (failures[index].empty()) continue;
        const DeviceProfile& profile = devices[index]->profile;
        devices[index]->problem = failures[index];
        survey.skipped.push_back(
            {profile.library, "on " + profile.name + ", " + failures[index], true});
    }
}

}  // namespace

Survey survey_drivers(const Settings& settings, const std::filesystem::path& helpers) {
    Survey survey;
    std::vector<std::string> libraries;
    for (VendorLibrary& library : expand_vendor_list(settings.vendors)) {
        if (library.problem.empty()) {
            libraries.push_back(std::move(library.name));
        } else {
            survey.skipped.push_back({library.name, library.problem, true});
        }
    }
    const Prober prober{helpers / "yoke-probe", settings.probe_seconds};
    Verdicts verdicts(prober, settings.cache);
    add_servers(survey, settings.members, libraries, prober);
    add_drivers(survey, libraries, verdicts);
    add_engine(survey, settings);
    test_future_members(survey, settings.members, verdicts);
    return survey;
}

Survey survey_for_members(const Settings& settings, const std::filesystem::path& helpers) {
    const auto is_engine = [](const MemberRequest& request) { return request.name == "cpu"; };
    if (settings.members.empty() || !std::ranges::all_of(settings.members, is_engine))
        return survey_drivers(settings, helpers);
    Survey survey;
    add_engine(survey, settings);
    return survey;
}

}  // namespace yoke::runtime
