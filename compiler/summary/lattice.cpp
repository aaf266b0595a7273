#include "compiler/summary/lattice.hpp"

#include <optional>

namespace yoke::compiler {
namespace {

using Axis = Lattice::Axis;

constexpr std::size_t max_ranges = 256;
/// How many ranges one lattice whose axes interleave may become.
constexpr Wide max_pieces = 32;

Wide span_of(const Axis& axis) {
    return checked_product(axis.stride, axis.count - 1);
}

Lattice run_of(const Interval& bytes) {
    return {bytes.low, {{1, bytes.count()}}};
}

/// Sorts the axes and joins those that continue one another, which changes no point.
void fold(Lattice& lattice) {
    std::ranges::sort(lattice.axes, {}, &Axis::stride);
    std::vector<Axis> folded{Axis{}};
    for (const Axis& axis : lattice.axes) {
        if (axis.count == 1) continue;
        const auto inner = std::ranges::find_if(folded, [&](const Axis& candidate) {
            return axis.stride % candidate.stride == 0 &&
                   axis.stride / candidate.stride <= candidate.count;
        });
        if (inner == folded.end()) {
            folded.push_back(axis);
        } else {
            inner->count = checked(inner->count + span_of(axis) / inner->stride);
        }
    }
    lattice.axes = std::move(folded);
}

/// The first axis of a folded lattice whose steps do not clear the axes inside it.
std::optional<std::size_t> interleaved_axis(const Lattice& lattice) {
    Wide extent = lattice.axes.front().count;
    for (std::size_t index = 1; index < lattice.axes.size(); ++index) {
        if (lattice.axes[index].stride <= extent) return index;
        extent = checked(extent + span_of(lattice.axes[index]));
    }
    return std::nullopt;
}

Wide count_along(const Lattice& lattice, Wide stride) {
    const auto axis = std::ranges::find(lattice.axes, stride, &Axis::stride);
    return axis == lattice.axes.end() ? 1 : axis->count;
}

/// The union of two nested lattices, when that is one. `second` starts no earlier than `first`.
std::optional<Lattice> join_ordered(const Lattice& first, const Lattice& second) {
    if (first.axes.size() == 1 && bounds_of(first).contains(bounds_of(second))) return first;

    Lattice joined = first;
    for (const Axis& axis : second.axes) {
        if (std::ranges::count(first.axes, axis.stride, &Axis::stride) == 0) {
            joined.axes.push_back({axis.stride, 1});
        }
    }
    std::ranges::sort(joined.axes, std::greater{}, &Axis::stride);

    Wide distance = second.offset - first.offset;
    int differing_axes = 0;
    bool contained = true;
    for (Axis& axis : joined.axes) {
        const Wide begin = distance / axis.stride;
        const Wide end = begin + count_along(second, axis.stride);
        distance -= begin * axis.stride;
        if (begin > axis.count) return std::nullopt;
        differing_axes += begin != 0 || end != axis.count;
        contained &= end <= axis.count;
        axis.count = std::max(axis.count, end);
    }
    if (contained) return first;
    if (differing_axes > 1) return std::nullopt;
    fold(joined);
    if (interleaved_axis(joined)) return std::nullopt;
    return joined;
}

std::optional<Lattice> join(const Lattice& left, const Lattice& right) {
    std::optional<Lattice> joined;
    if (left.offset <= right.offset) joined = join_ordered(left, right);
    if (!joined && right.offset <= left.offset) joined = join_ordered(right, left);
    return joined;
}

}  // namespace

Interval bounds_of(const Lattice& lattice) {
    Wide last = lattice.offset;
    for (const Axis& axis : lattice.axes) last = checked(last + span_of(axis));
    return {lattice.offset, last};
}

void RangeUnion::add(Lattice bytes, const Interval& window) {
    add_unrolled(std::move(bytes), window, max_pieces);
}

void RangeUnion::add_unrolled(Lattice bytes, const Interval& window, Wide piece_limit) {
    fold(bytes);
    const std::optional<std::size_t> clash = interleaved_axis(bytes);
    if (!clash) return add_clipped(std::move(bytes), window);

    const auto outer = bytes.axes.begin() + static_cast<std::ptrdiff_t>(*clash);
    const auto shortest =
        std::ranges::min_element(bytes.axes.begin() + 1, outer + 1, {}, &Axis::count);
    if (const Axis axis = *shortest; axis.count <= piece_limit) {
        bytes.axes.erase(shortest);
        for (Wide index = 0; index < axis.count; ++index) {
            add_unrolled({bytes.offset + index * axis.stride, bytes.axes}, window,
                         piece_limit / axis.count);
        }
    } else if (rounding_ == Rounding::outward) {
        Axis& inner = *(outer - 1);
        const Wide stride = common_divisor(inner.stride, outer->stride);
        inner = {stride, (span_of(inner) + span_of(*outer)) / stride + 1};
        bytes.axes.erase(outer);
        add_unrolled(std::move(bytes), window, piece_limit);
    }
}

void RangeUnion::add_clipped(Lattice nested, const Interval& window) {
    const Interval bounds = bounds_of(nested);
    const Interval inside = intersection(bounds, window);
    if (inside.empty()) return;
    if (window.contains(bounds)) return insert(std::move(nested));
    if (nested.axes.size() == 1) return insert(run_of(inside));

    // Rows are apart, so the window cuts at most the first and the last that it touches.
    const Axis outer = nested.axes.back();
    nested.axes.pop_back();
    const Interval row = bounds_of(nested);
    const Interval touched = (inside - row).unscaled(outer.stride);
    const Interval whole =
        Interval{inside.low - row.low, inside.high - row.high}.unscaled(outer.stride);
    const auto add_cut_row = [&](Wide index) {
        if (whole.contains(Interval::only(index))) return;
        add_clipped({nested.offset + index * outer.stride, nested.axes}, window);
    };
    if (!touched.empty()) add_cut_row(touched.low);
    if (touched.low < touched.high) add_cut_row(touched.high);
    if (whole.empty()) return;
    nested.offset += whole.low * outer.stride;
    if (!whole.single()) nested.axes.push_back({outer.stride, whole.count()});
    insert(std::move(nested));
}

void RangeUnion::insert(Lattice nested) {
    for (auto member = members_.begin(); member != members_.end();) {
        if (std::optional<Lattice> joined = join(*member, nested)) {
            nested = std::move(*joined);
            members_.erase(member);
            member = members_.begin();
        } else {
            ++member;
        }
    }
    if (members_.size() < max_ranges) {
        members_.push_back(std::move(nested));
    } else if (rounding_ == Rounding::outward) {
        Interval all = bounds_of(nested);
        for (const Lattice& member : members_) all = hull(all, bounds_of(member));
        members_ = {run_of(all)};
    }
}

bool RangeUnion::covers(const Interval& window) const {
    return std::ranges::any_of(members_, [&](const Lattice& member) {
        return member.axes.size() == 1 && bounds_of(member).contains(window);
    });
}

std::vector<StridedRange> RangeUnion::ranges() const {
    const auto narrow = [](Wide value) { return static_cast<std::uint64_t>(value); };
    std::vector<StridedRange> ranges;
    ranges.reserve(members_.size());
    for (const Lattice& member : members_) {
        StridedRange range{narrow(member.offset), narrow(member.axes.front().count)};
        for (const Axis& axis : std::span(member.axes).subspan(1)) {
            range.steps.push_back({narrow(axis.stride), narrow(axis.count)});
        }
        ranges.push_back(std::move(range));
    }
    std::ranges::sort(ranges, {}, &StridedRange::offset_bytes);
    return ranges;
}

}  // namespace yoke::compiler
