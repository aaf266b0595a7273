#include "compiler/analysis/stored_type.hpp"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>

#include "compiler/analysis/builtin_calls.hpp"

namespace yoke::compiler {
namespace {

StoredType real_type_in(const llvm::Type& type) {
    if (type.isHalfTy()) return StoredType::half;
    if (type.isFloatTy()) return StoredType::single_precision;
    if (type.isDoubleTy()) return StoredType::double_precision;
    if ((!type.isAggregateType() && !type.isVectorTy()) || type.subtypes().empty()) {
        return StoredType::other;
    }
    const StoredType first = real_type_in(*type.subtypes().front());
    const auto is_alike = [&](const llvm::Type* part) { return real_type_in(*part) == first; };
    return llvm::all_of(type.subtypes().drop_front(), is_alike) ? first : StoredType::other;
}

/// Pointers have no type, but the indexing that makes one has. Null if there is none.
const llvm::Type* pointee_of(const llvm::Value& pointer) {
    if (const auto* cast = llvm::dyn_cast<llvm::AddrSpaceCastOperator>(&pointer)) {
        return pointee_of(*cast->getPointerOperand());
    }
    if (const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&pointer)) {
        return variable->getAllocatedType();
    }
    const auto* element = llvm::dyn_cast<llvm::GEPOperator>(&pointer);
    return element ? element->getResultElementType() : nullptr;
}

/// A structure is copied as bytes, or in parts that may have become integers at byte offsets.
StoredType type_copied_to(const llvm::Value& target, const llvm::Value* source) {
    const auto* part = llvm::dyn_cast<llvm::GEPOperator>(&target);
    const bool is_part =
        part && part->getSourceElementType()->isIntegerTy(8) && part->hasAllConstantIndices();
    const llvm::Type* type = pointee_of(is_part ? *part->getPointerOperand() : target);
    if (!type && source) type = pointee_of(*source);
    return type && type->isAggregateType() ? real_type_in(*type) : StoredType::other;
}

StoredType type_stored_by_builtin(const llvm::CallBase& call, std::string_view name) {
    if (name.find("_half") != name.npos) return StoredType::half;
    if (name.starts_with("vstore") || name == "modf" || name == "fract" || name == "sincos") {
        return real_type_in(*call.getArgOperand(0)->getType());
    }
    if (!name.starts_with("async_")) return StoredType::other;
    const llvm::StringRef element =
        call.getCalledFunction()->getName().split("PU3AS1").second.ltrim("Dv0123456789_");
    if (element.startswith("f")) return StoredType::single_precision;
    return element.startswith("d") ? StoredType::double_precision : StoredType::other;
}

}  // namespace

StoredType type_stored_by(const llvm::Instruction& instruction, const MemoryEffect& effect) {
    if (effect.kind == AccessKind::atomic) return StoredType::other;
    if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
        const StoredType type = real_type_in(*store->getValueOperand()->getType());
        return type != StoredType::other ? type : type_copied_to(*effect.pointer, nullptr);
    }
    if (llvm::isa<llvm::MemIntrinsic>(instruction)) {
        const auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(&instruction);
        return type_copied_to(*effect.pointer, copy ? copy->getRawSource() : nullptr);
    }
    const auto& call = llvm::cast<llvm::CallBase>(instruction);
    return type_stored_by_builtin(call, builtin_of(call).value().name);
}

}  // namespace yoke::compiler
