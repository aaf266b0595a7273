#pragma once

#include <deque>
#include <filesystem>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

#include "runtime/core/whole_reason.hpp"
#include "runtime/members/team.hpp"

namespace yoke::runtime {

/// What `--verify` made of a split launch, from best to worst.
enum class Verdict : std::uint8_t { same, rounding, unverified, members_differ, race, wrong };

/// Collects what `--stats` reports. Any thread may use it.
class Stats {
public:
    explicit Stats(std::filesystem::path file_pattern) : file_pattern_(std::move(file_pattern)) {}

    /// `shares` are timed tickets, one for each part that a member runs.
    void note_launch(const std::string& kernel, std::span<const Ticket> shares, WholeReason reason);

    /// Of a speculation that failed. The whole launch that follows is noted as usual.
    void note_replay(const std::string& kernel);

    void note_verdict(const std::string& kernel, Verdict verdict, const std::string& difference);

    /// Does nothing if nothing was launched, and logs a failure.
    void write(const Team& team);

private:
    struct KernelRow {
        std::uint64_t launches = 0;
        std::uint64_t split_launches = 0;
        std::string whole_reason;
        bool reason_is_about_kernel = false;
        std::uint64_t replayed_launches = 0;
        std::map<Verdict, std::uint64_t> verdicts;
        std::string first_difference;  ///< Of the worst kind.
    };

    static void count_busy_time(std::deque<Ticket>& running);

    std::filesystem::path file_pattern_;
    std::mutex mutex_;
    std::map<std::string, KernelRow> kernels_;
    std::map<const Lane*, std::deque<Ticket>> running_;
};

}  // namespace yoke::runtime
