// The kernel for a reduction by key. Each work-item totals its share of the rows in a table of its
// own, so any monoid will do, no atomics are needed, and the result is the same in every run.

#include "algebra/codegen/kernel.hpp"

namespace yoke::algebra {
namespace {

/// The kernel's rows are windows of keys, and each of its places has a column of the table.
class Tables {
public:
    explicit Tables(Kernel& kernel)
        : kernel_(kernel),
          writer_(kernel.writer),
          inliner_(kernel.inliner),
          mapping_(kernel.mapping),
          vertex_(kernel.assignment.task.loop),
          node_(kernel.assignment.graph.node(vertex_)),
          width_(std::ssize(kernel.places)),
          size_((mapping_.window + 1) * width_ * mapping_.lanes),
          arrays_(kernel.local_elements(size_)),
          window_(writer_.fixed(mapping_.window)),
          first_key_(writer_.index("{} * {}", {kernel.places[0].row, window_})) {}

    void clear() {
        kernel_.share_out(writer_.fixed(0), writer_.fixed(size_), [&](Scope* loop, const Expr& k) {
            inliner_.assign(loop, kernel_.local_element(arrays_, k.text),
                            inliner_.identity(vertex_));
        });
    }

    void fill() {
        const Recipe& recipe = node_.recipe;
        const auto add_row = [&](Scope* loop, const Expr& k) {
            for (Index column = 0; column < width_; ++column) {
                Inliner::Frame frame{vertex_, {writer_.fixed(0), kernel_.places[column].column, k}};
                const Expr key = inliner_.result(frame, recipe.key);
                const Expr slot =
                    writer_.index("min((uint){} - (uint){}, (uint){})", {key, first_key_, window_});
                inliner_.accumulate(loop, vertex_, recipe.merged,
                                    entry(slot, column, kernel_.lane.text),
                                    inliner_.results(frame, recipe.values));
            }
        };
        const auto [begin, end] = kernel_.part_range(recipe.length);
        kernel_.share_out(begin, end, add_row, mapping_.lanes > 1 ? 4 : 0);
    }

    void store() {
        if (mapping_.lanes > 1) writer_.barrier(writer_.top());
        const Expr count = writer_.index("min({}, {} - {})",
                                         {window_, writer_.size(node_.shape.rows), first_key_});
        kernel_.share_out(writer_.fixed(0), count, [&](Scope* loop, const Expr& slot) {
            const Expr key = writer_.index("{} + {}", {first_key_, slot});
            for (Index column = 0; column < width_; ++column) {
                const Expr offset = kernel_.part_offset(
                    node_.shape, mapping_.parts, key, kernel_.places[column].column, kernel_.part);
                kernel_.store_part(loop, offset, total_of_lanes(loop, slot, column));
            }
        });
    }

private:
    Exprs entry(const Expr& slot, Index column, const std::string& lane) const {
        return kernel_.local_element(arrays_, fmt::format("({} * {} + {}) * {} + {}", slot, width_,
                                                          column, mapping_.lanes, lane));
    }

    Exprs total_of_lanes(Scope* scope, const Expr& slot, Index column) {
        Exprs total = inliner_.variables(scope, inliner_.identity(vertex_));
        writer_.repeat(scope, writer_.fixed(0), writer_.fixed(mapping_.lanes), 1,
                       [&](Scope* loop, const Expr& other) {
                           // Each lane starts at its own table, and so keeps to a bank of its own.
                           const std::string lane = fmt::format("(({} + {}) & {})", other,
                                                                kernel_.lane, mapping_.lanes - 1);
                           inliner_.accumulate(loop, vertex_, node_.recipe.merged, total,
                                               inliner_.snapshots(loop, entry(slot, column, lane)));
                       });
        return total;
    }

    Kernel& kernel_;
    Writer& writer_;
    Inliner& inliner_;
    const Mapping& mapping_;
    VertexId vertex_;
    const Node& node_;
    Index width_;
    Index size_;
    std::vector<std::string> arrays_;
    Expr window_;
    Expr first_key_;
};

}  // namespace

TaskCode write_tables(const Assignment& assignment) {
    const FoldShape shape = assignment.loop_shape();
    const Mapping mapping = map_tables(shape, assignment.machine);
    const Index windows = (shape.result.rows - 1) / mapping.window + 1;
    Kernel kernel(assignment, {windows, shape.result.columns}, mapping, true);
    Tables tables(kernel);
    tables.clear();
    tables.fill();
    tables.store();
    TaskCode code{.mapping = to_string(mapping), .launches = {kernel.finish("_parts")}};
    add_merge(code, assignment, mapping.parts);
    return code;
}

}  // namespace yoke::algebra
