#include "compiler/link/join_units.hpp"

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include "compiler/rewrite/source_edits.hpp"

namespace yoke::compiler {
namespace {

/// A made name is this, a number, an underscore and the user's name. C reserves such names.
constexpr std::string_view made_prefix = "__yoke";

std::string made_name(std::size_t number, const std::string& name) {
    return std::string(made_prefix) + std::to_string(number) + '_' + name;
}

/// Pragmas whose effect would run on into the next unit, and what ends it.
constexpr std::pair<std::string_view, std::string_view> lasting_pragmas[] = {
    {"#pragma OPENCL FP_CONTRACT", "#pragma OPENCL FP_CONTRACT DEFAULT\n"},
    {"#pragma STDC FP_CONTRACT", "#pragma STDC FP_CONTRACT DEFAULT\n"},
    {"#pragma pack", "#pragma pack()\n"},
};

class Joiner {
public:
    Joiner(std::span<const UnitSymbols> units, const Bindings& bindings)
        : units_(units), bindings_(bindings) {
        choose_names();
    }

    std::string rewrite(std::size_t unit, const UnitText& text) const {
        SourceEdits edits(text.source);
        rename_reclaimed(units_[unit], edits);
        if (text.narrows_constants) narrow_constants(units_[unit], text.source, edits);
        for (SymbolId id = 0; id < units_[unit].symbols.size(); ++id) rename({unit, id}, edits);
        for (SymbolId id = 0; id < units_[unit].symbols.size(); ++id) {
            drop_repeated_definition({unit, id}, edits);
        }
        std::string result = edits.apply();
        for (const auto& [pragma, ending] : lasting_pragmas) {
            if (text.source.find(pragma) != text.source.npos) result += ending;
        }
        return result;
    }

private:
    const Symbol& at(SymbolRef symbol) const { return units_[symbol.unit].symbols[symbol.id]; }

    /// The first to want a name keeps it: kernels, then other definitions.
    void choose_names() {
        std::vector<SymbolRef> leaders;
        std::set<SymbolRef> shared;
        for (std::size_t unit = 0; unit < units_.size(); ++unit) {
            for (SymbolRef symbol{unit}; symbol.id < units_[unit].symbols.size(); ++symbol.id) {
                if (at(symbol).is_kernel) kernel_names_.insert(at(symbol).name);
                const SymbolRef leader = bindings_.leader(symbol);
                if (leader == symbol) leaders.push_back(symbol);
                if (leader != symbol) shared.insert(leader);
            }
        }
        std::ranges::stable_sort(leaders, {}, [&](SymbolRef symbol) {
            return std::pair(!at(symbol).is_kernel, !at(symbol).is_defined);
        });
        for (const SymbolRef leader : leaders) {
            if (needs_new_name(at(leader), shared.contains(leader))) {
                new_names_.emplace(leader, made_name(new_names_.size() + 1, at(leader).name));
            }
        }
    }

    bool needs_new_name(const Symbol& symbol, bool is_shared) {
        if (symbol.name.empty()) return is_shared;
        const bool repeats_builtin =
            symbol.has_builtin_name && !symbol.is_defined && !symbol.shape.empty();
        if (repeats_builtin) return false;
        const bool is_free = taken_.emplace(symbol.is_tag, symbol.name).second;
        // Under a built-in's name it would capture other units' calls to that built-in.
        return !symbol.is_kernel && (!is_free || symbol.has_builtin_name);
    }

    void rename(SymbolRef symbol, SourceEdits& edits) const {
        const auto found = new_names_.find(bindings_.leader(symbol));
        if (found == new_names_.end()) return;
        for (const TokenSpan& token : at(symbol).tokens) {
            edits.replace(token, token.length == 0 ? ' ' + found->second : found->second);
        }
    }

    void drop_repeated_definition(SymbolRef symbol, SourceEdits& edits) const {
        const SymbolRef leader = bindings_.leader(symbol);
        const std::optional<TokenSpan>& definition = at(symbol).definition;
        if (leader == symbol || !definition) return;
        const auto found = new_names_.find(leader);
        const std::string& name = found != new_names_.end() ? found->second : at(leader).name;
        edits.replace_lines(*definition, ' ' + name + ' ');
    }

    /// Later units may want the macro. All units agree on the new name, so shared types still
    /// match.
    void rename_reclaimed(const UnitSymbols& unit, SourceEdits& edits) const {
        for (const ReclaimedName& reclaimed : unit.reclaimed_names) {
            if (kernel_names_.contains(reclaimed.name)) continue;
            edits.replace(reclaimed.directive, "");
            for (const TokenSpan& token : reclaimed.tokens) {
                edits.replace(token, made_name(0, reclaimed.name));
            }
        }
    }

    static void narrow_constants(const UnitSymbols& unit, std::string_view source,
                                 SourceEdits& edits) {
        for (const TokenSpan& token : unit.double_constants) {
            const std::string text(source.substr(token.offset, token.length));
            const bool is_macro = std::isalpha(static_cast<unsigned char>(text[0])) != 0;
            edits.replace(token, is_macro ? "((float)" + text + ')' : text + 'f');
        }
    }

    std::span<const UnitSymbols> units_;
    const Bindings& bindings_;
    std::set<std::string> kernel_names_;
    std::set<std::pair<bool, std::string>> taken_;  ///< Tags have a name space of their own.
    std::map<SymbolRef, std::string> new_names_;    ///< By leader.
};

}  // namespace

std::string join_units(std::span<const UnitText> texts, std::span<const UnitSymbols> units,
                       const Bindings& bindings) {
    const Joiner joiner(units, bindings);
    std::string joined;
    for (std::size_t unit = 0; unit < units.size(); ++unit) {
        joined += joiner.rewrite(unit, texts[unit]);
    }
    return joined;
}

std::string with_original_names(std::string text) {
    for (std::size_t start = text.find(made_prefix); start != text.npos;
         start = text.find(made_prefix, start)) {
        const std::size_t digits = start + made_prefix.size();
        const std::size_t end = text.find_first_not_of("0123456789", digits);
        if (end != text.npos && end > digits && text[end] == '_') {
            text.erase(start, end + 1 - start);
        } else {
            start = digits;
        }
    }
    return text;
}

}  // namespace yoke::compiler
