#include "compiler/cpu/prepare_kernel.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>

#include "compiler/analysis/flatten_kernel.hpp"
#include "compiler/analysis/lockstep.hpp"
#include "compiler/analysis/translator.hpp"
#include "compiler/builtins/builtin.hpp"
#include "compiler/builtins/lower_builtins.hpp"
#include "compiler/builtins/lower_images.hpp"
#include "compiler/cpu/memory_effects.hpp"

namespace yoke::compiler {
namespace {

using namespace llvm;

constexpr const char* global_id_name = "yoke.global_id";
constexpr std::uint64_t small_id_limit = std::uint64_t{1} << 31;

/// `restrict` says nothing about other work-items, whose stores a barrier makes visible.
void distrust_parameters(Module& module) {
    for (Function& function : module) {
        if (function.isDeclaration()) continue;
        for (Argument& argument : function.args()) {
            argument.removeAttr(Attribute::NoAlias);
            if (!argument.hasByValAttr()) argument.removeAttr(Attribute::Alignment);
        }
    }
}

void check_calls(const Function& kernel) {
    for (const Instruction& instruction : instructions(kernel)) {
        const auto* call = dyn_cast<CallBase>(&instruction);
        if (call == nullptr) continue;
        const std::string place = " at line " + std::to_string(line_of(*call));
        if (call->isInlineAsm()) throw Unsupported("it has inline assembly" + place);
        const Function* callee = call->getCalledFunction();
        if (callee == nullptr) throw Unsupported("it has an indirect call" + place);
        if (!callee->isDeclaration()) {
            throw Unsupported("the call of " + callee->getName().str() + place +
                              " is recursive, or makes the kernel too large");
        }
    }
}

void drop_all_but(Function& kernel) {
    Module& module = *kernel.getParent();
    for (Function& function : module) {
        if (&function != &kernel && !function.isDeclaration()) function.deleteBody();
    }
    const auto drop_if_unused = [&](GlobalValue& value) {
        value.removeDeadConstantUsers();
        if (&value != &kernel && value.use_empty()) value.eraseFromParent();
    };
    for_each(make_early_inc_range(module.aliases()), drop_if_unused);
    for (std::size_t count = 0; count != module.global_size();) {
        count = module.global_size();
        for_each(make_early_inc_range(module.globals()), drop_if_unused);
    }
    for_each(make_early_inc_range(module), drop_if_unused);
}

void check_variables(Module& module) {
    for (GlobalVariable& variable : module.globals()) {
        if (variable.getAddressSpace() == local_space) continue;
        if (!variable.isConstant() || variable.isDeclaration()) {
            throw Unsupported("it uses the mutable program-scope variable " +
                              variable.getName().str());
        }
        variable.setLinkage(GlobalValue::PrivateLinkage);
    }
}

/// The quotient by 0 is unspecified, and INT_MIN / -1 wraps. The guard looks at the divisor alone,
/// so that it folds away for a constant and stays uniform for a uniform one.
void guard_division(BinaryOperator& division) {
    IRBuilder<> builder(&division);
    Value* dividend = division.getOperand(0);
    Value* divisor = division.getOperand(1);
    Type* type = division.getType();
    Value* would_trap = builder.CreateIsNull(divisor);
    if (division.getOpcode() == Instruction::SDiv || division.getOpcode() == Instruction::SRem) {
        Value* negates = builder.CreateICmpEQ(divisor, Constant::getAllOnesValue(type));
        would_trap = builder.CreateOr(would_trap, negates);
        division.setOperand(0,
                            builder.CreateSelect(negates, builder.CreateNeg(dividend), dividend));
    }
    division.setOperand(1, builder.CreateSelect(would_trap, ConstantInt::get(type, 1), divisor));
}

void guard_cast(Instruction& conversion) {
    IRBuilder<> builder(&conversion);
    replace(conversion, builtins::cast_real(builder, conversion.getOperand(0), conversion.getType(),
                                            isa<FPToSIInst>(conversion)));
}

/// Relaxed options stay on the program's own instructions. On the function they would also loosen
/// the built-ins, whose range reductions need every rounding.
void confine_relaxed_math(Function& kernel) {
    if (kernel.getFnAttribute("less-precise-fpmad").getValueAsBool()) {
        for (Instruction& instruction : instructions(kernel)) {
            if (isa<BinaryOperator>(instruction) && isa<FPMathOperator>(instruction))
                instruction.setHasAllowContract(true);
        }
    }
    for (const char* name : {"unsafe-fp-math", "approx-func-fp-math", "no-infs-fp-math",
                             "no-nans-fp-math", "no-signed-zeros-fp-math"}) {
        kernel.removeFnAttr(name);
    }
}

Value* query(IRBuilder<>& builder, StringRef name, unsigned axis) {
    Module& module = *builder.GetInsertBlock()->getModule();
    return builder.CreateCall(declare_query(module, name, builder.getInt32Ty()),
                              builder.getInt32(axis));
}

void hide_global_ids(Function& kernel) {
    for (CallInst* call : calls_of(kernel, "_Z13get_global_idj")) {
        const auto* axis = dyn_cast<ConstantInt>(call->getArgOperand(0));
        if (axis == nullptr || axis->getZExtValue() > 2) continue;
        IRBuilder<> builder(call);
        replace(*call, query(builder, global_id_name, axis->getZExtValue()));
    }
}

void set_range(CallInst& call, std::uint64_t first, std::uint64_t end) {
    call.setMetadata(LLVMContext::MD_range,
                     MDBuilder(call.getContext()).createRange(APInt(64, first), APInt(64, end)));
}

bool has_small_ids(const PassContext& context) {
    return context.specialisation.ids_are_small && context.is_enabled("specialise");
}

bool touches_local_memory(const Instruction& instruction) {
    const Value* pointer = getLoadStorePointerOperand(&instruction);
    return pointer != nullptr && objects_of(*pointer).has_local();
}

}  // namespace

Function& isolate_kernel(Module& module, const std::string& name) {
    Function* kernel = module.getFunction(name);
    if (kernel == nullptr || kernel->isDeclaration() ||
        kernel->getCallingConv() != CallingConv::SPIR_KERNEL) {
        throw Unsupported("the program defines no such kernel");
    }
    distrust_parameters(module);
    flatten_kernel(*kernel);
    check_calls(*kernel);
    drop_all_but(*kernel);
    check_variables(module);
    // Its own name might be that of a host function.
    kernel->setName("yoke.kernel");
    return *kernel;
}

bool leans_on_lockstep(Function& kernel, PassContext& context) {
    if (none_of(instructions(kernel), touches_local_memory)) return false;
    try {
        ExpressionGraph graph;
        Translator translator(kernel, graph);
        if (!needs_lockstep(kernel, translator)) return false;
    } catch (const KernelTooLarge&) {
        context.remarks.push_back(
            {"lockstep", true, "assumed, as the kernel is too large to analyse"});
    }
    context.remarks.push_back(
        {"lockstep", true, "local memory is accessed by warps of 32 in step"});
    return true;
}

bool is_blind_to_groups(const Function& kernel) {
    const auto is_local = [](const Value* operand) {
        return operand->getType()->isPointerTy() && objects_of(*operand).has_local();
    };
    return none_of(instructions(kernel), [&](const Instruction& step) {
        const auto* call = dyn_cast<CallInst>(&step);
        const StringRef name = call ? call->getCalledOperand()->getName() : "";
        const bool is_idle_query = name.contains("get_") && step.use_empty();
        return any_of(step.operand_values(), is_local) ||
               (!is_idle_query &&
                (name.contains("local") || name.contains("group") || name.contains("barrier")));
    });
}

void make_local_accesses_volatile(Function& kernel) {
    for (Instruction& instruction : instructions(kernel)) {
        if (!touches_local_memory(instruction)) continue;
        if (auto* load = dyn_cast<LoadInst>(&instruction)) load->setVolatile(true);
        if (auto* store = dyn_cast<StoreInst>(&instruction)) store->setVolatile(true);
    }
}

void inline_builtins(Function& kernel, PassContext& context) {
    for (Instruction& instruction : make_early_inc_range(instructions(kernel))) {
        if (instruction.isIntDivRem()) guard_division(cast<BinaryOperator>(instruction));
        if (isa<FPToSIInst, FPToUIInst>(instruction)) guard_cast(instruction);
    }
    confine_relaxed_math(kernel);
    lower_images(kernel, context.specialisation);
    const std::string missing = lower_builtins(*kernel.getParent(), context);
    if (!missing.empty())
        throw Unsupported("it calls an unknown function\n" + missing.substr(0, missing.size() - 1));
    if (has_small_ids(context)) hide_global_ids(kernel);
    flatten_kernel(kernel);
    check_calls(kernel);
    drop_all_but(kernel);
    for (Function& function : *kernel.getParent()) function.setCallingConv(CallingConv::C);
    for (Instruction& instruction : make_early_inc_range(instructions(kernel))) {
        if (auto* call = dyn_cast<CallInst>(&instruction)) call->setCallingConv(CallingConv::C);
        // One work-item's variable does not end where another's does.
        if (instruction.isLifetimeStartOrEnd()) instruction.eraseFromParent();
    }
}

void bound_queries(Function& kernel, PassContext& context) {
    const auto& sizes = context.specialisation.local_size;
    for (CallInst* id : calls_of(kernel, local_id_name)) {
        const std::uint64_t size = sizes[axis_of(*id)];
        set_range(*id, 0, size);
        if (size == 1) replace(*id, ConstantInt::get(id->getType(), 0));
    }
    if (!has_small_ids(context)) return;
    for (const char* name : {global_id_name, global_offset_name}) {
        for (CallInst* call : calls_of(kernel, name)) set_range(*call, 0, small_id_limit);
    }
    for (const char* name : {group_id_name, group_count_name}) {
        for (CallInst* call : calls_of(kernel, name)) {
            set_range(*call, 0, (small_id_limit - 1) / sizes[axis_of(*call)] + 1);
        }
    }
}

void expand_global_ids(Function& kernel, const PassContext& context) {
    for (CallInst* call : calls_of(kernel, global_id_name)) {
        IRBuilder<> builder(call);
        const unsigned axis = axis_of(*call);
        Value* size = builder.getInt64(context.specialisation.local_size[axis]);
        Value* id = builder.CreateMul(query(builder, group_id_name, axis), size, "", true, true);
        for (const char* name : {global_offset_name, local_id_name}) {
            id = builder.CreateAdd(id, query(builder, name, axis), "", true, true);
        }
        replace(*call, id);
    }
}

void mark_distinct_arguments(Function& kernel, const PassContext& context) {
    if (!context.is_enabled("specialise") || !calls_of(kernel, barrier_name).empty()) return;
    const bool buffers_are_ours =
        context.specialisation.buffers_are_distinct && !talks_to_other_groups(kernel);
    for (Argument& argument : kernel.args()) {
        if (!argument.getType()->isPointerTy()) continue;
        const unsigned space = argument.getType()->getPointerAddressSpace();
        if (buffers_are_ours || space == local_space || space == private_space)
            argument.addAttr(Attribute::NoAlias);
    }
}

}  // namespace yoke::compiler
