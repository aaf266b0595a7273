#include "tests/algebra/serial.hpp"

#include <algorithm>
#include <numeric>
#include <random>

namespace yoke::algebra::serial {

Table::Table(Index rows, Index columns, const std::function<double(Index, Index)>& element)
    : rows(rows), columns(columns) {
    elements.reserve(rows * columns);
    for (Index i = 0; i < rows; ++i) {
        for (Index j = 0; j < columns; ++j) elements.push_back(element(i, j));
    }
}

Table random_table(Shape shape, unsigned seed, int low, int high) {
    std::mt19937 random(seed);
    return {shape.rows, shape.columns,
            [&](Index, Index) { return low + static_cast<int>(random() % (high - low + 1)); }};
}

Entries random_entries(Shape shape, unsigned seed, Index mean, Index longest) {
    std::mt19937 random(seed);
    Entries entries{shape};
    for (auto i = static_cast<std::int32_t>(shape.rows); i-- > 0;) {
        for (Index count = i == 0 ? longest : random() % (2 * mean + 1); count > 0; --count) {
            entries.rows.push_back(i);
            entries.columns.push_back(static_cast<std::int32_t>(random() % shape.columns));
            entries.values.push_back(static_cast<int>(random() % 7) - 3);
        }
    }
    return entries;
}

Table transposed(const Table& a) {
    return {a.columns, a.rows, [&](Index i, Index j) { return a(j, i); }};
}

Table zip(const Table& a, const Table& b, const Binary& function) {
    return {std::max(a.rows, b.rows), std::max(a.columns, b.columns),
            [&](Index i, Index j) { return function(a(i, j), b(i, j)); }};
}

Table reduce_rows(const Table& a, const Monoid& monoid) {
    return {a.rows, 1, [&](Index i, Index) {
                const auto row = a.elements.begin() + i * a.columns;
                return std::accumulate(row, row + a.columns, monoid.identity, monoid.merge);
            }};
}

Table arg_min_rows(const Table& a) {
    return {a.rows, 1, [&](Index i, Index) {
                const auto row = a.elements.begin() + i * a.columns;
                return std::min_element(row, row + a.columns) - row;
            }};
}

Table product(const Table& a, const Table& b, const Binary& combine, const Monoid& monoid) {
    return {a.rows, b.columns, [&](Index i, Index j) {
                double total = monoid.identity;
                for (Index k = 0; k < a.columns; ++k)
                    total = monoid.merge(total, combine(a(i, k), b(k, j)));
                return total;
            }};
}

Table product(const Entries& a, const Table& b, const Binary& combine, const Monoid& monoid) {
    Table c(a.shape.rows, b.columns, [&](Index, Index) { return monoid.identity; });
    for (std::size_t entry = 0; entry < a.values.size(); ++entry) {
        for (Index j = 0; j < b.columns; ++j) {
            double& total = c.elements[a.rows[entry] * b.columns + j];
            total = monoid.merge(total, combine(a.values[entry], b(a.columns[entry], j)));
        }
    }
    return c;
}

Table scan_rows(const Table& a, const Monoid& monoid, bool is_exclusive) {
    double total = 0;
    return {a.rows, a.columns, [&](Index i, Index j) {
                const double before = j == 0 ? monoid.identity : total;
                total = monoid.merge(before, a(i, j));
                return is_exclusive ? before : total;
            }};
}

Table sort_rows_by_key(const Table& keys, const Table& values) {
    std::vector<Index> order(keys.columns);
    return {values.rows, values.columns, [&](Index i, Index j) {
                if (j == 0) {
                    std::iota(order.begin(), order.end(), 0);
                    std::ranges::stable_sort(order, {}, [&](Index k) { return keys(i, k); });
                }
                return values(i, order[j]);
            }};
}

Table reduce_by_key(const Table& keys, Index key_count, const Table& values, const Monoid& monoid) {
    Entries selection{{key_count, keys.rows}};
    for (std::int32_t k = 0; k < keys.rows; ++k) {
        if (keys(k, 0) < 0 || keys(k, 0) >= key_count) continue;
        selection.rows.push_back(static_cast<std::int32_t>(keys(k, 0)));
        selection.columns.push_back(k);
        selection.values.push_back(1);
    }
    return product(selection, values, std::multiplies<>(), monoid);
}

std::string difference(const Table& wanted, Shape shape, const std::vector<double>& found) {
    if (shape != Shape{wanted.rows, wanted.columns}) return "the shapes differ";
    const auto [one, other] = std::ranges::mismatch(wanted.elements, found);
    if (one == wanted.elements.end()) return "";
    return "element " + std::to_string(other - found.begin()) + " is " + std::to_string(*other) +
           ", not " + std::to_string(*one);
}

}  // namespace yoke::algebra::serial
