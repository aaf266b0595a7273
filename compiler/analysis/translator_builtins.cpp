#include <llvm/IR/Intrinsics.h>

#include "compiler/analysis/translator.hpp"

namespace yoke::compiler {
namespace {

constexpr unsigned axes = 3;

bool is_size_query(std::string_view name) {
    return name.ends_with("_size") || name == "get_num_groups";
}

}  // namespace

std::optional<NodeId> Translator::call(const llvm::CallBase& source, Lane lane) {
    if (source.getIntrinsicID() == llvm::Intrinsic::expect) {
        return integer(*source.getArgOperand(0), *source.getParent());
    }
    if (const std::optional<ImageCall> image = image_call_of(source)) {
        return image_size(*image, lane, source.getType()->getScalarSizeInBits());
    }
    const std::optional<Builtin> builtin = builtin_of(source);
    const auto is_integer = [](const llvm::Use& use) {
        return use->getType()->isIntOrIntVectorTy();
    };
    if (!builtin || !source.getType()->isIntOrIntVectorTy() ||
        !std::ranges::all_of(source.args(), is_integer)) {
        return std::nullopt;
    }
    if (builtin->name.starts_with("get_")) return work_item_query(source, builtin->name);
    if ((builtin->name == "any" || builtin->name == "all") && source.arg_size() == 1)
        return lane_vote(source, builtin->name == "all");
    return integer_function(source, *builtin, lane);
}

std::optional<NodeId> Translator::axis_query(std::string_view name, unsigned axis) {
    const auto query = [&](Op op) { return graph_.leaf(op, axis); };
    if (name == "get_group_id") return query(Op::group_id);
    if (name == "get_local_id") return query(Op::local_id);
    if (name == "get_local_size" || name == "get_enqueued_local_size") return query(Op::local_size);
    if (name == "get_num_groups") return query(Op::group_count);
    if (name == "get_global_offset") return query(Op::global_offset);
    if (name != "get_global_size" && name != "get_global_id") return std::nullopt;
    const NodeId local_size = query(Op::local_size);
    if (name == "get_global_size")
        return graph_.binary(Op::mul, query(Op::group_count), local_size);
    NodeId id = graph_.binary(Op::mul, query(Op::group_id), local_size);
    id = graph_.binary(Op::add, id, query(Op::local_id));
    return graph_.binary(Op::add, id, query(Op::global_offset));
}

std::optional<NodeId> Translator::work_item_query(const llvm::CallBase& source,
                                                  std::string_view name) {
    if (name == "get_work_dim") return graph_.leaf(Op::dimensions, 0, 32);
    if (name == "get_global_linear_id" || name == "get_local_linear_id") {
        const bool is_global = name == "get_global_linear_id";
        NodeId linear = graph_.constant(0);
        for (unsigned axis = axes; axis-- > 0;) {
            const NodeId size = *axis_query(is_global ? "get_global_size" : "get_local_size", axis);
            NodeId id = *axis_query(is_global ? "get_global_id" : "get_local_id", axis);
            if (is_global) id = graph_.binary(Op::sub, id, graph_.leaf(Op::global_offset, axis));
            linear = graph_.binary(Op::add, graph_.binary(Op::mul, linear, size), id);
        }
        return linear;
    }
    if (source.arg_size() != 1 || !axis_query(name, 0)) return std::nullopt;
    const NodeId asked = integer(*source.getArgOperand(0), *source.getParent());
    NodeId answer = graph_.constant(is_size_query(name) ? 1 : 0);
    for (unsigned axis = axes; axis-- > 0;) {
        const NodeId matches = graph_.binary(Op::equal, asked, graph_.constant(axis, 32));
        answer = graph_.select(matches, *axis_query(name, axis), answer);
    }
    return answer;
}

/// `any` and `all` test the top bit of each lane.
NodeId Translator::lane_vote(const llvm::CallBase& source, bool needs_all) {
    const llvm::Value& votes = *source.getArgOperand(0);
    const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(votes.getType());
    NodeId result = graph_.boolean(needs_all);
    for (Lane lane = 0; lane < (vector ? vector->getNumElements() : 1); ++lane) {
        const NodeId vote = value(votes, lane, *source.getParent());
        const NodeId is_set =
            graph_.binary(Op::sless, vote, graph_.constant(0, graph_.width(vote)));
        result = graph_.binary(needs_all ? Op::bit_and : Op::bit_or, result, is_set);
    }
    return graph_.resize(result, source.getType()->getScalarSizeInBits(), Op::zext);
}

/// Devices differ on factors that do not fit in 24 bits.
NodeId Translator::product_of_24_bits(NodeId left, NodeId right, bool is_signed,
                                      const Block& place) {
    const unsigned width = graph_.width(left);
    const auto fits = [&](NodeId factor) {
        const NodeId bias = graph_.constant(is_signed ? 1 << 23 : 0, width);
        const NodeId biased = graph_.binary(Op::add, factor, bias);
        return graph_.binary(Op::uless, biased, graph_.constant(1 << 24, width));
    };
    const NodeId left_fits = fits(left);
    const NodeId both_fit = graph_.both(left_fits, fits(right));
    const NodeId product = graph_.binary(Op::mul, left, right);
    return graph_.select(both_fit, product, unknown(width, place));
}

std::optional<NodeId> Translator::integer_function(const llvm::CallBase& source,
                                                   const Builtin& builtin, Lane lane) {
    const auto& [name, is_signed] = builtin;
    const Block& place = *source.getParent();
    const auto operand = [&](unsigned index) {
        return value(*source.getArgOperand(index), lane, place);
    };
    const auto is = [&](std::string_view wanted, unsigned arity) {
        return builtin.name == wanted && source.arg_size() == arity;
    };
    const Op least = is_signed ? Op::smin : Op::umin;
    const Op greatest = is_signed ? Op::smax : Op::umax;
    const unsigned width = source.getType()->getScalarSizeInBits();

    if (is("min", 2)) return graph_.binary(least, operand(0), operand(1));
    if (is("max", 2)) return graph_.binary(greatest, operand(0), operand(1));
    if (is("clamp", 3)) {
        return graph_.binary(least, graph_.binary(greatest, operand(0), operand(1)), operand(2));
    }
    if (is("abs", 1) || is("abs_diff", 2)) {
        const NodeId other = name == "abs" ? graph_.constant(0, width) : operand(1);
        const NodeId high = graph_.binary(greatest, operand(0), other);
        return graph_.binary(Op::sub, high, graph_.binary(least, operand(0), other));
    }
    if (is("mul24", 2) || is("mad24", 3)) {
        const NodeId product = product_of_24_bits(operand(0), operand(1), is_signed, place);
        return name == "mul24" ? product : graph_.binary(Op::add, product, operand(2));
    }
    if (is("select", 3)) {
        // A vector's lanes choose by their top bit, a scalar by being other than zero.
        const NodeId zero = graph_.constant(0, width);
        const NodeId takes_second = source.getType()->isVectorTy()
                                        ? graph_.binary(Op::sless, operand(2), zero)
                                        : graph_.binary(Op::uless, zero, operand(2));
        return graph_.select(takes_second, operand(1), operand(0));
    }
    if (name.starts_with("convert_") && name.find("_sat") == name.npos && source.arg_size() == 1) {
        return graph_.resize(operand(0), width, is_signed ? Op::sext : Op::zext);
    }
    return std::nullopt;
}

}  // namespace yoke::compiler
