#include "compiler/analysis/translator.hpp"

#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/Module.h>

#include "compiler/analysis/pointer_origins.hpp"

namespace yoke::compiler {
namespace {

/// Longer chains of arithmetic are hashes, not indices.
constexpr unsigned max_value_height = 96;
constexpr unsigned max_recursion = 400;
/// That data equals something after this much arithmetic bounds no address, and is slow to follow.
constexpr unsigned max_match_height = 24;
/// Structures up to this size often hold only indices, such as an edge's ends.
constexpr std::uint64_t max_index_record_bytes = 16;

/// Values that are not integers of up to 64 bits are never understood, and any width will do.
unsigned width_of(const llvm::Type& type) {
    const llvm::Type* scalar = type.getScalarType();
    return scalar->isIntegerTy() ? std::min(scalar->getIntegerBitWidth(), 64U) : 64;
}

bool is_modelled(const llvm::Type& type) {
    return type.isPointerTy() || (type.isIntOrIntVectorTy() && type.getScalarSizeInBits() <= 64);
}

std::optional<Op> binary_op(unsigned opcode) {
    switch (opcode) {
        case llvm::Instruction::Add: return Op::add;
        case llvm::Instruction::Sub: return Op::sub;
        case llvm::Instruction::Mul: return Op::mul;
        case llvm::Instruction::UDiv: return Op::udiv;
        case llvm::Instruction::SDiv: return Op::sdiv;
        case llvm::Instruction::URem: return Op::urem;
        case llvm::Instruction::SRem: return Op::srem;
        case llvm::Instruction::Shl: return Op::shl;
        case llvm::Instruction::LShr: return Op::lshr;
        case llvm::Instruction::AShr: return Op::ashr;
        case llvm::Instruction::And: return Op::bit_and;
        case llvm::Instruction::Or: return Op::bit_or;
        case llvm::Instruction::Xor: return Op::bit_xor;
        default: return std::nullopt;
    }
}

bool share_buffer(const llvm::Value& left, const llvm::Value& right) {
    const Origins first = origins_of(left);
    const Origins second = origins_of(right);
    return first.is_one_buffer() && second.is_one_buffer() && first.buffers == second.buffers;
}

bool is_in_large_structure(const llvm::Value& pointer, const llvm::DataLayout& layout) {
    const auto* element = llvm::dyn_cast<llvm::GEPOperator>(&pointer);
    if (!element) return false;
    llvm::Type* type = element->getSourceElementType();
    return (type->isStructTy() && layout.getTypeAllocSize(type) > max_index_record_bytes) ||
           is_in_large_structure(*element->getPointerOperand(), layout);
}

/// The constant array of integers that a load takes one element from.
const llvm::ConstantDataArray* table_read_by(const llvm::LoadInst& load) {
    const auto* element = llvm::dyn_cast<llvm::GEPOperator>(load.getPointerOperand());
    if (!element || element->getResultElementType() != load.getType()) return nullptr;
    const auto* table = llvm::dyn_cast<llvm::GlobalVariable>(element->getPointerOperand());
    if (!table || !table->isConstant() || !table->hasDefinitiveInitializer()) return nullptr;
    const auto* values = llvm::dyn_cast<llvm::ConstantDataArray>(table->getInitializer());
    return values && values->getElementType() == load.getType() ? values : nullptr;
}

}  // namespace

Access Translator::access_of(const MemoryEffect& effect, const Block& place) {
    Access access{.kind = effect.kind,
                  .loop = loop_of(place),
                  .guard = guard_of(place),
                  .offset = integer(*effect.pointer, place),
                  .size_bytes = static_cast<std::uint32_t>(effect.size_bytes),
                  .alignment_bytes = static_cast<std::uint32_t>(
                      std::min<std::uint64_t>(effect.alignment_bytes, widest_vector_bytes))};
    const auto size = [&](const llvm::Value* operand) {
        return graph_.resize(integer(*operand, place), 64, Op::zext);
    };
    const auto move_by = [&](NodeId units) {
        const NodeId distance = graph_.binary(Op::mul, units, graph_.constant(effect.unit_bytes));
        access.offset = graph_.binary(Op::add, access.offset, distance);
    };
    if (effect.index) move_by(size(effect.index));
    if (!effect.count) return access;

    // A copy of many pieces is a loop around the access.
    access.loop = graph_.add_loop(access.loop);
    const NodeId piece = graph_.leaf(Op::iteration, access.loop);
    const NodeId remains = graph_.binary(Op::uless, piece, size(effect.count));
    graph_.loop(access.loop).entered = std::exchange(access.guard, remains);
    graph_.loop(access.loop).continues = remains;
    move_by(effect.stride ? graph_.binary(Op::mul, piece, size(effect.stride)) : piece);
    return access;
}

NodeId Translator::integer(const llvm::Value& source, const Block& place) {
    return value(source, 0, place);
}

std::optional<BufferLoad> Translator::load_behind(NodeId id) {
    const auto found = untranslated_.find(id);
    if (found == untranslated_.end()) return std::nullopt;
    const auto [source, lane] = found->second;
    const auto* instruction = llvm::dyn_cast<llvm::Instruction>(source);
    const unsigned width = graph_.width(id);
    if (!instruction || !source->getType()->isIntOrIntVectorTy() || width < 8 ||
        !llvm::isPowerOf2_32(width) || width != source->getType()->getScalarSizeInBits()) {
        return std::nullopt;
    }
    const auto effects = memory_effects_of(*instruction);
    if (!effects || effects->size() != 1) return std::nullopt;
    const MemoryEffect& effect = effects->front();
    const Origins origins = origins_of(*effect.pointer);
    if (effect.kind != AccessKind::read || effect.is_volatile || !origins.is_one_buffer()) {
        return std::nullopt;
    }
    const NodeId start = access_of(effect, *instruction->getParent()).offset;
    return BufferLoad{*origins.buffers.begin(),
                      graph_.binary(Op::add, start, graph_.constant(lane * width / 8)),
                      is_in_large_structure(*effect.pointer, kernel_.getParent()->getDataLayout())};
}

NodeId Translator::points_into(const llvm::Value& pointer, unsigned argument, const Block& place) {
    const NodeId object = value(pointer, object_lane, place);
    return graph_.binary(Op::equal, object, graph_.constant(argument));
}

NodeId Translator::value(const llvm::Value& source, Lane lane, const Block& place) {
    if (lane != object_lane && !source.getType()->isVectorTy()) lane = 0;
    if (const auto known = values_.find({&source, lane}); known != values_.end()) {
        return known->second;
    }
    const auto* instruction = llvm::dyn_cast<llvm::Instruction>(&source);
    const Block& home = instruction ? *instruction->getParent() : place;
    std::optional<NodeId> node;
    if (depth_ < max_recursion && is_modelled(*source.getType())) {
        ++depth_;
        node = translate(source, lane, home);
        --depth_;
    }
    if (!node || graph_.height(*node) > max_value_height) {
        node = unknown(width_of(*source.getType()), home);
        untranslated_[*node] = {&source, lane};
    }
    // Each use of an undefined constant may see another value.
    if (instruction) values_[{&source, lane}] = *node;
    return *node;
}

std::optional<NodeId> Translator::translate(const llvm::Value& source, Lane lane,
                                            const Block& place) {
    if (const auto* parameter = llvm::dyn_cast<llvm::Argument>(&source)) {
        return argument(*parameter, lane);
    }
    if (source.getType()->isPointerTy()) {
        if (lane == 0) {
            const Origins origins = origins_of(source);
            if (!origins.displaced && !origins.untraced()) return graph_.constant(0);
        } else if (llvm::isa<llvm::AllocaInst, llvm::GlobalValue, llvm::ConstantData>(source)) {
            return graph_.constant(~std::uint64_t{0});
        }
    }
    if (const auto* source_operator = llvm::dyn_cast<llvm::Operator>(&source)) {
        return operation(*source_operator, lane, place);
    }
    const auto* constant = llvm::dyn_cast<llvm::Constant>(&source);
    if (constant && source.getType()->isVectorTy()) constant = constant->getAggregateElement(lane);
    const auto* number = llvm::dyn_cast_or_null<llvm::ConstantInt>(constant);
    if (!number) return std::nullopt;
    return graph_.constant(number->getZExtValue(), number->getBitWidth());
}

std::optional<NodeId> Translator::argument(const llvm::Argument& source, Lane lane) {
    if (source.getType()->isPointerTy()) {
        return graph_.constant(lane == object_lane ? source.getArgNo() : 0);
    }
    const unsigned width = width_of(*source.getType());
    if (width % 8 != 0) return std::nullopt;
    return graph_.leaf(Op::argument, ArgumentField{source.getArgNo(), lane * width / 8}.packed(),
                       width);
}

std::optional<NodeId> Translator::operation(const llvm::Operator& source, Lane lane,
                                            const Block& place) {
    const auto operand = [&](unsigned index) {
        return value(*source.getOperand(index), lane, place);
    };
    if (const std::optional<Op> op = binary_op(source.getOpcode())) {
        const auto* end = llvm::dyn_cast<llvm::PtrToIntOperator>(source.getOperand(0));
        const auto* begin = llvm::dyn_cast<llvm::PtrToIntOperator>(source.getOperand(1));
        const bool is_distance = op == Op::sub && end && begin && end->getType()->isIntegerTy(64) &&
                                 share_buffer(*end->getOperand(0), *begin->getOperand(0));
        const NodeId left = is_distance ? integer(*end->getOperand(0), place) : operand(0);
        return graph_.binary(*op, left,
                             is_distance ? integer(*begin->getOperand(0), place) : operand(1));
    }
    const auto* instruction = llvm::dyn_cast<llvm::Instruction>(&source);
    switch (source.getOpcode()) {
        case llvm::Instruction::Trunc:
        case llvm::Instruction::ZExt:
            return graph_.resize(operand(0), width_of(*source.getType()), Op::zext);
        case llvm::Instruction::SExt:
            return graph_.resize(operand(0), width_of(*source.getType()), Op::sext);
        case llvm::Instruction::AddrSpaceCast: return operand(0);
        case llvm::Instruction::BitCast: return reinterpret(source, lane, place);
        case llvm::Instruction::GetElementPtr:
            if (lane == object_lane) return operand(0);
            return element_offset(llvm::cast<llvm::GEPOperator>(source), place);
        default:
            if (!instruction) return std::nullopt;
    }
    switch (source.getOpcode()) {
        case llvm::Instruction::Select: {
            const NodeId condition = value(*source.getOperand(0), lane % object_lane, place);
            const NodeId if_true = operand(1);
            return graph_.select(condition, if_true, operand(2));
        }
        case llvm::Instruction::ICmp: return comparison(llvm::cast<llvm::ICmpInst>(source), lane);
        case llvm::Instruction::PHI: return phi(llvm::cast<llvm::PHINode>(source), lane);
        case llvm::Instruction::Load: return load(llvm::cast<llvm::LoadInst>(source), lane);
        case llvm::Instruction::Call: return call(llvm::cast<llvm::CallBase>(source), lane);
        default: return lane_move(*instruction, lane);
    }
}

std::optional<NodeId> Translator::lane_move(const llvm::Instruction& source, Lane lane) {
    const auto operand = [&](unsigned index, std::uint64_t from) -> std::optional<NodeId> {
        const llvm::Value& input = *source.getOperand(index);
        const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(input.getType());
        if (vector && from >= vector->getNumElements()) return std::nullopt;
        return value(input, static_cast<Lane>(from), *source.getParent());
    };
    if (const auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(&source)) {
        const int from = shuffle->getMaskValue(lane);
        const auto count = static_cast<int>(
            llvm::cast<llvm::FixedVectorType>(shuffle->getOperand(0)->getType())->getNumElements());
        return from < 0 ? std::nullopt : operand(from / count, from % count);
    }
    if (!llvm::isa<llvm::ExtractElementInst, llvm::InsertElementInst>(source)) return std::nullopt;
    const auto* index =
        llvm::dyn_cast<llvm::ConstantInt>(source.getOperand(source.getNumOperands() - 1));
    if (!index) return std::nullopt;
    if (llvm::isa<llvm::ExtractElementInst>(source)) return operand(0, index->getZExtValue());
    return operand(index->getZExtValue() == lane ? 1 : 0, lane);
}

/// Understands casts that keep the lanes, or cut each into narrower ones.
std::optional<NodeId> Translator::reinterpret(const llvm::Operator& cast, Lane lane,
                                              const Block& place) {
    const llvm::Value& input = *cast.getOperand(0);
    const unsigned from = width_of(*input.getType());
    const unsigned to = width_of(*cast.getType());
    if (!is_modelled(*input.getType()) || from % to != 0) return std::nullopt;
    const unsigned parts = from / to;
    const NodeId whole = value(input, lane / parts, place);
    if (lane % parts == 0) return graph_.resize(whole, to, Op::zext);
    const NodeId shift = graph_.constant(lane % parts * to, from);
    return graph_.resize(graph_.binary(Op::lshr, whole, shift), to, Op::zext);
}

NodeId Translator::element_offset(const llvm::GEPOperator& element, const Block& place) {
    const llvm::DataLayout& layout = kernel_.getParent()->getDataLayout();
    NodeId offset = integer(*element.getPointerOperand(), place);
    for (auto step = llvm::gep_type_begin(element); step != llvm::gep_type_end(element); ++step) {
        NodeId distance = 0;
        if (llvm::StructType* record = step.getStructTypeOrNull()) {
            const auto field = llvm::cast<llvm::ConstantInt>(step.getOperand())->getZExtValue();
            distance = graph_.constant(layout.getStructLayout(record)->getElementOffset(field));
        } else {
            const NodeId index = graph_.resize(integer(*step.getOperand(), place), 64, Op::sext);
            const std::uint64_t size = layout.getTypeAllocSize(step.getIndexedType());
            distance = graph_.binary(Op::mul, index, graph_.constant(size));
        }
        offset = graph_.binary(Op::add, offset, distance);
    }
    return offset;
}

std::optional<NodeId> Translator::null_test(const llvm::Value& pointer, const Block& place) {
    const Origins origins = origins_of(pointer);
    if (!origins.is_one_buffer()) return std::nullopt;
    const NodeId is_null = graph_.leaf(Op::is_null, *origins.buffers.begin(), 1);
    return origins.displaced ? graph_.both(is_null, unknown(1, place)) : is_null;
}

std::optional<NodeId> Translator::comparison(const llvm::ICmpInst& source, Lane lane) {
    const Block& place = *source.getParent();
    const llvm::Value* first = source.getOperand(0);
    const llvm::Value* second = source.getOperand(1);
    llvm::CmpInst::Predicate predicate = source.getPredicate();
    if (!is_modelled(*first->getType())) return std::nullopt;
    if (llvm::ICmpInst::isGT(predicate) || llvm::ICmpInst::isLE(predicate) ||
        (source.isEquality() && llvm::isa<llvm::Constant>(first))) {
        std::swap(first, second);
        predicate = llvm::CmpInst::getSwappedPredicate(predicate);
    }
    const bool is_negated = predicate == llvm::CmpInst::ICMP_NE || llvm::ICmpInst::isGE(predicate);
    // A pointer just below its buffer has a negative offset, and still the lower address.
    const bool is_pointer = first->getType()->isPointerTy();
    const Op order = source.isSigned() || is_pointer ? Op::sless : Op::uless;

    std::optional<NodeId> result;
    if (source.isEquality() && llvm::isa<llvm::ConstantPointerNull>(second->stripPointerCasts())) {
        result = null_test(*first, place);
    } else if (!is_pointer || share_buffer(*first, *second)) {
        const NodeId left = value(*first, lane, place);
        result = graph_.binary(source.isEquality() ? Op::equal : order, left,
                               value(*second, lane, place));
    }
    if (result && source.isEquality() && graph_[*result].op == Op::equal &&
        graph_.height(*result) > max_match_height && graph_.depends_on_data(*result)) {
        return std::nullopt;
    }
    return result && is_negated ? graph_.negation(*result) : result;
}

/// Understands fields of by-value arguments, and bounds what comes out of a constant table.
std::optional<NodeId> Translator::load(const llvm::LoadInst& source, Lane lane) {
    const unsigned width = width_of(*source.getType());
    if (source.getType()->isPointerTy() || width % 8 != 0) return std::nullopt;
    llvm::APInt offset(64, 0);
    const llvm::Value* object = source.getPointerOperand()->stripAndAccumulateConstantOffsets(
        kernel_.getParent()->getDataLayout(), offset, true);
    const auto* record = llvm::dyn_cast<llvm::Argument>(object);
    if (record && record->hasByValAttr() && offset.isIntN(24)) {
        const auto position = static_cast<std::uint32_t>(offset.getZExtValue()) + lane * width / 8;
        return graph_.leaf(Op::argument, ArgumentField{record->getArgNo(), position}.packed(),
                           width);
    }

    const llvm::ConstantDataArray* table = table_read_by(source);
    if (!table) return std::nullopt;
    std::int64_t least = INT64_MAX;
    std::int64_t greatest = INT64_MIN;
    for (unsigned index = 0; index < table->getNumElements(); ++index) {
        least = std::min(least, table->getElementAsAPInt(index).getSExtValue());
        greatest = std::max(greatest, table->getElementAsAPInt(index).getSExtValue());
    }
    const NodeId entry = unknown(width, *source.getParent());
    const NodeId raised = graph_.binary(Op::smax, entry, graph_.constant(least, width));
    return graph_.binary(Op::smin, raised, graph_.constant(greatest, width));
}

}  // namespace yoke::compiler
