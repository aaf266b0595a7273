#include "sparse/planning/speeds.hpp"

#include <algorithm>
#include <cmath>

#include "blas/tuning/table_file.hpp"

namespace yoke::sparse {
namespace {

constexpr std::pair<const char*, double Workload::*> workload_fields[] = {
    {"bytes", &Workload::bytes},
    {"values", &Workload::values},
    {"indices", &Workload::indices},
    {"rows", &Workload::rows},
    {"serial_steps", &Workload::serial_steps}};

struct FormatCosts {
    /// Nanoseconds of a CPU's core.
    double value, index, row;
    /// Nanoseconds of a GPU's unit for a value and for a scattered read, and the microseconds that
    /// its last group takes beyond a launch's. Fitted to an H100.
    double gpu_value, gpu_scattered, gpu_tail;
};

/// In the order of `Format`.
constexpr FormatCosts format_costs[] = {
    {},
    {0.28, 0, 0.5, 0, 0, 0},        // dia
    {0.28, 0, 0.5, 0, 0, 0},        // bdia
    {0.13, 0.25, 0.9, 0.05, 1, 0},  // ell
    {0.13, 0.25, 1.1, 0.06, 1, 0},  // sell
    {0.3, 0.3, 2, 0.3, 0.58, 2},    // csr
    {0.3, 0.8, 5, 0.9, 0.58, 2},    // coo
    {},
    {0.43, 0.6, 4, 0.09, 0.8, 4},     // bcsr
    {0.22, 0.35, 1.5, 0, 1.2, 0},     // bell
    {0.22, 0.35, 1.7, 0.01, 1.2, 0},  // sbell
};

double gpu_seconds(const FormatCosts& costs, const Workload& workload, double units) {
    constexpr double unit_bytes_a_second = 21.6e9, launch_seconds = 2.5e-6, batch_seconds = 0.35e-6;
    // The cache doubles the speed of a small matrix, and loses its hold on a larger one by degrees.
    const double pace = std::clamp(workload.bytes / (units * 0.4e6), 0.5, 1.0);
    const double arithmetic =
        workload.values * costs.gpu_value + workload.scattered * costs.gpu_scattered;
    const double area = workload.indices > 0 ? workload.values / workload.indices : 1;
    return launch_seconds + costs.gpu_tail * 1e-6 +
           pace * batch_seconds * workload.serial_steps / batch_steps(area) +
           std::hypot(pace * workload.bytes / unit_bytes_a_second, arithmetic * 1e-9) / units;
}

/// Measurements lie about one apart along both axes.
std::array<double, 2> place_of(const Workload& workload, Index entries) {
    return {std::log2(entries + 1) / 3, std::log2(workload.values / (workload.rows + 1) + 1) / 2};
}

double number_in(const blas::Json& json, const char* key) {
    const double number = json.at(key).get<double>();
    if (number < 0 || number > 1e18)
        throw std::runtime_error(std::string(key) + " is out of range");
    return number;
}

}  // namespace

std::vector<Measurement> read_measurements(const std::filesystem::path& table) {
    std::vector<Measurement> measurements;
    blas::read_table_list(table, "spmv", [&](const blas::Json& json) {
        Measurement& read = measurements.emplace_back(Measurement{
            json.at("member").get<std::string>(),
            blas::named<Precision>(json, "precision", blas::precision_names),
            blas::named<Format>(json, "format", format_names),
            std::llround(number_in(json, "entries")), std::llround(number_in(json, "row_length"))});
        for (const auto& [key, field] : workload_fields)
            read.workload.*field = number_in(json.at("workload"), key);
        if (json.at("workload").contains("scattered"))
            read.workload.scattered = number_in(json.at("workload"), "scattered");
        read.seconds = number_in(json, "seconds");
    });
    return measurements;
}

void store_measurement(const std::filesystem::path& table, const Measurement& measurement) {
    blas::Json json{
        {"member", measurement.member},
        {"precision", blas::precision_names[static_cast<std::size_t>(measurement.precision)]},
        {"format", format_names[static_cast<std::size_t>(measurement.format)]},
        {"entries", measurement.entries},
        {"row_length", measurement.row_length},
        {"seconds", measurement.seconds}};
    for (const auto& [key, field] : workload_fields)
        json["workload"][key] = measurement.workload.*field;
    json["workload"]["scattered"] = measurement.workload.scattered;
    blas::store_in_table_list(table, "spmv", json,
                              {"member", "precision", "format", "entries", "row_length"});
}

Speeds::Speeds(const Member& member, Precision precision, Index entries,
               std::span<const Measurement> measurements)
    : member_(member), precision_(precision), entries_(entries) {
    for (const Measurement& one : measurements) {
        if (one.member != member.identity || one.precision != precision || one.seconds == 0)
            continue;
        corrections_.push_back(
            {one.format, place_of(one.workload, one.entries),
             std::log(one.seconds / modelled_seconds(one.format, one.workload, one.entries))});
    }
}

double Speeds::modelled_seconds(Format format, const Workload& workload, Index entries) const {
    const FormatCosts& costs = format_costs[static_cast<std::size_t>(format)];
    const auto units = static_cast<double>(member_.units);
    if (!member_.is_cpu) return gpu_seconds(costs, workload, units);
    constexpr double cache_bytes = 16e6, launch_seconds = 4e-6;
    const bool is_cached = entries * (blas::element_bytes(precision_) + 2.0) < cache_bytes;
    const double core_bytes_a_second = is_cached ? 60e9 : 18e9;
    const double arithmetic =
        workload.values * costs.value * (blas::is_complex(precision_) ? 3 : 1) +
        workload.indices * costs.index + workload.rows * costs.row;
    return launch_seconds +
           std::hypot(workload.bytes / (std::min(units, 8.0) * core_bytes_a_second),
                      arithmetic * 1e-9 / units);
}

double Speeds::seconds(Format format, const Workload& workload) const {
    const auto [size, length] = place_of(workload, entries_);
    double sum = 0;
    double total_weight = 0;
    for (const Correction& correction : corrections_) {
        // A format that was not measured takes the others' corrections.
        const double distance =
            std::hypot(correction.place[0] - size, correction.place[1] - length);
        const double weight =
            (correction.format == format ? 1 : 1e-6) / std::pow(distance + 0.1, 4);
        sum += weight * correction.log_ratio;
        total_weight += weight;
    }
    return modelled_seconds(format, workload, entries_) *
           (total_weight > 0 ? std::exp(sum / total_weight) : 1);
}

}  // namespace yoke::sparse
