#pragma once

#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include <vector>

#include "compiler/analysis/pointer_origins.hpp"
#include "compiler/cpu/pass_context.hpp"
#include "compiler/cpu/unsupported.hpp"

/// The vocabulary that the passes of this folder share. PassContext describes the IR itself.
namespace yoke::compiler {

constexpr const char* barrier_name = "yoke.barrier";
constexpr const char* local_id_name = "yoke.local_id";
constexpr const char* group_id_name = "yoke.group_id";
constexpr const char* group_count_name = "yoke.group_count";
constexpr const char* global_offset_name = "yoke.global_offset";
constexpr const char* dimensions_name = "yoke.dimensions";
/// `i64 ()`: the packet's index in its group. It exists only during coalescing.
constexpr const char* packet_name = "yoke.packet";

inline bool calls(const llvm::Value& value, llvm::StringRef name) {
    const auto* call = llvm::dyn_cast<llvm::CallInst>(&value);
    return call != nullptr && call->getCalledOperand()->getName() == name;
}

inline std::vector<llvm::CallInst*> calls_of(llvm::Function& kernel, llvm::StringRef name) {
    std::vector<llvm::CallInst*> found;
    for (llvm::Instruction& instruction : llvm::instructions(kernel)) {
        if (calls(instruction, name)) found.push_back(llvm::cast<llvm::CallInst>(&instruction));
    }
    return found;
}

inline std::vector<llvm::ReturnInst*> returns_of(llvm::Function& function) {
    std::vector<llvm::ReturnInst*> found;
    for (llvm::BasicBlock& block : function) {
        if (auto* end = llvm::dyn_cast<llvm::ReturnInst>(block.getTerminator()))
            found.push_back(end);
    }
    return found;
}

inline unsigned axis_of(const llvm::CallInst& query) {
    return llvm::cast<llvm::ConstantInt>(query.getArgOperand(0))->getZExtValue();
}

/// Declares a function that reads no memory and returns an `i64`.
inline llvm::Function* declare_query(llvm::Module& module, llvm::StringRef name,
                                     llvm::ArrayRef<llvm::Type*> parameters) {
    auto* type =
        llvm::FunctionType::get(llvm::Type::getInt64Ty(module.getContext()), parameters, false);
    auto* query = llvm::cast<llvm::Function>(module.getOrInsertFunction(name, type).getCallee());
    query->setDoesNotAccessMemory();
    query->setDoesNotThrow();
    query->setWillReturn();
    query->setSpeculatable();
    return query;
}

inline void replace(llvm::Instruction& instruction, llvm::Value* value) {
    instruction.replaceAllUsesWith(value);
    instruction.eraseFromParent();
}

inline std::uint32_t line_of(const llvm::Instruction& instruction) {
    return instruction.getDebugLoc() ? instruction.getDebugLoc().getLine() : 0;
}

}  // namespace yoke::compiler
