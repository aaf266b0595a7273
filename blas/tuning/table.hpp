#pragma once

#include <filesystem>
#include <vector>

#include "blas/tuning/gemm_parameters.hpp"
#include "blas/tuning/table_path.hpp"

namespace yoke::blas {

/// What `yoke tune` found. docs/blas-tuning.md gives the file's format.
class TuningTable {
public:
    struct Entry {
        std::string member;
        Precision precision;
        GemmShape shape;
        GemmParameters parameters;
    };

    /// These throw as the functions of table_file.hpp do.
    static TuningTable read(const std::filesystem::path& path);

    static void store(const std::filesystem::path& path, const Entry& entry);

    /// Those of the nearest shape that is within a factor of 1.5 in every size, or null.
    const GemmParameters* find(const Member& member, Precision precision,
                               const GemmShape& shape) const;

private:
    std::vector<Entry> entries_;
};

}  // namespace yoke::blas
