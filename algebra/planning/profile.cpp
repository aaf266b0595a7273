#include "algebra/planning/profile.hpp"

#include <algorithm>
#include <bit>

namespace yoke::algebra {
namespace {

std::vector<bool> live_instructions(const Recipe& recipe) {
    std::vector<bool> is_live(recipe.code.size());
    const auto keep = [&](const auto& ids) {
        for (const Id id : ids) {
            if (id != absent) is_live[id] = true;
        }
    };
    for (const auto* ids : {&recipe.values, &recipe.identity, &recipe.merged, &recipe.stepped}) {
        keep(*ids);
    }
    keep(std::array{recipe.begin, recipe.end, recipe.key, recipe.guard});
    for (std::size_t id = is_live.size(); id-- > 0;) {
        if (is_live[id]) keep(recipe.code[id].operands);
    }
    return is_live;
}

std::vector<Axes> axes_of_instructions(const Recipe& recipe) {
    std::vector<Axes> found;
    for (const Instruction& instruction : recipe.code) {
        Axes axes = 0;
        if (instruction.op == Op::axis) axes = only(static_cast<Axis>(instruction.detail));
        if (instruction.op == Op::left || instruction.op == Op::right) axes = 7;
        for (const Id operand : instruction.operands)
            axes |= operand == absent ? 0 : found[operand];
        found.push_back(axes);
    }
    return found;
}

Profile profile_as_stored(const Node& node) {
    Profile stored{.operations = static_cast<double>(node.types.size()),
                   .source_bytes = node.bytes()};
    if (node.shape.rows > 1 && node.shape.columns > 1)
        stored.contiguous[column_axis] = node.bytes();
    return stored;
}

bool is_likely_fused(const Node& input, double evaluations) {
    const Recipe& recipe = input.recipe;
    if (recipe.role == Form::Role::view || recipe.role == Form::Role::transpose) return true;
    if (recipe.kind == Kind::map && recipe.inputs.empty()) return true;
    const bool is_short = recipe.kind == Kind::fold && recipe.length <= max_inlined_length;
    return (recipe.kind == Kind::map || is_short) && evaluations <= 2.0 * input.shape.size();
}

/// The loads for an element of `source` that stay the same while its row or column changes.
double shared_loads(const Profile& source, bool row_changes, bool column_changes) {
    if (row_changes == column_changes) return row_changes ? 0 : source.loads;
    return source.shared_loads[row_changes ? row_axis : column_axis];
}

Profile profile_of(const Graph& graph, VertexId id, const std::vector<Profile>& earlier) {
    const Recipe& recipe = graph.recipe(id);
    const std::vector<bool> is_live = live_instructions(recipe);
    const std::vector<Axes> axes = axes_of_instructions(recipe);
    const auto repeats = [&](Axes used) {
        return (used & only(inner_axis)) != 0 ? static_cast<double>(recipe.length) : 1.0;
    };
    const bool is_view = recipe.role == Form::Role::view;
    Profile found{.operations = 0, .loads = 0};
    for (std::size_t place = 0; place < recipe.code.size(); ++place) {
        const Instruction& instruction = recipe.code[place];
        if (!is_live[place] || instruction.op < Op::load) continue;
        ++found.instructions;
        if (instruction.op != Op::load) {
            const bool is_slow = instruction.op >= Op::sqrt || instruction.op == Op::divide;
            if (!is_view) found.operations += repeats(axes[place]) * (is_slow ? 10 : 1);
            continue;
        }
        const auto [row, column, unused] = instruction.operands;
        const Access access{graph.vertices[id].inputs[instruction.detail], row, column,
                            axes[place]};
        const auto is_same = [&](const Access& other) {
            return other.input == access.input && other.row == access.row &&
                   other.column == access.column;
        };
        if (std::ranges::none_of(found.accesses, is_same)) found.accesses.push_back(access);
    }

    std::vector<VertexId> counted;
    for (const Access& access : found.accesses) {
        const Node& input = graph.node(access.input);
        const Profile stored = profile_as_stored(input);
        const double evaluations = recipe.domain.size() * repeats(access.axes);
        const Profile& source =
            is_likely_fused(input, evaluations) ? earlier[access.input] : stored;
        found.operations += source.operations * repeats(access.axes);
        found.loads += source.loads * repeats(access.axes);
        for (const Axis axis : {row_axis, column_axis}) {
            found.shared_loads[axis] +=
                repeats(access.axes) * shared_loads(source, (axes[access.row] & only(axis)) != 0,
                                                    (axes[access.column] & only(axis)) != 0);
        }
        if (std::ranges::count(counted, access.input) != 0) continue;
        counted.push_back(access.input);
        found.source_bytes += source.source_bytes;
        for (const Axis axis : {row_axis, column_axis}) {
            const Axes along = axes[axis == row_axis ? access.row : access.column];
            if (along != 0) found.contiguous[std::bit_width(along) - 1] += source.contiguous[axis];
        }
    }
    return found;
}

}  // namespace

std::vector<Profile> profile(const Graph& graph) {
    std::vector<Profile> profiles;
    for (VertexId id = 0; id < std::ssize(graph.vertices); ++id) {
        const Node& node = graph.node(id);
        profiles.push_back(node.is_stored() ? profile_as_stored(node)
                                            : profile_of(graph, id, profiles));
    }
    return profiles;
}

}  // namespace yoke::algebra
