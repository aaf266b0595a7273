#include "runtime/core/stats.hpp"

#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>

#include "runtime/support/log.hpp"
#include "runtime/support/process.hpp"

namespace yoke::runtime {
namespace {

constexpr int format_version = 1;
constexpr std::size_t launches_between_collections = 256;

constexpr const char* verdict_names[] = {"same",           "rounding", "unverified",
                                         "members_differ", "race",     "wrong"};

}  // namespace

void Stats::note_launch(const std::string& kernel, std::span<const Ticket> shares,
                        WholeReason reason) {
    const std::scoped_lock lock(mutex_);
    KernelRow& row = kernels_[kernel];
    ++row.launches;
    const auto is_elsewhere = [&](const Ticket& share) {
        return &share.lane->member() != &shares.front().lane->member();
    };
    if (std::ranges::any_of(shares, is_elsewhere)) {
        ++row.split_launches;
    } else if (reason.is_about_kernel || !row.reason_is_about_kernel) {
        row.whole_reason = reason.text;
        row.reason_is_about_kernel = reason.is_about_kernel;
    }
    for (const Ticket& share : shares) {
        std::deque<Ticket>& running = running_[share.lane];
        running.push_back(share);
        if (running.size() % launches_between_collections == 0) count_busy_time(running);
    }
}

void Stats::note_replay(const std::string& kernel) {
    const std::scoped_lock lock(mutex_);
    ++kernels_[kernel].replayed_launches;
}

void Stats::note_verdict(const std::string& kernel, Verdict verdict,
                         const std::string& difference) {
    const std::scoped_lock lock(mutex_);
    KernelRow& row = kernels_[kernel];
    const bool is_worst = row.verdicts.empty() || row.verdicts.rbegin()->first < verdict;
    if (!difference.empty() && (is_worst || row.first_difference.empty()))
        row.first_difference = difference;
    ++row.verdicts[verdict];
}

void Stats::count_busy_time(std::deque<Ticket>& running) {
    for (; !running.empty(); running.pop_front()) {
        const Ticket& ticket = running.front();
        const cl_int status = ticket.status();
        if (status > CL_COMPLETE) return;
        if (status < 0) continue;
        const TimeSpan times = ticket.signal->times();
        ticket.lane->member().counters().busy_ns += times.end_ns - times.start_ns;
    }
}

void Stats::write(const Team& team) {
    const std::scoped_lock lock(mutex_);
    if (kernels_.empty()) return;
    for (auto& [lane, running] : running_) count_busy_time(running);

    nlohmann::ordered_json report{{"version", format_version}};
    for (const auto& member : team.members) {
        const MemberCounters& counters = member->counters();
        report["members"].push_back({{"name", member->name()},
                                     {"groups", counters.groups.load()},
                                     {"bytes_in", counters.bytes_in.load()},
                                     {"bytes_out", counters.bytes_out.load()},
                                     {"peak_bytes", counters.peak_bytes.load()},
                                     {"busy_ms", to_seconds(counters.busy_ns) * 1e3}});
    }
    for (const auto& [name, row] : kernels_) {
        report["kernels"].push_back({{"name", name},
                                     {"launches", row.launches},
                                     {"split_launches", row.split_launches},
                                     {"replayed_launches", row.replayed_launches},
                                     {"whole_reason", row.whole_reason}});
        nlohmann::ordered_json& entry = report["kernels"].back();
        for (const auto& [verdict, count] : row.verdicts) {
            entry["verified"][verdict_names[static_cast<std::size_t>(verdict)]] = count;
        }
        if (!row.first_difference.empty()) entry["first_difference"] = row.first_difference;
    }

    const std::string path = with_process_id(file_pattern_);
    std::ofstream file(path);
    file << report.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) << std::endl;
    if (!file) {
        log(LogLevel::error, "YOKE_STATS (--stats): cannot write {}: {}", path,
            std::strerror(errno));
    }
}

}  // namespace yoke::runtime
