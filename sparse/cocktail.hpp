#pragma once

#include "blas/device/device.hpp"
#include "sparse/planning/sharing.hpp"

namespace yoke::sparse {

/// One member's rows, as a sum of parts.
struct Shard {
    Allotment rows;
    std::vector<Part> parts;
    /// The ranges of x that it reads.
    std::vector<std::pair<Index, Index>> columns;
};

/// A matrix as it is stored on the members.
class Cocktail {
public:
    Cocktail(const blas::Device& device, Precision precision, const Rows& rows,
             const Options& options, std::span<const Allotment> allotments,
             std::span<const Measurement> measurements);

    /// The same cocktail for other values.
    Cocktail(const blas::Device& device, const Cocktail& old, const Rows& rows);

    Index rows = 0;
    Index columns = 0;
    Precision precision;
    std::vector<Shard> shards;
    Report report;
};

}  // namespace yoke::sparse
