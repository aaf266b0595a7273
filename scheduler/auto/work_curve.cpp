#include "scheduler/auto/work_curve.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace yoke::scheduler {
namespace {

using Point = WorkCurve::Point;

/// No stretch counts as free, or nothing would ever be learnt of it again.
constexpr double least_density = 1e-3;
constexpr double least_step = 1e-6;

double interpolate(const std::vector<Point>& points, double Point::*given, double value,
                   double Point::*wanted) {
    const auto after =
        std::ranges::lower_bound(points.begin() + 1, points.end() - 1, value, {}, given);
    const Point& before = *(after - 1);
    const double part = (value - before.*given) / ((*after).*given - before.*given);
    return std::lerp(before.*wanted, (*after).*wanted, std::clamp(part, 0.0, 1.0));
}

}  // namespace

WorkCurve::WorkCurve(std::vector<Point> points) {
    const auto fails_to_rise = [](const Point& one, const Point& next) {
        return !(next.position > one.position && next.work > one.work);
    };
    const auto is_corner = [](const Point& point, double value) {
        return point.position == value && point.work == value;
    };
    if (points.size() >= 2 && points.size() <= max_points && is_corner(points.front(), 0) &&
        is_corner(points.back(), 1) &&
        std::ranges::adjacent_find(points, fails_to_rise) == points.end()) {
        points_ = std::move(points);
    }
}

double WorkCurve::work_before(double position) const {
    if (position <= 0 || position >= 1 || points_.size() == 2)
        return std::clamp(position, 0.0, 1.0);
    return interpolate(points_, &Point::position, position, &Point::work);
}

double WorkCurve::position_after(double work) const {
    return interpolate(points_, &Point::work, work, &Point::position);
}

void WorkCurve::cut_at(double position) {
    const auto after =
        std::ranges::lower_bound(points_, position - least_step, {}, &Point::position);
    if (after != points_.end() && after->position > position + least_step)
        points_.insert(after, {position, work_before(position)});
}

double WorkCurve::correct(const std::vector<Correction>& corrections) {
    for (const Correction& correction : corrections) {
        cut_at(correction.from);
        cut_at(correction.to);
    }
    double total = 0;
    Point old_before = points_.front();
    for (auto point = points_.begin() + 1; point != points_.end(); ++point) {
        const double middle = std::midpoint(old_before.position, point->position);
        const auto correction = std::ranges::find_if(corrections, [&](const Correction& one) {
            return one.from <= middle && middle < one.to;
        });
        const double factor = correction == corrections.end() ? 1 : correction->factor;
        total += std::max(factor * (point->work - old_before.work),
                          least_density * (point->position - old_before.position));
        old_before = *point;
        point->work = total;
    }
    for (Point& point : points_) point.work /= total;
    while (points_.size() > max_points) drop_least_telling_point();
    return total;
}

void WorkCurve::drop_least_telling_point() {
    auto least = points_.begin() + 1;
    double least_error = 1;
    for (auto point = least; point != points_.end() - 1; ++point) {
        const Point& before = *(point - 1);
        const Point& after = *(point + 1);
        const double part =
            (point->position - before.position) / (after.position - before.position);
        const double error = std::abs(point->work - std::lerp(before.work, after.work, part));
        if (error >= least_error) continue;
        least = point;
        least_error = error;
    }
    points_.erase(least);
}

}  // namespace yoke::scheduler
