#include "algebra/codegen/inliner.hpp"

#include <algorithm>

#include "algebra/planning/profile.hpp"

namespace yoke::algebra {

Expr Inliner::number(VertexId vertex, int field, const Expr& row, const Expr& column) {
    const Key key{vertex, row.text, column.text};
    if (const auto known = elements_.find(key); known != elements_.end())
        return known->second[field];
    if (interceptor_) {
        if (std::optional<Expr> supplied = interceptor_(vertex, field, row, column))
            return *supplied;
    }
    const Node& node = graph_.node(vertex);
    if (std::ranges::count(task_.reads, vertex) != 0) {
        const Type type = node.types[field];
        const Expr buffer = writer_.pointer({Binding::Source::buffer, vertex, field}, type, false);
        return writer_.compute(type, "{}[{}]", {buffer, writer_.offset(node.shape, row, column)});
    }
    if (node.recipe.kind == Kind::fold) return (elements_[key] = fold(vertex, row, column))[field];
    Frame& frame = frames_.try_emplace(key, Frame{vertex, {row, column}}).first->second;
    return result(frame, node.recipe.values[field]);
}

Exprs Inliner::element(VertexId vertex, const Expr& row, const Expr& column) {
    Exprs numbers;
    for (int field = 0; field < std::ssize(graph_.node(vertex).types); ++field) {
        numbers.push_back(number(vertex, field, row, column));
    }
    return numbers;
}

Expr Inliner::result(Frame& frame, Id id) {
    // An operator's code may be too long a chain for recursion.
    const std::vector<Instruction>& code = graph_.recipe(frame.vertex).code;
    std::vector<Id> wanted{id};
    while (!wanted.empty()) {
        const Id next = wanted.back();
        const std::array<Id, 3>& operands = code[next].operands;
        const auto missing = std::ranges::find_if(operands, [&](Id operand) {
            return operand != absent && !frame.known.contains(operand);
        });
        if (missing != operands.end()) {
            wanted.push_back(*missing);
            continue;
        }
        if (!frame.known.contains(next)) frame.known.emplace(next, write(frame, code[next]));
        wanted.pop_back();
    }
    return frame.known.at(id);
}

Exprs Inliner::results(Frame& frame, const std::vector<Id>& ids) {
    Exprs found;
    for (const Id id : ids) found.push_back(result(frame, id));
    return found;
}

Expr Inliner::write(Frame& frame, const Instruction& instruction) {
    const auto [op, type, field, ids, detail] = instruction;
    Exprs operands;
    for (const Id id : ids) {
        if (id != absent) operands.push_back(frame.known.at(id));
    }
    switch (op) {
        case Op::literal: return writer_.literal(type, detail);
        case Op::argument:
            return writer_.argument(
                {Binding::Source::argument, frame.vertex, static_cast<Index>(detail)}, type);
        case Op::axis: return frame.indices[detail];
        case Op::left: return frame.left[field];
        case Op::right: return frame.right[field];
        case Op::load:
            return number(graph_.vertices[frame.vertex].inputs[detail], field, operands[0],
                          operands[1]);
        default: return writer_.apply(op, type, operands);
    }
}

Exprs Inliner::identity(VertexId vertex) {
    Frame frame{vertex};
    return results(frame, graph_.recipe(vertex).identity);
}

Exprs Inliner::merge(VertexId vertex, const std::vector<Id>& ids, Exprs left, Exprs right) {
    Frame frame{vertex, {}, std::move(left), std::move(right)};
    return results(frame, ids);
}

Exprs Inliner::variables(Scope* scope, const Exprs& initial) {
    Exprs made;
    for (const Expr& value : initial) made.push_back(writer_.variable(scope, value));
    return made;
}

Exprs Inliner::snapshots(Scope* scope, const Exprs& variables) {
    Exprs copies;
    for (const Expr& variable : variables) {
        copies.push_back(writer_.snapshot(scope, variable.type, variable.text));
    }
    return copies;
}

void Inliner::assign(Scope* scope, const Exprs& variables, const Exprs& values) {
    for (std::size_t i = 0; i < values.size(); ++i) {
        writer_.line(scope, "{} = {};", variables[i], values[i]);
    }
}

void Inliner::accumulate(Scope* scope, VertexId vertex, const std::vector<Id>& ids,
                         const Exprs& totals, Exprs values) {
    assign(scope, totals, merge(vertex, ids, snapshots(scope, totals), std::move(values)));
}

Exprs Inliner::fold(VertexId vertex, const Expr& row, const Expr& column) {
    const Recipe& recipe = graph_.recipe(vertex);
    if (!recipe.is_ragged() && recipe.length <= max_unrolled_length) {
        Exprs total = identity(vertex);
        for (Index k = 0; k < recipe.length; ++k) {
            Frame step{vertex, {row, column, writer_.fixed(k)}};
            total = merge(vertex, recipe.stepped, std::move(total), results(step, recipe.values));
        }
        return total;
    }
    Scope* const outer = row.scope->depth > column.scope->depth ? row.scope : column.scope;
    Frame whole{vertex, {row, column}};
    const Expr begin = recipe.is_ragged() ? result(whole, recipe.begin) : writer_.fixed(0);
    const Expr end = recipe.is_ragged() ? result(whole, recipe.end) : writer_.size(recipe.length);
    const Exprs totals = variables(outer, identity(vertex));
    writer_.repeat(outer, begin, end, 1, [&](Scope* loop, const Expr& k) {
        Frame step{vertex, {row, column, k}};
        accumulate(loop, vertex, recipe.stepped, totals, results(step, recipe.values));
    });
    return snapshots(outer, totals);
}

void Inliner::define(VertexId vertex, const Expr& row, const Expr& column, Exprs element) {
    elements_[{vertex, row.text, column.text}] = std::move(element);
}

Expr Inliner::output(VertexId vertex, int field) {
    return writer_.pointer({Binding::Source::buffer, vertex, field},
                           graph_.node(vertex).types[field], true);
}

void Inliner::store(Scope* scope, VertexId vertex, const Expr& row, const Expr& column,
                    const Exprs& element) {
    const Expr offset = writer_.offset(graph_.node(vertex).shape, row, column);
    for (int field = 0; field < std::ssize(element); ++field) {
        writer_.line(scope, "{}[{}] = {};", output(vertex, field), offset, element[field]);
    }
}

}  // namespace yoke::algebra
