#include "compiler/rewrite/window_rewriter.hpp"

#include <algorithm>
#include <bit>
#include <set>
#include <utility>

#include "compiler/rewrite/parameters.hpp"
#include "compiler/rewrite/source_lines.hpp"
#include "compiler/rewrite/unreached.hpp"

namespace yoke::compiler {
namespace {

constexpr std::string_view place_functions =
#include "window_places.cl.inc"
    ;

constexpr std::uint64_t linear_description_bytes = 8;
constexpr std::uint64_t pitched_description_bytes = 64;

/// Each pitched argument has 2^48 made-up addresses, and its buffer starts in their middle.
constexpr std::uint64_t first_made_up_address = 0x5A00'8000'0000'0000;
constexpr std::uint64_t made_up_spacing = std::uint64_t{1} << 48;

void add_item(std::string& list, const std::string& item) {
    list += (list.empty() ? "" : ", ") + item;
}

class WindowRewriter {
public:
    WindowRewriter(std::string_view source, const Outline& outline, FunctionId kernel,
                   std::span<const std::uint32_t> pitched, std::span<const PitchedAccess> accesses)
        : source_(source),
          outline_(outline),
          kernel_(outline.functions[kernel]),
          pitched_(pitched),
          accesses_(accesses),
          edits_(source),
          takes_windows_(outline.functions.size()) {
        std::vector<std::string> notes(outline.functions.size());
        for (const PitchedAccess& access : accesses) notes[access.function] = "an access";
        notes = spread_to_callers(outline, std::move(notes));
        const std::vector<bool> is_reached = functions_reached(outline, {kernel});
        for (FunctionId id = 0; id < notes.size(); ++id) {
            takes_windows_[id] = id != kernel && is_reached[id] && !notes[id].empty();
        }
        drop_unreached_bodies(outline, {kernel}, edits_);
    }

    WindowedKernel run() {
        if (std::string reason = obstacle(); !reason.empty()) return {.refusal = std::move(reason)};
        edits_.add_prologue(edits_.with_fresh_names(place_functions));
        open_windows();
        hand_down_windows();
        for (const PitchedAccess& access : accesses_) translate(access);
        return {.source = edits_.apply(), .alignment_bytes = alignments()};
    }

private:
    std::string obstacle() const {
        const auto buffers = std::ranges::count_if(kernel_.kernel->arguments, is_buffer);
        std::string reason =
            parameter_obstacle(kernel_, (buffers - pitched_.size()) * linear_description_bytes +
                                            pitched_.size() * pitched_description_bytes);
        for (FunctionId id = 0; id < takes_windows_.size() && reason.empty(); ++id) {
            if (takes_windows_[id]) reason = parameter_obstacle(outline_.functions[id], 0);
        }
        return reason;
    }

    std::string name(std::string_view stem, std::size_t number) const {
        return edits_.fresh_name(std::string(stem) + std::to_string(number));
    }

    /// The parameter gets a new name, and its own goes to a variable, since it may be `const`.
    void open_windows() {
        std::string parameters;
        std::string code;
        for (std::size_t index = 0; index < kernel_.parameter_names.size(); ++index) {
            const ArgumentInfo& argument = kernel_.kernel->arguments[index];
            if (!is_buffer(argument)) continue;
            const bool is_pitched = std::ranges::count(pitched_, index) > 0;
            add_item(parameters, (is_pitched ? "ulong8 " : "long ") + name("window", index));
            if (argument.name.empty()) continue;
            edits_.replace(kernel_.parameter_names[index], name("base", index));
            if (is_pitched) code += make_up_address(index);
            code += "__typeof__(" + name("base", index) + ") " + argument.name + " = " +
                    (is_pitched ? made_up_pointer(index) : moved_pointer(index)) + "; ";
        }
        if (parameters.empty()) return;
        append_parameters(kernel_, parameters, edits_);
        SourceLines(source_).insert_first(*kernel_.body, code, edits_);
    }

    std::string moved_pointer(std::size_t index) const {
        const bool is_global =
            kernel_.kernel->arguments[index].kind == ArgumentKind::global_pointer;
        return edits_.fresh_name(is_global ? "move_global(" : "move_constant(") +
               name("base", index) + ", " + name("window", index) + ')';
    }

    std::string made_up_pointer(std::size_t index) const {
        return "(__global void*)(" + name("address", index) + " + " + name("window", index) +
               ".s6)";
    }

    /// Arguments that were equal stay so. Other parts of one buffer get addresses of their own,
    /// since a compiler may have been told that they do not alias.
    std::string make_up_address(std::size_t index) const {
        std::string code = "ulong " + name("address", index) + " = ";
        std::uint64_t own = first_made_up_address;
        for (const std::uint32_t earlier : pitched_) {
            if (earlier == index) break;
            code += base_bytes(index) + " == " + base_bytes(earlier) + " && " +
                    name("window", index) + ".s6 == " + name("window", earlier) + ".s6 ? " +
                    name("address", earlier) + " : ";
            own += made_up_spacing;
        }
        return code + std::to_string(own) + "UL; " + name("window", index) +
               ".s0 += " + name("address", index) + "; ";
    }

    std::string base_bytes(std::size_t index) const {
        return '(' + edits_.fresh_name("bytes_t") + ')' + name("base", index);
    }

    std::string window_arguments(std::size_t index) const {
        return base_bytes(index) + ", " + name("window", index);
    }

    void hand_down_windows() {
        std::string parameters;
        std::string arguments;
        for (const std::uint32_t index : pitched_) {
            add_item(parameters, edits_.fresh_name("bytes_t ") + name("base", index));
            add_item(parameters, "ulong8 " + name("window", index));
            add_item(arguments, window_arguments(index));
        }
        for (FunctionId id = 0; id < takes_windows_.size(); ++id) {
            if (takes_windows_[id]) append_parameters(outline_.functions[id], parameters, edits_);
        }
        for (const Call& call : outline_.calls) {
            if (!call.to || !takes_windows_[*call.to]) continue;
            append_arguments(call, outline_.functions[*call.to].has_parameters, arguments, edits_);
        }
    }

    /// The name of a macro that places an address of these origins.
    std::string placing_macro(Origins origins) {
        std::string macro = name("at", origins);
        if (!defined_macros_.insert(origins).second) return macro;
        const std::string function =
            edits_.fresh_name(std::has_single_bit(origins) ? "place(" : "place_if_inside(");
        std::string place = "address";
        for (std::size_t bit = 0; bit < pitched_.size(); ++bit) {
            if ((origins >> bit & 1) == 0) continue;
            place.insert(0, function);
            place += ", " + window_arguments(pitched_[bit]) + ')';
        }
        edits_.add_prologue("#define " + macro + "(address) " + place + '\n');
        return macro;
    }

    /// Every piece of the program's text gets parentheses, since it may hold a comma.
    void translate(const PitchedAccess& access) {
        using enum PitchedAccess::Kind;
        const std::string at = placing_macro(access.origins);
        if (access.kind == object || access.kind == pointer) {
            const std::string macro =
                edits_.fresh_name(access.kind == object ? "object" : "pointer");
            return edits_.surround(access.code, ' ' + macro + '(' + at + ", (", "))");
        }
        edits_.replace(access.code, edits_.fresh_name(access.kind == vload ? "vload" : "vstore"));
        std::string before = std::string(source_.substr(access.code.offset, access.code.length)) +
                             ", " + at + ", " + std::to_string(access.step_bytes) + ", (";
        for (const TokenSpan& argument : access.arguments) {
            edits_.surround(argument, std::exchange(before, "("), ")");
        }
    }

    std::vector<std::uint64_t> alignments() const {
        std::vector<std::uint64_t> largest(pitched_.size(), 1);
        for (const PitchedAccess& access : accesses_) {
            for (std::size_t bit = 0; bit < largest.size(); ++bit) {
                if ((access.origins >> bit & 1) == 0) continue;
                largest[bit] =
                    std::clamp(access.alignment_bytes, largest[bit], max_access_alignment);
            }
        }
        return largest;
    }

    std::string_view source_;
    const Outline& outline_;
    const Function& kernel_;
    std::span<const std::uint32_t> pitched_;
    std::span<const PitchedAccess> accesses_;
    SourceEdits edits_;
    std::vector<bool> takes_windows_;  ///< For each function. False for the kernel itself.
    std::set<Origins> defined_macros_;
};

}  // namespace

WindowedKernel rewrite_for_windows(std::string_view source, const Outline& outline,
                                   FunctionId kernel, std::span<const std::uint32_t> pitched,
                                   std::span<const PitchedAccess> accesses) {
    return WindowRewriter(source, outline, kernel, pitched, accesses).run();
}

}  // namespace yoke::compiler
