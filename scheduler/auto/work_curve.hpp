#pragma once

#include <vector>

namespace yoke::scheduler {

/// How a launch's work lies along the axis that is cut. Positions and work both run from 0 to 1.
class WorkCurve {
public:
    struct Point {
        double position = 0;
        double work = 0;  ///< Before the position.
    };
    static constexpr std::size_t max_points = 64;

    /// Even.
    WorkCurve() = default;
    /// Even too, unless the points rise strictly from (0, 0) to (1, 1).
    explicit WorkCurve(std::vector<Point> points);

    double work_before(double position) const;
    double work_in(double from, double to) const { return work_before(to) - work_before(from); }
    double position_after(double work) const;

    struct Correction {
        double from = 0;
        double to = 0;
        double factor = 1;
    };
    /// Multiplies the work in stretches that do not overlap. Returns the new total, by which all is
    /// then divided.
    double correct(const std::vector<Correction>& corrections);

    const std::vector<Point>& points() const { return points_; }

private:
    void cut_at(double position);
    void drop_least_telling_point();

    std::vector<Point> points_{{0, 0}, {1, 1}};
};

}  // namespace yoke::scheduler
