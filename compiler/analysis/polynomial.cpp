#include "compiler/analysis/polynomial.hpp"

#include <algorithm>
#include <iterator>

namespace yoke::compiler {
namespace {

constexpr std::size_t max_monomials = 64;

void accumulate(Polynomial& sum, const Monomial& monomial, std::uint64_t coefficient) {
    sum[monomial] += coefficient;
    if (sum[monomial] == 0) sum.erase(monomial);
}

Polynomial product(const Polynomial& left, const Polynomial& right) {
    Polynomial result;
    for (const auto& [first, first_coefficient] : left) {
        for (const auto& [second, second_coefficient] : right) {
            Monomial merged;
            std::ranges::merge(first, second, std::back_inserter(merged));
            accumulate(result, merged, first_coefficient * second_coefficient);
        }
    }
    return result;
}

}  // namespace

Polynomial combine(Polynomial left, std::uint64_t factor, const Polynomial& right) {
    for (const auto& [monomial, coefficient] : right)
        accumulate(left, monomial, factor * coefficient);
    return left;
}

Polynomial substituted(const Polynomial& polynomial,
                       const std::map<NodeId, std::uint64_t>& values) {
    Polynomial result;
    for (const auto& term : polynomial) {
        Monomial rest;
        std::uint64_t coefficient = term.second;
        for (const NodeId factor : term.first) {
            if (values.contains(factor)) {
                coefficient *= values.at(factor);
            } else {
                rest.push_back(factor);
            }
        }
        accumulate(result, rest, coefficient);
    }
    return result;
}

const Polynomial& PolynomialView::expand(NodeId id) {
    if (const auto known = polynomials_.find(id); known != polynomials_.end()) {
        return known->second;
    }
    Polynomial result = expand_once(id);
    if (result.size() > max_monomials) result = {{{id}, 1}};
    return polynomials_[id] = std::move(result);
}

Polynomial PolynomialView::expand_once(NodeId id) {
    const Node node = graph_[id];
    const auto [left, right, unused] = node.operands;
    if (operand_count(node.op) == 1) return expand(left);
    if (node.op == Op::add) return combine(expand(left), 1, expand(right));
    if (node.op == Op::sub) return combine(expand(left), -1, expand(right));
    if (node.op == Op::mul) return product(expand(left), expand(right));
    if (node.op == Op::constant) {
        const std::uint64_t sign = std::uint64_t{1} << (node.width - 1);
        return combine({}, (node.immediate ^ sign) - sign, {{{}, 1}});
    }
    if (node.op == Op::shl && graph_.constant_of(right).value_or(64) < 64) {
        return combine({}, std::uint64_t{1} << *graph_.constant_of(right), expand(left));
    }
    if (node.op == Op::carried && graph_.recurrence(node).closed_form) {
        return expand(*graph_.recurrence(node).closed_form);
    }
    return {{{id}, 1}};
}

}  // namespace yoke::compiler
