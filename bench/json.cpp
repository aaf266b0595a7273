#include "bench/json.hpp"

#include <nlohmann/json.hpp>

namespace yoke {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Timing, median_ms, min_ms, max_ms)

}  // namespace yoke

namespace yoke::bench {
namespace {

using Json = nlohmann::json;

constexpr std::array mode_keys{"kernels_only", "blocking", "non_blocking"};

std::string text_of(const Json& json) {
    // Device names and build logs need not be UTF-8.
    return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

/// Calls `visit(key, member)` for the members that are always there.
void visit_fields(auto& measurement, const auto& visit) {
    visit("name", measurement.name);
    visit("tiny_launches", measurement.tiny_launches);
    visit("error", measurement.error);
    visit("hash", measurement.hash);
    visit("buffer_bytes", measurement.buffer_bytes);
    visit("transfer_bytes", measurement.transfer_bytes);
    visit("host_bytes", measurement.host_bytes);
    visit("peak_resident_bytes", measurement.peak_resident_bytes);
    visit("passes", measurement.passes);
    visit("first_result_ms", measurement.first_result_ms);
}

}  // namespace

static void to_json(Json& json, const Measurement& measurement) {
    visit_fields(measurement, [&](const char* key, const auto& member) { json[key] = member; });
    json["ok"] = measurement.error.empty();
    for (const Mode mode : all_modes) {
        if (measurement.timings[mode]) json[mode_keys[mode]] = *measurement.timings[mode];
    }
    if (const auto share = measurement.copy_share()) json["copy_share"] = *share;
}

static void from_json(const Json& json, Measurement& measurement) {
    visit_fields(measurement, [&](const char* key, auto& member) { json.at(key).get_to(member); });
    for (const Mode mode : all_modes) {
        const auto timing = json.find(mode_keys[mode]);
        if (timing != json.end()) measurement.timings[mode] = timing->get<Timing>();
    }
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Results, platform, device, size, workloads)

static void to_json(Json& json, const Contender& contender) {
    json = {{"label", contender.label},
            {"combined", combine_rounds(contender.rounds)},
            {"rounds", contender.rounds}};
}

std::string catalogue_json(const std::vector<Workload>& workloads) {
    Json list = Json::array();
    for (const Workload& workload : workloads) {
        list.push_back({{"name", workload.name},
                        {"tiny_launches", workload.tiny_launches},
                        {"regular_kernels", workload.regular_kernels},
                        {"other_kernels", workload.other_kernels}});
    }
    return text_of({{"workloads", list}});
}

std::string results_json(const Results& results) {
    return text_of(results);
}

std::string comparison_json(const Contender& yoke, const std::vector<Contender>& peers) {
    return text_of({{"yoke", yoke}, {"peers", peers}});
}

Results parse_results(const std::string& text) {
    return Json::parse(text).get<Results>();
}

}  // namespace yoke::bench
