#pragma once

#include <map>
#include <vector>

#include "compiler/analysis/expression_graph.hpp"

namespace yoke::compiler {

/// A product of nodes, in order.
using Monomial = std::vector<NodeId>;
/// Coefficients are modulo 2^64, and none is zero.
using Polynomial = std::map<Monomial, std::uint64_t>;

/// `left + factor * right`
Polynomial combine(Polynomial left, std::uint64_t factor, const Polynomial& right);
Polynomial substituted(const Polynomial& polynomial, const std::map<NodeId, std::uint64_t>& values);

/// Multiplies out a graph's sums and products. Widths are ignored, so this suits only values that
/// are known to be small, such as indices into local memory.
class PolynomialView {
public:
    explicit PolynomialView(const ExpressionGraph& graph) : graph_(graph) {}

    const Polynomial& expand(NodeId id);

private:
    Polynomial expand_once(NodeId id);

    const ExpressionGraph& graph_;
    std::map<NodeId, Polynomial> polynomials_;
};

}  // namespace yoke::compiler
