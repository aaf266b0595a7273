#include "cli/doctor/examination.hpp"

#include <fmt/core.h>

#include "cli/environment.hpp"
#include "runtime/members/drivers/remote.hpp"
#include "runtime/members/drivers/verdicts.hpp"
#include "runtime/support/text.hpp"
#include "runtime/support/vendor_list.hpp"

namespace yoke::cli {
namespace {

using namespace runtime;

constexpr const char* reinstall_yoke = "Install Yoke again, with bin/ and lib/ side by side";

Complaint complaint_about(const ProbeOutcome& outcome, const char* remedy) {
    const std::string_view words = trimmed(outcome.printed);
    return {outcome.failure + (words.empty() ? "" : fmt::format("; it printed:\n{}", words)),
            outcome.has_run ? remedy : reinstall_yoke};
}

class Examiner {
public:
    explicit Examiner(const Settings& settings)
        : prober_{helpers_folder() / "yoke-probe",
                  settings.probe_seconds > 0 ? settings.probe_seconds : default_probe_seconds},
          verdicts_(prober_, settings.cache) {}

    DriverFindings driver(const VendorLibrary& library) const {
        DriverFindings findings{library.name, library.found_through};
        if (!library.problem.empty()) {
            findings.complaint = {library.problem, "Correct or remove it"};
            return findings;
        }
        const ProbeRequest request{library.name};
        const ProbeOutcome listed = Probe(prober_, request).wait();
        verdicts_.record(request, listed);
        const ProbeReport& report = listed.report;
        findings.path = report.path;
        findings.entry_kind = report.entry_kind;
        if (!listed.failure.empty()) {
            findings.complaint = complaint_about(listed, mend_driver);
        } else if (report.remedy.empty()) {
            findings.note = report.problem;
        } else {
            findings.complaint = {report.problem, report.remedy};
        }
        for (const DeviceReport& facts : report.devices) {
            DeviceFindings& device = findings.devices.emplace_back(
                DeviceFindings{.facts = facts, .complaint = {facts.problem, facts.remedy}});
            if (!facts.problem.empty()) continue;
            const ProbeRequest test{library.name, ProbeTask::measure, findings.devices.size() - 1};
            ProbeOutcome outcome = measure(test, mend_driver, device);
            // The runtime's verdict is on the self-test alone.
            if (device.test.is_right) outcome.failure.clear();
            verdicts_.record(test, outcome);
        }
        return findings;
    }

    void add_servers(std::span<const MemberRequest> requests, const std::string& client,
                     std::vector<DriverFindings>& all) const {
        constexpr const char* remedy =
            "Start pocld there, with PoCL 6.0 at both ends, and name its library in YOKE_VENDORS";
        for (const ServerSurvey& server : survey_servers(requests, client, prober_)) {
            DriverFindings& findings =
                all.emplace_back(DriverFindings{server.server, "YOKE_MEMBERS", client});
            if (!server.problem.empty()) findings.complaint = {server.problem, remedy};
            for (const std::string& address : server.addresses) {
                measure({client, ProbeTask::measure, 0, remote_variables({&address, 1})}, remedy,
                        findings.devices.emplace_back());
            }
        }
    }

    /// Through the platform, so that this tries its library and its compiler too.
    DriverFindings engine() const {
        DriverFindings findings{"the CPU engine", {}, find_platform_library(), "ICD"};
        runtime::Variables variables;
        for (const char* name : {"YOKE_POLICY", "YOKE_STATS", "YOKE_TRACE", "YOKE_SUMMARIES"})
            variables[name] = "";
        variables["YOKE_MEMBERS"] = variables["YOKE_DEVICE_TYPE"] = "cpu";
        measure({findings.path, ProbeTask::measure, 0, variables}, reinstall_yoke,
                findings.devices.emplace_back());
        return findings;
    }

private:
    static constexpr const char* mend_driver =
        "Update or remove the driver, or leave it out of YOKE_VENDORS. If it is only slow, raise "
        "YOKE_PROBE_SECONDS";

    ProbeOutcome measure(const ProbeRequest& request, const char* remedy,
                         DeviceFindings& device) const {
        ProbeOutcome outcome = Probe(prober_, request).wait();
        const ProbeReport& report = outcome.report;
        if (request.device < report.devices.size()) device.facts = report.devices[request.device];
        device.test = report.test;
        if (!outcome.failure.empty()) {
            device.complaint = complaint_about(outcome, remedy);
        } else if (!report.test.error.empty()) {
            device.complaint = {report.test.error, remedy};
        }
        return outcome;
    }

    Prober prober_;
    Verdicts verdicts_;
};

}  // namespace

std::vector<DriverFindings> examine_drivers(const Settings& settings) {
    const Examiner examiner(settings);
    std::vector<DriverFindings> all;
    std::vector<std::string> names;
    for (const VendorLibrary& library : expand_vendor_list(settings.vendors)) {
        all.push_back(examiner.driver(library));
        names.push_back(library.name);
    }
    examiner.add_servers(settings.members, find_remote_client(names), all);
    if (settings.has_compiler) all.push_back(examiner.engine());
    return all;
}

}  // namespace yoke::cli
