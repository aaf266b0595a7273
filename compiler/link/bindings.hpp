#pragma once

#include <compare>
#include <span>
#include <string>
#include <vector>

#include "compiler/link/symbols.hpp"

namespace yoke::compiler {

struct SymbolRef {
    std::size_t unit = 0;
    SymbolId id = 0;

    auto operator<=>(const SymbolRef&) const = default;
};

/// Which symbols of different units are one thing.
///
/// A function or variable that a unit uses and does not define is bound to its definition in
/// another. The tags in their two types are then bound in pairs, and so on through their members.
/// All else stays apart, whatever its name. A use with no definition is left as it is.
class Bindings {
public:
    /// `units` must outlive this object.
    explicit Bindings(std::span<const UnitSymbols> units);

    /// The symbol that stands for all those bound to `symbol`: the earliest that is a definition.
    SymbolRef leader(SymbolRef symbol) const;

    /// Diagnostics for whatever is defined twice, or shared with two meanings.
    const std::string& errors() const { return errors_; }

private:
    const Symbol& at(SymbolRef symbol) const { return units_[symbol.unit].symbols[symbol.id]; }
    std::string place(SymbolRef symbol) const;
    void bind(SymbolRef use, SymbolRef definition);
    bool are_alike(SymbolRef first, SymbolRef second) const;

    std::span<const UnitSymbols> units_;
    std::vector<std::vector<SymbolRef>> parents_;
    std::string errors_;
};

}  // namespace yoke::compiler
