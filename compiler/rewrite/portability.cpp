#include "compiler/rewrite/portability.hpp"

#include <algorithm>

namespace yoke::compiler {
namespace {

/// Compilers disagree on how `inline` links. And PoCL 3.1 gives a `static` helper another copy of
/// the local array that its kernel passes it.
void settle_linkage(const Function& function, SourceEdits& edits) {
    const bool stays_static =
        function.is_static &&
        std::ranges::none_of(function.declarations, [](const Declaration& head) {
            return head.static_keyword.has_value();
        });
    if (stays_static) return;
    for (const Declaration& head : function.declarations) {
        if (head.inline_keyword) edits.replace(*head.inline_keyword, " ");
        if (head.static_keyword) edits.replace(*head.static_keyword, " ");
    }
}

/// `name`, out of reach of any macro so called.
std::string shielded(const std::string& name, unsigned line) {
    const std::string resume = "#line " + std::to_string(line) + '\n';
    return "\n#pragma push_macro(\"" + name + "\")\n#undef " + name + '\n' + resume + name +
           "\n#pragma pop_macro(\"" + name + "\")\n" + resume;
}

void avoid_builtin_name(const Function& function, const TokenSpan& token, SourceEdits& edits) {
    if (!function.has_builtin_name) return;
    edits.replace(token, function.kernel ? shielded(function.name, token.line)
                                         : edits.fresh_name("own_" + function.name));
}

}  // namespace

void make_portable(const Outline& outline, SourceEdits& edits) {
    for (const Function& function : outline.functions) {
        settle_linkage(function, edits);
        for (const Declaration& head : function.declarations) {
            avoid_builtin_name(function, head.name, edits);
        }
    }
    for (const Call& call : outline.calls) {
        for (const TokenSpan& parenthesis : call.callee_parentheses)
            edits.replace(parenthesis, " ");
        if (call.to) avoid_builtin_name(outline.functions[*call.to], call.token, edits);
    }
}

}  // namespace yoke::compiler
