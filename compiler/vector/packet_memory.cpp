#include "compiler/vector/packet_memory.hpp"

#include <llvm/Analysis/VectorUtils.h>

namespace yoke::compiler::packets {
namespace {

using namespace llvm;

/// How far back an operand is worked out again for one lane, rather than taken from its wide form.
constexpr int max_recomputed_depth = 10;

/// Writes scalar copies of an instruction for single lanes.
class LaneWriter {
public:
    /// Each lane runs `earlier` first.
    LaneWriter(PacketValues& values, Instruction& instruction, ArrayRef<Instruction*> earlier = {})
        : values_(values), b_(values.builder), instruction_(instruction), earlier_(earlier) {}

    /// For a full packet, with no loop.
    Value* unrolled() {
        Type* type = instruction_.getType();
        SmallVector<Value*> results;
        for (unsigned lane = 0; lane < values_.lane_count; ++lane)
            results.push_back(for_lane(b_.getInt64(lane)));
        if (instruction_.use_empty()) return nullptr;
        if (type->isVectorTy()) return concatenateVectors(b_, results);
        Value* whole = PoisonValue::get(wide_type(type));
        for (unsigned lane = 0; lane < results.size(); ++lane)
            whole = b_.CreateInsertElement(whole, results[lane], lane);
        return whole;
    }

    /// For the lanes whose bits are set, of which there is at least one.
    Value* looped(Value* bits) {
        bits = b_.CreateZExt(bits, b_.getInt64Ty());
        BasicBlock* before = b_.GetInsertBlock();
        BasicBlock *body = values_.new_block("lane"), *after = values_.new_block("lanes_done");
        before_loop_ = b_.CreateBr(body);
        b_.SetInsertPoint(body);
        PHINode* left = b_.CreatePHI(bits->getType(), 2);
        Value* lane = b_.CreateBinaryIntrinsic(Intrinsic::cttz, left, b_.getTrue());
        Value* own = for_lane(lane);
        const SmallVector<AllocaInst*> fields = keep(own, lane);
        Value* rest = b_.CreateAnd(left, b_.CreateSub(left, b_.getInt64(1)));
        left->addIncoming(bits, before);
        left->addIncoming(rest, body);
        forbid_unrolling(b_.CreateCondBr(b_.CreateIsNull(rest), after, body));
        b_.SetInsertPoint(after);
        Value* result = collect(fields);
        for (AllocaInst* array : arrays_) b_.CreateLifetimeEnd(array);
        return result;
    }

private:
    Type* wide_type(Type* type) const { return values_.wide_type(type); }

    Value* for_lane(Value* lane) {
        lane_ = lane;
        lane_values_.clear();
        for (Instruction* step : earlier_) {
            Value* own = copy(*step, max_recomputed_depth);
            lane_values_[step] = own;
        }
        return copy(instruction_, max_recomputed_depth);
    }

    Value* copy(Instruction& original, int depth) {
        Instruction* made = original.clone();
        for (Use& use : made->operands()) use.set(lane_value(use, depth));
        return b_.Insert(made);
    }

    Value* lane_value(Value* value, int depth) {
        if (Value* known = lane_values_.lookup(value)) return known;
        Value* found = find_lane_value(value, depth);
        lane_values_[value] = found;
        return found;
    }

    Value* find_lane_value(Value* value, int depth) {
        const Shape shape = values_.shapes.of(value);
        if (shape.is_uniform()) return values_.base(value);
        if (shape.is_certain()) {
            Value *base = values_.base(value),
                  *step = b_.CreateMul(lane_, b_.getInt64(shape.stride));
            if (base->getType()->isPointerTy()) return b_.CreateGEP(b_.getInt8Ty(), base, step);
            return b_.CreateTrunc(b_.CreateAdd(base, step), value->getType());
        }
        // Recomputing a wrong guess here keeps its wide form out of the usual path.
        const bool is_cheap = isa<GetElementPtrInst, SExtInst, ZExtInst>(value) ||
                              (before_loop_ && shape.is_guess && !isa<PHINode>(value));
        if (is_cheap && depth > 0) return copy(*cast<Instruction>(value), depth - 1);
        return before_loop_ ? reloaded(value) : extracted(value);
    }

    Value* extracted(Value* value) {
        if (!value->getType()->isVectorTy()) {
            return b_.CreateExtractElement(values_.wide(value), lane_);
        }
        const unsigned components = component_count(value->getType());
        const std::uint64_t first = cast<ConstantInt>(lane_)->getZExtValue() * components;
        SmallVector<int> picks;
        for (unsigned i = 0; i < components; ++i) picks.push_back(first + i);
        return b_.CreateShuffleVector(values_.wide(value), picks);
    }

    /// Vectors of odd integers are packed in memory, so those are widened first.
    static Type* stored_type(Type* type) {
        if (!type->isIntOrIntVectorTy()) return type;
        return type->getWithNewBitWidth(std::max(8UL, PowerOf2Ceil(type->getScalarSizeInBits())));
    }

    AllocaInst* new_array(Type* type) {
        AllocaInst* array = values_.new_slot(wide_type(stored_type(type)));
        array->setAlignment(Align(values_.context.register_bits() / 8));
        IRBuilder<>(before_loop_).CreateLifetimeStart(array);
        arrays_.push_back(array);
        return array;
    }

    Value* element(AllocaInst* array, Type* type, Value* lane) {
        return b_.CreateGEP(ArrayType::get(type->getScalarType(), component_count(type)), array,
                            lane);
    }

    Value* reloaded(Value* value) {
        Type* type = stored_type(value->getType());
        AllocaInst* array = new_array(value->getType());
        {
            const IRBuilderBase::InsertPointGuard guard(b_);
            b_.SetInsertPoint(before_loop_);
            Value* wide = b_.CreateZExt(values_.wide(value), wide_type(type));
            b_.CreateAlignedStore(wide, array, array->getAlign());
        }
        Value* own = b_.CreateAlignedLoad(type, element(array, type, lane_), Align(1));
        return b_.CreateTrunc(own, value->getType());
    }

    SmallVector<AllocaInst*> keep(Value* own, Value* lane) {
        if (instruction_.use_empty()) return {};
        SmallVector<AllocaInst*> fields;
        const bool is_record = own->getType()->isStructTy();
        for (unsigned i = 0; i < (is_record ? own->getType()->getStructNumElements() : 1); ++i) {
            Value* field = is_record ? b_.CreateExtractValue(own, i) : own;
            Type* type = stored_type(field->getType());
            fields.push_back(new_array(type));
            b_.CreateAlignedStore(b_.CreateZExt(field, type), element(fields.back(), type, lane),
                                  Align(1));
        }
        return fields;
    }

    Value* collect(ArrayRef<AllocaInst*> fields) {
        if (fields.empty()) return nullptr;
        const auto read = [&](AllocaInst* array, Type* type) {
            return b_.CreateTrunc(
                b_.CreateAlignedLoad(array->getAllocatedType(), array, array->getAlign()), type);
        };
        Type* type = wide_type(instruction_.getType());
        if (!type->isStructTy()) return read(fields[0], type);
        Value* record = PoisonValue::get(type);
        for (unsigned i = 0; i < fields.size(); ++i) {
            record =
                b_.CreateInsertValue(record, read(fields[i], type->getStructElementType(i)), i);
        }
        return record;
    }

    static void forbid_unrolling(Instruction* latch) {
        LLVMContext& context = latch->getContext();
        MDNode* option = MDNode::get(context, MDString::get(context, "llvm.loop.unroll.disable"));
        MDNode* id = MDNode::getDistinct(context, {nullptr, option});
        id->replaceOperandWith(0, id);
        latch->setMetadata(LLVMContext::MD_loop, id);
    }

    PacketValues& values_;
    IRBuilder<>& b_;
    Instruction& instruction_;
    ArrayRef<Instruction*> earlier_;
    Value* lane_ = nullptr;
    Instruction* before_loop_ = nullptr;
    DenseMap<Value*, Value*> lane_values_;
    SmallVector<AllocaInst*> arrays_;
};

class AccessWriter {
public:
    AccessWriter(PacketValues& values, Instruction& access)
        : values_(values),
          b_(values.builder),
          access_(access),
          lanes_(values.lane_count),
          is_load_(isa<LoadInst>(access)),
          type_(getLoadStoreType(&access)),
          pointer_(getLoadStorePointerOperand(&access)),
          align_(getLoadStoreAlignment(&access)),
          layout_(values.shapes.layout(access)),
          element_bytes_(
              access.getModule()->getDataLayout().getTypeStoreSize(type_->getScalarType())),
          has_avx512_(values.context.instruction_set == InstructionSet::avx512) {}

    Value* write(Mask mask) {
        // Only this thread sees local and private memory, so program order is all that counts.
        const unsigned space = pointer_->getType()->getPointerAddressSpace();
        if (access_.isAtomic() || (access_.isVolatile() && space != 0 && space != 3)) {
            return one_by_one(mask);
        }
        const bool writes_gaps = layout_ == Layout::interleaved && !is_load_;
        if (layout_ == Layout::scattered || (writes_gaps && !has_avx512_)) {
            return full_if_possible(mask, [&](Mask known) { return scattered(known); });
        }
        const auto regular = [&]() -> Value* {
            if (layout_ == Layout::shared) return shared(mask);
            return full_if_possible(mask, [&](Mask known) { return in_one_piece(known); });
        };
        Value* holds = values_.progression(pointer_)->holds;
        if (!holds) return regular();
        const bool is_doubtful = values_.shapes.of(pointer_).is_doubtful;
        return values_.either(holds, regular,
                              [&] { return is_doubtful ? scattered(mask) : one_by_one(mask); });
    }

private:
    Value* stored() { return values_.wide(access_.getOperand(0)); }
    Value* one_by_one(Mask mask) { return write_for_each_lane(values_, access_, mask); }

    /// Takes what a load gives as its result; a store has none.
    Value* finish(Instruction* made) {
        made->copyMetadata(access_, LLVMContext::MD_tbaa);
        return is_load_ ? made : nullptr;
    }

    Value* full_if_possible(Mask mask, function_ref<Value*(Mask)> write) {
        if (mask.is_full() || !mask.is_usually_full || has_avx512_) return write(mask);
        return values_.either(
            values_.all(mask.lanes), [&] { return write({}); }, [&] { return write(mask); });
    }

    Value* shared(Mask mask) {
        if (is_load_) {
            return values_.splat(
                finish(b_.CreateAlignedLoad(type_, values_.base(pointer_), align_)));
        }
        Value* bits = values_.bits_of(values_.lanes_of(mask));
        Value* skipped = b_.CreateBinaryIntrinsic(Intrinsic::ctlz, bits, b_.getTrue());
        Value* last = b_.CreateLShr(b_.getInt(APInt::getSignMask(lanes_)), skipped);
        return LaneWriter(values_, access_).looped(last);
    }

    /// Elsewhere, and for constant strides, scalar accesses are as fast as the instructions.
    bool can_gather() const {
        const Shape address = values_.shapes.of(pointer_);
        return has_avx512_ && !type_->isVectorTy() &&
               (element_bytes_ == 4 || element_bytes_ == 8) &&
               (address.is_varying || address.is_doubtful);
    }

    Value* gathered(Mask mask) {
        Value *pointers = values_.wide(pointer_), *lanes = values_.lanes_of(mask);
        if (!is_load_) return finish(b_.CreateMaskedScatter(stored(), pointers, align_, lanes));
        return finish(b_.CreateMaskedGather(values_.wide_type(type_), pointers, align_, lanes));
    }

    Value* scattered(Mask mask) {
        if (can_gather()) return gathered(mask);
        return mask.is_full() ? LaneWriter(values_, access_).unrolled() : one_by_one(mask);
    }

    bool has_masked_moves() const {
        return has_avx512_ ||
               (values_.context.instruction_set == InstructionSet::avx2 && element_bytes_ >= 4);
    }

    /// Inactive lanes can be read too if they share a page with an active one.
    Value* without_masked_moves(Mask mask) {
        constexpr std::int64_t page_bytes = 4096;
        const std::int64_t stride = values_.shapes.of(pointer_).stride, bytes = stride * lanes_;
        const bool is_global = pointer_->getType()->getPointerAddressSpace() == 1;
        if (!is_load_ || !is_global || stride < 0 || bytes > page_bytes) return one_by_one(mask);
        Value* start = b_.CreatePtrToInt(values_.base(pointer_), b_.getInt64Ty());
        Value* is_in_one_page =
            b_.CreateICmpULE(b_.CreateAnd(start, page_bytes - 1), b_.getInt64(page_bytes - bytes));
        return values_.either(
            is_in_one_page, [&] { return in_one_piece({}); }, [&] { return one_by_one(mask); });
    }

    /// Treats the memory from the lowest lane to the highest as one vector.
    Value* in_one_piece(Mask mask) {
        if (!mask.is_full() && !has_masked_moves()) return without_masked_moves(mask);
        const std::int64_t stride = values_.shapes.of(pointer_).stride;
        const unsigned step = std::abs(stride) / element_bytes_,
                       components = component_count(type_);
        Value* start = values_.base(pointer_);
        if (stride < 0) start = b_.CreateConstGEP1_64(b_.getInt8Ty(), start, stride * (lanes_ - 1));

        // For each element of the wide value its place in memory, and the other way round.
        SmallVector<int> places, owners(lanes_ * step, UndefMaskElem);
        SmallVector<int> owning_lanes(lanes_ * step, lanes_);
        for (unsigned i = 0; i < lanes_ * components; ++i) {
            const unsigned lane = i / components;
            places.push_back((stride < 0 ? lanes_ - 1 - lane : lane) * step + i % components);
            owners[places.back()] = i;
            owning_lanes[places.back()] = lane;
        }
        auto* piece = FixedVectorType::get(type_->getScalarType(), lanes_ * step);
        const Align align = commonAlignment(align_, std::abs(stride));
        if (mask.is_full() && step == components) {
            if (is_load_) return pick(finish(b_.CreateAlignedLoad(piece, start, align)), places);
            return finish(b_.CreateAlignedStore(pick(stored(), owners), start, align));
        }
        if (mask.is_full() && is_load_) return load_halves(start, step, places);
        Value* lanes = values_.lanes_of(mask);
        Value* touched =
            b_.CreateShuffleVector(lanes, Constant::getNullValue(lanes->getType()), owning_lanes);
        if (is_load_)
            return pick(finish(b_.CreateMaskedLoad(piece, start, align, touched)), places);
        return finish(b_.CreateMaskedStore(pick(stored(), owners), start, align, touched));
    }

    /// The halves overlap, so as not to read the gap after the highest lane.
    Value* load_halves(Value* start, unsigned step, SmallVector<int> places) {
        const int half = lanes_ * step / 2, gap = step - component_count(type_);
        Type* element = type_->getScalarType();
        auto* piece = FixedVectorType::get(element, half);
        const Align align = commonAlignment(align_, element_bytes_);
        Value* low = b_.CreateAlignedLoad(piece, start, align);
        Value* high =
            b_.CreateAlignedLoad(piece, b_.CreateConstGEP1_64(element, start, half - gap), align);
        for (int& place : places) place += place >= half ? gap : 0;
        return b_.CreateShuffleVector(low, high, places);
    }

    Value* pick(Value* vector, ArrayRef<int> picks) {
        const bool is_same = picks.size() == component_count(vector->getType()) &&
                             ShuffleVectorInst::isIdentityMask(picks);
        return is_same ? vector : b_.CreateShuffleVector(vector, picks);
    }

    PacketValues& values_;
    IRBuilder<>& b_;
    Instruction& access_;
    const unsigned lanes_;
    const bool is_load_;
    Type* const type_;
    Value* const pointer_;
    const Align align_;
    const Layout layout_;
    const unsigned element_bytes_;
    const bool has_avx512_;
};

/// The reduction that combines the lanes' operands, and the operand that changes nothing.
std::optional<std::pair<Intrinsic::ID, APInt>> reduction_for(const AtomicRMWInst& atomic) {
    if (!atomic.getType()->isIntegerTy()) return {};
    const unsigned bits = atomic.getType()->getIntegerBitWidth();
    const APInt zero(bits, 0), most = APInt::getSignedMaxValue(bits);
    switch (atomic.getOperation()) {
        case AtomicRMWInst::Add:
        case AtomicRMWInst::Sub: return {{Intrinsic::vector_reduce_add, zero}};
        case AtomicRMWInst::And: return {{Intrinsic::vector_reduce_and, ~zero}};
        case AtomicRMWInst::Or: return {{Intrinsic::vector_reduce_or, zero}};
        case AtomicRMWInst::Xor: return {{Intrinsic::vector_reduce_xor, zero}};
        case AtomicRMWInst::Max: return {{Intrinsic::vector_reduce_smax, ~most}};
        case AtomicRMWInst::Min: return {{Intrinsic::vector_reduce_smin, most}};
        case AtomicRMWInst::UMax: return {{Intrinsic::vector_reduce_umax, zero}};
        case AtomicRMWInst::UMin: return {{Intrinsic::vector_reduce_umin, ~zero}};
        default: return {};
    }
}

Value* write_atomic(PacketValues& values, AtomicRMWInst& atomic, Mask mask) {
    if (!is_combinable(atomic, values.shapes)) {
        if (mask.is_full()) return LaneWriter(values, atomic).unrolled();
        return write_for_each_lane(values, atomic, mask);
    }
    const auto reduction = reduction_for(atomic);
    IRBuilder<>& builder = values.builder;
    Value* operands =
        builder.CreateSelect(values.lanes_of(mask), values.wide(atomic.getValOperand()),
                             values.splat(builder.getInt(reduction->second)));
    Instruction* once = atomic.clone();
    once->setOperand(0, values.base(atomic.getPointerOperand()));
    once->setOperand(1, builder.CreateUnaryIntrinsic(reduction->first, operands));
    builder.Insert(once);
    return nullptr;
}

}  // namespace

bool is_combinable(const AtomicRMWInst& atomic, const Shapes& shapes) {
    return atomic.use_empty() && shapes.of(atomic.getPointerOperand()).is_uniform() &&
           reduction_for(atomic);
}

Value* write_for_each_lane(PacketValues& values, Instruction& instruction, Mask mask) {
    return LaneWriter(values, instruction).looped(values.bits_of(values.lanes_of(mask)));
}

Sequence lane_by_lane_part(BasicBlock& block, const Shapes& shapes, const PassContext& context) {
    const bool has_gathers = context.instruction_set == InstructionSet::avx512;
    Sequence sequence;
    int scattered_count = 0;
    for (Instruction& instruction : block) {
        const auto is_in = [&](Value* value) {
            return sequence.contains(dyn_cast<Instruction>(value));
        };
        if (isa<PHINode>(instruction)) continue;
        if (!instruction.mayReadOrWriteMemory() && none_of(instruction.operand_values(), is_in))
            continue;
        // Volatile accesses are how warps keep in step.
        const bool must_stay = instruction.isVolatile() || isa<CallInst, BranchInst>(instruction) ||
                               shapes.runs_once(instruction);
        if (must_stay || instruction.isUsedOutsideOfBlock(&block) ||
            any_of(instruction.users(), [](User* user) { return isa<PHINode>(user); }))
            return {};
        sequence.insert(&instruction);
        if (const auto* atomic = dyn_cast<AtomicRMWInst>(&instruction)) {
            if (!atomic->use_empty() || is_combinable(*atomic, shapes)) return {};
            ++scattered_count;
        } else if (isa<LoadInst, StoreInst>(instruction) && !has_gathers) {
            scattered_count += shapes.layout(instruction) == Layout::scattered;
        }
    }
    const auto is_work = [](Instruction* step) {
        return !isa<GetElementPtrInst, SExtInst, ZExtInst>(step);
    };
    return scattered_count >= 2 && count_if(sequence, is_work) <= 3 * scattered_count ? sequence
                                                                                      : Sequence{};
}

void write_lane_by_lane(PacketValues& values, const Sequence& sequence, Mask mask) {
    LaneWriter(values, *sequence.back(), sequence.getArrayRef().drop_back())
        .looped(values.bits_of(values.lanes_of(mask)));
}

Value* write_access(PacketValues& values, Instruction& access, Mask mask) {
    if (auto* atomic = dyn_cast<AtomicRMWInst>(&access)) return write_atomic(values, *atomic, mask);
    if (isa<LoadInst>(access) && access.use_empty())
        return write_for_each_lane(values, access, mask);
    return AccessWriter(values, access).write(mask);
}

}  // namespace yoke::compiler::packets
