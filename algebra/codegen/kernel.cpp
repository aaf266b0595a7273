#include "algebra/codegen/kernel.hpp"

#include "blas/device/precision.hpp"

namespace yoke::algebra {
namespace {

std::string both(const std::string& one, const std::string& other) {
    return one.empty() || other.empty() ? one + other : one + " && " + other;
}

}  // namespace

Kernel::Kernel(const Assignment& assignment, Shape shape, const Mapping& mapping, bool has_barriers)
    : assignment(assignment), mapping(mapping), inliner(writer, assignment.graph, assignment.task) {
    const bool is_x_row = mapping.x_axis == row_axis;
    extent = {is_x_row ? shape.rows : shape.columns, is_x_row ? shape.columns : shape.rows};
    lane = part = writer.fixed(0);
    if (mapping.lanes > 1) {
        writer.group[0] = mapping.lanes;
        writer.items[0] = mapping.lanes * mapping.parts;
        lane = writer.index("get_local_id(0)");
        if (mapping.parts > 1) part = writer.index("get_group_id(0)");
    } else if (mapping.parts > 1) {
        writer.items[2] = mapping.parts;
        part = writer.index("get_global_id(2)");
    }
    const std::vector<Position> xs = lay_out(0, has_barriers);
    for (const Position& y : lay_out(1, has_barriers)) {
        for (const Position& x : xs) {
            const Position& row = is_x_row ? x : y;
            const Position& column = is_x_row ? y : x;
            places.push_back(
                {row.clamped, column.clamped, row.raw, column.raw, both(x.exists, y.exists)});
        }
    }
}

std::vector<Kernel::Position> Kernel::lay_out(int along, bool has_barriers) {
    const Expr zero = writer.fixed(0);
    origin[along] = local_id[along] = zero;
    const Index group = mapping.group[along];
    const Index block = mapping.block[along];
    const int dimension = along + (mapping.lanes > 1 ? 1 : 0);
    writer.group[dimension] = group;
    writer.items[dimension] = blas::divided_up(extent[along], group * block) * group;
    std::vector<Position> positions;
    if (writer.items[dimension] == 1 && extent[along] == block) {
        for (Index step = 0; step < block; ++step) {
            indices[along].push_back(writer.fixed(step));
            positions.push_back({indices[along].back(), indices[along].back()});
        }
        return positions;
    }

    Expr first = writer.index(fmt::format("get_global_id({})", dimension));
    if (group > 1 && (has_barriers || block > 1))
        local_id[along] = writer.index(fmt::format("get_local_id({})", dimension));
    if (mapping.tile != 0 || block > 1) {
        origin[along] =
            writer.index("({} - {}) * {}", {first, local_id[along], writer.fixed(block)});
        if (block > 1) first = writer.index("{} + {}", {origin[along], local_id[along]});
    }
    for (Index step = 0; step < block; ++step) {
        const Expr raw =
            step == 0 ? first : writer.index("{} + {}", {first, writer.fixed(step * group)});
        Position position{raw, raw};
        if (group * block > 1) {
            const Expr size = writer.size(extent[along]);
            if (has_barriers || step > 0) {
                position.clamped = writer.index("min({}, {} - 1)", {raw, size});
                position.exists = fmt::format("{} < {}", raw, size);
            } else {
                writer.line(writer.top(), "if ({} >= {}) return;", raw, size);
            }
        }
        indices[along].push_back(position.clamped);
        positions.push_back(position);
    }
    return positions;
}

void Kernel::share_out(const Expr& begin, const Expr& end, const Writer::LoopBody& write_body,
                       int unrolling) {
    const Expr first = mapping.lanes == 1 ? begin : writer.index("{} + {}", {begin, lane});
    writer.repeat(writer.top(), first, end, mapping.lanes, write_body, unrolling);
}

void Kernel::if_owner(const Place& place, const std::function<void(Scope*)>& write) {
    const std::string condition = both(place.exists, mapping.lanes > 1 ? lane.text + " == 0" : "");
    if (condition.empty()) return write(writer.top());
    Scope* const scope = writer.open(writer.top());
    write(scope);
    writer.close(scope, "if (" + condition + ")");
}

void Kernel::store_results(Scope* scope, const Place& place) {
    const Task& task = assignment.task;
    inliner.store(scope, task.head, place.stored_row, place.stored_column,
                  inliner.element(task.head, place.row, place.column));
    const std::array at{writer.fixed(0), place.row, place.column};
    const std::array stored_at{at[0], place.stored_row, place.stored_column};
    for (const SideResult& side : task.sides) {
        if (side.is_in_loop()) continue;
        const auto row = static_cast<int>(side.row);
        const auto column = static_cast<int>(side.column);
        inliner.store(scope, side.vertex, stored_at[row], stored_at[column],
                      inliner.element(side.vertex, at[row], at[column]));
    }
}

void Kernel::store_passed(Scope* loop, const Place& place, const Expr& k) {
    const std::array at{writer.fixed(0), place.row, place.column, k};
    const std::array stored_at{at[0], place.stored_row, place.stored_column, k};
    for (const SideResult& side : assignment.task.sides) {
        if (!side.is_in_loop()) continue;
        const auto row = static_cast<int>(side.row);
        const auto column = static_cast<int>(side.column);
        const Exprs element = inliner.element(side.vertex, at[row], at[column]);
        Scope* const scope = place.exists.empty() ? loop : writer.open(loop);
        inliner.store(scope, side.vertex, stored_at[row], stored_at[column], element);
        if (scope != loop) writer.close(scope, "if (" + place.exists + ")");
    }
}

Expr Kernel::part_offset(Shape result, Index parts, const Expr& row, const Expr& column,
                         const Expr& part) {
    const Expr element = writer.offset(result, row, column);
    return has_parts_inmost(result) ? writer.offset({result.size(), parts}, element, part)
                                    : writer.offset({parts, result.size()}, part, element);
}

void Kernel::store_part(Scope* scope, const Expr& offset, const Exprs& total) {
    for (int field = 0; field < std::ssize(total); ++field) {
        const Binding scratch{Binding::Source::scratch, no_vertex, field};
        writer.line(scope, "{}[{}] = {};", writer.pointer(scratch, total[field].type, true), offset,
                    total[field]);
    }
}

std::array<Expr, 2> Kernel::part_range(Index length) {
    if (mapping.parts == 1) return {writer.fixed(0), writer.size(length)};
    const Expr step = writer.size(mapping.part_length);
    const Expr begin = writer.index("{} * {}", {part, step});
    return {begin, writer.index("min({} + {}, {})", {begin, step, writer.size(length)})};
}

std::vector<std::string> Kernel::local_elements(Index count) {
    std::vector<std::string> arrays;
    for (const Type type : assignment.graph.node(assignment.task.loop).types) {
        arrays.push_back(writer.local_array(type, count));
    }
    return arrays;
}

Exprs Kernel::local_element(const std::vector<std::string>& arrays,
                            const std::string& index) const {
    Exprs element;
    for (const Type type : assignment.graph.node(assignment.task.loop).types) {
        element.push_back({fmt::format("{}[{}]", arrays[element.size()], index), type});
    }
    return element;
}

Launch Kernel::finish(const char* suffix) {
    const Task& task = assignment.task;
    const VertexId named = task.loop == no_vertex ? task.head : task.loop;
    return writer.finish(assignment.graph.node(named).name + std::string(suffix));
}

}  // namespace yoke::algebra
