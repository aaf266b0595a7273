// Built-ins through which work-items find their place and work together.

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/Module.h>

#include "compiler/builtins/builtin.hpp"

namespace yoke::compiler::builtins {
namespace {

using llvm::Value;
using Update = llvm::AtomicRMWInst;

constexpr unsigned axis_count = 3;
constexpr unsigned local_address_space = 3;

/// Programs build locks and flags from atomics that promise no order, and on x86 this costs no
/// more.
constexpr auto strongest_order = llvm::AtomicOrdering::SequentiallyConsistent;

/// A work-item's position in its launch.
class Position {
public:
    using Query = Value* (Position::*)(unsigned axis) const;

    explicit Position(const Builtin& builtin) : builtin_(builtin), ir_(builtin.ir) {}

    Value* local_id(unsigned axis) const { return ask("yoke.local_id", axis); }
    Value* group_id(unsigned axis) const { return ask("yoke.group_id", axis); }
    Value* group_count(unsigned axis) const { return ask("yoke.group_count", axis); }
    Value* global_offset(unsigned axis) const { return ask("yoke.global_offset", axis); }

    Value* local_size(unsigned axis) const {
        return ir_.getInt64(builtin_.specialisation.local_size[axis]);
    }

    Value* global_size(unsigned axis) const { return times(group_count(axis), local_size(axis)); }

    Value* global_id(unsigned axis) const {
        Value* start = group_start(axis);
        start = plus(start, global_offset(axis));
        return plus(start, local_id(axis));
    }

    Value* local_linear_id() const { return linear(&Position::local_id, &Position::local_size); }

    Value* global_linear_id() const {
        return linear(&Position::id_from_offset, &Position::global_size);
    }

    std::uint64_t group_size() const {
        const auto& size = builtin_.specialisation.local_size;
        return size[0] * size[1] * size[2];
    }

private:
    Value* ask(const char* name, unsigned axis) const {
        return call_pure(ir_, name, ir_.getInt64Ty(), ir_.getInt32(axis));
    }

    Value* plus(Value* left, Value* right) const {
        return ir_.CreateAdd(left, right, "", true, builtin_.specialisation.ids_are_small);
    }

    Value* times(Value* left, Value* right) const {
        return ir_.CreateMul(left, right, "", true, builtin_.specialisation.ids_are_small);
    }

    Value* group_start(unsigned axis) const { return times(group_id(axis), local_size(axis)); }

    Value* id_from_offset(unsigned axis) const {
        Value* start = group_start(axis);
        return plus(start, local_id(axis));
    }

    Value* linear(Query id, Query size) const {
        Value* sum = (this->*id)(axis_count - 1);
        for (unsigned axis = axis_count - 1; axis-- > 0;) {
            sum = ir_.CreateNUWMul(sum, (this->*size)(axis));
            sum = ir_.CreateNUWAdd(sum, (this->*id)(axis));
        }
        return sum;
    }

    const Builtin& builtin_;
    llvm::IRBuilder<>& ir_;
};

struct AxisQuery {
    const char* name;
    Position::Query answer;
    std::uint64_t past_last_axis;
};

constexpr AxisQuery axis_queries[] = {
    {"get_global_id", &Position::global_id, 0},
    {"get_local_id", &Position::local_id, 0},
    {"get_group_id", &Position::group_id, 0},
    {"get_global_offset", &Position::global_offset, 0},
    {"get_global_size", &Position::global_size, 1},
    {"get_local_size", &Position::local_size, 1},
    {"get_enqueued_local_size", &Position::local_size, 1},
    {"get_num_groups", &Position::group_count, 1},
};

Value* barrier(const Builtin& builtin) {
    llvm::FunctionCallee callee =
        builtin.function.getParent()->getOrInsertFunction("yoke.barrier", builtin.ir.getVoidTy());
    auto* function = llvm::cast<llvm::Function>(callee.getCallee());
    function->setConvergent();
    function->setDoesNotThrow();
    return builtin.ir.CreateCall(callee);
}

/// Emits `for (index = first; index < end; index += step) body(index)`.
void count_up(const Builtin& builtin, Value* first, Value* end, std::uint64_t step,
              llvm::function_ref<void(Value*)> body) {
    llvm::IRBuilder<>& ir = builtin.ir;
    llvm::BasicBlock* before = ir.GetInsertBlock();
    auto* loop = llvm::BasicBlock::Create(ir.getContext(), "", &builtin.function);
    auto* after = llvm::BasicBlock::Create(ir.getContext(), "", &builtin.function);
    ir.CreateCondBr(ir.CreateICmpULT(first, end), loop, after);
    ir.SetInsertPoint(loop);
    llvm::PHINode* index = ir.CreatePHI(first->getType(), 2);
    body(index);
    Value* next = ir.CreateNUWAdd(index, ir.getInt64(step));
    index->addIncoming(first, before);
    index->addIncoming(next, ir.GetInsertBlock());
    ir.CreateCondBr(ir.CreateICmpULT(next, end), loop, after);
    ir.SetInsertPoint(after);
}

Value* as_integer(llvm::IRBuilder<>& ir, Value* value) {
    return ir.CreateBitCast(value, ir.getIntNTy(value->getType()->getScalarSizeInBits()));
}

llvm::Align size_alignment(const llvm::Type* type) {
    return llvm::Align(llvm::PowerOf2Ceil(type->getPrimitiveSizeInBits() / 8));
}

Value* update(const Builtin& builtin, Update::BinOp operation, Value* operand) {
    return builtin.ir.CreateAtomicRMW(operation, builtin.argument(0), operand,
                                      size_alignment(operand->getType()), strongest_order);
}

/// Gives the old value, and whether it was the expected one.
Value* compare_and_swap(const Builtin& builtin, Value* expected, Value* desired) {
    return builtin.ir.CreateAtomicCmpXchg(builtin.argument(0), expected, desired,
                                          size_alignment(desired->getType()), strongest_order,
                                          strongest_order);
}

Value* compare_exchange(const Builtin& builtin) {
    llvm::IRBuilder<>& ir = builtin.ir;
    Value* desired = as_integer(ir, builtin.argument(2));
    Value* expected = ir.CreateLoad(desired->getType(), builtin.argument(1));
    Value* old = ir.CreateExtractValue(compare_and_swap(builtin, expected, desired), 0);
    Value* succeeded = ir.CreateICmpEQ(old, expected);
    // After a success, another work-item may already own the memory of the expected value.
    auto* failure = llvm::BasicBlock::Create(ir.getContext(), "", &builtin.function);
    auto* after = llvm::BasicBlock::Create(ir.getContext(), "", &builtin.function);
    ir.CreateCondBr(succeeded, after, failure);
    ir.SetInsertPoint(failure);
    ir.CreateStore(old, builtin.argument(1));
    ir.CreateBr(after);
    ir.SetInsertPoint(after);
    return succeeded;
}

Value* atomic_load(const Builtin& builtin) {
    llvm::Type* type = builtin.result_type();
    llvm::LoadInst* load =
        builtin.ir.CreateAlignedLoad(type, builtin.argument(0), size_alignment(type));
    load->setAtomic(strongest_order);
    return load;
}

Value* atomic_store(const Builtin& builtin, Value* value) {
    llvm::StoreInst* store =
        builtin.ir.CreateAlignedStore(value, builtin.argument(0), size_alignment(value->getType()));
    store->setAtomic(strongest_order);
    return store;
}

Update::BinOp update_named(llvm::StringRef name, const Builtin& builtin) {
    if (builtin.result_type()->isFloatingPointTy()) {
        return llvm::StringSwitch<Update::BinOp>(name)
            .Case("add", Update::FAdd)
            .Case("sub", Update::FSub)
            .Case("min", Update::FMin)
            .Case("max", Update::FMax)
            .Default(Update::BAD_BINOP);
    }
    return llvm::StringSwitch<Update::BinOp>(name)
        .Case("add", Update::Add)
        .Case("sub", Update::Sub)
        .Case("and", Update::And)
        .Case("or", Update::Or)
        .Case("xor", Update::Xor)
        .Case("min", builtin.is_unsigned() ? Update::UMin : Update::Min)
        .Case("max", builtin.is_unsigned() ? Update::UMax : Update::Max)
        .Default(Update::BAD_BINOP);
}

/// A local array with a slot for each work-item of the group.
class GroupSlots {
public:
    GroupSlots(const Builtin& builtin, llvm::Type* type) : ir_(builtin.ir), type_(type) {
        auto* array = llvm::ArrayType::get(type, Position(builtin).group_size());
        slots_ = new llvm::GlobalVariable(
            *builtin.function.getParent(), array, false, llvm::GlobalValue::InternalLinkage,
            llvm::UndefValue::get(array), builtin.name + ".slots", nullptr,
            llvm::GlobalValue::NotThreadLocal, local_address_space);
        slots_->setAlignment(size_alignment(type));
    }

    Value* read(Value* index) const { return ir_.CreateLoad(type_, address(index)); }
    void write(Value* index, Value* value) const { ir_.CreateStore(value, address(index)); }

private:
    Value* address(Value* index) const { return ir_.CreateGEP(type_, slots_, index); }

    llvm::IRBuilder<>& ir_;
    llvm::Type* type_;
    llvm::GlobalVariable* slots_;
};

Value* broadcast(const Builtin& builtin) {
    llvm::IRBuilder<>& ir = builtin.ir;
    const Position position(builtin);
    Value* source = ir.getInt64(0);
    for (unsigned axis = std::min<unsigned>(builtin.function.arg_size() - 1, axis_count);
         axis-- > 0;) {
        source = ir.CreateAdd(ir.CreateMul(source, position.local_size(axis)),
                              builtin.argument(axis + 1));
    }
    const GroupSlots slots(builtin, builtin.result_type());
    slots.write(position.local_linear_id(), builtin.argument(0));
    barrier(builtin);
    Value* result = slots.read(source);
    barrier(builtin);
    return result;
}

Value* combine(const Builtin& builtin, llvm::StringRef operation, Value* left, Value* right) {
    llvm::IRBuilder<>& ir = builtin.ir;
    const bool is_real = left->getType()->isFloatingPointTy();
    if (operation == "add") return is_real ? ir.CreateFAdd(left, right) : ir.CreateAdd(left, right);
    Value* result = builtin.library.apply(ir, operation, builtin.element, {left, right});
    if (result == nullptr) throw WrongParameters();
    return is_real ? ir.CreateFPTrunc(result, left->getType()) : result;
}

Value* identity(const Builtin& builtin, llvm::StringRef operation) {
    llvm::Type* type = builtin.result_type();
    if (operation == "add") return llvm::Constant::getNullValue(type);
    if (type->isFloatingPointTy()) return llvm::ConstantFP::getInfinity(type, operation == "max");
    const llvm::APInt greatest = builtin.is_unsigned()
                                     ? llvm::APInt::getMaxValue(builtin.element_bits)
                                     : llvm::APInt::getSignedMaxValue(builtin.element_bits);
    return builtin.ir.getInt(operation == "min" ? greatest : ~greatest);
}

/// The combination of `value` over the first `count` work-items of the group.
Value* scan(const Builtin& builtin, llvm::StringRef operation, Value* value, Value* count) {
    llvm::IRBuilder<>& ir = builtin.ir;
    const Position position(builtin);
    const GroupSlots slots(builtin, value->getType());
    Value* one = ir.getInt64(1);
    Value* id = position.local_linear_id();
    slots.write(id, value);
    barrier(builtin);
    Value* end = ir.CreateSelect(ir.CreateIsNull(id), ir.getInt64(position.group_size()), one);
    count_up(builtin, one, end, 1, [&](Value* index) {
        Value* so_far = slots.read(ir.CreateSub(index, one));
        slots.write(index, combine(builtin, operation, so_far, slots.read(index)));
    });
    barrier(builtin);
    Value* result = slots.read(ir.CreateBinaryIntrinsic(llvm::Intrinsic::usub_sat, count, one));
    barrier(builtin);
    return ir.CreateSelect(ir.CreateIsNull(count), identity(builtin, operation), result);
}

}  // namespace

Value* emit_work_item_query(const Builtin& builtin) {
    llvm::IRBuilder<>& ir = builtin.ir;
    const Position position(builtin);
    if (builtin.name == "get_local_linear_id") return position.local_linear_id();
    if (builtin.name == "get_global_linear_id") return position.global_linear_id();
    if (builtin.name == "get_work_dim")
        return call_pure(ir, "yoke.dimensions", ir.getInt32Ty(), {});
    for (const AxisQuery& query : axis_queries) {
        if (builtin.name != query.name) continue;
        Value* result = ir.getInt64(query.past_last_axis);
        for (unsigned axis = 0; axis < axis_count; ++axis) {
            Value* is_asked = ir.CreateICmpEQ(builtin.argument(0), ir.getInt32(axis));
            result = ir.CreateSelect(is_asked, (position.*query.answer)(axis), result);
        }
        return result;
    }
    return nullptr;
}

Value* emit_synchronisation(const Builtin& builtin) {
    const llvm::StringRef name = builtin.name;
    if (name == "barrier" || name == "work_group_barrier" || name == "wait_group_events") {
        return barrier(builtin);
    }
    if (name == "mem_fence" || name == "read_mem_fence" || name == "write_mem_fence") {
        return builtin.ir.CreateFence(llvm::AtomicOrdering::AcquireRelease);
    }
    if (name == "atomic_work_item_fence") return builtin.ir.CreateFence(strongest_order);
    // Every fence covers both memories.
    constexpr unsigned local_and_global = 3;
    return name == "get_fence" ? builtin.ir.getInt32(local_and_global) : nullptr;
}

Value* emit_atomic(const Builtin& builtin) {
    llvm::IRBuilder<>& ir = builtin.ir;
    llvm::StringRef name = builtin.name;
    if (!name.consume_front("atomic_") && !name.consume_front("atom_")) return nullptr;
    name.consume_front("fetch_");
    name.consume_back("_explicit");
    if (name == "inc" || name == "dec") {
        return update(builtin, name == "inc" ? Update::Add : Update::Sub,
                      ir.getIntN(builtin.element_bits, 1));
    }
    if (name == "xchg" || name == "exchange") {
        Value* old = update(builtin, Update::Xchg, as_integer(ir, builtin.argument(1)));
        return ir.CreateBitCast(old, builtin.result_type());
    }
    if (name == "cmpxchg") {
        return ir.CreateExtractValue(
            compare_and_swap(builtin, builtin.argument(1), builtin.argument(2)), 0);
    }
    if (name.startswith("compare_exchange_")) return compare_exchange(builtin);
    if (name == "load") return atomic_load(builtin);
    if (name == "store" || name == "init") return atomic_store(builtin, builtin.argument(1));
    if (name == "flag_clear") return atomic_store(builtin, ir.getInt32(0));
    if (name == "flag_test_and_set") {
        return ir.CreateIsNotNull(update(builtin, Update::Xchg, ir.getInt32(1)));
    }
    const Update::BinOp operation = update_named(name, builtin);
    return operation == Update::BAD_BINOP ? nullptr
                                          : update(builtin, operation, builtin.argument(1));
}

/// The work-items share a copy at once, and waiting for it is a barrier.
Value* emit_group_copy(const Builtin& builtin) {
    if (builtin.name == "prefetch") return builtin.argument(0);
    const bool is_strided = builtin.name == "async_work_group_strided_copy";
    if (!is_strided && builtin.name != "async_work_group_copy") return nullptr;
    if (builtin.element_bits == 0) throw WrongParameters();

    llvm::IRBuilder<>& ir = builtin.ir;
    llvm::Type* type =
        with_lanes(ir.getIntNTy(builtin.element_bits), llvm::PowerOf2Ceil(builtin.lanes));
    const llvm::Align alignment(builtin.element_bits / 8);
    const auto address = [&](Value* array, Value* index) {
        if (is_strided && array->getType()->getPointerAddressSpace() != local_address_space) {
            index = ir.CreateMul(index, builtin.argument(3));
        }
        return ir.CreateGEP(type, array, index);
    };
    const auto copy = [&](Value* index) {
        Value* value = ir.CreateAlignedLoad(type, address(builtin.argument(1), index), alignment);
        ir.CreateAlignedStore(value, address(builtin.argument(0), index), alignment);
    };
    const Position position(builtin);
    count_up(builtin, position.local_linear_id(), builtin.argument(2), position.group_size(), copy);
    return builtin.argument(is_strided ? 4 : 3);
}

Value* emit_collective(const Builtin& builtin) {
    llvm::IRBuilder<>& ir = builtin.ir;
    llvm::StringRef name = builtin.name;
    if (!name.consume_front("work_group_")) return nullptr;
    if (name == "broadcast") return broadcast(builtin);

    const Position position(builtin);
    Value* value = builtin.argument(0);
    Value* everyone = ir.getInt64(position.group_size());
    if (name == "all" || name == "any") {
        Value* truth = ir.CreateZExt(ir.CreateIsNotNull(value), value->getType());
        return scan(builtin, name == "all" ? "min" : "max", truth, everyone);
    }
    if (name.consume_front("reduce_")) return scan(builtin, name, value, everyone);
    if (name.consume_front("scan_exclusive_")) {
        return scan(builtin, name, value, position.local_linear_id());
    }
    if (!name.consume_front("scan_inclusive_")) return nullptr;
    return scan(builtin, name, value, ir.CreateAdd(position.local_linear_id(), ir.getInt64(1)));
}

}  // namespace yoke::compiler::builtins
