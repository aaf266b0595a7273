#include "compiler/analysis/analyse_kernel.hpp"

#include <llvm/IR/Module.h>

#include <set>

#include "compiler/analysis/access_collector.hpp"
#include "compiler/analysis/directives.hpp"
#include "compiler/analysis/flatten_kernel.hpp"
#include "compiler/analysis/lockstep.hpp"
#include "compiler/analysis/model_export.hpp"
#include "compiler/analysis/translator.hpp"

namespace yoke::compiler {
namespace {

/// The arguments that the model's `argument` nodes, or its `element` nodes, take values from.
std::vector<std::uint32_t> arguments_used_by(const AccessModel& model, Op op) {
    std::set<std::uint32_t> used;
    for (const Node& node : model.nodes) {
        if (node.op != op) continue;
        used.insert(op == Op::argument ? ArgumentField::unpack(node.immediate).argument
                                       : static_cast<std::uint32_t>(node.immediate));
    }
    return {used.begin(), used.end()};
}

/// A share that waited for a group of another share would never end.
std::string waiting_reason(const std::vector<Poll>& polls, Translator& translator,
                           IndexLoads& loads) {
    for (const auto& [instruction, name, is_insistent] : polls) {
        const LoopId innermost = translator.loop_of(*instruction->getParent());
        ExpressionGraph& graph = translator.graph();
        // A spin with a time limit is counted, and would merely run into its limit.
        const std::optional<NodeId> continues = graph.loop(innermost).continues;
        bool may_repeat = !translator.is_structured() ||
                          (is_insistent && (!continues || graph.depends_on_data(*continues)));
        for (LoopId loop = innermost; loop != kernel_body; loop = graph.loop(loop).parent) {
            may_repeat |= !loads.is_counted(loop);
        }
        if (may_repeat) {
            return "repeats " + name + " in a loop that could wait for another work-group" +
                   line_of(*instruction);
        }
    }
    return {};
}

KernelSummary summarise(llvm::Function& kernel) {
    flatten_kernel(kernel);
    ExpressionGraph graph;
    Translator translator(kernel, graph);
    const CollectedAccesses collected = collect_accesses(kernel, translator);
    IndexLoads loads(translator, collected.written_arguments);
    for (const Access& access : collected.accesses) loads.choose_for(access);
    const StatedRanges stated = stated_ranges_of(kernel, translator, loads);
    auto model = std::make_shared<const AccessModel>(
        export_model(graph, collected.accesses, stated.ranges, loads.chosen()));
    return {.whole_reason = collected.whole_reason.empty()
                                ? waiting_reason(collected.polls, translator, loads)
                                : collected.whole_reason,
            .needs_lockstep = needs_lockstep(kernel, translator),
            .footprint_arguments = arguments_used_by(*model, Op::argument),
            .accesses = model,
            .prints = collected.prints,
            .index_arguments = arguments_used_by(*model, Op::element),
            .stored_types = collected.stored_types,
            .ignored_directives = stated.ignored};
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
        return {.whole_reason = "is too large to analyse", .needs_lockstep = true, .prints = true};
    }
}

}  // namespace yoke::compiler
