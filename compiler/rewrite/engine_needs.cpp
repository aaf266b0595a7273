#include "compiler/rewrite/engine_needs.hpp"

#include <algorithm>
#include <initializer_list>
#include <string_view>

namespace yoke::compiler {
namespace {

using Notes = std::vector<std::string>;

/// For each function, whether it reaches a built-in named with one of the words, or is `marked`.
Notes reaching(const Outline& outline, std::initializer_list<std::string_view> words,
               bool Function::*marked = nullptr) {
    Notes notes;
    for (const Function& function : outline.functions) {
        notes.push_back(marked && function.*marked ? function.name : function.hidden_behaviour);
    }
    for (const Call& call : outline.calls) {
        const auto names = [&](std::string_view word) {
            return call.name.find(word) != std::string::npos;
        };
        if (call.from && !call.to && std::ranges::any_of(words, names))
            notes[*call.from] = call.name;
    }
    return spread_to_callers(outline, std::move(notes));
}

/// Zero for the functions that reach no cycle of calls.
std::vector<std::size_t> calls_into_cycles(const Outline& outline) {
    std::vector<std::size_t> open_calls(outline.functions.size());
    std::vector<std::vector<FunctionId>> callers(open_calls.size());
    for (const Call& call : outline.calls) {
        if (!call.from || !call.to) continue;
        ++open_calls[*call.from];
        callers[*call.to].push_back(*call.from);
    }
    std::vector<FunctionId> leaves;
    for (FunctionId id = 0; id < open_calls.size(); ++id) {
        if (open_calls[id] == 0) leaves.push_back(id);
    }
    while (!leaves.empty()) {
        const FunctionId leaf = leaves.back();
        leaves.pop_back();
        for (const FunctionId caller : callers[leaf]) {
            if (--open_calls[caller] == 0) leaves.push_back(caller);
        }
    }
    return open_calls;
}

/// Only kernels declare local variables, but one kernel may call another.
std::vector<std::uint64_t> local_bytes_reached(const Outline& outline) {
    std::vector<bool> is_called(outline.functions.size());
    for (const Call& call : outline.calls) {
        if (call.to) is_called[*call.to] = true;
    }
    std::vector<std::uint64_t> totals(outline.functions.size());
    for (FunctionId id = 0; id < totals.size(); ++id) {
        const std::uint64_t own = outline.functions[id].local_memory_bytes;
        if (own == 0 || !is_called[id]) {
            totals[id] += own;
            continue;
        }
        Notes callers(totals.size());
        callers[id] = outline.functions[id].name;
        callers = spread_to_callers(outline, std::move(callers));
        for (FunctionId caller = 0; caller < totals.size(); ++caller) {
            if (!callers[caller].empty()) totals[caller] += own;
        }
    }
    return totals;
}

}  // namespace

void note_engine_needs(const Outline& outline, std::span<KernelSignature> kernels) {
    const Notes group_uses = reaching(outline, {"local", "group", "barrier"});
    const Notes waits = reaching(outline, {"atom"}, &Function::has_volatile_access);
    const Notes doubts = reaching(outline,
                                  {"sub_group", "pipe", "enqueue_", "get_kernel_", "ndrange",
                                   "to_global", "to_local", "to_private", "get_fence"},
                                  &Function::uses_global_variable);
    const std::vector<std::size_t> recursive = calls_into_cycles(outline);
    const std::vector<std::uint64_t> local_bytes = local_bytes_reached(outline);
    for (std::size_t index = 0; index < kernels.size(); ++index) {
        const FunctionId id = outline.kernels[index];
        kernels[index].sees_groups = !group_uses[id].empty();
        kernels[index].local_memory_bytes = local_bytes[id];
        kernels[index].may_defeat_engine = !doubts[id].empty() || recursive[id] > 0;
        kernels[index].may_wait_for_groups = !waits[id].empty();
    }
}

}  // namespace yoke::compiler
