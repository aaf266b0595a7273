#include "compiler/frontend/window_kernel.hpp"

#include <algorithm>

#include "compiler/frontend/read_accesses.hpp"
#include "compiler/frontend/read_outline.hpp"
#include "compiler/rewrite/window_rewriter.hpp"

namespace yoke::compiler {
namespace {

/// Why these arguments cannot be pitched, whatever is done with them, or nothing.
std::string pitch_obstacle(const Outline& outline, FunctionId kernel,
                           std::span<const std::uint32_t> pitched) {
    if (pitched.size() > max_pitched_arguments ||
        std::ranges::adjacent_find(pitched, std::greater_equal()) != pitched.end()) {
        return "the pitched arguments are too many, or out of order";
    }
    const std::vector<ArgumentInfo>& arguments = outline.functions[kernel].kernel->arguments;
    for (const std::uint32_t index : pitched) {
        if (index >= arguments.size() || arguments[index].kind != ArgumentKind::global_pointer ||
            arguments[index].name.empty()) {
            return "argument " + std::to_string(index) + " is not a named global pointer";
        }
    }
    std::vector<std::string> hidden;
    hidden.reserve(outline.functions.size());
    for (const Function& function : outline.functions) hidden.push_back(function.hidden_behaviour);
    return spread_to_callers(outline, std::move(hidden))[kernel];
}

WindowedKernel rewrite(const ParsedProgram& program, const Request& request) {
    const Outline outline = read_outline(program);
    const std::optional<FunctionId> kernel = find_kernel(outline, request.kernel_name);
    if (!kernel) return {.refusal = "the program defines no such kernel"};
    const std::vector<std::uint32_t>& pitched = request.window_form.pitched_arguments;
    PitchedAccesses accesses;
    if (!pitched.empty()) {
        accesses.refusal = pitch_obstacle(outline, *kernel, pitched);
        if (accesses.refusal.empty()) accesses = read_accesses(program, outline, *kernel, pitched);
        if (!accesses.refusal.empty()) return {.refusal = accesses.refusal};
    }
    return rewrite_for_windows(request.source, outline, *kernel, pitched, accesses.list);
}

}  // namespace

Reply window_kernel(const Request& request) {
    const BuildOptions options = parse_build_options(request.options);
    WindowedKernel kernel;
    ClangSession session(request.source, options, request.features);
    session.parse([&](const ParsedProgram& program) { kernel = rewrite(program, request); });
    if (session.failed()) kernel = {.refusal = session.log()};
    if (!kernel.source.empty()) {
        const std::string error = first_error(kernel.source, options, request.features);
        if (!error.empty()) kernel = {.refusal = "it does not compile once rewritten: " + error};
    }
    return {.answer = wire::encode(kernel), .repeatable = true};
}

}  // namespace yoke::compiler
