#pragma once

#include "sparse/cocktail.hpp"

namespace yoke::sparse {

/// One product that `yoke tune` times.
struct CalibrationPoint {
    Format format;
    Index entries;
    Index row_length;
};

/// Each format over sizes and row lengths. The most telling come first, and all formats take their
/// turn at one size and length before the next.
std::vector<CalibrationPoint> calibration_points(const Member& member);

inline constexpr std::size_t calibrated_formats = 9;

/// On a matrix that suits the format. Throws Error if the product is wrong.
Measurement measure(cl_command_queue queue, const Member& member, Precision precision,
                    const CalibrationPoint& point);

}  // namespace yoke::sparse
