#include "compiler/builtins/vector_math.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/Module.h>

#include "compiler/builtins/builtin.hpp"

namespace yoke::compiler {
namespace {

using builtins::lanes_of;
using llvm::Value;
using Ir = llvm::IRBuilder<>;

constexpr unsigned narrowest_register_bits = 128;

struct MathFunction {
    llvm::StringRef name;
    llvm::StringRef variant;
};

/// These come from Clang's `__builtin_` functions.
constexpr std::pair<llvm::Intrinsic::ID, MathFunction> library_intrinsics[] = {
    {llvm::Intrinsic::sin, {"sin", "u35"}},     {llvm::Intrinsic::cos, {"cos", "u35"}},
    {llvm::Intrinsic::exp, {"exp", "u10"}},     {llvm::Intrinsic::exp2, {"exp2", "u10"}},
    {llvm::Intrinsic::log, {"log", "u10"}},     {llvm::Intrinsic::log2, {"log2", "u10"}},
    {llvm::Intrinsic::log10, {"log10", "u10"}}, {llvm::Intrinsic::pow, {"pow", "u10"}},
};

std::optional<MathFunction> math_function(const llvm::Function& function) {
    if (llvm::StringRef name = function.getName(); name.consume_front("yoke.math.")) {
        return MathFunction{name.split('.').first, name.split('.').second.split('.').first};
    }
    if (function.getReturnType()->getScalarType()->isHalfTy()) return std::nullopt;
    for (const auto& [intrinsic, math] : library_intrinsics) {
        if (function.getIntrinsicID() == intrinsic) return math;
    }
    return std::nullopt;
}

/// SLEEF's `finz_` and `cinz_` forms give a lane the same result at any width, beside any others.
std::string sleef_name(const MathFunction& math, const llvm::Type* type, InstructionSet set) {
    const std::uint64_t bits = type->getPrimitiveSizeInBits();
    const char* extension = bits == 512 ? "avx512f" : bits == 256 ? "avx2" : "avx2128";
    if (set == InstructionSet::baseline) extension = "sse2";
    if (set == InstructionSet::neon) extension = "advsimd";
    return (set == InstructionSet::baseline ? "Sleef_cinz_" : "Sleef_finz_") + math.name.str() +
           (type->getScalarType()->isFloatTy() ? "f" : "d") + std::to_string(lanes_of(type)) + "_" +
           (math.variant == "exact" ? "" : math.variant.str()) + extension;
}

Value* call_host(Ir& ir, const std::string& name, llvm::ArrayRef<Value*> arguments) {
    // Without this, LLVM may pass a 512-bit vector in two registers.
    ir.GetInsertBlock()->getParent()->removeFnAttr("min-legal-vector-width");
    return builtins::call_pure(ir, name, arguments[0]->getType(), arguments);
}

Value* call_libm(Ir& ir, llvm::StringRef name, llvm::ArrayRef<Value*> vectors) {
    llvm::Type* type = vectors[0]->getType();
    const std::string symbol = name.str() + (type->getScalarType()->isFloatTy() ? "f" : "");
    Value* result = llvm::PoisonValue::get(type);
    for (unsigned lane = 0; lane < lanes_of(type); ++lane) {
        llvm::SmallVector<Value*> scalars;
        for (Value* vector : vectors) scalars.push_back(ir.CreateExtractElement(vector, lane));
        result = ir.CreateInsertElement(result, call_host(ir, symbol, scalars), lane);
    }
    return result;
}

/// One Newton step takes AVX-512's estimate of 14 bits to within 1.1 units in the last place.
Value* refine_rsqrt_estimate(Ir& ir, Value* x) {
    llvm::Type* type = x->getType();
    const unsigned lanes = lanes_of(type);
    const llvm::Intrinsic::ID instruction = lanes == 16 ? llvm::Intrinsic::x86_avx512_rsqrt14_ps_512
                                            : lanes == 8
                                                ? llvm::Intrinsic::x86_avx512_rsqrt14_ps_256
                                                : llvm::Intrinsic::x86_avx512_rsqrt14_ps_128;
    Value* every_lane = llvm::Constant::getAllOnesValue(ir.getIntNTy(std::max(lanes, 8U)));
    Value* estimate = ir.CreateIntrinsic(instruction, {}, {x, x, every_lane});
    Value* negated_root = ir.CreateFNeg(ir.CreateFMul(x, estimate));
    Value* error = ir.CreateIntrinsic(llvm::Intrinsic::fma, type,
                                      {negated_root, estimate, llvm::ConstantFP::get(type, 1)});
    Value* half = ir.CreateFMul(estimate, llvm::ConstantFP::get(type, 0.5));
    Value* refined = ir.CreateIntrinsic(llvm::Intrinsic::fma, type, {half, error, estimate});
    // The step makes NaN of zero and infinity, whose estimates are exact.
    return ir.CreateSelect(ir.CreateFCmpORD(error, error), refined, estimate);
}

Value* rsqrt(Ir& ir, Value* x, InstructionSet set) {
    if (set == InstructionSet::avx512) return refine_rsqrt_estimate(ir, x);
    return ir.CreateFDiv(llvm::ConstantFP::get(x->getType(), 1),
                         ir.CreateUnaryIntrinsic(llvm::Intrinsic::sqrt, x));
}

/// `count` lanes from `first` on. The last lane is repeated as padding, since an arbitrary value
/// could send a function down its slow path.
Value* slice(Ir& ir, Value* vector, unsigned first, unsigned count) {
    llvm::SmallVector<int> lanes;
    for (unsigned lane = first; lane < first + count; ++lane) {
        lanes.push_back(static_cast<int>(std::min(lane, lanes_of(vector->getType()) - 1)));
    }
    return ir.CreateShuffleVector(vector, lanes);
}

Value* apply_by_register(Ir& ir, const MathFunction& math, llvm::ArrayRef<Value*> vectors,
                         const PassContext& context) {
    const unsigned lanes = lanes_of(vectors[0]->getType());
    const unsigned lane_bits = vectors[0]->getType()->getScalarSizeInBits();
    const unsigned width = std::clamp<unsigned>(llvm::PowerOf2Ceil(lanes * lane_bits),
                                                narrowest_register_bits, context.register_bits()) /
                           lane_bits;
    llvm::SmallVector<Value*> results;
    for (unsigned first = 0; first < lanes; first += width) {
        llvm::SmallVector<Value*> parts;
        for (Value* vector : vectors) parts.push_back(slice(ir, vector, first, width));
        const InstructionSet set = context.instruction_set;
        results.push_back(math.name == "rsqrt"
                              ? rsqrt(ir, parts[0], set)
                              : call_host(ir, sleef_name(math, parts[0]->getType(), set), parts));
    }
    return slice(ir, results.size() == 1 ? results[0] : llvm::concatenateVectors(ir, results), 0,
                 lanes);
}

void lower_call(llvm::CallInst& call, const MathFunction& math, const PassContext& context) {
    Ir ir(&call);
    const bool is_scalar = !call.getType()->isVectorTy();
    llvm::SmallVector<Value*> vectors;
    for (Value* argument : call.args()) {
        vectors.push_back(is_scalar ? ir.CreateVectorSplat(1, argument) : argument);
    }
    Value* result = math.variant == "libm" ? call_libm(ir, math.name, vectors)
                                           : apply_by_register(ir, math, vectors, context);
    call.replaceAllUsesWith(is_scalar ? ir.CreateExtractElement(result, std::uint64_t{0}) : result);
    call.eraseFromParent();
}

}  // namespace

void lower_vector_math(llvm::Module& module, const PassContext& context) {
    for (llvm::Function& function : llvm::make_early_inc_range(module)) {
        const std::optional<MathFunction> math = math_function(function);
        if (!math) continue;
        for (llvm::User* call : llvm::make_early_inc_range(function.users())) {
            lower_call(*llvm::cast<llvm::CallInst>(call), *math, context);
        }
        function.eraseFromParent();
    }
}

}  // namespace yoke::compiler
