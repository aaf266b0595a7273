#include "compiler/analysis/lockstep.hpp"

#include <map>
#include <set>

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
            for (std::size_t index = 0; index < events.size(); ++index) {
                const bool is_store = events[index] && events[index]->is_store;
                if (is_store && reaches_other_item(*block, index)) return true;
            }
        }
        return false;
    }

private:
    void note(const llvm::Instruction& instruction) {
        const llvm::BasicBlock& block = *instruction.getParent();
        Events& events = events_[&block];
        if (is_barrier(instruction)) {
            events.emplace_back();
            for (const llvm::Loop* loop = translator_.loop_around(block); loop;
                 loop = loop->getParentLoop())
                barrier_loops_.insert(loop);
        }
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
            events.emplace_back(LocalAccess{effect.kind != AccessKind::read,
                                            std::move(origins.local_arrays), std::move(offset),
                                            fixed_ids(block)});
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

    /// `repeated` is the last loop that went round between the store and the load, if any did.
    bool passes_data(const LocalAccess& store, const LocalAccess& load, LoopId repeated) {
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
        const auto changes = [&](NodeId factor) {
            return repeated != kernel_body &&
                   (graph_[factor].op == Op::iteration || graph_.varies(factor, repeated));
        };
        for (const auto& [monomial, coefficient] : stored) {
            if (std::ranges::any_of(monomial, changes)) moves.emplace(monomial, coefficient);
        }
        return std::ranges::any_of(moves, [&](const auto& move) {
            return reaches_neighbour(store.offset, move.first, move.second);
        });
    }

    /// A place that a store can reach with no barrier on the way.
    struct Visit {
        const llvm::BasicBlock* block = nullptr;
        std::size_t first_event = 0;
        LoopId repeated = kernel_body;

        auto operator<=>(const Visit&) const = default;
    };

    bool has_barrier(const llvm::Loop* loop) const { return barrier_loops_.contains(loop); }

    /// The last level of a tree is left to one work-item, which then picks up the root.
    bool picks_up_root(const llvm::BasicBlock& home, const llvm::BasicBlock& block,
                       const std::vector<const LocalAccess*>& loads) const {
        const llvm::Loop* tree = translator_.loop_around(home);
        return has_barrier(tree) && translator_.loop_around(block) == tree->getParentLoop() &&
               loads.size() == 1 && !loads.front()->ids.empty();
    }

    std::vector<Visit> onward(const llvm::BasicBlock& home, const Visit& visit) {
        // A loop that holds a barrier is taken to run at least once.
        const llvm::Loop* loop = translator_.loop_around(*visit.block);
        const bool must_stay =
            has_barrier(loop) && loop->getHeader() == visit.block && !loop->contains(&home);
        std::vector<Visit> visits;
        for (const llvm::BasicBlock* next : llvm::successors(visit.block)) {
            if (must_stay && !loop->contains(next)) continue;
            const llvm::Loop* entered = translator_.loop_around(*next);
            const bool goes_round =
                entered && entered->getHeader() == next && entered->contains(&home);
            visits.push_back({next, 0, goes_round ? translator_.loop_of(*next) : visit.repeated});
        }
        return visits;
    }

    /// Follows every path from a store up to the next barrier.
    bool reaches_other_item(const llvm::BasicBlock& home, std::size_t position) {
        const LocalAccess& store = *events_.at(&home)[position];
        std::set<Visit> seen;
        for (std::vector<Visit> pending{{&home, position + 1}}; !pending.empty();) {
            const Visit visit = pending.back();
            pending.pop_back();
            if (!seen.insert(visit).second) continue;
            const Events& events = events_.at(visit.block);
            std::vector<const LocalAccess*> loads;
            std::size_t end = visit.first_event;
            for (; end < events.size() && events[end]; ++end) {
                if (!events[end]->is_store) loads.push_back(&*events[end]);
            }
            const auto is_fed = [&](const LocalAccess* load) {
                return passes_data(store, *load, visit.repeated);
            };
            if (!picks_up_root(home, *visit.block, loads) && std::ranges::any_of(loads, is_fed))
                return true;
            if (end == events.size())
                std::ranges::copy(onward(home, visit), std::back_inserter(pending));
        }
        return false;
    }

    Translator& translator_;
    ExpressionGraph& graph_;
    std::map<const llvm::BasicBlock*, Events> events_;
    std::set<const llvm::Loop*> barrier_loops_;
    std::map<NodeId, Polynomial> polynomials_;
    std::size_t pairs_ = 0;
    bool has_volatile_access_ = false;
};

}  // namespace

bool needs_lockstep(const llvm::Function& kernel, Translator& translator) {
    return LockstepSearch(translator).run(kernel);
}

}  // namespace yoke::compiler
