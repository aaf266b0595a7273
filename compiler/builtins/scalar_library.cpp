// Built-ins that work lane by lane, from their scalar definitions in library/.

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Module.h>

#include "compiler/builtins/builtin.hpp"

namespace yoke::compiler::builtins {
namespace {

using llvm::Value;

constexpr std::pair<llvm::StringRef, llvm::StringRef> bitcode_by_type[] = {
#include "scalar_libraries.inc"
};

/// Copies a scalar function's instructions, each widened to some number of lanes.
class Widener {
public:
    Widener(llvm::IRBuilder<>& ir, unsigned lanes) : ir_(ir), lanes_(lanes) {}

    Value* copy(llvm::Function& function, llvm::ArrayRef<Value*> arguments) {
        if (function.size() != 1) throw std::logic_error(function.getName().str() + " branches");
        if (arguments.size() != function.arg_size()) throw WrongParameters();
        for (llvm::Argument& parameter : function.args()) {
            copies_[&parameter] =
                as_parameter(arguments[parameter.getArgNo()], parameter.getType());
        }
        for (llvm::Instruction& instruction : function.front()) {
            if (instruction.isTerminator()) break;
            auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
            Value* copy = call != nullptr ? copy_call(*call) : copy_operation(instruction);
            copies_[&instruction] = copy;
        }
        return widened(function.front().getTerminator()->getOperand(0));
    }

private:
    Value* as_parameter(Value* argument, llvm::Type* scalar) {
        if (!argument->getType()->isVectorTy()) argument = spread(argument);
        if (argument->getType()->getScalarType()->isHalfTy() && scalar->isFloatTy()) {
            argument = ir_.CreateFPExt(argument, argument->getType()->getWithNewType(scalar));
        }
        if (argument->getType() != with_lanes(scalar, lanes_)) throw WrongParameters();
        return argument;
    }

    Value* spread(Value* scalar) {
        return lanes_ == 1 ? scalar : ir_.CreateVectorSplat(lanes_, scalar);
    }

    Value* widened(Value* value) {
        return llvm::isa<llvm::Constant>(value) ? spread(value) : copies_.lookup(value);
    }

    Value* copy_operation(const llvm::Instruction& instruction) {
        llvm::Instruction* copy = instruction.clone();
        copy->mutateType(with_lanes(instruction.getType(), lanes_));
        for (llvm::Use& operand : copy->operands()) operand.set(widened(operand));
        return ir_.Insert(copy);
    }

    Value* copy_call(const llvm::CallInst& call) {
        llvm::SmallVector<Value*> arguments;
        for (const llvm::Use& argument : call.args()) {
            const bool is_flag =
                call.paramHasAttr(argument.getOperandNo(), llvm::Attribute::ImmArg);
            arguments.push_back(is_flag ? argument.get() : widened(argument));
        }
        llvm::Type* type = with_lanes(call.getType(), lanes_);
        if (const llvm::Intrinsic::ID intrinsic = call.getIntrinsicID()) {
            return ir_.CreateIntrinsic(type, intrinsic, arguments);
        }
        std::string name = call.getCalledFunction()->getName().str();
        if (lanes_ > 1) name += ".v" + std::to_string(lanes_);
        return call_pure(ir_, name, type, arguments);
    }

    llvm::IRBuilder<>& ir_;
    unsigned lanes_;
    llvm::DenseMap<Value*, Value*> copies_;
};

Value* narrowed(llvm::IRBuilder<>& ir, Value* value, llvm::Type* type) {
    return type->isFPOrFPVectorTy() ? ir.CreateFPTrunc(value, type)
                                    : ir.CreateSExtOrTrunc(value, type);
}

Value* first_result(const Builtin& builtin, llvm::ArrayRef<Value*> arguments) {
    const auto apply = [&](const llvm::Twine& name) {
        return builtin.library.apply(builtin.ir, name.str(), builtin.element, arguments);
    };
    llvm::StringRef name = builtin.name;
    const bool is_native = name.consume_front("native_");
    name.consume_front("half_");
    const bool is_relaxed = builtin.function.getFnAttribute("approx-func-fp-math").getValueAsBool();
    Value* quick = is_native || is_relaxed ? apply("native_" + name) : nullptr;
    return quick != nullptr ? quick : apply(name);
}

void store_second_result(const Builtin& builtin, llvm::ArrayRef<Value*> arguments, Value* pointer) {
    Value* value = builtin.library.apply(builtin.ir, (builtin.name + "_stored").str(),
                                         builtin.element, arguments);
    if (value == nullptr) throw WrongParameters();
    if (value->getType()->isFPOrFPVectorTy()) {
        value = narrowed(builtin.ir, value, builtin.result_type());
    }
    builtin.ir.CreateAlignedStore(value, pointer,
                                  llvm::Align(value->getType()->getScalarSizeInBits() / 8));
}

}  // namespace

ScalarLibrary::ScalarLibrary() = default;
ScalarLibrary::~ScalarLibrary() = default;

llvm::Function* ScalarLibrary::find(llvm::LLVMContext& context, llvm::StringRef name,
                                    llvm::StringRef type) {
    for (const auto& [library_type, bitcode] : bitcode_by_type) {
        if (library_type != type) continue;
        std::unique_ptr<llvm::Module>& module = modules_[library_type];
        if (!module) module = llvm::cantFail(llvm::getLazyBitcodeModule({bitcode, type}, context));
        llvm::Function* function = module->getFunction(name);
        if (function == nullptr) return nullptr;
        llvm::cantFail(function->materialize());
        return function;
    }
    return nullptr;
}

Value* ScalarLibrary::apply(llvm::IRBuilder<>& ir, llvm::StringRef name, llvm::StringRef type,
                            llvm::ArrayRef<Value*> arguments) {
    llvm::Function* function = find(ir.getContext(), name, type);
    if (function == nullptr) return type == "half" ? apply(ir, name, "float", arguments) : nullptr;
    unsigned lanes = 1;
    for (const Value* argument : arguments) lanes = std::max(lanes, lanes_of(argument->getType()));
    return Widener(ir, lanes).copy(*function, arguments);
}

Value* emit_from_library(const Builtin& builtin) {
    if (builtin.name == "nan") return llvm::ConstantFP::getQNaN(builtin.result_type());
    llvm::SmallVector<Value*> arguments(llvm::make_pointer_range(builtin.function.args()));
    const bool stores = !arguments.empty() && arguments.back()->getType()->isPointerTy();
    Value* pointer = stores ? arguments.pop_back_val() : nullptr;

    Value* result = first_result(builtin, arguments);
    if (result == nullptr) return nullptr;
    if (stores) store_second_result(builtin, arguments, pointer);

    // A true test gives 1 in a scalar, and all ones in a vector.
    const bool is_test = builtin.name.startswith("is") || builtin.name == "signbit";
    if (is_test && builtin.lanes > 1) result = builtin.ir.CreateNeg(result);
    return narrowed(builtin.ir, result, builtin.result_type());
}

}  // namespace yoke::compiler::builtins
