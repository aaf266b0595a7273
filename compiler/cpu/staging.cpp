#include "compiler/cpu/staging.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Operator.h>
#include <llvm/Support/KnownBits.h>

#include "compiler/cpu/memory_effects.hpp"
#include "compiler/cpu/query_slice.hpp"

namespace yoke::compiler {
namespace {

using namespace llvm;

constexpr unsigned groups_ahead = 2;
constexpr std::uint64_t line_bytes = 64;

/// The `k` of an access to `array[k]`, whose elements are of `type`. Null for any other access.
Value* index_of(const Instruction& access, const Value& array, const Type* type) {
    const auto* element = dyn_cast_or_null<GEPOperator>(getLoadStorePointerOperand(&access));
    if (element == nullptr || element->getPointerOperand() != &array ||
        element->getResultElementType() != type || access.isVolatile() || access.isAtomic()) {
        return nullptr;
    }
    const auto* first = dyn_cast<Constant>(element->getOperand(1));
    const bool is_in_array = element->getNumIndices() == 2 && first && first->isNullValue() &&
                             element->getSourceElementType()->isArrayTy();
    return element->getNumIndices() == 1 || is_in_array
               ? element->getOperand(element->getNumIndices())
               : nullptr;
}

class CopyForwarder {
public:
    CopyForwarder(Function& kernel, PassContext& context)
        : kernel_(kernel),
          context_(context),
          dominators_(kernel),
          post_dominators_(kernel),
          loops_(dominators_) {
        for (const Instruction& instruction : instructions(kernel))
            written_.add(effects_of(instruction).writes);
    }

    void forward(StoreInst& store) {
        auto* source = dyn_cast<LoadInst>(store.getValueOperand());
        const Objects target = objects_of(*store.getPointerOperand());
        if (source == nullptr || !is_constant_data(*source) || !target.has_local() ||
            target.named.size() != 1 || !runs_once_for_all(store))
            return;
        const Value& array = **target.named.begin();
        const Value* own = index_of(store, array, source->getType());
        const QuerySlice address(*source->getPointerOperand(), local_id_name, 0);
        if (own == nullptr || !calls(*own, local_id_name) || !address.is_exact()) return;
        const std::optional<std::vector<LoadInst*>> readers = readers_of(array, store);
        if (!readers) return;
        for (LoadInst* reader : *readers) {
            IRBuilder<> builder(reader);
            Value* index =
                builder.CreateZExt(index_of(*reader, array, source->getType()), own->getType());
            Value* pointer = address.emit(builder, [&](Value*) { return index; });
            replace(*reader,
                    builder.CreateAlignedLoad(source->getType(), pointer, source->getAlign()));
        }
        context_.remarks.push_back(
            {"forward-copies", true, "this copy is read from its source", line_of(store)});
        store.eraseFromParent();
    }

private:
    bool is_constant_data(const LoadInst& load) const {
        const Objects objects = objects_of(*load.getPointerOperand());
        return load.isSimple() && !objects.has_local() && !objects.has_private() &&
               !objects.overlaps(written_, context_);
    }

    bool runs_once_for_all(const Instruction& instruction) const {
        return !loops_.getLoopFor(instruction.getParent()) &&
               post_dominators_.dominates(instruction.getParent(), &kernel_.getEntryBlock());
    }

    /// Nothing unless every other access to the array is a load that can be forwarded.
    std::optional<std::vector<LoadInst*>> readers_of(const Value& array,
                                                     const StoreInst& store) const {
        const Type* type = store.getValueOperand()->getType();
        const Objects objects{.named = {&array}};
        std::vector<LoadInst*> readers;
        for (Instruction& instruction : instructions(kernel_)) {
            if (&instruction == &store ||
                !effects_of(instruction).conflicts_with({.writes = objects}, context_))
                continue;
            const Value* index = index_of(instruction, array, type);
            if (!isa<LoadInst>(instruction) || instruction.getType() != type || index == nullptr ||
                !is_local_id(*index) || !dominators_.dominates(&store, &instruction) ||
                loops_.getLoopFor(instruction.getParent())) {
                return std::nullopt;
            }
            readers.push_back(cast<LoadInst>(&instruction));
        }
        return readers;
    }

    bool is_local_id(const Value& index) const {
        const KnownBits known = computeKnownBits(&index, kernel_.getParent()->getDataLayout());
        return known.isNonNegative() &&
               known.getMaxValue().ult(context_.specialisation.local_size[0]);
    }

    Function& kernel_;
    PassContext& context_;
    DominatorTree dominators_;
    PostDominatorTree post_dominators_;
    LoopInfo loops_;
    Objects written_;
};

void prefetch(Instruction& access, const QuerySlice& address) {
    IRBuilder<> builder(&access);
    Value* later = address.emit(builder, [&](Value* group) {
        return builder.CreateAdd(group, builder.getInt64(groups_ahead));
    });
    const std::uint64_t bytes =
        access.getModule()->getDataLayout().getTypeStoreSize(getLoadStoreType(&access));
    // Rows need not start on a line, so the last byte may be on one more.
    for (std::uint64_t offset = 0; offset < bytes + line_bytes - 1; offset += line_bytes) {
        Value* place =
            builder.CreateConstGEP1_64(builder.getInt8Ty(), later, std::min(offset, bytes - 1));
        builder.CreateIntrinsic(
            Intrinsic::prefetch, place->getType(),
            {place, builder.getInt32(0), builder.getInt32(3), builder.getInt32(1)});
    }
}

}  // namespace

void forward_local_copies(Function& kernel, PassContext& context) {
    const auto& [x, y, z] = context.specialisation.local_size;
    if (!context.is_enabled("forward-copies") || y * z > 1 ||
        calls_of(kernel, barrier_name).empty() || talks_to_other_groups(kernel))
        return;
    std::vector<StoreInst*> stores;
    for (Instruction& instruction : instructions(kernel)) {
        if (auto* store = dyn_cast<StoreInst>(&instruction)) stores.push_back(store);
    }
    CopyForwarder forwarder(kernel, context);
    for (StoreInst* store : stores) forwarder.forward(*store);
}

void prefetch_tiles(Function& kernel, Packet packet, PassContext& context) {
    const std::vector<CallInst*> barriers = calls_of(kernel, barrier_name);
    if (!context.is_enabled("prefetch") || barriers.empty() || packet.lanes == 1 ||
        packet.axis != 0 || context.specialisation.local_size[1] == 1)
        return;
    const DominatorTree dominators(kernel);
    const LoopInfo loops(dominators);
    bool is_applied = false;
    for (Instruction& access : instructions(kernel)) {
        Value* pointer = getLoadStorePointerOperand(&access);
        if (pointer == nullptr || !getLoadStoreType(&access)->isVectorTy() ||
            pointer->getType()->getPointerAddressSpace() != global_space)
            continue;
        // By the time that a loop over tiles ends, the lines would be gone again.
        const Loop* loop = loops.getLoopFor(access.getParent());
        const auto is_in_loop = [&](const CallInst* barrier) {
            return loop->getOutermostLoop()->contains(barrier);
        };
        const QuerySlice address(*pointer, group_id_name, 0);
        if ((loop && any_of(barriers, is_in_loop)) || !address.depends_on_query()) continue;
        prefetch(access, address);
        is_applied = true;
    }
    if (is_applied)
        context.remarks.push_back({"prefetch", true, "a later group's tile is fetched early"});
}

}  // namespace yoke::compiler
