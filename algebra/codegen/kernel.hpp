#pragma once

#include "algebra/codegen/inliner.hpp"
#include "algebra/planning/mapping.hpp"

namespace yoke::algebra {

/// A task, with what its kernels are made from.
struct Assignment {
    const Graph& graph;
    const std::vector<Profile>& profiles;
    const Machine& machine;
    const Task& task;

    FoldShape loop_shape() const { return fold_shape(graph.node(task.loop), profiles[task.loop]); }
};

/// One element of a work-item. Past the result's edge it stands in for the last, and stores
/// nothing.
struct Place {
    Expr row;
    Expr column;
    /// The same where the element exists, in a form that shows the stores to be regular.
    Expr stored_row;
    Expr stored_column;
    std::string exists;  ///< A condition, or empty if it always does.
};

/// A kernel that is being written, with its work-items laid over a matrix.
///
/// The launch's dimensions are the lanes, if there are several, then x and y, and else the parts.
/// Only the first uses group ids, since a launch may be cut along the others.
class Kernel {
public:
    Kernel(const Assignment& assignment, Shape shape, const Mapping& mapping, bool has_barriers);

    /// A loop whose steps the lanes take in turn.
    void share_out(const Expr& begin, const Expr& end, const Writer::LoopBody& write_body,
                   int unrolling = 0);
    /// A scope that only the place's owner enters, for `write` to fill.
    void if_owner(const Place& place, const std::function<void(Scope*)>& write);
    /// Stores the task's head and side results.
    void store_results(Scope* scope, const Place& place);
    /// Stores the side results that the loop passes over.
    void store_passed(Scope* loop, const Place& place, const Expr& k);

    /// Where the scratch buffers keep a part's result.
    Expr part_offset(Shape result, Index parts, const Expr& row, const Expr& column,
                     const Expr& part);
    void store_part(Scope* scope, const Expr& offset, const Exprs& total);

    /// This part's share of a reduction.
    std::array<Expr, 2> part_range(Index length);

    /// Local arrays for `count` elements of the task's loop.
    std::vector<std::string> local_elements(Index count);
    Exprs local_element(const std::vector<std::string>& arrays, const std::string& index) const;

    Launch finish(const char* suffix = "");

    const Assignment& assignment;
    const Mapping mapping;
    Writer writer;
    Inliner inliner;
    std::vector<Place> places;  ///< Those along x come together.
    /// Along x and y: the indices of the places, the group's first, and the work-item's own in it.
    std::array<Exprs, 2> indices;
    std::array<Expr, 2> origin;
    std::array<Expr, 2> local_id;
    std::array<Index, 2> extent;
    Expr lane;
    Expr part;

private:
    struct Position {
        Expr clamped;
        Expr raw;
        std::string exists;
    };

    std::vector<Position> lay_out(int along, bool has_barriers);
};

TaskCode write_fold(const Assignment& assignment);
TaskCode write_tables(const Assignment& assignment);

/// Adds the kernel that merges a cut reduction's parts, and the buffers that hold them.
void add_merge(TaskCode& code, const Assignment& assignment, Index parts);

/// For a task that is not a library's.
TaskCode write_task(const Assignment& assignment);

}  // namespace yoke::algebra
