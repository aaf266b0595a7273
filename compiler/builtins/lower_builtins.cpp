#include "compiler/builtins/lower_builtins.hpp"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>

#include "compiler/builtins/builtin.hpp"
#include "compiler/builtins/lower_images.hpp"
#include "compiler/host/kernel_printf.hpp"

namespace yoke::compiler {
namespace builtins {

llvm::Value* call_pure(llvm::IRBuilder<>& ir, llvm::StringRef name, llvm::Type* result,
                       llvm::ArrayRef<llvm::Value*> arguments) {
    llvm::SmallVector<llvm::Type*> parameters;
    for (const llvm::Value* argument : arguments) parameters.push_back(argument->getType());
    llvm::FunctionCallee callee = ir.GetInsertBlock()->getModule()->getOrInsertFunction(
        name, llvm::FunctionType::get(result, parameters, false));
    auto* function = llvm::cast<llvm::Function>(callee.getCallee());
    function->setDoesNotAccessMemory();
    function->setDoesNotThrow();
    function->setWillReturn();
    function->setNoSync();
    function->setSpeculatable();
    return ir.CreateCall(callee, arguments);
}

namespace {

struct ScalarType {
    const char* mangling;
    const char* name;
    unsigned bits;
};

constexpr ScalarType scalar_types[] = {
    {"c", "char", 8},   {"h", "uchar", 8},  {"s", "short", 16},  {"t", "ushort", 16},
    {"i", "int", 32},   {"j", "uint", 32},  {"l", "long", 64},   {"m", "ulong", 64},
    {"Dh", "half", 16}, {"f", "float", 32}, {"d", "double", 64},
};

constexpr llvm::Value* (*families[])(const Builtin&) = {
    emit_work_item_query, emit_synchronisation, emit_atomic,    emit_group_copy, emit_collective,
    emit_conversion,      emit_load_or_store,   emit_selection, emit_geometric,  emit_from_library,
};

/// Removes a name that follows its length from the front of `text`.
llvm::StringRef take_name(llvm::StringRef& text) {
    std::size_t length = 0;
    if (text.consumeInteger(10, length)) return {};
    const llvm::StringRef name = text.take_front(length);
    text = text.substr(length);
    return name;
}

/// The first parameter and LLVM's types tell overloads apart, so the rest is not read.
void read_mangled_name(llvm::StringRef text, Builtin& builtin) {
    if (!text.consume_front("_Z")) return;
    builtin.name = take_name(text);
    for (text = text.ltrim("PVK"); text.consume_front("U"); text = text.ltrim("VK"))
        take_name(text);
    if (text.consume_front("Dv")) {
        text.consumeInteger(10, builtin.lanes);
        text.consume_front("_");
    }
    for (const ScalarType& type : scalar_types) {
        if (!text.startswith(type.mangling)) continue;
        builtin.element = type.name;
        builtin.element_bits = type.bits;
    }
}

bool emit_body(const Builtin& builtin) {
    try {
        for (const auto family : families) {
            llvm::Value* result = family(builtin);
            if (result == nullptr) continue;
            builtin.ir.CreateRet(builtin.result_type()->isVoidTy() ? nullptr : result);
            return true;
        }
        return false;
    } catch (const WrongParameters&) {
        return false;
    }
}

bool define(llvm::Function& function, ScalarLibrary& library, const PassContext& context) {
    llvm::IRBuilder<> ir(llvm::BasicBlock::Create(function.getContext(), "", &function));
    Builtin builtin{.function = function,
                    .ir = ir,
                    .library = library,
                    .specialisation = context.specialisation};
    read_mangled_name(function.getName(), builtin);
    function.setSubprogram(nullptr);
    if (!emit_body(builtin) || llvm::verifyFunction(function)) {
        function.deleteBody();
        return false;
    }
    function.setLinkage(llvm::GlobalValue::InternalLinkage);
    function.addFnAttr(llvm::Attribute::AlwaysInline);
    return true;
}

llvm::Value* printf_word(llvm::IRBuilder<>& ir, llvm::Value* scalar) {
    if (scalar->getType()->isPointerTy()) return ir.CreatePtrToInt(scalar, ir.getInt64Ty());
    if (scalar->getType()->isIntegerTy()) return ir.CreateSExtOrTrunc(scalar, ir.getInt64Ty());
    if (!scalar->getType()->isFloatingPointTy()) return ir.getInt64(0);
    return ir.CreateBitCast(ir.CreateFPExt(scalar, ir.getDoubleTy()), ir.getInt64Ty());
}

PrintfKind printf_kind(const llvm::Type* type) {
    if (type->isFPOrFPVectorTy()) return PrintfKind::real;
    return type->isPointerTy() ? PrintfKind::pointer : PrintfKind::integer;
}

void lower_printf(llvm::CallInst& call) {
    llvm::IRBuilder<> ir(&call);
    std::vector<llvm::Value*> words{call.getArgOperand(0), ir.getInt64(call.arg_size() - 1)};
    for (llvm::Value* argument : llvm::drop_begin(call.args())) {
        const unsigned lanes = lanes_of(argument->getType());
        words.push_back(ir.getInt64(static_cast<unsigned>(printf_kind(argument->getType()))));
        words.push_back(ir.getInt64(lanes));
        for (unsigned lane = 0; lane < lanes; ++lane) {
            words.push_back(
                printf_word(ir, lanes == 1 ? argument : ir.CreateExtractElement(argument, lane)));
        }
    }
    auto* type = llvm::FunctionType::get(call.getType(), {words[0]->getType(), ir.getInt64Ty()},
                                         /*isVarArg=*/true);
    llvm::CallInst* lowered =
        ir.CreateCall(call.getModule()->getOrInsertFunction(kernel_printf_name, type), words);
    lowered->setDoesNotThrow();
    call.replaceAllUsesWith(lowered);
    call.eraseFromParent();
}

}  // namespace
}  // namespace builtins

std::string lower_builtins(llvm::Module& module, PassContext& context) {
    std::vector<llvm::Function*> wanted;
    for (llvm::Function& function : module) {
        const bool is_lowered = function.isIntrinsic() || function.getName() == image_field_name;
        if (function.isDeclaration() && !is_lowered && !function.use_empty()) {
            wanted.push_back(&function);
        }
    }
    builtins::ScalarLibrary library;
    std::string missing;
    for (llvm::Function* function : wanted) {
        if (function->getName() == "printf" && function->isVarArg()) {
            for (llvm::User* call : llvm::make_early_inc_range(function->users())) {
                builtins::lower_printf(*llvm::cast<llvm::CallInst>(call));
            }
            function->eraseFromParent();
        } else if (!builtins::define(*function, library, context)) {
            missing += "error: the CPU engine has no definition of '" +
                       llvm::demangle(function->getName().str()) + "'\n";
        }
    }
    return missing;
}

}  // namespace yoke::compiler
