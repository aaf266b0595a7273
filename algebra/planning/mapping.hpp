#pragma once

#include "algebra/planning/machine.hpp"
#include "algebra/planning/profile.hpp"

namespace yoke::algebra {

/// How a kernel's work-items are laid over its result and its reduction.
struct Mapping {
    /// Neighbouring work-items lie along this axis of the result. It is x, and the other is y.
    Axis x_axis = row_axis;
    std::array<Index, 2> group{1, 1};  ///< Work-items along x and y.
    std::array<Index, 2> block{1, 1};  ///< Elements of each work-item.
    Index lanes = 1;                   ///< Work-items that share an element's reduction.
    Index tile = 0;  ///< Steps of it whose operands a group keeps in local memory.
    /// It is cut into so many parts of `part_length`, which a second kernel merges.
    Index parts = 1;
    Index part_length = 0;
    Index window = 0;  ///< Keys in a work-item's table.
};

/// A reduction, as far as its mapping depends on it.
struct FoldShape {
    Shape result;
    Index length = 1;
    Index longest = 1;
    bool is_ragged = false;
    Index element_bytes = 4;
    std::array<double, 3> contiguous{};  ///< As in Profile.
    /// Whether each step is short, and loads something that all of a line of results need.
    bool shares_loads = false;
};

FoldShape fold_shape(const Node& node, const Profile& profile);

/// That of the second kernel, whose input has each element's parts side by side if
/// `has_parts_inmost`.
FoldShape merge_shape(const FoldShape& fold, Index parts);
bool has_parts_inmost(Shape result);

Mapping map_elements(Shape shape, const Machine& machine, bool reads_across_rows = false);
Mapping map_fold(const FoldShape& fold, const Machine& machine, bool may_cut);
Mapping map_tables(const FoldShape& fold, const Machine& machine);
/// Over the blocks of each row.
Mapping map_scan(const Node& node, const Machine& machine);

std::string to_string(const Mapping& mapping);

}  // namespace yoke::algebra
