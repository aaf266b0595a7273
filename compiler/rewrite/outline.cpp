#include "compiler/rewrite/outline.hpp"

namespace yoke::compiler {

std::optional<FunctionId> find_kernel(const Outline& outline, const std::string& name) {
    for (const FunctionId id : outline.kernels) {
        if (outline.functions[id].name == name) return id;
    }
    return std::nullopt;
}

std::vector<std::string> spread_to_callers(const Outline& outline, std::vector<std::string> notes) {
    std::vector<std::vector<FunctionId>> callers(notes.size());
    for (const Call& call : outline.calls) {
        if (call.from && call.to) callers[*call.to].push_back(*call.from);
    }
    std::vector<FunctionId> pending;
    for (FunctionId id = 0; id < notes.size(); ++id) {
        if (!notes[id].empty()) pending.push_back(id);
    }
    while (!pending.empty()) {
        const FunctionId callee = pending.back();
        pending.pop_back();
        for (const FunctionId caller : callers[callee]) {
            if (!notes[caller].empty()) continue;
            notes[caller] = notes[callee];
            pending.push_back(caller);
        }
    }
    return notes;
}

}  // namespace yoke::compiler
