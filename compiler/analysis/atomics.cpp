#include "compiler/analysis/atomics.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Instructions.h>

#include <vector>

#include "compiler/analysis/builtin_calls.hpp"

namespace yoke::compiler {
namespace {

using Values = std::vector<const llvm::Value*>;

constexpr std::uint64_t relaxed_order = 0;  // memory_order_relaxed

/// Adds the loads from a private variable. False if it may be read in some other way.
bool find_loads(const llvm::Value& pointer, Values& loads) {
    return llvm::all_of(pointer.users(), [&](const llvm::User* user) {
        if (llvm::isa<llvm::GetElementPtrInst, llvm::AddrSpaceCastInst>(user)) {
            return find_loads(*user, loads);
        }
        if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(user)) {
            return store->getValueOperand() != &pointer;
        }
        if (!llvm::isa<llvm::LoadInst>(user)) {
            return llvm::cast<llvm::Instruction>(user)->isLifetimeStartOrEnd();
        }
        loads.push_back(user);
        return true;
    });
}

/// Adds the values that a use passes its operand on to. False if it does more than that.
bool only_passes_on(const llvm::Use& use, Values& onward) {
    const auto* user = llvm::cast<llvm::Instruction>(use.getUser());
    if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(user)) {
        const llvm::Value* variable = llvm::getUnderlyingObject(store->getPointerOperand(), 0);
        return use.get() == store->getValueOperand() && llvm::isa<llvm::AllocaInst>(variable) &&
               find_loads(*variable, onward);
    }
    onward.push_back(user);
    return !user->isTerminator() && !user->mayReadOrWriteMemory() && !user->mayHaveSideEffects();
}

bool is_used(const llvm::Value& result) {
    llvm::SmallPtrSet<const llvm::Value*, 16> seen;
    for (Values pending{&result}; !pending.empty();) {
        const llvm::Value* value = pending.back();
        pending.pop_back();
        if (!seen.insert(value).second) continue;
        for (const llvm::Use& use : value->uses()) {
            if (!only_passes_on(use, pending)) return true;
        }
    }
    return false;
}

/// The code of the type that a mangled name's first parameter points to: `PU3AS4VU7_Atomici`.
char pointee_code(llvm::StringRef mangled) {
    llvm::StringRef type = mangled.split("PU3AS").second.ltrim("0123456789V");
    type.consume_front("U7_Atomic");
    return type.empty() ? '\0' : type.front();
}

bool is_relaxed(const llvm::CallBase& call) {
    const auto* order =
        call.arg_size() > 2 ? llvm::dyn_cast<llvm::ConstantInt>(call.getArgOperand(2)) : nullptr;
    return order && order->getZExtValue() == relaxed_order;
}

AtomicOperation operation_named(llvm::StringRef name, bool is_signed) {
    using enum AtomicOperation;
    if (name == "add" || name == "sub" || name == "inc" || name == "dec") return add;
    if (name == "min") return is_signed ? signed_min : unsigned_min;
    if (name == "max") return is_signed ? signed_max : unsigned_max;
    if (name == "and") return bit_and;
    if (name == "or") return bit_or;
    return name == "xor" ? bit_xor : ordered;
}

}  // namespace

AtomicOperation operation_of_atomic(const llvm::Instruction& atomic) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&atomic);
    const std::optional<Builtin> builtin = call ? builtin_of(*call) : std::nullopt;
    if (!builtin || is_used(atomic)) return AtomicOperation::ordered;
    const char code = pointee_code(call->getCalledFunction()->getName());
    if (!llvm::StringRef("ijlm").contains(code)) return AtomicOperation::ordered;

    llvm::StringRef name = llvm::StringRef(builtin->name).split('_').second;
    if (name.consume_front("fetch_") && !(name.consume_back("_explicit") && is_relaxed(*call))) {
        return AtomicOperation::ordered;
    }
    return operation_named(name, code == 'i' || code == 'l');
}

}  // namespace yoke::compiler
