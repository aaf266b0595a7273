#pragma once

#include <filesystem>
#include <vector>

#include "blas/tuning/gemm_parameters.hpp"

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

    /// Empty if there is no home folder.
    static std::filesystem::path usual_path();

    /// A missing file is an empty table. Throws std::runtime_error, naming the file and the cause.
    static TuningTable read(const std::filesystem::path& path);

    /// Adds an entry to the file, or replaces that for the same product, and keeps all else. Other
    /// processes may do so at the same time. Throws as `read` does.
    static void store(const std::filesystem::path& path, const Entry& entry);

    /// Those of the nearest shape that is within a factor of 1.5 in every size, or null.
    const GemmParameters* find(const Member& member, Precision precision,
                               const GemmShape& shape) const;

private:
    std::vector<Entry> entries_;
};

}  // namespace yoke::blas
