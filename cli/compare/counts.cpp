#include "cli/compare/counts.hpp"

#include <fstream>
#include <map>
#include <nlohmann/json.hpp>

namespace yoke::cli {
namespace {

/// By place in the list and name, since a command may give its processes different members.
using BusyTimes = std::map<std::pair<std::size_t, std::string>, double>;

void add_process(const nlohmann::json& stats, Counts& counts, BusyTimes& busy_ms) {
    std::size_t place = 0;
    for (const nlohmann::json& member : stats.at("members")) {
        busy_ms[{place++, member.at("name")}] += member.at("busy_ms").get<double>();
        counts.bytes_moved += member.at("bytes_in").get<std::uint64_t>();
        counts.bytes_moved += member.at("bytes_out").get<std::uint64_t>();
    }
    for (const nlohmann::json& kernel : stats.at("kernels")) {
        counts.launches += kernel.at("launches").get<std::uint64_t>();
        counts.split_launches += kernel.at("split_launches").get<std::uint64_t>();
    }
}

double balance_of(const BusyTimes& busy_ms) {
    double total = 0;
    double longest = 0;
    for (const auto& [member, time] : busy_ms) {
        total += time;
        longest = std::max(longest, time);
    }
    return longest > 0 ? total / static_cast<double>(busy_ms.size()) / longest : 1;
}

}  // namespace

Counts read_counts(const std::filesystem::path& folder) {
    Counts counts;
    BusyTimes busy_ms;
    for (const auto& file : std::filesystem::directory_iterator(folder)) {
        try {
            add_process(nlohmann::json::parse(std::ifstream(file.path())), counts, busy_ms);
        } catch (const nlohmann::json::exception&) {
            throw std::runtime_error("left damaged statistics from process " +
                                     file.path().stem().string());
        }
    }
    counts.balance = balance_of(busy_ms);
    return counts;
}

}  // namespace yoke::cli
