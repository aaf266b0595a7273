#include "compiler/summary/interpreter.hpp"

#include <cstring>

namespace yoke::compiler {

Interpreter::Interpreter(const AccessModel& model, std::span<const ArgumentValue> arguments,
                         const GroupRange& groups)
    : model_(model),
      arguments_(arguments),
      groups_(groups),
      memos_(model.nodes.size()),
      bindings_(model.loops.size()) {}

LinearForm Interpreter::offset_in(Case& current, const Access& access, bool unroll,
                                  IndexArrays* indices) {
    indices_ = indices;
    elements_.clear();
    case_ = &current;
    ids_ = {};
    case_epoch_ = ++last_epoch_;
    enter(access.loop, unroll);
    assume(access.guard, true);
    return number(access.offset, Sign::is_signed);
}

LinearForm Interpreter::word(NodeId id) {
    if (case_->abandoned()) return {};
    const Node& node = model_.nodes[id];
    const std::uint64_t epoch = std::max(bindings_[node.scope].epoch, case_epoch_);
    Memo& memo = memos_[id];
    if (memo.epoch != epoch) {
        const Visit visit(*this);
        memo.word = arithmetic(node).reduce(evaluate(node));
        memo.epoch = epoch;
    }
    return case_->set().simplified(memo.word);
}

LinearForm Interpreter::number(NodeId id, Sign sign) {
    const LinearForm bits = word(id);
    LinearForm value = arithmetic(model_.nodes[id]).number(bits, sign);
    // What a guard finds out about a new opaque variable should reach the node's other users.
    if (value.terms != bits.terms) memos_[id].word = value;
    return value;
}

LinearForm Interpreter::evaluate(const Node& node) {
    switch (node.op) {
        case Op::zext: return number(node.operands[0], Sign::is_unsigned);
        case Op::sext: return number(node.operands[0], Sign::is_signed);
        case Op::trunc: return word(node.operands[0]);
        case Op::element: return element(node);
        case Op::equal: return equality(node);
        case Op::uless:
        case Op::sless: return bit(case_->is_non_negative(difference(node) - 1));
        case Op::bit_and:
        case Op::bit_or:
        case Op::bit_xor: return bitwise(node);
        case Op::udiv:
        case Op::urem:
        case Op::umin:
        case Op::umax:
        case Op::lshr: return ordered(node, Sign::is_unsigned);
        case Op::sdiv:
        case Op::srem:
        case Op::smin:
        case Op::smax:
        case Op::ashr: return ordered(node, Sign::is_signed);
        case Op::select: return select(node);
        default: return operand_count(node.op) == 0 ? leaf(node) : binary(node);
    }
}

LinearForm Interpreter::leaf(const Node& node) {
    switch (node.op) {
        case Op::constant: return {node.immediate};
        case Op::argument:
        case Op::image_layout: return argument(node);
        case Op::is_null:
            if (node.immediate >= arguments_.size()) return bit(std::nullopt);
            return bit(arguments_[node.immediate].buffer_size_bytes == 0);
        case Op::dimensions: return {groups_.dimensions};
        case Op::group_id:
        case Op::local_id: return work_item_id(node);
        case Op::local_size: return {groups_.local_size[node.immediate]};
        case Op::group_count: return {groups_.whole_group_count[node.immediate]};
        case Op::global_offset: return {groups_.global_offset[node.immediate]};
        case Op::iteration:
        case Op::carried: return loop_variable(node);
        case Op::trips: return trips(static_cast<LoopId>(node.immediate));
        default: return arithmetic(node).any_word();
    }
}

LinearForm Interpreter::argument(const Node& node) {
    const auto [index, offset] = ArgumentField::unpack(node.immediate);
    const std::size_t size = (node.width + 7U) / 8;
    if (index >= arguments_.size()) return arithmetic(node).any_word();
    const std::span<const std::byte> bytes =
        node.op == Op::argument ? arguments_[index].bytes
                                : std::as_bytes(std::span(&arguments_[index].image, 1));
    if (offset + size > bytes.size()) return arithmetic(node).any_word();
    std::uint64_t value = 0;
    std::memcpy(&value, bytes.data() + offset, size);
    return {value};
}

LinearForm Interpreter::element(const Node& node) {
    if (auto value = indices_ ? bounded_element(node) : std::nullopt) return std::move(*value);
    ++blind_loads_;
    return arithmetic(node).any_word();
}

/// Only an answer shows that the array does not change during the launch, and so that two loads
/// from one place agree. A loop's bound is often loaded again in every iteration.
std::optional<LinearForm> Interpreter::bounded_element(const Node& node) {
    const LinearForm offset = case_->set().simplified(number(node.operands[0], Sign::is_signed));
    if (case_->abandoned()) return LinearForm{};
    for (const Element& known : elements_) {
        if (known.argument == node.immediate && known.width == node.width &&
            case_->set().simplified(known.offset) == offset) {
            return known.value;
        }
    }
    const std::uint32_t width_bytes = node.width / 8;
    if (common_divisor(offset.content(), offset.constant) % width_bytes != 0) return std::nullopt;
    const Interval indices = case_->set().range(offset).unscaled(width_bytes);
    const std::optional<Interval> bounds =
        indices_->bounds({node.immediate, width_bytes, indices}, offset.content() / width_bytes);
    if (!bounds) return std::nullopt;
    elements_.push_back({node.immediate, node.width, offset, case_->opaque(*bounds)});
    return elements_.back().value;
}

LinearForm Interpreter::work_item_id(const Node& node) {
    const std::size_t axis = node.immediate;
    const bool is_local = node.op == Op::local_id;
    std::optional<LinearForm>& id = ids_[2 * axis + (is_local ? 1 : 0)];
    if (!id) {
        const Wide first = is_local ? 0 : groups_.first_group[axis];
        const Wide end = is_local ? groups_.local_size[axis] : groups_.end_group[axis];
        id = case_->variable({first, end - 1});
    }
    return *id;
}

LinearForm Interpreter::binary(const Node& node) {
    const LinearForm left = word(node.operands[0]);
    if (node.op == Op::shl) {
        return arithmetic(node).shift_left(left, number(node.operands[1], Sign::is_unsigned));
    }
    const LinearForm right = word(node.operands[1]);
    if (node.op == Op::mul) return arithmetic(node).multiply(left, right);
    return node.op == Op::add ? left + right : left - right;
}

LinearForm Interpreter::bitwise(const Node& node) {
    if (node.width == 1) {
        const bool decisive = node.op == Op::bit_or;
        const std::optional<bool> left = truth(node.operands[0]);
        if (node.op != Op::bit_xor && left == decisive) return bit(decisive);
        const std::optional<bool> right = truth(node.operands[1]);
        if (node.op != Op::bit_xor && right == decisive) return bit(decisive);
        if (!left || !right) return bit(std::nullopt);
        return bit(node.op == Op::bit_xor ? *left != *right : !decisive);
    }
    const LinearForm left = word(node.operands[0]);
    const LinearForm right = word(node.operands[1]);
    LinearForm common = arithmetic(node).bit_and(left, right);
    if (node.op == Op::bit_and) return common;
    return add_scaled(left + right, node.op == Op::bit_or ? -1 : -2, common);
}

LinearForm Interpreter::ordered(const Node& node, Sign sign) {
    const LinearForm left = number(node.operands[0], sign);
    const LinearForm right = number(node.operands[1], sign);
    WordArithmetic machine = arithmetic(node);
    switch (node.op) {
        case Op::udiv:
        case Op::sdiv: return machine.divide(left, right).quotient;
        case Op::urem:
        case Op::srem: return machine.divide(left, right).remainder;
        case Op::umin:
        case Op::smin: return machine.minimum(left, right);
        case Op::umax:
        case Op::smax: return machine.maximum(left, right);
        default: return machine.shift_right(left, right);
    }
}

LinearForm Interpreter::select(const Node& node) {
    if (const std::optional<bool> condition =
            case_->is_non_negative(number(node.operands[0], Sign::is_unsigned) - 1)) {
        return word(node.operands[*condition ? 1 : 2]);
    }
    const LinearForm first = word(node.operands[1]);
    const Interval change = case_->set().range(word(node.operands[2]) - first);
    const Interval either =
        hull(case_->set().range(first), case_->set().range(word(node.operands[2])));
    if (hull(change, {}).count() < either.count()) return first + case_->opaque(hull(change, {}));
    return case_->opaque(either);
}

LinearForm Interpreter::bit(std::optional<bool> value) {
    return value ? LinearForm{*value ? 1 : 0} : case_->opaque({0, 1});
}

/// The right operand less the left one.
LinearForm Interpreter::difference(const Node& comparison) {
    const Sign sign = comparison.op == Op::uless ? Sign::is_unsigned : Sign::is_signed;
    const LinearForm left = number(comparison.operands[0], sign);
    return number(comparison.operands[1], sign) - left;
}

/// A fork on whether data equals something would make three cases and narrow none.
LinearForm Interpreter::equality(const Node& comparison) {
    const LinearForm gap = case_->set().simplified(difference(comparison));
    if (!case_->is_opaque(gap)) return bit(case_->is_zero(gap));
    return bit(case_->set().range(gap).contains({}) ? std::nullopt : std::optional(false));
}

/// Nothing if data decides it. Only a select gains by a fork on that.
std::optional<bool> Interpreter::truth(NodeId id) {
    const LinearForm value = case_->set().simplified(number(id, Sign::is_unsigned));
    if (case_->is_opaque(value)) return std::nullopt;
    return case_->is_non_negative(value - 1);
}

bool Interpreter::is_negation(const Node& node) const {
    if (node.op != Op::bit_xor) return false;
    const Node& right = model_.nodes[node.operands[1]];
    return right.op == Op::constant && right.immediate == 1;
}

/// Does what `truth` would, without visiting the cases that have the other outcome.
void Interpreter::assume(NodeId id, bool outcome) {
    if (case_->abandoned()) return;
    const Visit visit(*this);
    const Node& node = model_.nodes[id];
    const auto [left, right, unused] = node.operands;
    if (is_negation(node)) {
        assume(left, !outcome);
    } else if (is_comparison(node.op)) {
        assume_comparison(node, outcome);
    } else if (node.op == (outcome ? Op::bit_and : Op::bit_or)) {
        assume(left, outcome);
        assume(right, outcome);
    } else if (node.op == Op::bit_and || node.op == Op::bit_or) {
        const std::optional<bool> first = truth(left);
        if (!first) case_->lose_exactness();
        if (first == !outcome) assume(right, outcome);
    } else {
        case_->assume(number(id, Sign::is_unsigned), Interval::only(outcome ? 1 : 0));
    }
}

void Interpreter::assume_comparison(const Node& node, bool outcome) {
    const LinearForm gap = difference(node);
    if (node.op != Op::equal) {
        case_->assume(gap, outcome ? Interval::at_least(1) : Interval::at_most(0));
    } else if (outcome) {
        case_->assume(gap, Interval::only(0));
    } else if (const Interval range = case_->set().range(gap); range.high <= 0) {
        case_->assume(gap, Interval::at_most(-1));
    } else if (range.low < 0 && (case_->is_opaque(gap) || !case_->may_fork())) {
        case_->lose_exactness();
    } else if (*case_->is_non_negative(gap)) {
        case_->assume(gap, Interval::at_least(1));
    }
}

}  // namespace yoke::compiler
