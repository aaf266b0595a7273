#pragma once

#include <deque>
#include <filesystem>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

#include "runtime/members/team.hpp"

namespace yoke::runtime {

/// Why a launch ran whole.
struct WholeReason {
    std::string_view text;
    /// It comes from the kernel's code, so it tells the user more than one that will pass.
    bool is_about_kernel = false;
};

/// Collects what `--stats` reports. Any thread may use it.
class Stats {
public:
    explicit Stats(std::filesystem::path file_pattern) : file_pattern_(std::move(file_pattern)) {}

    /// `shares` are timed tickets, one for each member that runs a part.
    void note_launch(const std::string& kernel, std::span<const Ticket> shares, WholeReason reason);

    /// Does nothing if nothing was launched, and logs a failure.
    void write(const Team& team);

private:
    struct KernelRow {
        std::uint64_t launches = 0;
        std::uint64_t split_launches = 0;
        std::string whole_reason;
        bool reason_is_about_kernel = false;
    };

    static void count_busy_time(std::deque<Ticket>& running);

    std::filesystem::path file_pattern_;
    std::mutex mutex_;
    std::map<std::string, KernelRow> kernels_;
    std::map<const Lane*, std::deque<Ticket>> running_;
};

}  // namespace yoke::runtime
