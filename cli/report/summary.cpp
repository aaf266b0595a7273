#include "cli/report/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "cli/printable.hpp"
#include "cli/quantities.hpp"
#include "toolkit/table.hpp"

namespace yoke::cli {
namespace {

constexpr std::size_t shown_kernels = 12;
constexpr std::size_t shown_shares = 4;
constexpr std::size_t name_columns = 32;

std::string time_of(double microseconds) {
    return format_duration(microseconds / 1e6);
}

std::string part_of(double part, double whole) {
    return whole > 0 ? format_percent(part / whole) : "-";
}

std::string heading(const Digest& digest) {
    std::string text = fmt::format("{} under {}: {} of {} launches split, in {}\n", digest.program,
                                   digest.policy, digest.launches.split_launches,
                                   digest.launches.launches, time_of(digest.active.duration_us));
    if (digest.is_truncated) text += "The trace is truncated, so this is only a part of the run.\n";
    if (digest.failed_commands > 0)
        text += fmt::format("Failed commands: {}\n", digest.failed_commands);
    return text;
}

std::string member_table(const Digest& digest) {
    std::vector<Row> rows{
        {"member", " working", " transfers", "  idle", "  uploaded", " downloaded"}};
    const double whole = digest.active.duration_us;
    for (const MemberDigest& member : digest.members) {
        rows.push_back({fmt::format("{} {}", rows.size() - 1, shortened(member.name, name_columns)),
                        part_of(member.working_us, whole), part_of(member.transferring_us, whole),
                        part_of(member.idle_us, whole), format_bytes(member.uploads.bytes),
                        format_bytes(member.downloads.bytes)});
    }
    return '\n' + format_table(rows);
}

std::string shares_of(const LaunchSums& sums) {
    std::string text;
    for (std::size_t member = 0; member < sums.shares.size(); ++member) {
        if (member == shown_shares) return text + "/…";
        text += fmt::format("{}{:.0f}", member > 0 ? "/" : " ",
                            100 * sums.shares[member] / sums.launches);
    }
    return text;
}

std::string kernel_table(const Digest& digest) {
    if (digest.kernels.empty()) return "";
    std::vector<Row> rows{
        {"kernel", " launches", " split", "     time", " shares, %", " mispredicted"}};
    for (const KernelDigest& kernel : digest.kernels) {
        if (rows.size() > shown_kernels) {
            rows.push_back({fmt::format("and {} more", digest.kernels.size() - shown_kernels)});
            break;
        }
        const LaunchSums& sums = kernel.total();
        rows.push_back({shortened(digest.labels[kernel.label()], name_columns),
                        std::to_string(sums.launches), std::to_string(sums.split_launches),
                        time_of(sums.real_us), shares_of(sums),
                        part_of(sums.error_us, sums.real_us_where_predicted)});
    }
    return '\n' + format_table(rows);
}

std::string host_line(const Digest& digest) {
    std::vector<std::string> parts;
    parts.reserve(digest.host_work.size());
    for (const auto& [kind, tally] : digest.host_work) {
        parts.push_back(shortened(kind, name_columns) + ' ' + time_of(tally.time_us));
    }
    return parts.empty() ? "" : fmt::format("\nOn the host: {}\n", fmt::join(parts, ", "));
}

std::string whole_reasons(const Digest& digest) {
    std::vector<std::pair<double, std::string>> lines;
    for (const KernelDigest& kernel : digest.kernels) {
        const std::string name = shortened(digest.labels[kernel.label()], name_columns);
        for (const auto& [reason, tally] : kernel.reasons()) {
            lines.emplace_back(tally.time_us, fmt::format("  {} ({}×, {}): {}\n", name, tally.count,
                                                          time_of(tally.time_us), reason));
        }
    }
    if (lines.empty()) return "";
    std::ranges::sort(lines, std::greater());
    std::string text = "\nRan whole:\n";
    const std::size_t shown = std::min(lines.size(), shown_kernels);
    for (const auto& [time, line] : std::span(lines).first(shown)) text += line;
    return shown < lines.size() ? text + fmt::format("  and {} more\n", lines.size() - shown)
                                : text;
}

}  // namespace

std::string summary_of(const Digest& digest) {
    return heading(digest) + member_table(digest) + kernel_table(digest) + host_line(digest) +
           whole_reasons(digest);
}

}  // namespace yoke::cli
