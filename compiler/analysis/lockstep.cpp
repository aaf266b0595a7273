#include "compiler/analysis/lockstep.hpp"

#include <map>
#include <set>

#include "compiler/analysis/model_export.hpp"
#include "compiler/analysis/pointer_origins.hpp"
#include "compiler/analysis/polynomial.hpp"
#include "compiler/analysis/translator.hpp"
#include "compiler/summary/footprint.hpp"

namespace yoke::compiler {
namespace {

/// Work-items this far apart are in different warps on every device.
constexpr std::uint64_t widest_warp = 64;
constexpr std::size_t max_pairs = 1'000'000;
constexpr std::size_t max_followed_users = 16;

/// Local ids that a guard fixes, as `if (lid == 0)` does.
using FixedIds = std::map<NodeId, std::uint64_t>;

std::uint64_t size_of(std::uint64_t coefficient) {
    return std::min(coefficient, -coefficient);
}

struct LocalAccess {
    Access access;
    std::set<const llvm::Value*> arrays;  ///< Empty when it may be any.
    Polynomial offset;
    FixedIds ids;
    std::vector<NodeId> facts;  ///< What holds whenever it is made.

    bool is_store() const { return access.kind != AccessKind::read; }
};

/// A block's local accesses in order, with nothing in the place of each barrier.
using Events = std::vector<std::optional<LocalAccess>>;

bool is_barrier(const llvm::Instruction& instruction) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    const std::optional<Builtin> builtin = call ? builtin_of(*call) : std::nullopt;
    return builtin && (builtin->name == "barrier" || builtin->name == "work_group_barrier");
}

/// How many consecutive local ids may run in lockstep.
std::uint64_t warp_of(const llvm::Function& kernel) {
    const llvm::MDNode* required = kernel.getMetadata("reqd_work_group_size");
    if (!required) return widest_warp;
    std::uint64_t items = 1;
    for (const llvm::MDOperand& size : required->operands()) {
        items = std::min(widest_warp,
                         items * llvm::mdconst::extract<llvm::ConstantInt>(size)->getZExtValue());
    }
    return items;
}

class LockstepSearch {
public:
    LockstepSearch(Translator& translator, std::uint64_t warp)
        : translator_(translator), graph_(translator.graph()), warp_(warp) {}

    bool run(const llvm::Function& kernel) {
        for (const llvm::BasicBlock& block : kernel) {
            for (const llvm::Instruction& instruction : block) note(instruction);
        }
        if (has_volatile_access_) return true;
        for (const auto& [block, events] : events_) {
            for (std::size_t index = 0; index < events.size(); ++index) {
                const bool is_store = events[index] && events[index]->is_store();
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
            if (effect.kind == AccessKind::atomic || effect.is_collective) continue;
            Origins origins = origins_of(*effect.pointer);
            const bool is_local =
                effect.pointer->getType()->getPointerAddressSpace() == local_space;
            if (!is_local && origins.local_arrays.empty()) continue;
            has_volatile_access_ |= effect.is_volatile;
            if (origins.untraced()) origins.local_arrays.clear();
            const Access access = translator_.access_of(effect, block);
            const std::vector<NodeId> facts = facts_in(block);
            FixedIds ids = fixed_ids(facts);
            if (ids.empty() && llvm::isa<llvm::LoadInst>(instruction))
                ids = ids_of_users(instruction);
            events.emplace_back(LocalAccess{access, std::move(origins.local_arrays),
                                            polynomials_.expand(access.offset), ids, facts});
        }
    }

    std::vector<NodeId> facts_in(const llvm::BasicBlock& block) {
        NodeId guard = translator_.guard_of(block);
        for (LoopId loop = translator_.loop_of(block); loop != kernel_body;
             loop = graph_.loop(loop).parent) {
            guard = graph_.both(guard, *graph_.loop(loop).entered);
        }
        return graph_.conjuncts(guard);
    }

    FixedIds fixed_ids(const std::vector<NodeId>& facts) {
        FixedIds ids;
        for (const NodeId fact : facts) {
            const Node test = graph_[fact];
            if (test.op != Op::equal && test.op != Op::uless && test.op != Op::sless) continue;
            const std::optional<std::uint64_t> value = graph_.constant_of(test.operands[1]);
            const Polynomial& subject = polynomials_.expand(test.operands[0]);
            if (!value || subject.size() != 1 || (test.op != Op::equal && value != 1)) continue;
            const auto& [monomial, coefficient] = *subject.begin();
            if (coefficient == 1 && monomial.size() == 1 && has(monomial, Op::local_id)) {
                ids[monomial.front()] = test.op == Op::equal ? *value : 0;
            }
        }
        return ids;
    }

    /// The ids of the one work-item that does anything with a value, if the others all drop it.
    FixedIds ids_of_users(const llvm::Instruction& source) {
        std::optional<FixedIds> ids;
        std::set<const llvm::Instruction*> seen;
        for (std::vector pending{&source}; !pending.empty();) {
            const llvm::Instruction* value = pending.back();
            pending.pop_back();
            if (!seen.insert(value).second) continue;
            if (seen.size() > max_followed_users) return {};
            if (value == &source || (!value->isTerminator() && !value->mayReadOrWriteMemory())) {
                for (const llvm::User* user : value->users()) {
                    pending.push_back(llvm::cast<llvm::Instruction>(user));
                }
                continue;
            }
            const FixedIds own = fixed_ids(facts_in(*value->getParent()));
            if (own.empty() || ids.value_or(own) != own) return {};
            ids = own;
        }
        return ids.value_or(FixedIds{});
    }

    bool has(const Monomial& monomial, Op op) const {
        return std::ranges::any_of(monomial, [&](NodeId id) { return graph_[id].op == op; });
    }

    Monomial without(Monomial monomial, Op op) const {
        std::erase_if(monomial, [&](NodeId id) { return graph_[id].op == op; });
        return monomial;
    }

    /// The most that an index made by a mask, a shift or a remainder can be.
    std::optional<std::uint64_t> bound_of(const Monomial& index) const {
        if (index.size() != 1) return std::nullopt;
        const Node node = graph_[index.front()];
        const auto operand =
            operand_count(node.op) == 2 ? graph_.constant_of(node.operands[1]) : std::nullopt;
        if (!operand) return std::nullopt;
        if (node.op == Op::bit_and) return operand;
        if (node.op == Op::urem) return *operand - 1;
        if (node.op != Op::lshr || *operand >= node.width) return std::nullopt;
        return UINT64_MAX >> (64 - node.width + *operand);
    }

    /// How far apart neighbours' stores are, in multiples of `unit`.
    std::optional<std::uint64_t> spacing_of(const Polynomial& stored, const Monomial& unit) const {
        std::optional<std::uint64_t> spacing;
        for (const auto& [monomial, factor] : stored) {
            if (has(monomial, Op::local_id) && without(monomial, Op::local_id) == unit) {
                spacing = std::min(spacing.value_or(size_of(factor)), size_of(factor));
            }
        }
        return spacing;
    }

    /// Whether moving a store's address by this much could land on a near work-item's element.
    bool reaches_neighbour(const Polynomial& stored, const Monomial& move,
                           std::uint64_t coefficient) const {
        if (has(move, Op::local_size)) return false;
        const Monomial unit = without(without(move, Op::iteration), Op::trips);
        const std::uint64_t step = size_of(coefficient);
        if (const auto spacing = spacing_of(stored, unit))
            return step >= *spacing && step / *spacing < warp_;
        // A look-up may stay within the work-item's own column of a table, or its own row.
        const auto row = spacing_of(stored, {});
        if (!row) return true;
        const auto is_by_id = [&](const auto& term) { return has(term.first, Op::local_id); };
        if (std::ranges::count_if(stored, is_by_id) == 1 && step / *row >= warp_) return false;
        const auto bound = bound_of(unit);
        return !bound || *bound > (*row - 1) / step;
    }

    /// Whether one work-item loads from a fixed place at which no other in its warp stores.
    bool is_left_alone(Access store, const LocalAccess& load) {
        if (load.ids.empty() || !graph_.constant_of(load.access.offset)) return false;
        NodeId is_loader = graph_.boolean(true);
        for (const auto& [id, value] : load.ids) {
            if (value >= warp_) return false;
            is_loader =
                graph_.both(is_loader, graph_.binary(Op::equal, id, graph_.constant(value)));
        }
        store.guard = graph_.both(store.guard, graph_.negation(is_loader));
        // The store overlaps the load when its last byte is less than both their sizes past the
        // load.
        const NodeId last_byte =
            graph_.binary(Op::add, store.offset, graph_.constant(store.size_bytes - 1));
        const NodeId distance = graph_.binary(Op::sub, last_byte, load.access.offset);
        const NodeId reach = graph_.constant(store.size_bytes + load.access.size_bytes - 1);
        store.guard = graph_.both(store.guard, graph_.binary(Op::uless, distance, reach));
        const ArgumentValue array{.buffer_size_bytes = UINT32_MAX};
        const GroupRange first_warps{.dimensions = 3, .local_size = {warp_, warp_, warp_}};
        const KernelSummary summary{
            .accesses = std::make_shared<const AccessModel>(export_model(graph_, {store}))};
        return evaluate_footprints(summary, {&array, 1}, first_warps).front().may_write.empty();
    }

    /// Whether the store is to `t[i]` under `i < s`, and the load is from `t[s]` or above, as when
    /// a level of a tree adds up several fields.
    bool is_below(const LocalAccess& store, const LocalAccess& load) {
        const std::optional<std::uint64_t> spacing = spacing_of(store.offset, {});
        if (!spacing) return false;
        const auto shows_it = [&](NodeId fact) {
            const Node test = graph_[fact];
            if (test.op != Op::uless && test.op != Op::sless) return false;
            const Polynomial& bound = polynomials_.expand(test.operands[1]);
            const Polynomial base =
                combine(store.offset, -*spacing, polynomials_.expand(test.operands[0]));
            Polynomial gap = combine(combine(load.offset, -1, base), -*spacing, bound);
            gap[{}] += *spacing - store.access.size_bytes;
            const auto is_shared = [&](const auto& term) { return !has(term.first, Op::local_id); };
            const auto adds = [&](const auto& term) {
                return without(term.first, Op::local_id).empty() && term.second <= INT64_MAX;
            };
            return std::ranges::all_of(base, is_shared) && std::ranges::all_of(bound, is_shared) &&
                   std::ranges::all_of(gap, adds);
        };
        return std::ranges::any_of(store.facts, shows_it);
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
        const auto is_near = [&](const auto& move) {
            return reaches_neighbour(store.offset, move.first, move.second);
        };
        return std::ranges::any_of(moves, is_near) &&
               (repeated != kernel_body || !is_below(store, load)) &&
               !is_left_alone(store.access, load);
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
                if (!events[end]->is_store()) loads.push_back(&*events[end]);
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
    std::uint64_t warp_;
    PolynomialView polynomials_{graph_};
    std::map<const llvm::BasicBlock*, Events> events_;
    std::set<const llvm::Loop*> barrier_loops_;
    std::size_t pairs_ = 0;
    bool has_volatile_access_ = false;
};

}  // namespace

bool needs_lockstep(const llvm::Function& kernel, Translator& translator) {
    const std::uint64_t warp = warp_of(kernel);
    return warp > 1 && LockstepSearch(translator, warp).run(kernel);
}

}  // namespace yoke::compiler
