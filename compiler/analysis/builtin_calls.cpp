#include "compiler/analysis/builtin_calls.hpp"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include <algorithm>

#include "compiler/analysis/directives.hpp"
#include "compiler/analysis/image_calls.hpp"
#include "compiler/analysis/pointer_origins.hpp"

namespace yoke::compiler {
namespace {

using Effects = std::vector<MemoryEffect>;

std::uint64_t size_of(llvm::Type* type, const llvm::Instruction& context) {
    return context.getModule()->getDataLayout().getTypeStoreSize(type).getFixedValue();
}

bool takes_pointer(const llvm::CallBase& call) {
    return std::ranges::any_of(
        call.args(), [](const llvm::Use& argument) { return argument->getType()->isPointerTy(); });
}

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
    return std::ranges::find(names, name) != names.end();
}

/// Drops the count from a mangled vector type, and returns it.
unsigned consume_lanes(llvm::StringRef& type) {
    unsigned lanes = 1;
    if (type.consume_front("Dv") && !type.consumeInteger(10, lanes)) type.consume_front("_");
    return lanes;
}

/// A device may skip the store of an undefined value, and the fourth lane of a 3-vector is one.
bool may_be_undefined(const llvm::Value& value) {
    if (const auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(&value)) {
        return llvm::is_contained(shuffle->getShuffleMask(), llvm::UndefMaskElem);
    }
    const auto* constant = llvm::dyn_cast<llvm::Constant>(&value);
    return constant &&
           (llvm::isa<llvm::UndefValue>(constant) || constant->containsUndefOrPoisonElement());
}

/// Clang turns `p[i].x = a` into a load and a store of the whole vector, but devices may store the
/// one lane, and groups may each have their own.
bool updates_lanes(const llvm::StoreInst& store) {
    const llvm::Value* value = store.getValueOperand();
    if (!llvm::isa<llvm::InsertElementInst, llvm::ShuffleVectorInst>(value)) return false;
    return llvm::any_of(llvm::cast<llvm::User>(value)->operands(), [&](const llvm::Value* part) {
        const auto* load = llvm::dyn_cast<llvm::LoadInst>(part);
        return load && load->getPointerOperand() == store.getPointerOperand();
    });
}

Effects lane_stores(const llvm::StoreInst& store) {
    const auto& vector = llvm::cast<llvm::FixedVectorType>(*store.getValueOperand()->getType());
    const std::uint64_t lane = size_of(vector.getElementType(), store);
    return {{.pointer = store.getPointerOperand(),
             .kind = AccessKind::possible_write,
             .size_bytes = lane,
             .alignment_bytes = std::min(lane, store.getAlign().value()),
             .unit_bytes = lane,
             .count = llvm::ConstantInt::get(llvm::Type::getInt64Ty(store.getContext()),
                                             vector.getNumElements()),
             .is_volatile = store.isVolatile()}};
}

/// vloadn and vstoren, with their half and aligned half forms.
Effects vector_transfer(const llvm::CallBase& call, llvm::StringRef name) {
    const bool stores = name.consume_front("vstore");
    name.consume_front("vload");
    const bool is_aligned = name.consume_front("a");
    llvm::Type* type = stores ? call.getArgOperand(0)->getType() : call.getType();
    const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
    const std::uint64_t lanes = vector ? vector->getNumElements() : 1;
    const std::uint64_t element =
        name.startswith("_half") ? 2 : size_of(type->getScalarType(), call);
    const bool is_padded = is_aligned && lanes == 3;
    const std::uint64_t size = (is_padded ? 4 : lanes) * element;
    const AccessKind store_kind = is_padded ? AccessKind::possible_write : AccessKind::write;
    return {{.pointer = call.getArgOperand(stores ? 2 : 1),
             .kind = stores ? store_kind : AccessKind::read,
             .size_bytes = size,
             .alignment_bytes = is_aligned ? size : element,
             .unit_bytes = size,
             .index = call.getArgOperand(stores ? 1 : 0)}};
}

/// modf, frexp and the like, whose last argument takes a second result.
Effects second_result(const llvm::CallBase& call, bool is_int) {
    llvm::Type* type = call.getArgOperand(0)->getType();
    const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
    const std::uint64_t lanes = vector ? vector->getNumElements() : 1;
    const std::uint64_t element = is_int ? 4 : size_of(type->getScalarType(), call);
    const std::uint64_t size = (lanes == 3 ? 4 : lanes) * element;
    return {{.pointer = call.getArgOperand(call.arg_size() - 1),
             .kind = lanes == 3 ? AccessKind::possible_write : AccessKind::write,
             .size_bytes = size,
             .alignment_bytes = size}};
}

/// Pointers carry no type, so the element's is read from the mangled name: `PU3AS3Dv4_f`.
std::optional<Effects> async_copy(const llvm::CallBase& call, bool is_strided) {
    llvm::StringRef type = call.getCalledFunction()->getName().split("PU3AS").second;
    const bool to_global = type.consume_front("1");
    if (!to_global && !type.consume_front("3")) return std::nullopt;
    const unsigned lanes = consume_lanes(type);
    const llvm::StringRef codes_by_size[] = {"cah", "stD", "ijf", "lmd"};
    const auto* codes = std::ranges::find_if(codes_by_size, [&](llvm::StringRef candidates) {
        return !type.empty() && candidates.contains(type.front());
    });
    if (codes == std::end(codes_by_size)) return std::nullopt;
    const std::uint64_t size = std::uint64_t{lanes == 3 ? 4 : lanes} << (codes - codes_by_size);
    const AccessKind store_kind = lanes == 3 ? AccessKind::possible_write : AccessKind::write;
    return Effects{{.pointer = call.getArgOperand(to_global ? 0 : 1),
                    .kind = to_global ? store_kind : AccessKind::read,
                    .size_bytes = size,
                    .alignment_bytes = size,
                    .unit_bytes = size,
                    .count = call.getArgOperand(2),
                    .stride = is_strided ? call.getArgOperand(3) : nullptr,
                    .is_collective = true}};
}

Effects atomic_effects(const llvm::Instruction& instruction) {
    std::uint64_t size = 4;
    const auto note_type = [&](llvm::Type* type) {
        if (type->isIntegerTy(64) || type->isDoubleTy()) size = 8;
    };
    note_type(instruction.getType());
    for (const llvm::Value* operand : instruction.operands()) note_type(operand->getType());
    Effects effects;
    for (const llvm::Value* operand : instruction.operands()) {
        if (!operand->getType()->isPointerTy() || llvm::isa<llvm::Function>(operand)) continue;
        effects.push_back({operand, AccessKind::atomic, size, size});
    }
    return effects;
}

std::optional<Effects> builtin_effects(const llvm::CallBase& call, std::string_view name) {
    if (!takes_pointer(call)) return Effects{};
    if (name.starts_with("vload") && call.arg_size() == 2) return vector_transfer(call, name);
    if (name.starts_with("vstore") && call.arg_size() == 3) return vector_transfer(call, name);
    if (is_one_of(name, {"modf", "fract", "sincos"})) return second_result(call, false);
    if (is_one_of(name, {"frexp", "remquo", "lgamma_r"})) return second_result(call, true);
    if (name == "async_work_group_copy") return async_copy(call, false);
    if (name == "async_work_group_strided_copy") return async_copy(call, true);
    if (name.starts_with("atomic_") || name.starts_with("atom_")) return atomic_effects(call);
    if (name.starts_with("get_image_") || image_call_of(call) ||
        is_one_of(name, {"prefetch", "wait_group_events", "get_fence"})) {
        return Effects{};
    }
    return std::nullopt;
}

Effects block_transfer(const llvm::MemIntrinsic& transfer) {
    const auto effect = [&](const llvm::Value* pointer, AccessKind kind,
                            llvm::MaybeAlign alignment) {
        MemoryEffect result{.pointer = pointer, .kind = kind, .is_volatile = transfer.isVolatile()};
        const auto* length = llvm::dyn_cast<llvm::ConstantInt>(transfer.getLength());
        if (length && length->getValue().isIntN(31)) {
            result.size_bytes = length->getZExtValue();
            result.alignment_bytes = alignment.valueOrOne().value();
        } else {
            result.count = transfer.getLength();
        }
        return result;
    };
    Effects effects;
    if (const auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(&transfer)) {
        effects.push_back(effect(copy->getRawSource(), AccessKind::read, copy->getSourceAlign()));
    }
    effects.push_back(effect(transfer.getRawDest(), AccessKind::write, transfer.getDestAlign()));
    return effects;
}

std::optional<Effects> call_effects(const llvm::CallBase& call) {
    const llvm::Function* callee = call.getCalledFunction();
    if (!callee || !callee->isDeclaration()) return std::nullopt;
    if (const auto* transfer = llvm::dyn_cast<llvm::MemIntrinsic>(&call)) {
        return block_transfer(*transfer);
    }
    if (const auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&call)) {
        const bool is_harmless = intrinsic->isAssumeLikeIntrinsic() || !takes_pointer(call) ||
                                 intrinsic->getIntrinsicID() == llvm::Intrinsic::prefetch;
        return is_harmless ? std::optional(Effects{}) : std::nullopt;
    }
    if (const std::optional<Builtin> builtin = builtin_of(call)) {
        return builtin_effects(call, builtin->name);
    }
    // printf takes only literals for %s.
    if (is_one_of(callee->getName(), {"printf", "__translate_sampler_initializer"}) ||
        is_directive_marker(call)) {
        return Effects{};
    }
    return std::nullopt;
}

}  // namespace

std::optional<Builtin> builtin_of(const llvm::CallBase& call) {
    const llvm::Function* callee = call.getCalledFunction();
    if (!callee || !callee->isDeclaration()) return std::nullopt;
    llvm::StringRef rest = callee->getName();
    std::size_t length = 0;
    if (!rest.consume_front("_Z") || rest.consumeInteger(10, length) || length >= rest.size()) {
        return std::nullopt;
    }
    llvm::StringRef first = rest.drop_front(length);
    consume_lanes(first);
    return Builtin{rest.take_front(length), first.find_first_of("casil") == 0};
}

std::optional<Effects> memory_effects_of(const llvm::Instruction& instruction) {
    if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) return call_effects(*call);
    if (instruction.isAtomic()) return atomic_effects(instruction);
    if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
        return Effects{{.pointer = load->getPointerOperand(),
                        .size_bytes = size_of(load->getType(), instruction),
                        .is_volatile = load->isVolatile()}};
    }
    if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
        if (store->getPointerAddressSpace() != local_space && updates_lanes(*store))
            return lane_stores(*store);
        const llvm::Value& value = *store->getValueOperand();
        return Effects{
            {.pointer = store->getPointerOperand(),
             .kind = may_be_undefined(value) ? AccessKind::possible_write : AccessKind::write,
             .size_bytes = size_of(value.getType(), instruction),
             .alignment_bytes = store->getAlign().value(),
             .is_volatile = store->isVolatile()}};
    }
    return instruction.mayReadOrWriteMemory() ? std::nullopt : std::optional(Effects{});
}

}  // namespace yoke::compiler
