#pragma once

#include <filesystem>

#include "sparse/formats/part.hpp"

namespace yoke::sparse {

/// A timed product, as `yoke tune` stores it.
struct Measurement {
    std::string member;
    Precision precision;
    Format format;
    Index entries = 0;
    Index row_length = 0;
    Workload workload;
    double seconds = 0;
};

/// Both throw as the functions of blas/tuning/table_file.hpp do.
std::vector<Measurement> read_measurements(const std::filesystem::path& table);
void store_measurement(const std::filesystem::path& table, const Measurement& measurement);

/// How long one member takes over parts. A built-in model is corrected by the nearest measurements.
class Speeds {
public:
    /// For the parts of a matrix of so many entries, which crowd each other out of the caches. The
    /// member must outlive it.
    Speeds(const Member& member, Precision precision, Index entries,
           std::span<const Measurement> measurements);

    double seconds(Format format, const Workload& workload) const;

private:
    struct Correction {
        Format format;
        std::array<double, 2> place;
        double log_ratio;
    };

    double modelled_seconds(Format format, const Workload& workload, Index entries) const;

    const Member& member_;
    Precision precision_;
    Index entries_;
    std::vector<Correction> corrections_;
};

}  // namespace yoke::sparse
