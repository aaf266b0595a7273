#pragma once

#include <llvm/IR/IRBuilder.h>

#include <map>
#include <memory>
#include <stdexcept>

#include "compiler/cpu/pass_context.hpp"

/// What the files that write built-ins' bodies share.
namespace yoke::compiler::builtins {

/// A declaration has a built-in's name, but not its parameters.
struct WrongParameters : std::exception {};

/// The functions in library/, which are written for scalars.
class ScalarLibrary {
public:
    ScalarLibrary();
    ScalarLibrary(const ScalarLibrary&) = delete;
    ScalarLibrary& operator=(const ScalarLibrary&) = delete;
    ~ScalarLibrary();

    /// Emits the function `name` for the scalar type called `type`, on every lane of the arguments.
    /// Scalars may stand among vectors. Null if there is no such function. Where half precision has
    /// no version of its own, the result is in single precision.
    llvm::Value* apply(llvm::IRBuilder<>& ir, llvm::StringRef name, llvm::StringRef type,
                       llvm::ArrayRef<llvm::Value*> arguments);

private:
    llvm::Function* find(llvm::LLVMContext& context, llvm::StringRef name, llvm::StringRef type);

    std::map<llvm::StringRef, std::unique_ptr<llvm::Module>> modules_;
};

/// One overload, whose body is being written.
struct Builtin {
    llvm::StringRef name;
    /// The first parameter, or what it points to, as OpenCL calls its scalar type.
    llvm::StringRef element;
    unsigned element_bits = 0;
    unsigned lanes = 1;

    llvm::Function& function;
    llvm::IRBuilder<>& ir;
    ScalarLibrary& library;
    const Specialisation& specialisation;

    bool is_unsigned() const { return element.startswith("u"); }
    llvm::Type* result_type() const { return function.getReturnType(); }

    llvm::Value* argument(unsigned index) const {
        if (index >= function.arg_size()) throw WrongParameters();
        return function.getArg(index);
    }
};

inline unsigned lanes_of(const llvm::Type* type) {
    const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
    return vector != nullptr ? vector->getNumElements() : 1;
}

inline llvm::Type* with_lanes(llvm::Type* scalar, unsigned lanes) {
    return lanes == 1 ? scalar : llvm::FixedVectorType::get(scalar, lanes);
}

inline llvm::Value* lane_of(llvm::IRBuilder<>& ir, llvm::Value* value, unsigned lane) {
    return value->getType()->isVectorTy() ? ir.CreateExtractElement(value, lane) : value;
}

inline llvm::Value* spread_like(llvm::IRBuilder<>& ir, llvm::Value* scalar,
                                const llvm::Value* like) {
    const unsigned lanes = lanes_of(like->getType());
    return lanes == 1 ? scalar : ir.CreateVectorSplat(lanes, scalar);
}

inline llvm::Value* at_least_single(llvm::IRBuilder<>& ir, llvm::Value* value) {
    if (!value->getType()->getScalarType()->isHalfTy()) return value;
    return ir.CreateFPExt(value, value->getType()->getWithNewType(ir.getFloatTy()));
}

/// These two take reals, and give the bound for a NaN.
inline llvm::Value* at_least(llvm::IRBuilder<>& ir, llvm::Value* value, double least) {
    llvm::Value* bound = llvm::ConstantFP::get(value->getType(), least);
    return ir.CreateSelect(ir.CreateFCmpOGT(value, bound), value, bound);
}

inline llvm::Value* at_most(llvm::IRBuilder<>& ir, llvm::Value* value, double greatest) {
    llvm::Value* bound = llvm::ConstantFP::get(value->getType(), greatest);
    return ir.CreateSelect(ir.CreateFCmpOLT(value, bound), value, bound);
}

/// Rounds reals towards zero, to integers. One that is out of range gives some value, and has no
/// effect on any other.
llvm::Value* cast_real(llvm::IRBuilder<>& ir, llvm::Value* value, llvm::Type* to, bool is_signed);

/// Calls an outside function that touches no memory and may be called anywhere.
llvm::Value* call_pure(llvm::IRBuilder<>& ir, llvm::StringRef name, llvm::Type* result,
                       llvm::ArrayRef<llvm::Value*> arguments);

/// Each of these emits the body of a built-in and returns its result, which is any value at all for
/// one that has none. It returns null, having emitted nothing, for a name that is not in its
/// family.
/// @{
llvm::Value* emit_work_item_query(const Builtin& builtin);
llvm::Value* emit_synchronisation(const Builtin& builtin);
llvm::Value* emit_atomic(const Builtin& builtin);
llvm::Value* emit_group_copy(const Builtin& builtin);
llvm::Value* emit_collective(const Builtin& builtin);
llvm::Value* emit_conversion(const Builtin& builtin);
llvm::Value* emit_load_or_store(const Builtin& builtin);
llvm::Value* emit_selection(const Builtin& builtin);
llvm::Value* emit_geometric(const Builtin& builtin);
llvm::Value* emit_from_library(const Builtin& builtin);
/// @}

}  // namespace yoke::compiler::builtins
