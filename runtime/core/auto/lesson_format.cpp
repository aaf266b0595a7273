#include "runtime/core/auto/lesson_format.hpp"

#include <nlohmann/json.hpp>

namespace yoke::runtime {
namespace {

using namespace scheduler;
using Json = nlohmann::json;

constexpr int format_version = 1;
constexpr int max_depth = 8;

void check(bool holds) {
    if (!holds) throw std::invalid_argument("damaged");
}

Json parse(std::string_view text) {
    Json json = Json::parse(text, [](int depth, Json::parse_event_t, Json&) {
        check(depth <= max_depth);
        return true;
    });
    check(json.at("version") == format_version);
    return json;
}

double number(const Json& json, double most = 1e18) {
    const auto value = json.get<double>();
    check(value == 0 || (value >= 1e-18 && value <= most));
    return value;
}

std::vector<double> numbers(const Json& json, std::size_t count) {
    check(json.is_array() && json.size() == count);
    std::vector<double> values;
    for (const Json& value : json) values.push_back(number(value));
    return values;
}

Json encode(const Lessons& lessons) {
    const auto& [speeds, partition, hope, distrust, launches, traffic] = lessons;
    Json json{{"overhead", speeds.overhead_seconds},
              {"axis", speeds.axis},
              {"trusted", speeds.is_trusted},
              {"partition", Json::array()},
              {"hope", hope},
              {"distrust", distrust},
              {"launches", launches},
              {"traffic", {traffic.calls, traffic.copied_bytes, traffic.mapped_bytes}}};
    for (const auto& [alone, in_company, from, to, was_excused, copy_seconds] : speeds.members) {
        json["members"].push_back({alone, in_company, from, to, was_excused ? 1 : 0});
        json["copy_seconds"].push_back(copy_seconds);
    }
    for (const auto& [position, work] : speeds.curve) json["curve"].push_back({position, work});
    for (const auto& [member, part] : partition)
        json["partition"].push_back({index_of(member), part});
    return json;
}

SpeedLessons decode_speeds(const Json& json, std::size_t members) {
    SpeedLessons speeds{.overhead_seconds = number(json.at("overhead")),
                        .axis = static_cast<std::size_t>(number(json.at("axis"), 2)),
                        .is_trusted = json.at("trusted")};
    for (const Json& member : json.at("members")) {
        const std::vector<double> row = numbers(member, 5);
        speeds.members.push_back({row[0], row[1], row[2], row[3], row[4] != 0});
    }
    check(speeds.members.size() == members);
    if (json.contains("copy_seconds")) {
        const std::vector<double> seconds = numbers(json["copy_seconds"], members);
        for (std::size_t index = 0; index < members; ++index)
            speeds.members[index].copy_seconds = seconds[index];
    }
    for (const Json& point : json.at("curve"))
        speeds.curve.push_back({number(point.at(0)), number(point.at(1))});
    return speeds;
}

Partition decode_partition(const Json& json, std::size_t members) {
    Partition partition;
    MemberMask seen;
    for (const Json& part : json) {
        const auto index =
            static_cast<std::size_t>(number(part.at(0), static_cast<double>(members - 1)));
        check(!seen[index] && number(part.at(1), 2) > 0);
        seen.set(index);
        partition.push_back({static_cast<MemberId>(index), part.at(1)});
    }
    return partition;
}

Lessons decode(const Json& json, std::size_t members) {
    const std::vector<double> traffic = numbers(json.at("traffic"), 3);
    return {decode_speeds(json, members),          decode_partition(json.at("partition"), members),
            numbers(json.at("hope"), members + 1), numbers(json.at("distrust"), members + 1),
            number(json.at("launches")),           {traffic[0], traffic[1], traffic[2]}};
}

/// An empty result if `read()` finds damage.
auto or_empty(auto&& read) -> decltype(read()) {
    try {
        return read();
    } catch (const Json::exception&) {
        return {};
    } catch (const std::invalid_argument&) {
        return {};
    }
}

}  // namespace

std::string encode_lessons(const KernelLessons& lessons) {
    Json json{{"version", format_version}, {"sizes", Json::array()}};
    for (const auto& [size_class, learnt] : lessons)
        json["sizes"].emplace_back(encode(learnt))["size_class"] = size_class;
    return json.dump();
}

KernelLessons decode_lessons(std::string_view text, std::size_t members) {
    return or_empty([&] {
        const Json json = parse(text);
        KernelLessons lessons;
        for (const Json& size : json.at("sizes")) {
            const auto bits = [&](int which) {
                return static_cast<int>(number(size.at("size_class").at(which), 64));
            };
            lessons[{bits(0), bits(1)}] = decode(size, members);
        }
        return lessons;
    });
}

std::string encode_rates(const std::vector<double>& rates) {
    return Json{{"version", format_version}, {"bytes_per_second", rates}}.dump();
}

std::vector<double> decode_rates(std::string_view text, std::size_t members) {
    return or_empty([&] { return numbers(parse(text).at("bytes_per_second"), members + 1); });
}

}  // namespace yoke::runtime
