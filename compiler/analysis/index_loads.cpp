#include "compiler/analysis/index_loads.hpp"

#include <algorithm>

#include "compiler/analysis/translator.hpp"

namespace yoke::compiler {
namespace {

/// A value this narrow is a pixel or a key into a small table, and not worth a scan.
constexpr unsigned max_small_bits = 16;

}  // namespace

IndexLoads::IndexLoads(Translator& translator, std::set<std::uint32_t> written_arguments)
    : translator_(translator), graph_(translator.graph()), written_(std::move(written_arguments)) {}

std::optional<BufferLoad> IndexLoads::load_of(NodeId id) {
    const std::optional<BufferLoad> load = translator_.load_behind(id);
    return load && !written_.contains(load->argument) ? load : std::nullopt;
}

/// A node's operands, or the closed form of a loop variable.
std::vector<NodeId> IndexLoads::inputs_of(NodeId id) const {
    const Node node = graph_[id];
    if (node.op == Op::carried && graph_.recurrence(node).closed_form) {
        return {*graph_.recurrence(node).closed_form};
    }
    return {node.operands.begin(), node.operands.begin() + operand_count(node.op)};
}

bool IndexLoads::is_invariant(NodeId value, LoopId loop) {
    std::set<NodeId> seen;
    for (std::vector pending{value}; !pending.empty();) {
        const NodeId id = pending.back();
        pending.pop_back();
        if (!seen.insert(id).second || !graph_.varies(id, loop)) continue;
        std::vector<NodeId> inputs = inputs_of(id);
        if (const std::optional<BufferLoad> load = load_of(id)) inputs = {load->offset};
        if (inputs.empty()) return false;
        pending.insert(pending.end(), inputs.begin(), inputs.end());
    }
    return true;
}

/// Whether the value is the same all through a launch.
bool IndexLoads::is_uniform(NodeId value) {
    if (const auto known = is_uniform_.find(value); known != is_uniform_.end())
        return known->second;
    switch (graph_[value].op) {
        case Op::group_id:
        case Op::local_id:
        case Op::iteration:
        case Op::trips:
        case Op::carried: return false;
        case Op::unknown: {
            const std::optional<BufferLoad> load = load_of(value);
            return is_uniform_[value] = load && is_uniform(load->offset);
        }
        default:
            return is_uniform_[value] = std::ranges::all_of(
                       inputs_of(value), [&](NodeId id) { return is_uniform(id); });
    }
}

/// Whether each iteration adds a fixed step to the value, or scales it by a constant.
bool IndexLoads::progresses(NodeId value, LoopId loop) {
    const Node node = graph_[value];
    const auto [first, second, third] = node.operands;
    switch (node.op) {
        case Op::iteration: return node.immediate == loop;
        case Op::zext:
        case Op::sext:
        case Op::trunc: return progresses(first, loop);
        case Op::add:
        case Op::sub:
        case Op::mul:
            if (is_invariant(second, loop)) return progresses(first, loop);
            return is_invariant(first, loop) && progresses(second, loop);
        case Op::carried: break;
        default: return false;
    }
    const ExpressionGraph::RecurrenceRecord record = graph_.recurrence(node);
    if (record.closed_form) return progresses(*record.closed_form, loop);
    if (record.loop != loop || !record.next) return false;
    const Node next = graph_[*record.next];
    const bool shifts = next.op == Op::shl || next.op == Op::lshr || next.op == Op::ashr;
    const bool scales = next.op == Op::mul || next.op == Op::udiv || next.op == Op::sdiv;
    return (shifts || scales) && next.operands[0] == value &&
           graph_.constant_of(next.operands[1]) > (shifts ? 0U : 1U);
}

/// The comparisons that can each make the condition fail.
std::vector<NodeId> IndexLoads::comparisons_in(NodeId condition) {
    std::vector<NodeId> comparisons;
    for (NodeId fact : graph_.conjuncts(condition)) {
        if (graph_[fact].op == Op::bit_xor) fact = graph_.negation(fact);
        if (is_comparison(graph_[fact].op)) comparisons.push_back(fact);
    }
    return comparisons;
}

const std::vector<NodeId>& IndexLoads::counting_tests(LoopId loop) {
    const auto [place, is_new] = counting_tests_.try_emplace(loop);
    const std::optional<NodeId> continues = graph_.loop(loop).continues;
    if (!is_new || !continues) return place->second;
    for (const NodeId test : comparisons_in(*continues)) {
        const auto [left, right, unused] = graph_[test].operands;
        if ((progresses(left, loop) && is_invariant(right, loop)) ||
            (progresses(right, loop) && is_invariant(left, loop))) {
            place->second.push_back(test);
        }
    }
    return place->second;
}

/// Whether the node has few values whatever its operands are.
bool IndexLoads::is_small(const Node& node) const {
    if (node.width <= max_small_bits) return true;
    if (operand_count(node.op) != 2) return false;
    const std::optional<std::uint64_t> right = graph_.constant_of(node.operands[1]);
    if (!right) return false;
    if (node.op == Op::lshr) return *right + max_small_bits >= node.width;
    const bool limits =
        node.op == Op::bit_and || node.op == Op::urem || node.op == Op::srem || node.op == Op::umin;
    return limits && *right <= 1U << max_small_bits;
}

void IndexLoads::choose_in_address(NodeId value) {
    const Node node = graph_[value];
    if (is_small(node) || node.op == Op::bit_xor || !visited_.insert(value).second) return;
    if (const std::optional<BufferLoad> load = load_of(value)) {
        // A scan of many structures would bound all their fields together.
        if (!load->is_in_record || is_uniform(load->offset)) chosen_[value] = *load;
    } else if (node.op == Op::iteration || node.op == Op::trips) {
        for (const NodeId test : counting_tests(static_cast<LoopId>(node.immediate))) {
            for (const NodeId side : inputs_of(test)) choose_in_address(side);
        }
    }
    // A hash is bounded by its mask or its modulus alone.
    const bool wraps =
        (node.op == Op::bit_and || node.op == Op::urem) && !graph_.constant_of(node.operands[1]);
    for (const NodeId input : inputs_of(value)) {
        if (!wraps || is_uniform(input)) choose_in_address(input);
    }
}

/// Finds the count in `id < n[0]`.
void IndexLoads::choose_in_guard(NodeId guard) {
    if (!visited_guards_.insert(guard).second) return;
    for (const NodeId test : comparisons_in(guard)) {
        if (graph_[test].op == Op::equal || !visited_guards_.insert(graph_.negation(test)).second)
            continue;
        auto [bound, position, unused] = graph_[test].operands;
        if (!is_uniform(bound)) std::swap(bound, position);
        if (is_uniform(bound) && !is_uniform(position) && !graph_.depends_on_data(position)) {
            choose_in_address(bound);
        }
    }
}

void IndexLoads::choose_for(const Access& access) {
    choose_in_address(access.offset);
    choose_in_guard(access.guard);
    for (LoopId loop = access.loop; loop != kernel_body; loop = graph_.loop(loop).parent) {
        choose_in_guard(graph_.loop(loop).entered.value());
    }
}

bool IndexLoads::choose_all_in(NodeId value) {
    std::set<NodeId> seen;
    for (std::vector pending{value}; !pending.empty();) {
        const NodeId id = pending.back();
        pending.pop_back();
        if (!seen.insert(id).second) continue;
        if (const std::optional<BufferLoad> load = load_of(id)) {
            chosen_[id] = *load;
            pending.push_back(load->offset);
        } else if (translator_.is_untranslated(id)) {
            return false;
        }
        std::ranges::copy(inputs_of(id), std::back_inserter(pending));
    }
    return true;
}

}  // namespace yoke::compiler
