// A plain evaluator to compare with. It shares no code with the library.

#pragma once

#include <functional>
#include <vector>
#include <yoke/algebra/session.hpp>

namespace yoke::algebra::serial {

using Binary = std::function<double(double, double)>;

struct Table {
    Table(Index rows, Index columns, const std::function<double(Index, Index)>& element);

    /// A dimension of 1 is repeated.
    double operator()(Index i, Index j) const {
        return elements[(rows == 1 ? 0 : i) * columns + (columns == 1 ? 0 : j)];
    }

    template <class T>
    std::vector<T> as() const {
        return {elements.begin(), elements.end()};
    }

    Index rows;
    Index columns;
    std::vector<double> elements;
};

struct Monoid {
    double identity;
    Binary merge;
};

/// Entries, which may share a place.
struct Entries {
    Shape shape;
    std::vector<std::int32_t> rows;
    std::vector<std::int32_t> columns;
    std::vector<double> values;
};

/// Whole numbers from `low` to `high`.
Table random_table(Shape shape, unsigned seed, int low = -9, int high = 9);
/// The first row has `longest` entries, and the others from none to twice `mean`.
Entries random_entries(Shape shape, unsigned seed, Index mean, Index longest);

Table transposed(const Table& a);
Table zip(const Table& a, const Table& b, const Binary& function);
Table reduce_rows(const Table& a, const Monoid& monoid);
Table arg_min_rows(const Table& a);
Table product(const Table& a, const Table& b, const Binary& combine, const Monoid& monoid);
Table product(const Entries& a, const Table& b, const Binary& combine, const Monoid& monoid);
Table scan_rows(const Table& a, const Monoid& monoid, bool is_exclusive);
Table sort_rows_by_key(const Table& keys, const Table& values);
Table reduce_by_key(const Table& keys, Index key_count, const Table& values, const Monoid& monoid);

/// Empty, or where they first differ.
std::string difference(const Table& wanted, Shape shape, const std::vector<double>& found);

inline const Monoid plus{0, std::plus<>()};

}  // namespace yoke::algebra::serial
