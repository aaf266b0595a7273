#include "runtime/members/drivers/probe.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <system_error>

#include "compiler/client/protocol.hpp"
#include "runtime/members/drivers/quirks.hpp"

namespace yoke::runtime {
namespace {

using Clock = std::chrono::steady_clock;

std::vector<std::string> environment_with(const Variables& variables) {
    std::vector<std::string> environment;
    for (char** entry = environ; entry && *entry; ++entry) {
        const std::string_view text = *entry;
        const std::string name(text.substr(0, text.find('=')));
        if (name != "LD_PRELOAD" && !variables.contains(name)) environment.emplace_back(*entry);
    }
    for (const auto& [name, value] : variables)
        environment.push_back(fmt::format("{}={}", name, value));
    return environment;
}

}  // namespace

Probe::Probe(const Prober& prober, const ProbeRequest& request)
    : seconds_(prober.seconds * patience_with(request.library)
               << static_cast<unsigned>(request.task)),
      deadline_(Clock::now() + std::chrono::seconds(seconds_)),
      executable_(prober.executable) {
    try {
        child_.emplace(std::vector{executable_, std::string(probe_argument), request.library,
                                   std::to_string(static_cast<unsigned>(request.task)),
                                   std::to_string(request.device), std::to_string(seconds_)},
                       environment_with(request.variables));
    } catch (const std::system_error& error) {
        start_failure_ = error.code().message();
    }
}

ProbeOutcome Probe::wait() {
    ProbeOutcome outcome;
    if (!child_) {
        outcome.failure = fmt::format("cannot start {}: {}", executable_, start_failure_);
        return outcome;
    }
    const auto is_awaited = [this] { return child_->is_running() && Clock::now() < deadline_; };
    while (const auto frame = compiler::receive_frame(child_->socket(), is_awaited)) {
        std::optional<ProbeReport> report = compiler::wire::decode<ProbeReport>(*frame);
        if (!report) break;
        outcome.has_run = true;
        outcome.report = std::move(*report);
        if (!outcome.report.step.empty()) continue;
        if (outcome.report.test.is_wrong) outcome.failure = "it gave a wrong answer in a self-test";
        return outcome;
    }
    const bool is_late = Clock::now() >= deadline_ && child_->is_running();
    const std::string ending = is_late ? fmt::format("hung for {} s", seconds_) : child_->reap();
    outcome.failure = outcome.has_run ? fmt::format("it {} while {}", ending, outcome.report.step)
                                      : fmt::format("{} {} before it began", executable_, ending);
    outcome.printed = child_->printed();
    child_.reset();
    return outcome;
}

}  // namespace yoke::runtime
