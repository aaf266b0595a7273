#include "compiler/analysis/directives.hpp"

#include <llvm/IR/InstIterator.h>

#include <set>

#include "compiler/analysis/index_loads.hpp"
#include "compiler/analysis/translator.hpp"

namespace yoke::compiler {
namespace {

constexpr llvm::StringLiteral reads_marker = "__yoke_reads";
constexpr llvm::StringLiteral writes_marker = "__yoke_writes";

std::optional<std::uint32_t> small_constant(const llvm::Value& value) {
    const auto* number = llvm::dyn_cast<llvm::ConstantInt>(&value);
    if (!number || !number->getValue().isIntN(31)) return std::nullopt;
    return static_cast<std::uint32_t>(number->getZExtValue());
}

std::string name_of(const llvm::Function& kernel, std::uint32_t argument) {
    const llvm::StringRef name =
        argument < kernel.arg_size() ? kernel.getArg(argument)->getName() : "";
    return name.empty() ? "argument " + std::to_string(argument) : "'" + name.str() + "'";
}

/// Makes the access go over the elements from `first` to `end`.
void sweep(Access& range, NodeId first, NodeId end, ExpressionGraph& graph) {
    range.loop = graph.add_loop(kernel_body);
    const NodeId index = graph.binary(Op::add, first, graph.leaf(Op::iteration, range.loop));
    range.guard = graph.binary(Op::sless, index, end);
    range.offset = graph.binary(Op::mul, index, graph.constant(range.size_bytes));
    graph.loop(range.loop).entered = graph.boolean(true);
    graph.loop(range.loop).continues = range.guard;
}

}  // namespace

bool is_directive_marker(const llvm::Instruction& instruction) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    const llvm::Function* callee = call ? call->getCalledFunction() : nullptr;
    return callee && callee->isDeclaration() &&
           (callee->getName() == reads_marker || callee->getName() == writes_marker) &&
           call->arg_size() == 4 && small_constant(*call->getArgOperand(0)) &&
           call->getArgOperand(2)->getType()->isIntegerTy(64) &&
           call->getArgOperand(3)->getType()->isIntegerTy(64);
}

StatedRanges stated_ranges_of(const llvm::Function& kernel, Translator& translator,
                              IndexLoads& loads) {
    StatedRanges stated;
    std::set<std::pair<std::uint32_t, AccessKind>> lost;
    for (const llvm::Instruction& instruction : llvm::instructions(kernel)) {
        if (!is_directive_marker(instruction)) continue;
        const auto& marker = llvm::cast<llvm::CallBase>(instruction);
        const bool reads = marker.getCalledFunction()->getName() == reads_marker;
        Access range{.argument = *small_constant(*marker.getArgOperand(0)),
                     .kind = reads ? AccessKind::read : AccessKind::possible_write,
                     .size_bytes = small_constant(*marker.getArgOperand(1)).value_or(0)};
        const NodeId first = translator.integer(*marker.getArgOperand(2), *marker.getParent());
        const NodeId end = translator.integer(*marker.getArgOperand(3), *marker.getParent());
        if (range.size_bytes > 0 && loads.choose_all_in(first) && loads.choose_all_in(end)) {
            sweep(range, first, end, translator.graph());
            stated.ranges.push_back(range);
        } else if (lost.emplace(range.argument, range.kind).second) {
            stated.ignored.push_back(
                std::string(reads ? "reads" : "writes") + " of " + name_of(kernel, range.argument) +
                ": a bound is not integer arithmetic on arguments, ids and buffers that the kernel "
                "only reads");
        }
    }
    std::erase_if(stated.ranges, [&](const Access& range) {
        return lost.contains({range.argument, range.kind});
    });
    return stated;
}

}  // namespace yoke::compiler
