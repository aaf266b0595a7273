#include "runtime/members/drivers/verdicts.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <ctime>

#include "compiler/client/file_snapshot.hpp"
#include "compiler/client/wire.hpp"
#include "runtime/members/drivers/library_identity.hpp"
#include "runtime/support/log.hpp"

namespace yoke::runtime {
namespace {

/// A failure may have come from a busy machine, or from something outside the library.
constexpr std::int64_t failure_lifetime_seconds = 3600;

struct Verdict {
    std::int64_t time = 0;
    std::string failure;
};

void fields(auto& archive, Verdict& verdict) {
    archive(verdict.time, verdict.failure);
}

std::string key_of(const ProbeRequest& request) {
    std::string subject = library_identity(request.library);
    if (request.task != ProbeTask::list) subject += fmt::format("\ndevice {}", request.device);
    // These choose which of PoCL's own drivers it loads.
    for (char** entry = environ; entry && *entry; ++entry) {
        const std::string_view text = *entry;
        if (text.starts_with("POCL_DEVICES=") || text.starts_with("POCL_REMOTE"))
            subject += fmt::format("\n{}", text);
    }
    return compiler::content_hash(subject);
}

}  // namespace

Verdicts::Verdicts(Prober prober, const compiler::Cache& cache)
    : prober_(std::move(prober)), cache_(cache, compiler::verdicts_section, "yoke-verdict-1") {}

std::optional<std::string> Verdicts::recall(const ProbeRequest& request) const {
    if (prober_.seconds == 0) return "";
    const auto verdict = compiler::wire::decode<Verdict>(cache_.find(key_of(request)).value_or(""));
    if (!verdict) return std::nullopt;
    if (verdict->failure.empty()) return "";
    const std::int64_t now = std::time(nullptr);
    if (verdict->time > now || verdict->time < now - failure_lifetime_seconds) return std::nullopt;
    return verdict->failure + " (within the last hour; yoke doctor tries again)";
}

void Verdicts::record(const ProbeRequest& request, const ProbeOutcome& outcome) const {
    if (!outcome.has_run) return;
    cache_.store(key_of(request),
                 compiler::wire::encode(Verdict{std::time(nullptr), outcome.failure}));
}

std::vector<std::string> Verdicts::failures(const std::vector<ProbeRequest>& requests) {
    std::vector<std::string> failures;
    std::vector<Probe*> running;
    for (const ProbeRequest& request : requests) {
        const std::optional<std::string> known = recall(request);
        failures.push_back(known.value_or(""));
        running.push_back(known ? nullptr : &probes_.emplace_back(prober_, request));
    }
    for (std::size_t index = 0; index < requests.size(); ++index) {
        if (!running[index]) continue;
        const ProbeOutcome outcome = running[index]->wait();
        record(requests[index], outcome);
        if (outcome.has_run) failures[index] = outcome.failure;
        log(LogLevel::info, "probed the driver {}: {}", requests[index].library,
            outcome.failure.empty() ? "it is sound" : outcome.failure);
    }
    return failures;
}

}  // namespace yoke::runtime
