#include "runtime/core/profile_file.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>

#include "runtime/support/log.hpp"

namespace yoke::runtime {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* format_name = "yoke profile";
constexpr int format_version = 1;
constexpr std::uintmax_t max_file_bytes = 16 << 20;
constexpr int max_depth = 16;

Json parse(const std::filesystem::path& file) {
    std::error_code error;
    const std::uintmax_t size = std::filesystem::file_size(file, error);
    std::ifstream stream(file);
    if (error || !stream) throw std::invalid_argument("cannot be read");
    if (size > max_file_bytes) throw std::invalid_argument("is larger than the limit of 16 MiB");
    try {
        return Json::parse(stream, [](int depth, Json::parse_event_t, Json&) {
            if (depth > max_depth)
                throw std::invalid_argument("is not a Yoke profile: it nests too deeply");
            return true;
        });
    } catch (const Json::parse_error& fault) {
        throw std::invalid_argument(
            fault.byte > size
                ? "is truncated"
                : fmt::format("is not a Yoke profile: it is not JSON at byte {}", fault.byte));
    }
}

scheduler::RateTable rates_in(const Json& profile, std::span<const std::string> members) {
    if (!profile.contains("format") || profile["format"] != format_name) {
        throw std::invalid_argument("is not a Yoke profile; make one with 'yoke profile'");
    }
    if (profile.at("version") != format_version) {
        throw std::invalid_argument(fmt::format("has version {}, and this Yoke reads version {}",
                                                profile["version"].dump(), format_version));
    }
    if (!std::ranges::equal(profile.at("members").get<std::vector<std::string>>(), members)) {
        throw std::invalid_argument(
            fmt::format("was made with other members: {}", profile["members"].dump()));
    }
    scheduler::RateTable table;
    for (const Json& row : profile.at("kernels").get<Json::array_t>()) {
        auto rates = row.at("items_per_second").get<std::vector<double>>();
        const auto is_rate = [](double rate) { return rate >= 0 && rate < 1e30; };
        const Json& size_class = row.at("size_class");
        if (rates.size() != members.size() || !std::ranges::all_of(rates, is_rate) ||
            !size_class.is_number_unsigned() || size_class > 64) {
            throw std::invalid_argument(
                fmt::format("is damaged in the row for {}", row.at("name").dump()));
        }
        table[row.at("name")][size_class] = std::move(rates);
    }
    return table;
}

}  // namespace

scheduler::RateTable read_profile(const std::filesystem::path& file,
                                  std::span<const std::string> members) {
    try {
        return rates_in(parse(file), members);
    } catch (const Json::exception& fault) {
        throw std::invalid_argument(
            fmt::format("the profile {} is damaged: {}", file.string(), fault.what()));
    } catch (const std::invalid_argument& fault) {
        throw std::invalid_argument(fmt::format("the profile {} {}", file.string(), fault.what()));
    }
}

void write_profile(const std::filesystem::path& file, std::span<const std::string> members,
                   const scheduler::RateTable& rates) {
    Json profile{{"format", format_name},
                 {"version", format_version},
                 {"members", members},
                 {"kernels", Json::array()}};
    for (const auto& [kernel, sizes] : rates) {
        for (const auto& [size_class, by_member] : sizes) {
            profile["kernels"].push_back(
                {{"name", kernel}, {"size_class", size_class}, {"items_per_second", by_member}});
        }
    }
    const std::string draft = fmt::format("{}.{}", file.string(), getpid());
    std::ofstream stream(draft);
    stream << profile.dump(2, ' ', false, Json::error_handler_t::replace) << '\n';
    stream.close();
    if (!stream || std::rename(draft.c_str(), file.c_str()) != 0) {
        log(LogLevel::error, "cannot write the profile {}: {}", file.string(),
            std::strerror(errno));
        std::remove(draft.c_str());
    }
}

}  // namespace yoke::runtime
