#include "compiler/rewrite/unreached.hpp"

namespace yoke::compiler {

std::vector<bool> functions_reached(const Outline& outline, std::vector<FunctionId> roots) {
    std::vector<std::vector<FunctionId>> callees(outline.functions.size());
    for (const Call& call : outline.calls) {
        if (call.from && call.to) callees[*call.from].push_back(*call.to);
    }
    std::vector<bool> is_reached(outline.functions.size());
    while (!roots.empty()) {
        const FunctionId id = roots.back();
        roots.pop_back();
        if (!is_reached[id]) roots.insert(roots.end(), callees[id].begin(), callees[id].end());
        is_reached[id] = true;
    }
    return is_reached;
}

void drop_unreached_bodies(const Outline& outline, std::vector<FunctionId> kernels,
                           SourceEdits& edits) {
    if (kernels.empty() || outline.has_hidden_calls) return;
    for (const Call& call : outline.calls) {
        if (!call.from && call.to) kernels.push_back(*call.to);
    }
    const std::vector<bool> is_reached = functions_reached(outline, std::move(kernels));
    for (FunctionId id = 0; id < is_reached.size(); ++id) {
        const std::optional<TokenSpan>& body = outline.functions[id].body;
        if (body && !is_reached[id]) edits.replace_lines(*body, ";");
    }
}

}  // namespace yoke::compiler
