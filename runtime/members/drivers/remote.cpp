#include "runtime/members/drivers/remote.hpp"

#include <fmt/core.h>

#include <cstdlib>

#include "runtime/members/drivers/library_identity.hpp"
#include "runtime/members/drivers/server_guard.hpp"
#include "runtime/support/settings.hpp"

namespace yoke::runtime {
namespace {

namespace fs = std::filesystem;

constexpr unsigned max_devices_per_server = 32;

class ChangedEnvironment {
public:
    explicit ChangedEnvironment(const Variables& variables) {
        for (const auto& [name, value] : variables) {
            const char* before = std::getenv(name.c_str());
            saved_[name] = before ? std::optional<std::string>(before) : std::nullopt;
            setenv(name.c_str(), value.c_str(), 1);
        }
    }
    ChangedEnvironment(const ChangedEnvironment&) = delete;
    ChangedEnvironment& operator=(const ChangedEnvironment&) = delete;
    ~ChangedEnvironment() {
        for (const auto& [name, value] : saved_)
            value ? setenv(name.c_str(), value->c_str(), 1) : unsetenv(name.c_str());
    }

private:
    std::map<std::string, std::optional<std::string>> saved_;
};

/// PoCL cannot say how many devices a server has, so they are asked for until one is missing.
ServerSurvey survey_server(const MemberRequest& request, const std::string& client, Prober prober) {
    ServerSurvey survey{request.server(), request.host, request.port};
    if (client.empty()) {
        survey.problem = "no library in YOKE_VENDORS (--vendors) is PoCL with its remote driver";
        return survey;
    }
    // A server can go at any time, so it is probed even where drivers are not.
    if (prober.seconds == 0) prober.seconds = default_probe_seconds;
    std::string failure;
    while (survey.addresses.size() < max_devices_per_server) {
        const std::string address = fmt::format("{}/{}", survey.server, survey.addresses.size());
        const ProbeOutcome outcome =
            Probe(prober, {.library = client, .variables = remote_variables({&address, 1})}).wait();
        failure = outcome.failure;
        if (!failure.empty() || outcome.report.devices.empty()) break;
        survey.addresses.push_back(address);
    }
    if (survey.addresses.empty())
        survey.problem = failure.empty() ? "no pocld with a device answers there" : failure;
    return survey;
}

/// A PoCL with assertions insists that its servers reach each other.
void keep_those_that_work_together(std::vector<ServerSurvey>& surveys, const std::string& client,
                                   const Prober& prober) {
    std::vector<ServerSurvey*> answered;
    std::vector<std::string> addresses;
    for (ServerSurvey& survey : surveys) {
        if (!survey.addresses.empty()) answered.push_back(&survey);
        addresses.insert(addresses.end(), survey.addresses.begin(), survey.addresses.end());
    }
    if (answered.size() < 2) return;
    const std::string failure =
        Probe(prober, {.library = client, .variables = remote_variables(addresses)}).wait().failure;
    if (failure.empty()) return;
    for (ServerSurvey* survey : std::span(answered).subspan(1)) {
        survey->addresses.clear();
        survey->problem = "with more than one server, " + failure;
    }
}

/// Empty unless it is PoCL, and can be found.
fs::path pocl_file(const std::string& library) {
    if (!fs::path(library).filename().native().starts_with("libpocl")) return {};
    std::error_code missing;
    return fs::canonical(locate_library(library), missing);
}

}  // namespace

std::string find_remote_client(std::span<const std::string> libraries) {
    for (const std::string& library : libraries) {
        const fs::path file = pocl_file(library);
        std::error_code error;
        if (!file.empty() &&
            fs::exists(file.parent_path() / "pocl/libpocl-devices-remote.so", error))
            return library;
    }
    return {};
}

std::vector<std::string> remove_rival_pocls(std::vector<std::string>& libraries,
                                            const std::string& kept) {
    fs::path kept_file = pocl_file(kept);
    std::vector<std::string> rivals;
    for (const std::string& library : libraries) {
        const fs::path file = pocl_file(library);
        if (kept_file.empty()) kept_file = file;
        if (!file.empty() && file != kept_file) rivals.push_back(library);
    }
    for (const std::string& rival : rivals) std::erase(libraries, rival);
    return rivals;
}

std::vector<ServerSurvey> survey_servers(std::span<const MemberRequest> requests,
                                         const std::string& client, const Prober& prober) {
    std::vector<ServerSurvey> surveys;
    for (const MemberRequest& request : requests) {
        if (request.is_remote() &&
            std::ranges::count(surveys, request.server(), &ServerSurvey::server) == 0) {
            surveys.push_back(survey_server(request, client, prober));
        }
    }
    if (prober.seconds > 0) keep_those_that_work_together(surveys, client, prober);
    return surveys;
}

Variables remote_variables(std::span<const std::string> addresses) {
    Variables variables;
    for (std::size_t index = 0; index < addresses.size(); ++index) {
        variables["POCL_DEVICES"] += index == 0 ? "remote" : " remote";
        // After the mark comes where other servers would reach this one. Yoke moves nothing that
        // way, and a server ends its session when such a link is refused or lost. With no address
        // it makes none.
        variables[fmt::format("POCL_REMOTE{}_PARAMETERS", index)] = addresses[index] + '#';
    }
    return variables;
}

VendorDriver open_remote_client(const std::string& client, std::span<ServerSurvey> surveys) {
    std::vector<std::size_t> servers;
    std::vector<std::string> addresses;
    std::vector<std::pair<const ServerSurvey*, std::size_t>> owners;
    for (ServerSurvey& survey : surveys) {
        if (survey.addresses.empty()) continue;
        try {
            servers.push_back(add_guarded_server(survey.host, survey.port));
        } catch (const std::runtime_error& error) {
            survey.problem = error.what();
            continue;
        }
        const unsigned port = relay_of(servers.back()).local_port();
        for (std::size_t index = 0; index < survey.addresses.size(); ++index) {
            addresses.push_back(fmt::format("127.0.0.1:{}/{}", port, index));
            owners.emplace_back(&survey, servers.back());
        }
    }
    Variables variables = remote_variables(addresses);
    variables["POCL_DEVICES"] += " pthread";
    const ChangedEnvironment changed(variables);
    VendorDriver driver;
    if (!run_unless_lost(servers, [&] { driver = open_vendor_driver(client); }))
        return {{}, "a server went while it was opened", "Start the program again"};

    for (VendorDevice& device : driver.devices) {
        const auto place = std::ranges::find(addresses, device.address);
        if (place == addresses.end()) continue;
        const auto [survey, server] = owners[place - addresses.begin()];
        device.set_address(survey->server + place->substr(place->find('/')));
        guard_functions(device.api, server);
    }
    return driver;
}

}  // namespace yoke::runtime
