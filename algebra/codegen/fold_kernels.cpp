// Kernels for reductions and generalised products.

#include <algorithm>

#include "algebra/codegen/kernel.hpp"

namespace yoke::algebra {
namespace {

/// Brings the operands that a group's work-items share into local memory, a tile at a time. It
/// catches each at the first vertex that depends on k and on at most one axis of a matrix result,
/// so fused work on an operand is done once for the group.
class Tiles {
public:
    /// `outer` runs once for each tile, which starts at `base`. `step` counts within it.
    Tiles(Kernel& kernel, Scope* outer, Expr base, Expr end, Expr step, Expr k)
        : kernel_(kernel),
          outer_(outer),
          base_(std::move(base)),
          end_(std::move(end)),
          step_(std::move(step)),
          k_(std::move(k)) {}

    std::optional<Expr> supply(VertexId vertex, int field, const Expr& row, const Expr& column) {
        const bool is_k_row = row.text == k_.text;
        if (is_k_row == (column.text == k_.text)) return std::nullopt;
        const Expr& other = is_k_row ? column : row;
        const std::optional<Line> line = line_of(other);
        if (!line) return std::nullopt;

        Writer& writer = kernel_.writer;
        const Type type = kernel_.assignment.graph.node(vertex).types[field];
        const Index pitch = line->width == 1 ? 1 : line->width + 1;
        std::string& array =
            arrays_[{vertex, field, is_k_row,
                     line->width == 1 ? other.text : std::to_string(-1 - line->along)}];
        if (array.empty()) {
            const Index count = kernel_.mapping.tile * pitch;
            if (writer.local_bytes() + count * bytes_of(type) >
                kernel_.assignment.machine.local_bytes / 2)
                return std::nullopt;
            array = writer.local_array(type, count);
            fill(array, pitch, *line, is_k_row, [&](const Expr& k, const Expr& index) {
                const Expr& at = line->width == 1 ? other : index;
                return kernel_.inliner.number(vertex, field, is_k_row ? k : at, is_k_row ? at : k);
            });
        }
        return writer.compute(type, array + "[{} * {} + {}]",
                              {step_, writer.fixed(pitch), line->place});
    }

private:
    /// The indices that the group has along x or y, and this one's place among them.
    struct Line {
        Index width;
        int along;
        Expr place;
    };

    std::optional<Line> line_of(const Expr& index) {
        Writer& writer = kernel_.writer;
        const Mapping& mapping = kernel_.mapping;
        if (index.is_literal) return Line{1, 0, writer.fixed(0)};
        if (mapping.group[1] == 1) return std::nullopt;
        for (const int along : {0, 1}) {
            const Exprs& own = kernel_.indices[along];
            const Index block = std::ranges::find(own, index.text, &Expr::text) - own.begin();
            if (block == std::ssize(own)) continue;
            const Expr distance = writer.fixed(block * mapping.group[along]);
            return Line{mapping.group[along] * mapping.block[along], along,
                        writer.index("{} + {}", {kernel_.local_id[along], distance})};
        }
        return std::nullopt;
    }

    void fill(const std::string& array, Index pitch, const Line& line, bool is_k_row,
              const auto& number_at) {
        Writer& writer = kernel_.writer;
        const Mapping& mapping = kernel_.mapping;
        const Index items = mapping.group[0] * mapping.group[1];
        const Expr item = writer.index(
            "{} * {} + {}",
            {kernel_.local_id[1], writer.fixed(mapping.group[0]), kernel_.local_id[0]});
        for (Index first = 0; first < mapping.tile * line.width; first += items) {
            // Neighbouring work-items take neighbouring columns. Spare ones store nothing.
            const Expr slot =
                writer.index("({} + {}) % {}",
                             {item, writer.fixed(first), writer.fixed(mapping.tile * line.width)});
            const Expr columns = writer.fixed(is_k_row ? line.width : mapping.tile);
            const Expr step = writer.index(is_k_row ? "{} / {}" : "{} % {}", {slot, columns});
            const Expr place = writer.index(is_k_row ? "{} % {}" : "{} / {}", {slot, columns});
            const Expr k = writer.index("min({} + {}, {} - 1)", {base_, step, end_});
            Expr index = place;
            if (line.width > 1) {
                index = writer.index(
                    "min({} + {}, {} - 1)",
                    {kernel_.origin[line.along], place, writer.size(kernel_.extent[line.along])});
            }
            const std::string guard =
                mapping.tile * line.width < items ? fmt::format("if ({} == {}) ", item, slot) : "";
            writer.line(outer_, "{}{}[{} * {} + {}] = {};", guard, array, step, pitch, place,
                        number_at(k, index));
        }
    }

    Kernel& kernel_;
    Scope* outer_;
    Expr base_;
    Expr end_;
    Expr step_;
    Expr k_;
    std::map<std::tuple<VertexId, int, bool, std::string>, std::string> arrays_;
};

/// Runs the task's loop for each of a kernel's places, and leaves the results with their owners.
class Reduction {
public:
    using Operand = std::function<Exprs(Scope* loop, const Place& place, const Expr& k)>;

    Reduction(Kernel& kernel, const std::vector<Id>& merge_ids, Operand operand)
        : kernel_(kernel),
          writer_(kernel.writer),
          vertex_(kernel.assignment.task.loop),
          merge_ids_(merge_ids),
          operand_(std::move(operand)) {
        for (std::size_t i = 0; i < kernel.places.size(); ++i) {
            totals_.push_back(
                kernel.inliner.variables(writer_.top(), kernel.inliner.identity(vertex_)));
        }
    }

    void run(const Expr& begin, const Expr& end) {
        if (kernel_.mapping.tile != 0) return run_tiled(begin, end);
        kernel_.share_out(begin, end, [&](Scope* loop, const Expr& k) { step(loop, k); });
        if (kernel_.mapping.lanes > 1) merge_lanes();
    }

    void deliver(const std::function<void(Scope*, const Place&, Exprs total)>& use) {
        for (std::size_t i = 0; i < totals_.size(); ++i) {
            kernel_.if_owner(kernel_.places[i], [&](Scope* scope) {
                use(scope, kernel_.places[i], kernel_.inliner.snapshots(scope, totals_[i]));
            });
        }
    }

    void store_results() {
        deliver([&](Scope* scope, const Place& place, Exprs total) {
            kernel_.inliner.define(vertex_, place.row, place.column, std::move(total));
            kernel_.store_results(scope, place);
        });
    }

private:
    void step(Scope* loop, const Expr& k) {
        for (std::size_t i = 0; i < totals_.size(); ++i) {
            kernel_.inliner.accumulate(loop, vertex_, merge_ids_, totals_[i],
                                       operand_(loop, kernel_.places[i], k));
        }
    }

    void run_tiled(const Expr& begin, const Expr& end) {
        const Index tile = kernel_.mapping.tile;
        writer_.repeat(writer_.top(), begin, end, tile, [&](Scope* outer, const Expr& base) {
            const auto write_step = [&](Scope* inner, const Expr& offset) {
                const Expr k = writer_.index("{} + {}", {base, offset});
                Tiles tiles(kernel_, outer, base, end, offset, k);
                kernel_.inliner.intercept(
                    [&](const auto&... what) { return tiles.supply(what...); });
                step(inner, k);
                kernel_.inliner.intercept(nullptr);
                // This follows the stores to the tiles, and precedes the loop that is still open.
                writer_.barrier(outer);
            };
            const Expr count = writer_.index("min({}, {} - {})", {writer_.fixed(tile), end, base});
            writer_.repeat(outer, writer_.fixed(0), count, 1, write_step, 8);
            writer_.barrier(outer);
        });
    }

    void merge_lanes() {
        const Mapping& mapping = kernel_.mapping;
        Inliner& inliner = kernel_.inliner;
        const Exprs& totals = totals_.front();
        const auto arrays =
            kernel_.local_elements(mapping.lanes * mapping.group[0] * mapping.group[1]);
        const Expr own =
            writer_.index("({} * {} + {}) * {} + {}",
                          {kernel_.local_id[1], writer_.fixed(mapping.group[0]),
                           kernel_.local_id[0], writer_.fixed(mapping.lanes), kernel_.lane});
        inliner.assign(writer_.top(), kernel_.local_element(arrays, own.text), totals);

        Scope* const round = writer_.open(writer_.top());
        const Expr distance = writer_.counter(round);
        writer_.barrier(round);
        Scope* const lower = writer_.open(round);
        const Exprs other = kernel_.local_element(arrays, fmt::format("{} + {}", own, distance));
        inliner.accumulate(lower, vertex_, kernel_.assignment.graph.recipe(vertex_).merged, totals,
                           inliner.snapshots(lower, other));
        inliner.assign(lower, kernel_.local_element(arrays, own.text), totals);
        writer_.close(lower, fmt::format("if ({} < {})", kernel_.lane, distance));
        writer_.close(round, fmt::format("for (int {0} = {1}; {0} > 0; {0} >>= 1)", distance,
                                         mapping.lanes / 2));
    }

    Kernel& kernel_;
    Writer& writer_;
    VertexId vertex_;
    const std::vector<Id>& merge_ids_;
    Operand operand_;
    std::vector<Exprs> totals_;
};

}  // namespace

TaskCode write_fold(const Assignment& assignment) {
    const VertexId vertex = assignment.task.loop;
    const Recipe& recipe = assignment.graph.recipe(vertex);
    const Mapping mapping = map_fold(assignment.loop_shape(), assignment.machine, true);
    Kernel kernel(assignment, recipe.domain, mapping, mapping.lanes > 1 || mapping.tile != 0);
    Reduction reduction(kernel, recipe.stepped,
                        [&](Scope* loop, const Place& place, const Expr& k) {
                            kernel.store_passed(loop, place, k);
                            Inliner::Frame frame{vertex, {place.row, place.column, k}};
                            return kernel.inliner.results(frame, recipe.values);
                        });
    if (recipe.is_ragged()) {
        Inliner::Frame frame{vertex, {kernel.places[0].row, kernel.places[0].column}};
        const Exprs range = kernel.inliner.results(frame, {recipe.begin, recipe.end});
        reduction.run(range[0], range[1]);
    } else {
        const auto [begin, end] = kernel.part_range(recipe.length);
        reduction.run(begin, end);
    }

    if (mapping.parts == 1) {
        reduction.store_results();
        return {.mapping = to_string(mapping), .launches = {kernel.finish()}};
    }
    reduction.deliver([&](Scope* scope, const Place& place, const Exprs& total) {
        kernel.store_part(scope,
                          kernel.part_offset(recipe.domain, mapping.parts, place.stored_row,
                                             place.stored_column, kernel.part),
                          total);
    });
    TaskCode code{.mapping = to_string(mapping), .launches = {kernel.finish("_parts")}};
    add_merge(code, assignment, mapping.parts);
    return code;
}

void add_merge(TaskCode& code, const Assignment& assignment, Index parts) {
    const Node& node = assignment.graph.node(assignment.task.loop);
    for (const Type type : node.types) {
        code.scratch_bytes.push_back(node.shape.size() * parts * bytes_of(type));
    }
    const Mapping mapping =
        map_fold(merge_shape(assignment.loop_shape(), parts), assignment.machine, false);
    Kernel kernel(assignment, node.shape, mapping, mapping.lanes > 1);
    Writer& writer = kernel.writer;
    Reduction reduction(kernel, node.recipe.merged, [&](Scope*, const Place& place, const Expr& k) {
        const Expr offset = kernel.part_offset(node.shape, parts, place.row, place.column, k);
        Exprs part;
        for (const Type type : node.types) {
            const Binding scratch{Binding::Source::scratch, no_vertex, std::ssize(part)};
            part.push_back(
                writer.compute(type, "{}[{}]", {writer.pointer(scratch, type, false), offset}));
        }
        return part;
    });
    reduction.run(writer.fixed(0), writer.size(parts));
    reduction.store_results();
    code.launches.push_back(kernel.finish("_merge"));
}

}  // namespace yoke::algebra
