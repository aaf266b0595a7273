#include "cli/report/page.hpp"

#include <fmt/format.h>

#include <span>

namespace yoke::cli {
namespace {

constexpr std::size_t charted_kernels = 60;

constexpr std::string_view frame =
#include "page.html.inc"
    ;
constexpr std::string_view style =
#include "page.css.inc"
    ;
constexpr std::string_view script =
// Each part uses those before it.
#include "common.js.inc"

#include "charts.js.inc"
#include "timeline.js.inc"

#include "page.js.inc"
    ;

/// Expects printable text. With no '<', nothing in it can end the element that holds the data.
std::string json_text(std::string_view text) {
    std::string quoted = "\"";
    for (const char letter : text) {
        if (letter == '"' || letter == '\\') quoted += '\\';
        quoted += letter == '<' ? "\\u003c" : std::string(1, letter);
    }
    return quoted + '"';
}

std::string json_list(const auto& items, const auto& as_json) {
    std::string text;
    for (const auto& item : items) (text += text.empty() ? "" : ",") += as_json(item);
    return '[' + text + ']';
}

std::string traffic_json(const Traffic& traffic) {
    return fmt::format(R"({{"bytes":{},"time":{:.3f}}})", traffic.bytes, traffic.time_us);
}

std::string member_json(const MemberDigest& member) {
    return fmt::format(R"({{"name":{},"lead":{},"working":{:.3f},"transferring":{:.3f},)"
                       R"("idle":{:.3f},"uploads":{},"downloads":{}}})",
                       json_text(member.name), member.is_lead, member.working_us,
                       member.transferring_us, member.idle_us, traffic_json(member.uploads),
                       traffic_json(member.downloads));
}

std::string sums_json(const LaunchSums& sums) {
    const auto mean = [&](double share) { return fmt::format("{:.3g}", share / sums.launches); };
    return fmt::format(R"({{"start":{:.1f},"launches":{},"split":{},"time":{:.3f},"shares":{},)"
                       R"("predictions":{},"predicted":{:.3f},"real":{:.3f},"error":{:.3f}}})",
                       sums.first_start_us, sums.launches, sums.split_launches, sums.real_us,
                       json_list(sums.shares, mean), sums.predictions, sums.predicted_us,
                       sums.real_us_where_predicted, sums.error_us);
}

std::string tally_json(const std::pair<const std::string, Tally>& entry) {
    return fmt::format(R"({{"text":{},"count":{},"time":{:.3f}}})", json_text(entry.first),
                       entry.second.count, entry.second.time_us);
}

std::string kernels_json(std::span<const KernelDigest> kernels) {
    return json_list(kernels, [&](const KernelDigest& kernel) {
        const bool is_charted =
            &kernel < kernels.data() + std::min(kernels.size(), charted_kernels);
        return fmt::format(R"({{"label":{},"total":{},"reasons":{},"steps":{}}})", kernel.label(),
                           sums_json(kernel.total()), json_list(kernel.reasons(), tally_json),
                           is_charted ? json_list(kernel.steps(), sums_json) : "[]");
    });
}

/// A bare list, since these make up most of a large page.
std::string span_json(const Span& span) {
    const std::string rest =
        span.count == 1 ? ""
                        : fmt::format(",{},{:.1f},{:d}", span.count, span.busy_us, span.is_mixed);
    return fmt::format("[{},{},{:.2f},{:.2f},{}{}]", span.track, span.label, span.start_us,
                       span.end_us - span.start_us, span.amount, rest);
}

std::string digest_json(const Digest& digest) {
    return fmt::format(
        R"({{"program":{},"policy":{},"truncated":{},"failed":{},"start":{:.3f},"duration":{:.3f},)"
        R"("members":{},"labels":{},"launches":{},"kernels":{},"host":{},"grain":{},"spans":{}}})",
        json_text(digest.program), json_text(digest.policy), digest.is_truncated,
        digest.failed_commands, digest.active.start_us, digest.active.duration_us,
        json_list(digest.members, member_json), json_list(digest.labels, json_text),
        sums_json(digest.launches), kernels_json(digest.kernels),
        json_list(digest.host_work, tally_json), digest.timeline.grain_us(),
        json_list(digest.timeline.spans(), span_json));
}

}  // namespace

std::string page_of(const Digest& digest) {
    return fmt::format(fmt::runtime(frame), fmt::arg("style", style), fmt::arg("script", script),
                       fmt::arg("data", digest_json(digest)));
}

}  // namespace yoke::cli
