#include "compiler/analysis/analyse_kernel.hpp"

#include <llvm/IR/Module.h>

#include <set>

#include "compiler/analysis/access_collector.hpp"
#include "compiler/analysis/flatten_kernel.hpp"
#include "compiler/analysis/lockstep.hpp"
#include "compiler/analysis/model_export.hpp"
#include "compiler/analysis/translator.hpp"

namespace yoke::compiler {
namespace {

std::vector<std::uint32_t> arguments_used_by(const AccessModel& model) {
    std::set<std::uint32_t> used;
    for (const Node& node : model.nodes) {
        if (node.op == Op::argument) used.insert(ArgumentField::unpack(node.immediate).argument);
    }
    return {used.begin(), used.end()};
}

KernelSummary summarise(llvm::Function& kernel) {
    flatten_kernel(kernel);
    ExpressionGraph graph;
    Translator translator(kernel, graph);
    const CollectedAccesses collected = collect_accesses(kernel, translator);
    auto model = std::make_shared<const AccessModel>(export_model(graph, collected.accesses));
    return {.whole_reason = collected.whole_reason,
            .needs_lockstep = needs_lockstep(kernel, translator),
            .footprint_arguments = arguments_used_by(*model),
            .accesses = model};
}

}  // namespace

KernelSummary analyse_kernel(llvm::Module& module, const std::string& kernel_name) {
    llvm::Function* kernel = module.getFunction(kernel_name);
    if (!kernel || kernel->isDeclaration()) {
        return {.whole_reason = "the program does not define " + kernel_name};
    }
    try {
        return summarise(*kernel);
    } catch (const KernelTooLarge&) {
        return {.whole_reason = "is too large to analyse", .needs_lockstep = true};
    }
}

}  // namespace yoke::compiler
