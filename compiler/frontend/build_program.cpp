#include "compiler/frontend/build_program.hpp"

#include <algorithm>
#include <set>

#include "compiler/frontend/clang_session.hpp"
#include "compiler/frontend/directives.hpp"
#include "compiler/frontend/read_outline.hpp"
#include "compiler/frontend/resolve_source.hpp"
#include "compiler/link/join_units.hpp"
#include "compiler/rewrite/engine_needs.hpp"
#include "compiler/rewrite/portability.hpp"
#include "compiler/rewrite/split_rewriter.hpp"
#include "compiler/rewrite/unreached.hpp"

namespace yoke::compiler {
namespace {

struct CheckedSource {
    std::optional<Outline> outline;  ///< None after an error.
    std::string log;
    BuildOptions options;  ///< With the language version that the source was checked against.
};

/// Diagnostics for whatever a kernel reaches and no member could link.
std::string link_errors(const Outline& outline) {
    std::vector<std::string> errors;
    errors.reserve(outline.functions.size());
    for (const Function& function : outline.functions) errors.push_back(function.undefined_use);
    errors = spread_to_callers(outline, std::move(errors));
    std::string log;
    std::set<std::string> reported;
    for (const FunctionId kernel : outline.kernels) {
        if (reported.insert(errors[kernel]).second) log += errors[kernel];
    }
    return log;
}

CheckedSource check_as(int language_version, const std::string& text, BuildOptions options,
                       const std::vector<std::string>& features) {
    options.language_version = language_version;
    ClangSession session(text, options, features);
    Outline outline;
    session.parse([&](const ParsedProgram& program) { outline = read_outline(program); });
    if (session.failed()) return {std::nullopt, session.log(), options};
    return {std::move(outline), session.log(), options};
}

/// The language versions that members may be given, most widely supported first. Many programs ask
/// for a newer one than they need, and the preprocessor has already seen the one asked for.
std::vector<int> candidate_versions(int requested) {
    switch (requested) {
        case 200: return {120, 300, 200};
        case 300: return {120, 300};
        default: return {120};
    }
}

/// Takes the directives that cannot be used out of `text`.
CheckedSource check(std::string& text, const BuildOptions& options, const Request& request) {
    CheckedSource checked;
    for (const int version : candidate_versions(options.language_version)) {
        checked = check_as(version, text, options, request.features);
        if (!checked.outline) continue;
        checked.log += screen_directives(text, *checked.outline, checked.options, request);
        break;
    }
    return checked;
}

/// The application knows nothing of the names that the linker made.
void restore_names(KernelSignature& kernel) {
    kernel.attributes = with_original_names(kernel.attributes);
    for (ArgumentInfo& argument : kernel.arguments) {
        argument.name = with_original_names(argument.name);
        argument.type_name = with_original_names(argument.type_name);
    }
}

Reply reply_with(const auto& answer, BuildOutcome outcome, const ResolvedSource& resolved) {
    return {.answer = wire::encode(answer),
            .repeatable = outcome == BuildOutcome::built && !resolved.reads_clock,
            .dependencies = resolved.dependencies};
}

CompiledProgram rewrite(const std::string& text, const CheckedSource& checked) {
    const std::string errors = checked.outline ? link_errors(*checked.outline) : "";
    CompiledProgram program{.log = with_original_names(checked.log + errors)};
    if (!checked.outline || !errors.empty()) return program;
    program.outcome = BuildOutcome::built;
    program.member_options = member_options(checked.options);

    SourceEdits edits(text);
    for (const std::string name : tolerated_warnings) {
        edits.add_prologue("#pragma clang diagnostic ignored \"-W" + name + "\"\n");
    }
    make_portable(*checked.outline, edits);
    drop_unreached_bodies(*checked.outline, checked.outline->kernels, edits);
    program.whole_source = edits.apply();

    program.kernels = rewrite_for_shares(*checked.outline, edits);
    note_engine_needs(*checked.outline, program.kernels);
    std::ranges::for_each(program.kernels, restore_names);
    if (std::ranges::any_of(program.kernels, &KernelSignature::needs_share_argument)) {
        program.split_source = edits.apply();
    }
    return program;
}

}  // namespace

CompiledProgram build_resolved(std::string text, const BuildOptions& options,
                               const Request& request) {
    const CheckedSource checked = check(text, options, request);
    return rewrite(text, checked);
}

CompiledProgram refusal_of(const InvalidOptions& error) {
    return {BuildOutcome::invalid_options, std::string("error: ") + error.what() + '\n'};
}

Reply build_program(const Request& request) {
    try {
        const BuildOptions options = parse_build_options(request.options);
        const ResolvedSource resolved = resolve_source(request, options);
        CompiledProgram program;
        if (!resolved.failed) program = build_resolved(resolved.text, options, request);
        program.log.insert(0, resolved.log);
        return reply_with(program, program.outcome, resolved);
    } catch (const InvalidOptions& error) {
        return {wire::encode(refusal_of(error))};
    }
}

Reply compile_unit(const Request& request) {
    try {
        const BuildOptions options = parse_build_options(request.options);
        ResolvedSource resolved = resolve_source(request, options);
        CheckedSource checked;
        if (!resolved.failed) checked = check(resolved.text, options, request);
        // Many programs link one object by itself, which then takes no second parse.
        Translation object{rewrite(resolved.text, checked)};
        object.program.log = resolved.log + checked.log;
        if (checked.outline) {
            object.program.outcome = BuildOutcome::built;
            object.units = {{resolved.text, member_options(checked.options)}};
        }
        return reply_with(object, object.program.outcome, resolved);
    } catch (const InvalidOptions& error) {
        return {wire::encode(Translation{refusal_of(error)})};
    }
}

}  // namespace yoke::compiler
