// Kernels for maps, frontiers, scans and sorts.

#include <algorithm>

#include "algebra/codegen/kernel.hpp"
#include "blas/device/precision.hpp"

namespace yoke::algebra {
namespace {

const char* const sort_source =
#include "sort.cl.inc"
    ;

TaskCode write_map(const Assignment& assignment) {
    const VertexId head = assignment.task.head;
    const Shape shape = assignment.graph.node(head).shape;
    const std::array<double, 3>& contiguous = assignment.profiles[head].contiguous;
    const Mapping mapping = map_elements(
        shape, assignment.machine, shape.columns > 1 && shape.rows > 1 && contiguous[row_axis] > 0);
    Kernel kernel(assignment, shape, mapping, false);
    kernel.store_results(kernel.writer.top(), kernel.places[0]);
    return {.mapping = to_string(mapping), .launches = {kernel.finish()}};
}

TaskCode write_marks(const Assignment& assignment) {
    const VertexId head = assignment.task.head;
    const Recipe& recipe = assignment.graph.recipe(head);
    const FoldShape rows{recipe.domain, recipe.length, recipe.longest, true};
    Mapping mapping = map_fold(rows, assignment.machine, false);
    // Most rows are not in the frontier, and each lane of theirs would be started in vain.
    if (mapping.lanes < 8) mapping = map_elements(recipe.domain, assignment.machine);
    Kernel kernel(assignment, recipe.domain, mapping, false);
    Writer& writer = kernel.writer;
    Inliner& inliner = kernel.inliner;
    Inliner::Frame row{head, {kernel.places[0].row, writer.fixed(0)}};
    writer.line(writer.top(), "if (!{}) return;", inliner.result(row, recipe.guard));
    const Exprs range = inliner.results(row, {recipe.begin, recipe.end});
    kernel.share_out(range[0], range[1], [&](Scope* loop, const Expr& k) {
        row.indices[inner_axis] = k;
        const Exprs entry = inliner.results(row, {recipe.values[0], recipe.key});
        writer.line(loop, "if ({}) {}[{}] = 1;", entry[0], inliner.output(head, 0), entry[1]);
    });
    return {.mapping = "from the frontier, " + to_string(mapping),
            .clears_result = true,
            .launches = {kernel.finish()}};
}

/// Writes the running reduction of one block of a row.
class BlockScan {
public:
    explicit BlockScan(Kernel& kernel)
        : kernel_(kernel),
          writer_(kernel.writer),
          inliner_(kernel.inliner),
          head_(kernel.assignment.task.head),
          recipe_(kernel.assignment.graph.recipe(head_)),
          row_(kernel.places[0].row),
          begin_(writer_.index("{} * {}", {kernel.places[0].column, writer_.fixed(scan_block)})),
          end_(writer_.index("min({} + {}, {})", {begin_, writer_.fixed(scan_block),
                                                  writer_.size(recipe_.domain.columns)})),
          total_(inliner_.variables(writer_.top(), inliner_.identity(head_))) {}

    void by_one_item() {
        kernel_.share_out(begin_, end_, [&](Scope* loop, const Expr& j) {
            inliner_.accumulate(loop, head_, recipe_.merged, total_, operand(j));
            const bool is_turned = recipe_.role == Form::Role::turned_scan;
            inliner_.store(loop, head_, is_turned ? j : row_, is_turned ? row_ : j, total_);
        });
    }

    /// The group moves the block through local memory, where each lane scans a stretch of it.
    void by_group() {
        const Index lanes = kernel_.mapping.lanes;
        const Expr& lane = kernel_.lane;
        const Expr stretch = writer_.fixed(scan_block / lanes);
        const auto block = kernel_.local_elements(scan_block + lanes);
        const auto totals = kernel_.local_elements(lanes);
        // The gaps put the lanes' stretches in different banks.
        const auto slot = [&](const Expr& i) {
            return kernel_.local_element(block, fmt::format("{0} + {0} / {1}", i, stretch));
        };
        const auto total_of = [&](Scope* scope, const Expr& other) {
            return inliner_.snapshots(
                scope, kernel_.local_element(totals, fmt::format("max({}, 0)", other)));
        };

        kernel_.share_out(
            writer_.fixed(0), writer_.fixed(scan_block), [&](Scope* loop, const Expr& i) {
                inliner_.assign(loop, slot(i),
                                operand(writer_.index("min({} + {}, {} - 1)", {begin_, i, end_})));
            });
        writer_.barrier(writer_.top());
        const Expr first = writer_.index("{} * {}", {lane, stretch});
        const Expr last = writer_.index("{} + {}", {first, stretch});
        writer_.repeat(writer_.top(), first, last, 1, [&](Scope* loop, const Expr& i) {
            inliner_.accumulate(loop, head_, recipe_.merged, total_,
                                inliner_.snapshots(loop, slot(i)));
            inliner_.assign(loop, slot(i), total_);
        });
        inliner_.assign(writer_.top(), kernel_.local_element(totals, lane.text), total_);

        Scope* const round = writer_.open(writer_.top());
        const Expr distance = writer_.counter(round);
        writer_.barrier(round);
        const Expr other = writer_.index("{} - {}", {lane, distance});
        const Exprs earlier = total_of(round, other);
        inliner_.assign(round, total_, after(other, earlier, inliner_.snapshots(round, total_)));
        writer_.barrier(round);
        inliner_.assign(round, kernel_.local_element(totals, lane.text), total_);
        writer_.close(round,
                      fmt::format("for (int {0} = 1; {0} < {1}; {0} *= 2)", distance, lanes));
        writer_.barrier(writer_.top());

        kernel_.share_out(begin_, end_, [&](Scope* loop, const Expr& j) {
            const Expr i = writer_.index("{} - {}", {j, begin_});
            const Expr previous = writer_.index("{} / {} - 1", {i, stretch});
            const Exprs carry = total_of(loop, previous);
            inliner_.store(loop, head_, row_, j,
                           after(previous, carry, inliner_.snapshots(loop, slot(i))));
        });
    }

private:
    Exprs operand(const Expr& column) {
        Inliner::Frame frame{head_, {row_, column}};
        return inliner_.results(frame, recipe_.values);
    }

    /// `own` merged after `earlier`, if there is such a lane as `other`.
    Exprs after(const Expr& other, const Exprs& earlier, Exprs own) {
        const Exprs merged = inliner_.merge(head_, recipe_.merged, earlier, own);
        for (std::size_t i = 0; i < own.size(); ++i) {
            own[i] = writer_.compute(own[i].type, "{} >= 0 ? {} : {}", {other, merged[i], own[i]});
        }
        return own;
    }

    Kernel& kernel_;
    Writer& writer_;
    Inliner& inliner_;
    VertexId head_;
    const Recipe& recipe_;
    Expr row_;
    Expr begin_;
    Expr end_;
    Exprs total_;
};

TaskCode write_scan(const Assignment& assignment) {
    const Node& node = assignment.graph.node(assignment.task.head);
    const Mapping mapping = map_scan(node, assignment.machine);
    const auto [lines, length] = node.recipe.domain;
    const Shape blocks{lines, blas::divided_up(length, scan_block)};
    Kernel kernel(assignment, blocks, mapping, mapping.lanes > 1);
    BlockScan scan(kernel);
    mapping.lanes > 1 ? scan.by_group() : scan.by_one_item();
    return {.mapping = fmt::format("blocks of {}, {}", scan_block, to_string(mapping)),
            .launches = {kernel.finish()}};
}

TaskCode write_sort(const Assignment& assignment) {
    const VertexId head = assignment.task.head;
    const Node& node = assignment.graph.node(head);
    const auto [rows, length] = node.shape;
    const Index run = node.recipe.length;
    const Index piece =
        run == 0 ? first_sorted_run : std::min<Index>(2 * run, assignment.machine.is_gpu ? 8 : 256);

    Launch launch{run == 0 ? "sort_runs" : "merge_runs"};
    launch.source =
        fmt::format("#define NAME {}\n#define FIRST_PASS {:d}\n#define KEY {}\n#define RUN {}\n{}",
                    launch.name, run == 0, name_of(node.types[0]), first_sorted_run, sort_source);
    for (const VertexId vertex : {assignment.task.reads[0], head}) {
        for (const int field : {0, 1})
            launch.bindings.push_back({Binding::Source::buffer, vertex, field});
    }
    for (const Index size :
         run == 0 ? std::vector{rows, length} : std::vector{rows, length, run, piece}) {
        launch.bindings.push_back({Binding::Source::size, no_vertex, size});
    }
    const Index pieces = blas::divided_up(length, piece);
    const Index items =
        std::min<Index>(assignment.machine.is_gpu ? 128 : 16, assignment.machine.max_group_items);
    launch.group[0] = pieces >= items ? items : 1;
    launch.group[1] = items / launch.group[0];
    launch.items[0] = blas::rounded_up(pieces, launch.group[0]);
    launch.items[1] = blas::rounded_up(rows, launch.group[1]);
    return {.mapping = fmt::format("an item for {} keys", piece), .launches = {std::move(launch)}};
}

}  // namespace

TaskCode write_task(const Assignment& assignment) {
    if (assignment.task.loop == no_vertex) return write_map(assignment);
    switch (assignment.graph.recipe(assignment.task.loop).kind) {
        case Kind::keyed: return write_tables(assignment);
        case Kind::mark: return write_marks(assignment);
        case Kind::scan: return write_scan(assignment);
        case Kind::sort: return write_sort(assignment);
        default: return write_fold(assignment);
    }
}

}  // namespace yoke::algebra
