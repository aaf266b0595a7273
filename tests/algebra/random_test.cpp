// Seeded random expressions. Their numbers stay small and whole, so every order of work gives the
// same bits. FIRST_SEED and SEEDS choose others.

#include <algorithm>
#include <cmath>
#include <map>
#include <random>

#include "tests/algebra/checks.hpp"

namespace yoke::algebra {
namespace {

using serial::Table;

template <class T>
class Generator {
public:
    struct Both {
        Matrix<T> lazy;
        Table table;
    };

    explicit Generator(unsigned seed) : random_(seed) {
        extents_ = {1, 2 + below(20), 30 + below(120), 200 + below(chance(3) ? 3000 : 500)};
    }

    Shape any_shape() {
        const Index rows = extent_beside(1);
        return {rows, extent_beside(rows)};
    }

    Both make(Shape shape, int depth) {
        const auto [first, last] = made_.equal_range({shape.rows, shape.columns});
        if (first != last && chance(3))
            return std::next(first, below(std::distance(first, last)))->second;
        Both both = depth == 0 ? leaf(shape) : operation(shape, depth - 1);
        made_.emplace(std::pair(shape.rows, shape.columns), both);
        return both;
    }

    /// One that the others may have been made of.
    const Both& any_made() { return std::next(made_.begin(), below(made_.size()))->second; }

private:
    int below(Index count) { return static_cast<int>(random_() % count); }
    bool chance(int one_in) { return below(one_in) == 0; }

    Index extent_beside(Index other) {
        const Index extent = extents_[below(4)];
        return extent * other <= 150'000 ? extent : extents_[below(2)];
    }

    /// Its numbers are small enough to multiply and sum.
    Both small(Shape shape, int depth) {
        Both a = make(shape, below(2) == 0 ? depth : below(depth + 1));
        if (std::ranges::all_of(a.table.elements, [](double x) { return std::fabs(x) < 10; }))
            return a;
        return {min(max(a.lazy, -99), 99) % 10, serial::zip(a.table, a.table, [](double x, double) {
                    return std::fmod(std::clamp(x, -99.0, 99.0), 10);
                })};
    }

    Both broadcast(Shape shape, int depth) {
        return small({chance(4) ? 1 : shape.rows, chance(4) ? 1 : shape.columns}, depth);
    }

    static Both flipped(const Both& a) {
        return {a.lazy.transposed(), serial::transposed(a.table)};
    }

    Both leaf(Shape shape) {
        if (!chance(4)) {
            const Table table = serial::random_table(shape, random_());
            return {upload<T>(table), table};
        }
        const int step = below(50);
        return {
            generate(shape.rows, shape.columns,
                     [&](auto i, auto j) { return cast<T>((i * step + j) % 13 - 6); }),
            {shape.rows, shape.columns, [&](Index i, Index j) { return (i * step + j) % 13 - 6; }}};
    }

    /// Calls `use` with a monoid in both forms.
    Both with_monoid(const auto& use) {
        if (chance(2)) return use(plus, serial::plus);
        if (chance(2))
            return use(minimum, serial::Monoid{infinity<T>,
                                               [](double x, double y) { return std::min(x, y); }});
        return use(Monoid{-1000, [](auto x, auto y) { return select(x < y, y, x); }},
                   serial::Monoid{-1000, [](double x, double y) { return std::max(x, y); }});
    }

    Both operation(Shape shape, int depth) {
        const bool is_line = shape.rows == 1 || shape.columns == 1;
        switch (below(is_line ? 16 : 12)) {
            case 0: return flipped(make({shape.columns, shape.rows}, depth));
            case 1: return slice(shape, depth);
            case 2: return look_up(shape, depth);
            case 3:
            case 4: return dense_product(shape, depth);
            case 5: return sparse_product(shape, depth);
            case 6: return chance(2) ? running(shape, depth) : sorted(shape, depth);
            case 7: return by_key(shape, depth);
            case 12:
            case 13:
            case 14: return reduction(shape, depth);
            case 15: return least(shape, depth);
            default: return elementwise(shape, depth);
        }
    }

    Both elementwise(Shape shape, int depth) {
        const Both a = small(shape, depth);
        const Both b = broadcast(shape, depth);
        const int k = below(7) - 3;
        switch (below(4)) {
            case 0: return {a.lazy * b.lazy, serial::zip(a.table, b.table, std::multiplies<>())};
            case 1: return {b.lazy - a.lazy, serial::zip(b.table, a.table, std::minus<>())};
            case 2:
                return {where(a.lazy > b.lazy, a.lazy + k, -b.lazy),
                        serial::zip(a.table, b.table,
                                    [&](double x, double y) { return x > y ? x + k : -y; })};
            default:
                return {zip(a.lazy, b.lazy, [&](auto x, auto y) { return max(abs(x) * k, y); }),
                        serial::zip(a.table, b.table, [&](double x, double y) {
                            return std::max(std::fabs(x) * k, y);
                        })};
        }
    }

    Both slice(Shape shape, int depth) {
        const Index step = shape.size() < 20'000 ? 1 + below(2) : 1;
        const Index first = below(3);
        const Both a = make({first + shape.rows * step, shape.columns}, depth);
        const bool is_reversed = chance(2);
        const Index last = shape.columns - 1;
        return {a.lazy.slice({first, a.table.rows, step},
                             is_reversed ? Range{last, -1, -1} : Range{0, last + 1}),
                {shape.rows, shape.columns, [&](Index i, Index j) {
                     return a.table(first + i * step, is_reversed ? last - j : j);
                 }}};
    }

    Both look_up(Shape shape, int depth) {
        const Both a = small(shape, depth);
        const auto neighbours = [&](auto i, auto j) {
            return a.lazy.at(i + cast<int>(a.lazy.at(i, j)), j) + a.lazy.at(i, j - 1);
        };
        return {generate(shape.rows, shape.columns, neighbours),
                {shape.rows, shape.columns, [&](Index i, Index j) {
                     const Index row = std::clamp<Index>(i + a.table(i, j), 0, shape.rows - 1);
                     return a.table(row, j) + a.table(i, std::max<Index>(j - 1, 0));
                 }}};
    }

    Index inner_extent(Shape shape) {
        const Index extent = extent_beside(std::max(shape.rows, shape.columns));
        return extent * shape.size() <= 3'000'000 ? extent : extents_[1];
    }

    Both dense_product(Shape shape, int depth) {
        const Index inner = inner_extent(shape);
        const Both a = small({shape.rows, inner}, depth);
        const Both b = small({inner, shape.columns}, depth);
        if (chance(2))
            return {product(a.lazy, b.lazy),
                    serial::product(a.table, b.table, std::multiplies<>(), serial::plus)};
        return with_monoid([&](const auto& monoid, const serial::Monoid& plain) -> Both {
            return {product(
                        a.lazy, b.lazy, [](auto x, auto y) { return x - y; }, monoid),
                    serial::product(a.table, b.table, std::minus<>(), plain)};
        });
    }

    Both sparse_product(Shape shape, int depth) {
        const Index inner = inner_extent(shape);
        const serial::Entries a =
            serial::random_entries({shape.rows, inner}, random_(), chance(2) ? 2 : 12, below(200));
        const serial::Entries stored{{inner, shape.rows}, a.columns, a.rows, a.values};
        const SparseMatrix<T> sparse = chance(2) ? upload<T>(a) : upload<T>(stored).transposed();
        const Both b = small({inner, shape.columns}, depth);
        const Both keep = broadcast(shape, depth);
        return with_monoid([&](const auto& monoid, const serial::Monoid& plain) -> Both {
            const Semiring differences{[](auto x, auto y) { return x - y; }, monoid};
            const Table all = serial::product(a, b.table, std::minus<>(), plain);
            if (chance(2)) return {product(sparse, b.lazy, differences), all};
            return {product(sparse, b.lazy, differences, keep.lazy > 0),
                    serial::zip(all, keep.table,
                                [&](double x, double y) { return y > 0 ? x : plain.identity; })};
        });
    }

    Both running(Shape shape, int depth) {
        const Both a = small(shape, depth);
        const bool is_exclusive = chance(2);
        const Scan kind = is_exclusive ? Scan::exclusive : Scan::inclusive;
        return with_monoid([&](const auto& monoid, const serial::Monoid& plain) -> Both {
            if (chance(2))
                return {scan_rows(a.lazy, monoid, kind),
                        serial::scan_rows(a.table, plain, is_exclusive)};
            return {scan_columns(a.lazy, monoid, kind),
                    transposed(serial::scan_rows(transposed(a.table), plain, is_exclusive))};
        });
    }

    Both sorted(Shape shape, int depth) {
        const Both keys = make(shape, depth);
        const Both values = make(shape, depth);
        return {sort_rows_by_key(keys.lazy, values.lazy),
                serial::sort_rows_by_key(keys.table, values.table)};
    }

    Both by_key(Shape shape, int depth) {
        const Index count = extent_beside(shape.columns);
        const Both keys = make({count, 1}, depth);
        const Both values = small({count, shape.columns}, depth);
        return with_monoid([&](const auto& monoid, const serial::Monoid& plain) -> Both {
            return {reduce_by_key(cast<int>(keys.lazy), shape.rows, values.lazy, monoid),
                    serial::reduce_by_key(keys.table, shape.rows, values.table, plain)};
        });
    }

    Both reduction(Shape shape, int depth) {
        const Index length = extent_beside(shape.size());
        const Shape whole = shape.size() == 1 ? any_shape()
                            : shape.rows == 1 ? Shape{length, shape.columns}
                                              : Shape{shape.rows, length};
        const Both a = small(whole, depth);
        return with_monoid([&](const auto& monoid, const serial::Monoid& plain) -> Both {
            const Table by_row = serial::reduce_rows(a.table, plain);
            if (shape.size() == 1)
                return {reduce(a.lazy, monoid), serial::reduce_rows(transposed(by_row), plain)};
            if (shape.columns == 1) return {reduce_rows(a.lazy, monoid), by_row};
            return {reduce_columns(a.lazy, monoid),
                    transposed(serial::reduce_rows(transposed(a.table), plain))};
        });
    }

    Both least(Shape shape, int depth) {
        const Index length = extent_beside(shape.size());
        if (shape.columns == 1) {
            const Both a = make({shape.rows, length}, depth);
            return {cast<T>(arg_min_rows(a.lazy)), serial::arg_min_rows(a.table)};
        }
        const Both a = make({length, shape.columns}, depth);
        return {cast<T>(arg_min_columns(a.lazy)),
                transposed(serial::arg_min_rows(transposed(a.table)))};
    }

    std::mt19937 random_;
    std::array<Index, 4> extents_;
    std::multimap<std::pair<Index, Index>, Both> made_;
};

template <class T>
void check(unsigned seed) {
    Generator<T> generator(seed);
    const auto result = generator.make(generator.any_shape(), 2 + seed % 3);
    const auto part = generator.any_made();
    SCOPED_TRACE("seed " + std::to_string(seed) + "\n" + explain(result.lazy, part.lazy).text);
    evaluate(result.lazy, part.lazy);
    EXPECT_TRUE(matches(result.lazy, result.table));
    EXPECT_TRUE(matches(part.lazy, part.table));
    // This one may now be made of what the first evaluation stored or passed over.
    const auto later = generator.any_made();
    EXPECT_TRUE(matches(later.lazy, later.table));
}

unsigned setting(const char* name, unsigned usual) {
    const char* const text = std::getenv(name);
    return text ? std::stoul(text) : usual;
}

using RandomExpressions = OnEachTarget;

TEST_P(RandomExpressions, MatchTheSerialEvaluator) {
    const unsigned first = setting("FIRST_SEED", 0) + (is_gpu() ? 1'000'000 : 0);
    for (unsigned seed = first; seed < first + setting("SEEDS", 12); ++seed) {
        seed % 2 == 0 ? check<int>(seed) : check<float>(seed);
    }
}

INSTANTIATE_TEST_SUITE_P(Algebra, RandomExpressions, testing::Values(Target::cpu, Target::gpu),
                         OnEachTarget::name_of);

}  // namespace
}  // namespace yoke::algebra
