#include "compiler/cpu/vector_stores.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/cpu/host_caches.hpp"
#include "compiler/cpu/memory_effects.hpp"

namespace yoke::compiler {
namespace {

using namespace llvm;

constexpr std::uint64_t line_bytes = 64;
/// Kernels with more are not bound by memory, and the extra blocks cost compile time.
constexpr std::size_t max_stores = 64;

std::uint64_t bytes_of(Instruction& access) {
    return access.getModule()->getDataLayout().getTypeStoreSize(getLoadStoreType(&access));
}

SmallPtrSet<const Value*, 32> derived_from(const Value& source) {
    SmallPtrSet<const Value*, 32> found;
    for (SmallVector<const Value*> pending{&source}; !pending.empty();) {
        const Value* value = pending.pop_back_val();
        if (found.insert(value).second && !isa<LoadInst>(value))
            append_range(pending, value->users());
    }
    return found;
}

struct Traffic {
    /// The widest access of a packet to each buffer, of those that move on with the group.
    MapVector<const Value*, std::uint64_t> bytes;
    std::vector<StoreInst*> line_stores;
    Objects read;
};

Traffic traffic_of(const GroupFunction& groups) {
    Traffic traffic;
    const auto moving = derived_from(*groups.first_x);
    for (Instruction& instruction : instructions(groups.function)) {
        traffic.read.add(effects_of(instruction).reads);
        const auto* hint = dyn_cast<IntrinsicInst>(&instruction);
        if (hint && hint->getIntrinsicID() == Intrinsic::prefetch) {
            traffic.read.add(objects_of(*hint->getArgOperand(0)));
        }
        const Value* pointer = getLoadStorePointerOperand(&instruction);
        if (!pointer || !moving.contains(pointer)) continue;
        const Objects objects = objects_of(*pointer);
        if (!objects.has_global() || objects.any_global || objects.named.size() != 1) continue;
        std::uint64_t& widest = traffic.bytes[*objects.named.begin()];
        widest = std::max(widest, bytes_of(instruction));
        auto* store = dyn_cast<StoreInst>(&instruction);
        if (store && store->isSimple() && bytes_of(*store) % line_bytes == 0) {
            traffic.line_stores.push_back(store);
        }
    }
    return traffic;
}

/// Code at the function's start that tells whether the launch has at least so many groups.
Value* has_groups(const GroupFunction& groups, std::uint64_t least) {
    IRBuilder<> builder(groups.function.getEntryBlock().getTerminator());
    Value* count = builder.getInt64(1);
    for (std::size_t axis = 0; axis < 3; ++axis) {
        Value* field = builder.CreateConstGEP1_64(
            builder.getInt8Ty(), groups.launch,
            offsetof(NativeLaunch, group_count) + axis * sizeof(std::uint64_t));
        count = builder.CreateMul(count, builder.CreateLoad(builder.getInt64Ty(), field));
    }
    return builder.CreateICmpUGE(count, builder.getInt64(least));
}

void add_streaming_version(StoreInst& store, Value* is_large) {
    IRBuilder<> builder(&store);
    Value* address = builder.CreatePtrToInt(store.getPointerOperand(), builder.getInt64Ty());
    Value* is_aligned = builder.CreateIsNull(builder.CreateAnd(address, line_bytes - 1));
    Instruction *streaming = nullptr, *plain = nullptr;
    SplitBlockAndInsertIfThenElse(builder.CreateAnd(is_large, is_aligned), &store, &streaming,
                                  &plain);
    auto* copy = cast<StoreInst>(store.clone());
    copy->insertBefore(streaming);
    copy->setAlignment(Align(line_bytes));
    copy->setMetadata(
        LLVMContext::MD_nontemporal,
        MDNode::get(store.getContext(), ConstantAsMetadata::get(builder.getInt32(1))));
    store.moveBefore(plain);
}

/// Streamed stores are not ordered with the one that later says that the launch has ended.
void fence_returns(Function& function, Value* is_large) {
    for (ReturnInst* end : returns_of(function)) {
        IRBuilder<>(SplitBlockAndInsertIfThen(is_large, end, false))
            .CreateFence(AtomicOrdering::SequentiallyConsistent);
    }
}

void split_store(IntrinsicInst& store, unsigned lanes) {
    IRBuilder<> builder(&store);
    auto* type = cast<FixedVectorType>(store.getArgOperand(0)->getType());
    // Wide masks cross blocks without being packed and unpacked.
    Value* masks = builder.CreateSExt(store.getArgOperand(3), VectorType::getInteger(type));
    for (unsigned first = 0; first < type->getNumElements(); first += lanes) {
        builder.SetInsertPoint(&store);
        const auto picks = createSequentialMask(first, lanes, 0);
        Value* part = builder.CreateShuffleVector(store.getArgOperand(0), picks);
        Value* mask = builder.CreateShuffleVector(masks, picks);
        Value* place =
            builder.CreateConstGEP1_64(type->getElementType(), store.getArgOperand(1), first);
        Value* bits = builder.CreateBitCast(builder.CreateIsNeg(mask), builder.getIntNTy(lanes));
        Instruction *full = nullptr, *partial = nullptr;
        SplitBlockAndInsertIfThenElse(
            builder.CreateICmpEQ(bits, Constant::getAllOnesValue(bits->getType())), &store, &full,
            &partial);
        IRBuilder<>(full).CreateAlignedStore(part, place, Align(1));
        Value* has_lanes = IRBuilder<>(partial).CreateIsNotNull(bits);
        builder.SetInsertPoint(SplitBlockAndInsertIfThen(has_lanes, partial, false));
        builder.CreateMaskedStore(part, place, Align(1), builder.CreateIsNeg(mask));
    }
    store.eraseFromParent();
}

}  // namespace

void stream_stores(const GroupFunction& groups, Packet packet, PassContext& context) {
    if (!context.is_enabled("stream-stores") || context.instruction_set == InstructionSet::neon ||
        talks_to_other_groups(groups.function)) {
        return;
    }
    Traffic traffic = traffic_of(groups);
    erase_if(traffic.line_stores, [&](const StoreInst* store) {
        return objects_of(*store->getPointerOperand()).overlaps(traffic.read, context);
    });
    if (traffic.line_stores.empty() || traffic.line_stores.size() > max_stores) return;

    std::uint64_t packet_bytes = 0;
    for (const auto& [buffer, bytes] : traffic.bytes) packet_bytes += bytes;
    const auto& [x, y, z] = context.specialisation.local_size;
    const std::uint64_t group_bytes = packet_bytes * divideCeil(x * y * z, packet.lanes);
    // Just past the caches' size, the lines that they still keep are worth more.
    const std::uint64_t large_bytes =
        context.is_enabled("cache-if-small") ? host_cache_bytes() / 4 * 5 : 0;
    Value* is_large = has_groups(groups, large_bytes / group_bytes);
    for (StoreInst* store : traffic.line_stores) add_streaming_version(*store, is_large);
    fence_returns(groups.function, is_large);
    context.remarks.push_back({"stream-stores", true,
                               "a launch that outgrows the caches stores past them",
                               line_of(*traffic.line_stores.front())});
}

void split_masked_stores(Function& function, const PassContext& context) {
    if (!context.is_enabled("unmask") || context.instruction_set != InstructionSet::avx2 ||
        !function.getFnAttribute("tune-cpu").getValueAsString().starts_with("znver")) {
        return;
    }
    std::vector<std::pair<IntrinsicInst*, unsigned>> stores;
    for (Instruction& instruction : instructions(function)) {
        auto* store = dyn_cast<IntrinsicInst>(&instruction);
        if (!store || store->getIntrinsicID() != Intrinsic::masked_store) continue;
        const auto* type = cast<FixedVectorType>(store->getArgOperand(0)->getType());
        const unsigned bits = type->getScalarSizeInBits();
        if (bits >= 32 && type->getNumElements() * bits % context.register_bits() == 0) {
            stores.emplace_back(store, context.register_bits() / bits);
        }
    }
    if (stores.size() > max_stores / 4) return;
    for (const auto& [store, lanes] : stores) split_store(*store, lanes);
}

}  // namespace yoke::compiler
