#include "compiler/rewrite/unreached.hpp"

namespace yoke::compiler {

void drop_unreached_bodies(const Outline& outline, SourceEdits& edits) {
    if (outline.kernels.empty() || outline.has_hidden_calls) return;
    std::vector<FunctionId> pending = outline.kernels;
    std::vector<std::vector<FunctionId>> callees(outline.functions.size());
    for (const Call& call : outline.calls) {
        if (call.to) (call.from ? callees[*call.from] : pending).push_back(*call.to);
    }
    std::vector<bool> is_reached(outline.functions.size());
    while (!pending.empty()) {
        const FunctionId id = pending.back();
        pending.pop_back();
        if (!is_reached[id]) pending.insert(pending.end(), callees[id].begin(), callees[id].end());
        is_reached[id] = true;
    }
    for (FunctionId id = 0; id < is_reached.size(); ++id) {
        const std::optional<TokenSpan>& body = outline.functions[id].body;
        if (body && !is_reached[id]) edits.replace_lines(*body, ";");
    }
}

}  // namespace yoke::compiler
