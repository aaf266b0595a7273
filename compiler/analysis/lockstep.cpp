#include "compiler/analysis/lockstep.hpp"

#include <map>
#include <set>
#include <span>

#include "compiler/analysis/pointer_origins.hpp"
#include "compiler/analysis/translator.hpp"

namespace yoke::compiler {
namespace {

/// Work-items this far apart are in different warps on every device.
constexpr std::uint64_t widest_warp = 64;
constexpr std::size_t max_monomials = 64;
constexpr std::size_t max_pairs = 1'000'000;

/// A product of nodes, in order.
using Monomial = std::vector<NodeId>;
using Polynomial = std::map<Monomial, std::uint64_t>;
/// Local ids that a guard fixes, as `if (lid == 0)` does.
using FixedIds = std::map<NodeId, std::uint64_t>;

std::uint64_t size_of(std::uint64_t coefficient) {
    return std::min(coefficient, -coefficient);
}

void accumulate(Polynomial& sum, const Monomial& monomial, std::uint64_t coefficient) {
    if ((sum[monomial] += coefficient) == 0) sum.erase(monomial);
}

Polynomial combine(Polynomial left, std::uint64_t factor, const Polynomial& right) {
    for (const auto& [monomial, coefficient] : right)
        accumulate(left, monomial, factor * coefficient);
    return left;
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

Polynomial substituted(const Polynomial& polynomial, const FixedIds& ids) {
    Polynomial result;
    for (const auto& term : polynomial) {
        Monomial rest;
        std::uint64_t coefficient = term.second;
        for (const NodeId factor : term.first) {
            if (ids.contains(factor)) {
                coefficient *= ids.at(factor);
            } else {
                rest.push_back(factor);
            }
        }
        accumulate(result, rest, coefficient);
    }
    return result;
}

struct LocalAccess {
    bool is_store = false;
    std::set<const llvm::Value*> arrays;  ///< Empty when it may be any.
    Polynomial offset;
    FixedIds ids;
};

/// A block's local accesses in order, with nothing in the place of each barrier.
using Events = std::vector<std::optional<LocalAccess>>;

bool is_barrier(const llvm::Instruction& instruction) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    const std::optional<Builtin> builtin = call ? builtin_of(*call) : std::nullopt;
    return builtin && (builtin->name == "barrier" || builtin->name == "work_group_barrier");
}

class LockstepSearch {
public:
    explicit LockstepSearch(Translator& translator)
        : translator_(translator), graph_(translator.graph()) {}

    bool run(const llvm::Function& kernel) {
        for (const llvm::BasicBlock& block : kernel) {
            for (const llvm::Instruction& instruction : block) note(instruction);
        }
        if (has_volatile_access_) return true;
        for (const auto& [block, events] : events_) {
            for (auto event = events.begin(); event != events.end(); ++event) {
                if (*event && (*event)->is_store && reaches_other_item(*block, event)) return true;
            }
        }
        return false;
    }

private:
    void note(const llvm::Instruction& instruction) {
        const llvm::BasicBlock& block = *instruction.getParent();
        if (is_barrier(instruction)) events_[&block].emplace_back();
        for (const MemoryEffect& effect :
             memory_effects_of(instruction).value_or(std::vector<MemoryEffect>{})) {
            if (effect.is_atomic || effect.is_collective) continue;
            Origins origins = origins_of(*effect.pointer);
            const bool is_local =
                effect.pointer->getType()->getPointerAddressSpace() == local_space;
            if (!is_local && origins.local_arrays.empty()) continue;
            has_volatile_access_ |= effect.is_volatile;
            if (origins.untraced()) origins.local_arrays.clear();
            Polynomial offset = expand(translator_.integer(*effect.pointer, block));
            if (effect.index) {
                offset = combine(std::move(offset), effect.unit_bytes,
                                 expand(translator_.integer(*effect.index, block)));
            }
            events_[&block].emplace_back(LocalAccess{effect.kind != AccessKind::read,
                                                     std::move(origins.local_arrays),
                                                     std::move(offset), fixed_ids(block)});
        }
    }

    /// Widths are ignored: indices into local memory are small.
    const Polynomial& expand(NodeId id) {
        if (const auto known = polynomials_.find(id); known != polynomials_.end()) {
            return known->second;
        }
        Polynomial result = expand_once(id);
        if (result.size() > max_monomials) result = {{{id}, 1}};
        return polynomials_[id] = std::move(result);
    }

    Polynomial expand_once(NodeId id) {
        const Node node = graph_[id];
        const auto [left, right, unused] = node.operands;
        if (operand_count(node.op) == 1) return expand(left);
        if (node.op == Op::add) return combine(expand(left), 1, expand(right));
        if (node.op == Op::sub) return combine(expand(left), -1, expand(right));
        if (node.op == Op::mul) return product(expand(left), expand(right));
        if (node.op == Op::constant) {
            return combine({}, llvm::SignExtend64(node.immediate, node.width), {{{}, 1}});
        }
        if (node.op == Op::shl && graph_.constant_of(right).value_or(64) < 64) {
            return combine({}, std::uint64_t{1} << *graph_.constant_of(right), expand(left));
        }
        if (node.op == Op::carried && graph_.recurrence(node).closed_form) {
            return expand(*graph_.recurrence(node).closed_form);
        }
        return {{{id}, 1}};
    }

    FixedIds fixed_ids(const llvm::BasicBlock& block) {
        NodeId guard = translator_.guard_of(block);
        for (LoopId loop = translator_.loop_of(block); loop != kernel_body;
             loop = graph_.loop(loop).parent) {
            guard = graph_.both(guard, *graph_.loop(loop).entered);
        }
        FixedIds ids;
        for (const NodeId fact : graph_.conjuncts(guard)) {
            const Node test = graph_[fact];
            if (test.op != Op::equal && test.op != Op::uless && test.op != Op::sless) continue;
            const std::optional<std::uint64_t> value = graph_.constant_of(test.operands[1]);
            const Polynomial& subject = expand(test.operands[0]);
            if (!value || subject.size() != 1 || (test.op != Op::equal && value != 1)) continue;
            const auto& [monomial, coefficient] = *subject.begin();
            if (coefficient == 1 && monomial.size() == 1 && has(monomial, Op::local_id)) {
                ids[monomial.front()] = test.op == Op::equal ? *value : 0;
            }
        }
        return ids;
    }

    bool has(const Monomial& monomial, Op op) const {
        return std::ranges::any_of(monomial, [&](NodeId id) { return graph_[id].op == op; });
    }

    Monomial without(Monomial monomial, Op op) const {
        std::erase_if(monomial, [&](NodeId id) { return graph_[id].op == op; });
        return monomial;
    }

    /// Whether moving a store's address by this much could land on a near work-item's element.
    bool reaches_neighbour(const Polynomial& stored, const Monomial& move,
                           std::uint64_t coefficient) const {
        if (has(move, Op::local_size)) return false;
        const Monomial unit = without(without(move, Op::iteration), Op::trips);
        std::optional<std::uint64_t> spacing;
        for (const auto& [monomial, factor] : stored) {
            if (has(monomial, Op::local_id) && without(monomial, Op::local_id) == unit) {
                spacing = std::min(spacing.value_or(size_of(factor)), size_of(factor));
            }
        }
        if (!spacing) return true;
        const std::uint64_t items = size_of(coefficient) / *spacing;
        return items >= 1 && items < widest_warp;
    }

    /// `repeated` lists the loops that went round between the store and the load.
    bool passes_data(const LocalAccess& store, const LocalAccess& load,
                     const std::set<LoopId>& repeated) {
        const auto is_shared = [&](const llvm::Value* array) {
            return load.arrays.contains(array);
        };
        if (!store.arrays.empty() && !load.arrays.empty() &&
            std::ranges::none_of(store.arrays, is_shared)) {
            return false;
        }
        if (++pairs_ > max_pairs) return true;
        if (!store.ids.empty() && store.ids == load.ids) return false;
        if (!store.ids.empty() && load.ids.empty()) return true;

        const Polynomial stored = substituted(store.offset, load.ids);
        Polynomial moves = combine(substituted(load.offset, load.ids), -1, stored);
        for (const auto& [monomial, coefficient] : stored) {
            for (const LoopId loop : repeated) {
                const auto changes = [&](NodeId factor) { return graph_.varies(factor, loop); };
                if (std::ranges::any_of(monomial, changes)) moves.emplace(monomial, coefficient);
            }
        }
        return std::ranges::any_of(moves, [&](const auto& move) {
            return reaches_neighbour(store.offset, move.first, move.second);
        });
    }

    /// Follows every path from a store up to the next barrier.
    bool reaches_other_item(const llvm::BasicBlock& home, Events::const_iterator store) {
        struct Visit {
            const llvm::BasicBlock* block;
            std::size_t first_event;
            std::set<LoopId> repeated;
        };
        const auto position = static_cast<std::size_t>(store - events_.at(&home).begin());
        std::set<std::pair<const llvm::BasicBlock*, std::set<LoopId>>> seen;
        for (std::vector<Visit> pending{{&home, position + 1, {}}}; !pending.empty();) {
            const Visit visit = std::move(pending.back());
            pending.pop_back();
            const auto found = events_.find(visit.block);
            const std::span events =
                found == events_.end() ? std::span<Events::value_type>{} : std::span(found->second);
            const auto barrier =
                std::find(events.begin() + visit.first_event, events.end(), std::nullopt);
            for (const auto& event : std::span(events.begin() + visit.first_event, barrier)) {
                if (!event->is_store && passes_data(**store, *event, visit.repeated)) return true;
            }
            if (barrier != events.end()) continue;
            for (const llvm::BasicBlock* next : llvm::successors(visit.block)) {
                std::set<LoopId> repeated = visit.repeated;
                if (translator_.heads_loop_around(*next, home))
                    repeated = {translator_.loop_of(*next)};
                if (seen.emplace(next, repeated).second) pending.push_back({next, 0, repeated});
            }
        }
        return false;
    }

    Translator& translator_;
    ExpressionGraph& graph_;
    std::map<const llvm::BasicBlock*, Events> events_;
    std::map<NodeId, Polynomial> polynomials_;
    std::size_t pairs_ = 0;
    bool has_volatile_access_ = false;
};

}  // namespace

bool needs_lockstep(const llvm::Function& kernel, Translator& translator) {
    return LockstepSearch(translator).run(kernel);
}

}  // namespace yoke::compiler
