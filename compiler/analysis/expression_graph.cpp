#include "compiler/analysis/expression_graph.hpp"

#include <algorithm>
#include <set>

namespace yoke::compiler {
namespace {

constexpr std::size_t max_nodes = 1'000'000;
constexpr unsigned max_height = 4'000;

std::uint64_t all_ones(unsigned width) {
    return ~std::uint64_t{0} >> (64 - width);
}

std::int64_t as_signed(std::uint64_t value, unsigned width) {
    return static_cast<std::int64_t>(value << (64 - width)) >> (64 - width);
}

bool commutes(Op op) {
    return op == Op::add || op == Op::mul || op == Op::bit_and || op == Op::bit_or ||
           op == Op::bit_xor || op == Op::equal;
}

std::optional<std::uint64_t> compute(Op op, std::uint64_t left, std::uint64_t right,
                                     unsigned width) {
    switch (op) {
        case Op::add: return left + right;
        case Op::sub: return left - right;
        case Op::mul: return left * right;
        case Op::bit_and: return left & right;
        case Op::bit_or: return left | right;
        case Op::bit_xor: return left ^ right;
        case Op::equal: return left == right;
        case Op::uless: return left < right;
        case Op::sless: return as_signed(left, width) < as_signed(right, width);
        default: return std::nullopt;
    }
}

}  // namespace

NodeId ExpressionGraph::intern(const Node& node) {
    const auto [place, is_new] = known_.try_emplace(
        {node.op, node.width, node.operands, node.immediate}, static_cast<NodeId>(nodes_.size()));
    if (!is_new) return place->second;
    Shape shape{0, loop_depth_of(node)};
    for (unsigned index = 0; index < operand_count(node.op); ++index) {
        const Shape& operand = shapes_[node.operands[index]];
        shape = {std::max(shape.height, operand.height + 1),
                 std::max(shape.loop_depth, operand.loop_depth)};
    }
    if (nodes_.size() == max_nodes || shape.height > max_height) throw KernelTooLarge{};
    nodes_.push_back(node);
    shapes_.push_back(shape);
    return place->second;
}

std::optional<std::uint64_t> ExpressionGraph::constant_of(NodeId id) const {
    if (nodes_[id].op != Op::constant) return std::nullopt;
    return nodes_[id].immediate;
}

NodeId ExpressionGraph::constant(std::uint64_t value, unsigned width) {
    return leaf(Op::constant, value & all_ones(width), width);
}

NodeId ExpressionGraph::leaf(Op op, std::uint64_t immediate, unsigned width) {
    return intern({.op = op, .width = static_cast<std::uint8_t>(width), .immediate = immediate});
}

NodeId ExpressionGraph::unknown(unsigned width, LoopId scope) {
    return intern({Op::unknown, static_cast<std::uint8_t>(width), scope, {}, nodes_.size()});
}

NodeId ExpressionGraph::binary(Op op, NodeId left, NodeId right) {
    if (commutes(op) && constant_of(left)) std::swap(left, right);
    if (const std::optional<NodeId> folded = fold(op, left, right)) return *folded;
    const auto result_width = static_cast<std::uint8_t>(is_comparison(op) ? 1 : width(left));
    return intern({.op = op, .width = result_width, .operands = {left, right}});
}

std::optional<NodeId> ExpressionGraph::fold(Op op, NodeId left, NodeId right) {
    const std::optional<std::uint64_t> value = constant_of(right);
    if (!value) return std::nullopt;
    const unsigned bits = width(left);
    if (const std::optional<std::uint64_t> first = constant_of(left)) {
        if (const std::optional<std::uint64_t> result = compute(op, *first, *value, bits)) {
            return constant(*result, is_comparison(op) ? 1 : bits);
        }
    }
    const bool is_zero = *value == 0;
    const bool is_ones = *value == all_ones(bits);
    switch (op) {
        case Op::add:
            // This keeps a long run of `*p++` from becoming a long chain.
            if (const Node sum = nodes_[left]; sum.op == Op::add && constant_of(sum.operands[1])) {
                return binary(Op::add, sum.operands[0], binary(Op::add, sum.operands[1], right));
            }
            [[fallthrough]];
        case Op::sub: return is_zero ? std::optional(left) : std::nullopt;
        case Op::mul: return *value > 1 ? std::nullopt : std::optional(is_zero ? right : left);
        case Op::bit_and:
        case Op::bit_or:
            if (!is_zero && !is_ones) return std::nullopt;
            return is_zero == (op == Op::bit_and) ? right : left;
        case Op::bit_xor: return is_zero ? left : negated_operand(left);
        case Op::equal: return fold_equality(left, *value);
        default: return std::nullopt;
    }
}

/// Clang routes `break` and `return` out of a scope through a variable that is then compared with
/// constants. This recovers the conditions that set it.
std::optional<NodeId> ExpressionGraph::fold_equality(NodeId left, std::uint64_t right) {
    const Node node = nodes_[left];
    const auto [first, second, third] = node.operands;
    if (node.width == 1) return right == 1 ? left : negation(left);
    if (node.op == Op::zext) {
        if (right > all_ones(width(first))) return boolean(false);
        return binary(Op::equal, first, constant(right, width(first)));
    }
    if (node.op != Op::select || (!constant_of(second) && !constant_of(third))) return std::nullopt;
    const NodeId value = constant(right, node.width);
    const NodeId if_true = binary(Op::equal, second, value);
    return select(first, if_true, binary(Op::equal, third, value));
}

NodeId ExpressionGraph::resize(NodeId value, unsigned bits, Op extension) {
    if (bits <= width(value)) return truncate(value, bits);
    if (const std::optional<std::uint64_t> known = constant_of(value)) {
        return constant(extension == Op::sext ? as_signed(*known, width(value)) : *known, bits);
    }
    return intern({.op = extension, .width = static_cast<std::uint8_t>(bits), .operands = {value}});
}

/// Narrows the operands of sums, which shows the step in `int i; i += get_global_size(0)`.
NodeId ExpressionGraph::truncate(NodeId value, unsigned bits) {
    const Node node = nodes_[value];
    if (node.width == bits) return value;
    if (node.op == Op::constant) return constant(node.immediate, bits);
    if (operand_count(node.op) == 1) return resize(node.operands[0], bits, node.op);
    if (node.op != Op::add && node.op != Op::sub) {
        return intern(
            {.op = Op::trunc, .width = static_cast<std::uint8_t>(bits), .operands = {value}});
    }
    if (const auto known = truncations_.find({value, bits}); known != truncations_.end()) {
        return known->second;
    }
    const NodeId left = truncate(node.operands[0], bits);
    return truncations_[{value, bits}] = binary(node.op, left, truncate(node.operands[1], bits));
}

NodeId ExpressionGraph::select(NodeId condition, NodeId if_true, NodeId if_false) {
    if (if_true == if_false) return if_true;
    if (const auto known = constant_of(condition)) return *known != 0 ? if_true : if_false;
    if (const auto opposite = negated_operand(condition)) {
        return select(*opposite, if_false, if_true);
    }
    if (width(if_true) == 1) {
        if (constant_of(if_false) == 0) return both(condition, if_true);
        if (constant_of(if_true) == 0) return both(negation(condition), if_false);
        if (constant_of(if_true) == 1) return binary(Op::bit_or, condition, if_false);
        if (constant_of(if_false) == 1) return binary(Op::bit_or, negation(condition), if_true);
    }
    return intern({.op = Op::select,
                   .width = nodes_[if_true].width,
                   .operands = {condition, if_true, if_false}});
}

std::optional<NodeId> ExpressionGraph::negated_operand(NodeId condition) const {
    const Node& node = nodes_[condition];
    if (node.op != Op::bit_xor || node.width != 1 || constant_of(node.operands[1]) != 1) {
        return std::nullopt;
    }
    return node.operands[0];
}

std::optional<NodeId> ExpressionGraph::common_part(NodeId left, NodeId right) {
    const auto opposed = [&](NodeId one, NodeId other) {
        return negated_operand(one) == other || negated_operand(other) == one;
    };
    if (left == right) return left;
    if (opposed(left, right)) return boolean(true);
    const Node& first = nodes_[left];
    const Node& second = nodes_[right];
    if (first.op == Op::bit_and && second.op == Op::bit_and &&
        first.operands[0] == second.operands[0] && opposed(first.operands[1], second.operands[1])) {
        return first.operands[0];
    }
    return std::nullopt;
}

std::vector<NodeId> ExpressionGraph::join_complements(const std::vector<NodeId>& conditions) {
    std::vector<NodeId> joined;
    for (NodeId condition : conditions) {
        for (auto other = joined.begin(); other != joined.end();) {
            if (const std::optional<NodeId> common = common_part(*other, condition)) {
                condition = *common;
                joined.erase(other);
                other = joined.begin();
            } else {
                ++other;
            }
        }
        joined.push_back(condition);
    }
    return joined;
}

NodeId ExpressionGraph::any_of(const std::vector<NodeId>& conditions) {
    NodeId any = boolean(false);
    for (const NodeId condition : join_complements(conditions)) {
        any = binary(Op::bit_or, any, condition);
    }
    return any;
}

std::vector<NodeId> ExpressionGraph::conjuncts(NodeId condition) {
    std::vector<NodeId> found;
    std::set<NodeId> seen;
    for (std::vector pending{condition}; !pending.empty();) {
        const NodeId id = pending.back();
        pending.pop_back();
        if (!seen.insert(id).second) continue;
        const Node node = nodes_[id];
        const std::optional<NodeId> opposite = negated_operand(id);
        if (node.op == Op::bit_and) {
            pending.insert(pending.end(), {node.operands[0], node.operands[1]});
        } else if (opposite && nodes_[*opposite].op == Op::bit_or) {
            const Node either = nodes_[*opposite];
            pending.insert(pending.end(),
                           {negation(either.operands[0]), negation(either.operands[1])});
        }
        found.push_back(id);
    }
    return found;
}

}  // namespace yoke::compiler
