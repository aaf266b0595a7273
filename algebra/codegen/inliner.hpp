#pragma once

#include <map>
#include <optional>

#include "algebra/codegen/writer.hpp"
#include "algebra/planning/task.hpp"

namespace yoke::algebra {

/// Writes the code for elements of a task's vertices. This is where fusion happens: a load from a
/// vertex that is not stored becomes that vertex's own code, at the load's indices.
class Inliner {
public:
    /// One run of a recipe's code. Only what is asked for is written.
    struct Frame {
        VertexId vertex;
        std::array<Expr, 3> indices;  ///< By Axis.
        Exprs left = {};
        Exprs right = {};
        std::unordered_map<Id, Expr> known = {};
    };

    /// May supply a number of an element from elsewhere.
    using Interceptor = std::function<std::optional<Expr>(VertexId, int field, const Expr& row,
                                                          const Expr& column)>;

    Inliner(Writer& writer, const Graph& graph, const Task& task)
        : writer_(writer), graph_(graph), task_(task) {}

    Expr number(VertexId vertex, int field, const Expr& row, const Expr& column);
    Expr result(Frame& frame, Id id);
    Exprs results(Frame& frame, const std::vector<Id>& ids);

    Exprs identity(VertexId vertex);
    /// `ids` are the recipe's `merged` or `stepped`.
    Exprs merge(VertexId vertex, const std::vector<Id>& ids, Exprs left, Exprs right);
    Exprs variables(Scope* scope, const Exprs& initial);
    Exprs snapshots(Scope* scope, const Exprs& variables);
    void assign(Scope* scope, const Exprs& variables, const Exprs& values);
    /// Merges `values` into the variables `totals`.
    void accumulate(Scope* scope, VertexId vertex, const std::vector<Id>& ids, const Exprs& totals,
                    Exprs values);

    /// Says that an element has been computed.
    void define(VertexId vertex, const Expr& row, const Expr& column, Exprs element);
    void intercept(Interceptor interceptor) { interceptor_ = std::move(interceptor); }

    Expr output(VertexId vertex, int field);
    void store(Scope* scope, VertexId vertex, const Expr& row, const Expr& column,
               const Exprs& element);
    Exprs element(VertexId vertex, const Expr& row, const Expr& column);

private:
    using Key = std::tuple<VertexId, std::string, std::string>;

    Expr write(Frame& frame, const Instruction& instruction);
    Exprs fold(VertexId vertex, const Expr& row, const Expr& column);

    Writer& writer_;
    const Graph& graph_;
    const Task& task_;
    Interceptor interceptor_;
    std::map<Key, Frame> frames_;
    std::map<Key, Exprs> elements_;
};

}  // namespace yoke::algebra
