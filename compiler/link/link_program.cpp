#include "compiler/link/link_program.hpp"

#include <algorithm>

#include "compiler/frontend/build_program.hpp"
#include "compiler/frontend/directives.hpp"
#include "compiler/frontend/read_symbols.hpp"
#include "compiler/link/join_units.hpp"

namespace yoke::compiler {
namespace {

constexpr const char* single_precision_constant = "-cl-single-precision-constant";

/// The flags that OpenCL lets a link add to its units.
constexpr const char* link_flags[] = {
    "-cl-denorms-are-zero", "-cl-fast-relaxed-math",         "-cl-finite-math-only",
    "-cl-no-signed-zeros",  "-cl-unsafe-math-optimizations",
};

/// Flags that forbid something. The others permit something, or change what the text means.
constexpr const char* strict_flags[] = {"-cl-fp32-correctly-rounded-divide-sqrt",
                                        "-cl-opt-disable"};

/// In an order that makes one pass enough.
constexpr std::pair<const char*, const char*> implied_flags[] = {
    {"-cl-fast-relaxed-math", "-cl-finite-math-only"},
    {"-cl-fast-relaxed-math", "-cl-unsafe-math-optimizations"},
    {"-cl-unsafe-math-optimizations", "-cl-no-signed-zeros"},
    {"-cl-unsafe-math-optimizations", "-cl-mad-enable"},
};

void add_flag(BuildOptions& options, const std::string& flag) {
    if (!options.has_flag(flag)) options.code_flags.push_back(flag);
}

BuildOptions options_of(const Unit& unit, const LinkOptions& link) {
    BuildOptions options = parse_build_options(unit.options);
    for (const char* flag : link_flags) {
        if (unit.takes_link_options && link.common.has_flag(flag)) add_flag(options, flag);
    }
    for (const auto& [flag, implied] : implied_flags) {
        if (options.has_flag(flag)) add_flag(options, implied);
    }
    return options;
}

/// Options under which every unit behaves as its own allow.
BuildOptions common_options(const std::vector<BuildOptions>& units) {
    BuildOptions common{.hide_warnings = true};
    for (const BuildOptions& unit : units) {
        // Version 2.0 has all that is optional in 3.0.
        if (common.language_version != 200 && unit.language_version > 120) {
            common.language_version = unit.language_version;
        }
        for (const std::string& flag : unit.code_flags) {
            const auto has_it = [&](const BuildOptions& other) { return other.has_flag(flag); };
            if (std::ranges::count(strict_flags, flag) > 0 || std::ranges::all_of(units, has_it)) {
                add_flag(common, flag);
            }
        }
    }
    return common;
}

Translation make_library(std::vector<Unit> units, const std::vector<BuildOptions>& options,
                         const LinkOptions& link) {
    for (std::size_t index = 0; index < units.size(); ++index) {
        units[index].options = member_options(options[index]);
        units[index].takes_link_options &= link.enables_link_options;
    }
    return {{BuildOutcome::built}, std::move(units)};
}

Translation link_units(const Request& request, const LinkOptions& link) {
    std::vector<BuildOptions> options;
    options.reserve(request.units.size());
    for (const Unit& unit : request.units) options.push_back(options_of(unit, link));
    const BuildOptions common = common_options(options);
    if (request.units.size() == 1) {
        if (link.creates_library) return make_library(request.units, options, link);
        return {build_resolved(request.units[0].source, common, request)};
    }

    std::vector<UnitSymbols> symbols(request.units.size());
    std::vector<UnitText> texts;
    for (std::size_t index = 0; index < symbols.size(); ++index) {
        const std::string& source = request.units[index].source;
        const std::string code = with_directives_as_code(source);
        ClangSession session(code, options[index], request.features);
        session.parse([&](const ParsedProgram& unit) { symbols[index] = read_symbols(unit); });
        if (session.failed()) return {{.log = session.log()}};
        texts.push_back({source, options[index].has_flag(single_precision_constant) &&
                                     !common.has_flag(single_precision_constant)});
    }
    const Bindings bindings(symbols);
    if (!bindings.errors().empty()) return {{.log = bindings.errors()}};
    if (link.creates_library) return make_library(request.units, options, link);
    return {build_resolved(join_units(texts, symbols, bindings), common, request)};
}

}  // namespace

Reply link_program(const Request& request) {
    try {
        const Translation linked = link_units(request, parse_link_options(request.options));
        return {.answer = wire::encode(linked),
                .repeatable = linked.program.outcome == BuildOutcome::built};
    } catch (const InvalidOptions& error) {
        return {wire::encode(Translation{refusal_of(error)})};
    }
}

}  // namespace yoke::compiler
