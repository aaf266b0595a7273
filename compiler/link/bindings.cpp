#include "compiler/link/bindings.hpp"

#include <map>

namespace yoke::compiler {

Bindings::Bindings(std::span<const UnitSymbols> units) : units_(units), parents_(units.size()) {
    std::vector<SymbolRef> linked;
    for (std::size_t unit = 0; unit < units.size(); ++unit) {
        for (SymbolId id = 0; id < units[unit].symbols.size(); ++id) {
            parents_[unit].push_back({unit, id});
            if (at({unit, id}).linkage != Linkage::none) linked.push_back({unit, id});
        }
    }
    const auto key = [&](SymbolRef symbol) { return at(symbol).name + ' ' + at(symbol).shape; };

    std::map<std::string, SymbolRef> definitions;
    for (const SymbolRef symbol : linked) {
        if (!at(symbol).is_defined) continue;
        const auto [entry, is_new] = definitions.try_emplace(key(symbol), symbol);
        if (is_new || at(symbol).linkage == Linkage::fallback) continue;
        if (at(entry->second).linkage == Linkage::fallback) {
            entry->second = symbol;
        } else {
            errors_ += "error: '" + at(symbol).name + "' is defined in " + place(entry->second) +
                       " and again in " + place(symbol) + '\n';
        }
    }
    for (const SymbolRef symbol : linked) {
        if (at(symbol).is_defined || !at(symbol).is_used) continue;
        const auto found = definitions.find(key(symbol));
        if (found != definitions.end()) bind(symbol, found->second);
    }
}

SymbolRef Bindings::leader(SymbolRef symbol) const {
    while (parents_[symbol.unit][symbol.id] != symbol) symbol = parents_[symbol.unit][symbol.id];
    return symbol;
}

std::string Bindings::place(SymbolRef symbol) const {
    return "unit " + std::to_string(symbol.unit + 1) + " (" + at(symbol).position + ')';
}

/// C's rule for types in different units, but for the layout, which must agree too.
bool Bindings::are_alike(SymbolRef first, SymbolRef second) const {
    return at(first).name == at(second).name &&
           (!at(first).is_defined || !at(second).is_defined || at(first).shape == at(second).shape);
}

void Bindings::bind(SymbolRef use, SymbolRef definition) {
    const auto rank = [&](SymbolRef symbol) { return std::pair(!at(symbol).is_defined, symbol); };
    for (std::vector pending{std::pair(use, definition)}; !pending.empty();) {
        SymbolRef first = leader(pending.back().first);
        SymbolRef second = leader(pending.back().second);
        pending.pop_back();
        if (first == second) continue;
        if (rank(second) < rank(first)) std::swap(first, second);
        if (!are_alike(first, second)) {
            errors_ += "error: conflicting types for '" + at(use).name +
                       "': it has one type from " + place(first) + " and another from " +
                       place(second) + '\n';
            return;
        }
        parents_[second.unit][second.id] = first;
        // Other differences, such as an `int` for a struct, show when the joined text is checked.
        if (at(first).parts.size() != at(second).parts.size()) continue;
        for (std::size_t index = 0; index < at(first).parts.size(); ++index) {
            pending.emplace_back(SymbolRef{first.unit, at(first).parts[index]},
                                 SymbolRef{second.unit, at(second).parts[index]});
        }
    }
}

}  // namespace yoke::compiler
