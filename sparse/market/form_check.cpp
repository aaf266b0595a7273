#include "sparse/market/form_check.hpp"

#include <algorithm>
#include <cmath>

#include "sparse/market/fault.hpp"

namespace yoke::sparse::market {
namespace {

std::string shape_of(const Triplets& matrix) {
    return std::to_string(matrix.rows) + " by " + std::to_string(matrix.columns);
}

std::string entry_name(const Triplets& matrix, std::size_t entry) {
    return "entry " + position(matrix.row[entry], matrix.column[entry]);
}

void require_valid(const Triplets& matrix) {
    if (std::min(matrix.rows, matrix.columns) < 0 ||
        std::max(matrix.rows, matrix.columns) > most_rows)
        throw Fault("a matrix cannot be " + shape_of(matrix));
    const std::size_t count = matrix.row.size();
    if (matrix.column.size() != count || matrix.values.size() != count * (1 + matrix.is_complex))
        throw Fault("the triplets' rows, columns and values differ in number");
    for (std::size_t entry = 0; entry < count; ++entry)
        if (matrix.row[entry] < 0 || matrix.row[entry] >= matrix.rows || matrix.column[entry] < 0 ||
            matrix.column[entry] >= matrix.columns)
            throw Fault(entry_name(matrix, entry) + ", counting from 1, is outside a matrix of " +
                        shape_of(matrix));
}

bool is_integer(double value) {
    return std::isfinite(value) && value == std::trunc(value);
}

void require_field(const Triplets& matrix, const MarketForm& form) {
    if (form.field == Field::natural) return;
    const bool is_pattern = form.field == Field::pattern;
    if (matrix.is_complex) throw Fault("a complex matrix is neither integer nor a pattern");
    if (is_pattern && form.layout == Layout::array) throw Fault("an array cannot be a pattern");
    if (is_pattern && form.symmetry == Symmetry::skew_symmetric)
        throw Fault("a pattern has no signs, so it cannot be skew-symmetric");
    for (std::size_t entry = 0; entry < matrix.values.size(); ++entry) {
        if (is_pattern && matrix.values[entry] != 1)
            throw Fault("the matrix is not a pattern: " + entry_name(matrix, entry) + " is not 1");
        if (!is_integer(matrix.values[entry]))
            throw Fault(entry_name(matrix, entry) + " is not an integer");
    }
}

bool same(double left, double right) {
    return left == right || (std::isnan(left) && std::isnan(right));
}

void require_symmetry(const Triplets& matrix, Symmetry symmetry) {
    if (symmetry == Symmetry::general) return;
    const std::string refusal = "the matrix is not " + name_of(symmetry) + ": ";
    if (matrix.rows != matrix.columns) throw Fault(refusal + "it is " + shape_of(matrix));

    const std::vector<Cell> cells = summed_cells(matrix);
    for (const auto& [key, value] : cells) {
        const auto row = static_cast<std::int32_t>(key);
        const auto column = static_cast<std::int32_t>(key >> 32);
        if (row == column) {
            if (symmetry == Symmetry::skew_symmetric && value != 0.0)
                throw Fault(refusal + "entry " + position(row, row) + " is not zero");
            if (symmetry == Symmetry::hermitian && value.imag() != 0)
                throw Fault(refusal + "entry " + position(row, row) + " is not real");
            continue;
        }
        const auto across = std::ranges::lower_bound(cells, key_of(column, row), {}, &Cell::key);
        const bool is_stored = across != cells.end() && across->key == key_of(column, row);
        const Value expected = mirrored(is_stored ? across->value : Value{}, symmetry);
        if (!same(value.real(), expected.real()) || !same(value.imag(), expected.imag()))
            throw Fault(refusal + "entries " + position(row, column) + " and " +
                        position(column, row) + " do not match");
    }
}

}  // namespace

std::vector<Cell> summed_cells(const Triplets& matrix) {
    std::vector<Cell> cells(matrix.row.size());
    for (std::size_t entry = 0; entry < cells.size(); ++entry)
        cells[entry] = {key_of(matrix.row[entry], matrix.column[entry]), value_of(matrix, entry)};
    std::ranges::stable_sort(cells, {}, &Cell::key);
    std::size_t count = 0;
    for (const Cell& cell : cells) {
        if (count > 0 && cells[count - 1].key == cell.key)
            cells[count - 1].value += cell.value;
        else
            cells[count++] = cell;
    }
    cells.resize(count);
    return cells;
}

void require_form(const Triplets& matrix, const MarketForm& form) {
    require_valid(matrix);
    require_field(matrix, form);
    require_symmetry(matrix, form.symmetry);
}

}  // namespace yoke::sparse::market
