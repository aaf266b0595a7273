#include "compiler/frontend/directives.hpp"

#include <algorithm>
#include <set>

#include "compiler/frontend/read_outline.hpp"
#include "compiler/rewrite/directive_markers.hpp"
#include "compiler/rewrite/source_lines.hpp"
#include "compiler/rewrite/unreached.hpp"

namespace yoke::compiler {
namespace {

constexpr std::string_view pragma_start = "#pragma yoke";
constexpr std::size_t max_directives_a_kernel = 256;
/// What markers give as their file. With the line, it tells which one an error is in.
constexpr std::string_view marker_file = "directive";

bool has_pragmas(std::string_view source) {
    return source.find(pragma_start) != source.npos;
}

bool is_directive(const HashLine& line) {
    return line.text == pragma_start ||
           (line.text.starts_with(pragma_start) && line.text[pragma_start.size()] == ' ');
}

Directive as_directive(const HashLine& line) {
    return {{},
            std::string(line.text.substr(pragma_start.size())),
            std::string(line.file),
            line.span.line};
}

void blank(std::string& source, const TokenSpan& span) {
    std::fill_n(&source[span.offset], span.length, ' ');
}

std::string fault_in(const Directive& directive, const std::string& complaint) {
    return directive.file + ':' + std::to_string(directive.line) + ": " + complaint;
}

/// Turns a compiler's "directive:7:30: error: ..." into the user's terms.
std::string fault_from_error(std::span<const Directive> directives, const std::string& error) {
    const auto is_meant = [&](const Directive& directive) {
        return error.starts_with(std::string(marker_file) + ':' + std::to_string(directive.line) +
                                 ':');
    };
    const auto meant = std::ranges::find_if(directives, is_meant);
    const std::string_view label = "error: ";
    const std::size_t start = error.find(label);
    return fault_in(meant != directives.end() ? *meant : directives.front(),
                    start == error.npos ? error : error.substr(start + label.size()));
}

/// Both are empty if there were no directives.
struct Marking {
    std::string source;
    std::string fault;
};

/// Tries out the directives of one source's kernels.
class Marker {
public:
    Marker(std::string_view source, const Outline& outline, const BuildOptions& options,
           const Request& request)
        : source_(source),
          lines_(source),
          outline_(outline),
          options_(options),
          request_(request) {}

    const SourceLines& lines() const { return lines_; }

    std::vector<HashLine> pragmas_in(FunctionId kernel) const {
        std::vector<HashLine> pragmas = lines_.inside(*outline_.functions[kernel].body);
        std::erase_if(pragmas, [](const HashLine& line) { return !is_directive(line); });
        return pragmas;
    }

    Marking by_pragmas(FunctionId kernel) const {
        const std::size_t statements = lines_.first_statement(*outline_.functions[kernel].body);
        std::vector<Directive> directives;
        for (const HashLine& line : pragmas_in(kernel)) {
            directives.push_back(as_directive(line));
            if (line.span.offset < statements) continue;
            return {{}, fault_in(directives.back(), "it must come before the first statement")};
        }
        return mark(kernel, directives);
    }

    Marking by_file(FunctionId kernel) const {
        std::vector<Directive> directives;
        for (const Directive& directive : request_.directives) {
            if (directive.kernel_name == outline_.functions[kernel].name)
                directives.push_back(directive);
        }
        return mark(kernel, directives);
    }

private:
    Marking mark(FunctionId kernel, std::span<const Directive> directives) const {
        if (directives.empty()) return {};
        if (directives.size() > max_directives_a_kernel) {
            return {
                {},
                fault_in(directives[max_directives_a_kernel],
                         "a kernel may have at most " + std::to_string(max_directives_a_kernel))};
        }
        const Function& function = outline_.functions[kernel];
        std::string code;
        for (const Directive& directive : directives) {
            try {
                code += line_marker(directive.line, marker_file) +
                        marker_for(directive.text, *function.kernel, outline_) + '\n';
            } catch (const std::invalid_argument& complaint) {
                return {{}, fault_in(directive, complaint.what())};
            }
        }
        SourceEdits edits(source_);
        edits.add_prologue(marker_declarations);
        drop_unreached_bodies(outline_, {kernel}, edits);
        lines_.insert_first(*function.body, code, edits);
        std::string marked = edits.apply();
        const std::string error = first_error(marked, options_, request_.features);
        if (!error.empty()) return {{}, fault_from_error(directives, error)};
        return {std::move(marked), {}};
    }

    std::string_view source_;
    SourceLines lines_;
    const Outline& outline_;
    const BuildOptions& options_;
    const Request& request_;
};

}  // namespace

std::string screen_directives(std::string& source, const Outline& outline,
                              const BuildOptions& options, const Request& request) {
    if (!has_pragmas(source) && request.directives.empty()) return {};
    const Marker marker(source, outline, options, request);
    std::string warnings;
    const auto warn = [&](const std::string& which, const std::string& fault) {
        if (!fault.empty()) warnings += ignored_directive_warning + which + ": " + fault + '\n';
    };
    std::set<std::size_t> in_kernels, usable;
    for (const FunctionId kernel : outline.kernels) {
        const std::string which = " of '" + outline.functions[kernel].name + "'";
        const std::string fault = marker.by_pragmas(kernel).fault;
        warn(which, fault);
        warn(which, marker.by_file(kernel).fault);
        for (const HashLine& line : marker.pragmas_in(kernel)) {
            in_kernels.insert(line.span.offset);
            if (fault.empty()) usable.insert(line.span.offset);
        }
    }
    for (const HashLine& line : marker.lines().all()) {
        if (!is_directive(line) || usable.contains(line.span.offset)) continue;
        if (!in_kernels.contains(line.span.offset)) {
            warn(" outside kernels", fault_in(as_directive(line), "it must open a kernel's body"));
        }
        blank(source, line.span);
    }
    return warnings;
}

std::string source_with_markers(const Request& request, const BuildOptions& options) {
    if (!has_pragmas(request.source) && request.directives.empty()) return request.source;
    Outline outline;
    ClangSession(request.source, options, request.features)
        .parse([&](const ParsedProgram& program) { outline = read_outline(program); });
    const std::optional<FunctionId> kernel = find_kernel(outline, request.kernel_name);
    if (!kernel) return request.source;
    const Marker marker(request.source, outline, options, request);
    std::string marked = marker.by_file(*kernel).source;
    if (marked.empty()) marked = marker.by_pragmas(*kernel).source;
    return marked.empty() ? request.source : marked;
}

std::string with_directives_as_code(std::string source) {
    if (!has_pragmas(source)) return source;
    const SourceLines lines(source);
    for (const HashLine& line : lines.all()) {
        const std::size_t opening = line.text.find('('), closing = line.text.rfind(')');
        if (is_directive(line) && opening != source.npos && closing != source.npos) {
            blank(source, {line.span.offset, opening + 1});
            source[line.span.offset + closing] = ';';
        } else if (!has_lasting_effect(line.text)) {
            blank(source, line.span);  // Some pragmas allow no statement before or after them.
        }
    }
    return source;
}

}  // namespace yoke::compiler
