#include "compiler/analysis/image_calls.hpp"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>

#include <cmath>

#include "compiler/analysis/builtin_calls.hpp"

namespace yoke::compiler {
namespace {

struct ImageType {
    const char* mangling;  ///< Up to the access qualifier.
    unsigned filtered_axes;
    bool is_array;
};

constexpr ImageType image_types[] = {
    {"14ocl_image1d_", 1, false},      {"21ocl_image1d_buffer_", 1, false},
    {"20ocl_image1d_array_", 1, true}, {"14ocl_image2d_", 2, false},
    {"20ocl_image2d_array_", 2, true}, {"14ocl_image3d_", 3, false},
};

/// Eight parts of up to 2^17, in eighths, fit a float's 24 bits in whatever order they are added.
constexpr int max_parts = 8;
constexpr double finest_step = 0.125;
constexpr int max_steps = 64;

unsigned lanes_in(const llvm::Type* type) {
    const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
    return vector != nullptr ? vector->getNumElements() : 1;
}

bool is_colour(const llvm::Type* type) {
    const llvm::Type* scalar = type->getScalarType();
    return lanes_in(type) == 4 &&
           (scalar->isIntegerTy(32) || scalar->isFloatTy() || scalar->isHalfTy());
}

/// A program may declare a function of its own with a built-in's name.
bool take_operands(const llvm::CallBase& call, ImageCall& found) {
    const unsigned count = call.arg_size();
    if (found.name.starts_with("get_image_")) {
        return count == 1 && call.getType()->isIntOrIntVectorTy();
    }
    if (found.name.starts_with("write_image") && count == 3 && call.getType()->isVoidTy()) {
        found.coordinate = call.getArgOperand(1);
        found.colour = call.getArgOperand(2);
    } else if (found.name.starts_with("read_image") && (count == 2 || count == 3)) {
        found.sampler = count == 3 ? call.getArgOperand(1) : nullptr;
        found.coordinate = call.getArgOperand(count - 1);
    } else {
        return false;
    }
    const llvm::Type* type = found.coordinate->getType();
    if (found.sampler && !found.sampler->getType()->isPointerTy()) return false;
    return is_colour(found.colour ? found.colour->getType() : call.getType()) &&
           lanes_in(type) >= found.axes() &&
           (type->isIntOrIntVectorTy(32) || (found.sampler && type->getScalarType()->isFloatTy()));
}

class SumReader {
public:
    std::optional<GridCoordinate> read(llvm::Value& value, unsigned lane) && {
        if (!add(value, lane, false) || parts_ > max_parts) return std::nullopt;
        return std::move(sum_);
    }

private:
    bool add(llvm::Value& value, unsigned lane, bool is_subtracted) {
        if (++steps_ > max_steps || lane >= lanes_in(value.getType())) return false;
        if (const auto* constant = llvm::dyn_cast<llvm::Constant>(&value)) {
            const bool is_vector = value.getType()->isVectorTy();
            return add_constant(is_vector ? constant->getAggregateElement(lane) : constant,
                                is_subtracted);
        }
        const auto* step = llvm::dyn_cast<llvm::Instruction>(&value);
        if (step == nullptr) return false;
        const auto operand = [&](unsigned index, bool flips = false) {
            return add(*step->getOperand(index), lane, is_subtracted != flips);
        };
        switch (step->getOpcode()) {
            case llvm::Instruction::FAdd: return operand(0) && operand(1);
            case llvm::Instruction::FSub: return operand(0) && operand(1, true);
            case llvm::Instruction::FNeg: return operand(0, true);
            case llvm::Instruction::SIToFP: return add_term(*step, lane, true, is_subtracted);
            case llvm::Instruction::UIToFP: return add_term(*step, lane, false, is_subtracted);
            case llvm::Instruction::Call: {
                const std::optional<Builtin> builtin =
                    builtin_of(llvm::cast<llvm::CallBase>(*step));
                return builtin && builtin->name.starts_with("convert_float") &&
                       add_term(*step, lane, builtin->first_is_signed, is_subtracted);
            }
            default: return add_moved_lane(*step, lane, is_subtracted);
        }
    }

    bool add_moved_lane(const llvm::Instruction& step, unsigned lane, bool is_subtracted) {
        if (const auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(&step)) {
            const int from = shuffle->getMaskValue(lane);
            const unsigned count = lanes_in(step.getOperand(0)->getType());
            return from >= 0 && add(*step.getOperand(from / count), from % count, is_subtracted);
        }
        if (!llvm::isa<llvm::ExtractElementInst, llvm::InsertElementInst>(step)) return false;
        const auto* index =
            llvm::dyn_cast<llvm::ConstantInt>(step.getOperand(step.getNumOperands() - 1));
        if (index == nullptr) return false;
        const auto place = static_cast<unsigned>(index->getLimitedValue(~0U));
        if (llvm::isa<llvm::ExtractElementInst>(step)) {
            return add(*step.getOperand(0), place, is_subtracted);
        }
        return place == lane ? add(*step.getOperand(1), 0, is_subtracted)
                             : add(*step.getOperand(0), lane, is_subtracted);
    }

    bool add_constant(const llvm::Constant* constant, bool is_subtracted) {
        const auto* real = llvm::dyn_cast_or_null<llvm::ConstantFP>(constant);
        if (real == nullptr) return false;
        const double number = real->getValue().convertToDouble();
        sum_.offset += is_subtracted ? -number : number;
        ++parts_;
        return std::abs(number) <= GridCoordinate::max_term && std::fmod(number, finest_step) == 0;
    }

    bool add_term(const llvm::Instruction& conversion, unsigned lane, bool is_signed,
                  bool is_subtracted) {
        llvm::Value* source = conversion.getOperand(0);
        const llvm::Type* type = source->getType();
        sum_.terms.push_back({source, lane, is_signed, is_subtracted});
        ++parts_;
        return type->isIntOrIntVectorTy() && type->getScalarSizeInBits() <= 64 &&
               lane < lanes_in(type);
    }

    GridCoordinate sum_;
    int parts_ = 0;
    int steps_ = 0;
};

}  // namespace

std::optional<unsigned> ImageCall::axis_measured(unsigned lane) const {
    if (name == "get_image_width") return 0;
    if (name == "get_image_height") return 1;
    if (name == "get_image_depth") return 2;
    if (name == "get_image_array_size" && is_array) return filtered_axes;
    if (name == "get_image_dim" && lane < filtered_axes) return lane;
    return std::nullopt;
}

std::optional<ImageCall> image_call_of(const llvm::CallBase& call) {
    const std::optional<Builtin> builtin = builtin_of(call);
    if (!builtin || call.arg_empty()) return std::nullopt;
    const llvm::StringRef parameters =
        call.getCalledFunction()->getName().split(builtin->name).second;
    for (const auto& [mangling, filtered_axes, is_array] : image_types) {
        if (!parameters.startswith(mangling)) continue;
        ImageCall found{builtin->name, filtered_axes, is_array, call.getArgOperand(0)};
        if (found.image->getType()->isPointerTy() && take_operands(call, found)) return found;
    }
    return std::nullopt;
}

std::optional<std::uint32_t> sampler_constant(const llvm::Value& value) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&value);
    if (call == nullptr || call->arg_size() != 1 ||
        call->getCalledOperand()->getName() != "__translate_sampler_initializer") {
        return std::nullopt;
    }
    const auto* bits = llvm::dyn_cast<llvm::ConstantInt>(call->getArgOperand(0));
    if (bits == nullptr) return std::nullopt;
    return static_cast<std::uint32_t>(bits->getLimitedValue());
}

std::optional<GridCoordinate> grid_coordinate_of(llvm::Value& coordinate, unsigned lane) {
    return SumReader().read(coordinate, lane);
}

}  // namespace yoke::compiler
