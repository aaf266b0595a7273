// Cases that are worked by hand: odd elements, odd numbers, limits and mistakes.

#include <cmath>
#include <fstream>

#include "tests/algebra/checks.hpp"
#include "toolkit/process.hpp"

namespace yoke::algebra {
namespace {

using Ints = std::vector<int>;
using Floats = std::vector<float>;

constexpr float inf = infinity<float>;
constexpr float nan = std::numeric_limits<float>::quiet_NaN();

std::string refusal_of(const std::function<void()>& action) {
    try {
        action();
    } catch (const Error& error) {
        return error.what();
    }
    return "nothing was refused";
}

#define EXPECT_REFUSED(expression, message) \
    EXPECT_EQ(refusal_of([&] { (void)(expression); }), message)

template <class Real, class Count, class Flag>
struct Sample {
    Flag is_marked;
    Vec<Real, 2> position;
    Count count;

    bool operator==(const Sample&) const = default;
};

TEST(Elements, StructuresPassThroughOperatorsAndMonoids) {
    using Host = Sample<double, std::int64_t, bool>;
    const Vector<Host> samples(
        {Host{true, {1, 2}, 5'000'000'000}, Host{false, {3, 4}, 7}, Host{true, {5, 6}, 1}});
    const auto moved = map(samples, [](auto sample) {
        sample.position = select(sample.is_marked, 2 * sample.position, sample.position);
        sample.count += 1;
        return sample;
    });
    EXPECT_EQ(moved.read(),
              (std::vector<Host>{
                  {true, {2, 4}, 5'000'000'001}, {false, {3, 4}, 8}, {true, {10, 12}, 2}}));
    EXPECT_EQ(reduce(moved, minimum).value(), (Host{false, {2, 4}, 2}));

    const auto pairs =
        map(samples, [](auto sample) { return std::pair(sample.position[0], sample.position[1]); });
    const Monoid bounds{std::pair(100.0, 0.0), [](auto a, auto b) {
                            return std::pair(min(a.first, b.first), max(a.second, b.second));
                        }};
    EXPECT_EQ(reduce(pairs, bounds).value(), std::pair(1.0, 6.0));
}

TEST(Elements, FunctionsAgreeWithTheHosts) {
    const auto results = map(filled(1, 1, 2.5), [](auto x) {
        return std::array{sqrt(x),     rsqrt(x), exp(x),   log(x),           sin(x),
                          cos(x),      tanh(x),  floor(x), ceil(x),          pow(x, 3),
                          atan2(1, x), x % 2,    1 / x,    x * literal(-0.1)};
    });
    const double x = 2.5;
    const std::array wanted{std::sqrt(x),
                            1 / std::sqrt(x),
                            std::exp(x),
                            std::log(x),
                            std::sin(x),
                            std::cos(x),
                            std::tanh(x),
                            2.0,
                            3.0,
                            15.625,
                            std::atan2(1, x),
                            0.5,
                            0.4,
                            -0.25};
    for (std::size_t i = 0; i < wanted.size(); ++i)
        EXPECT_NEAR(results.value()[i], wanted[i], 1e-13) << i;
}

TEST(Elements, IntegersNeverTrap) {
    constexpr int least = std::numeric_limits<int>::min();
    const Vector<int> a(Ints{7, -7, least, 5});
    const Vector<int> b(Ints{0, 2, -1, -1});
    using Row = std::array<int, 4>;
    const auto rows = zip(a, b, [](auto x, auto y) {
        return std::array{x / y, x % y, (x >> 1) ^ ~y, (x & 3) << 2 | 1};
    });
    EXPECT_EQ(rows.read(),
              (std::vector<Row>{
                  {0, 0, -4, 13}, {-3, -1, 1, 5}, {least, 0, least / 2, 1}, {-5, 0, 2, 5}}));
    EXPECT_EQ(cast<int>(Vector<float>(Floats{nan, inf, -1e20F, -2.9F})).read(),
              (Ints{0, infinity<int>, least, -2}));
}

TEST(Numbers, AnIntegersInfinityStaysOneInASumOfAnyType) {
    const auto length = [](auto a, auto b, const auto& semiring) {
        return product(filled(1, 1, a), filled(1, 1, b), semiring).value();
    };
    constexpr int least = std::numeric_limits<int>::min();
    EXPECT_EQ(length(3, 4, min_plus), 7);
    EXPECT_EQ(length(1, infinity<int>, min_plus), infinity<int>);
    EXPECT_EQ(length(infinity<int>, Index{-1}, min_plus), infinity<Index>);
    EXPECT_EQ(length(least, 1.0F, max_plus), -inf);
    EXPECT_EQ(length(0U, 4U, max_plus), 4U);
}

TEST(Numbers, NanAndTiesHaveFixedAnswers) {
    const Matrix<float> a(4, 3, Floats{nan, 2, 2, nan, nan, nan, inf, inf, inf, 0, -inf, 0});
    EXPECT_EQ(arg_min_rows(a).read(), (Ints{1, 0, 0, 1}));
    EXPECT_EQ(arg_max_columns(a).read(), (Ints{2, 2, 2}));
    EXPECT_EQ(arg_min(a).value(), 10);
    EXPECT_EQ(reduce_rows(a, minimum).read(), (Floats{2, inf, inf, -inf}));
    EXPECT_EQ(sorted_order(Vector<float>(Floats{-nan, 0, inf, -0.0F, -1, nan, -inf, 0})).read(),
              (Ints{6, 4, 1, 3, 7, 2, 0, 5}));
    EXPECT_EQ(sort_by_key(Vector<double>(std::vector{1e300, -2.0, 1e-300}),
                          Matrix<int>(3, 2, Ints{1, 2, 3, 4, 5, 6}))
                  .read(),
              (Ints{3, 4, 5, 6, 1, 2}));
    EXPECT_TRUE(std::isnan(fixed_point(
                               a, [](auto same, int) { return abs(same); }, 9)
                               .read()[0]));
}

TEST(Sizes, EmptyMatricesGiveEmptyResultsOrIdentities) {
    const Matrix<float> none(0, 3, Floats{});
    EXPECT_EQ((none + filled(1, 3, 1.0F)).shape(), (Shape{0, 3}));
    EXPECT_TRUE(scan_columns(none, plus).read().empty());
    EXPECT_TRUE(sorted_order_rows(none.transposed()).read().empty());
    EXPECT_EQ(reduce(none, minimum).value(), inf);
    EXPECT_EQ(product(none.transposed(), none).read(), Floats(9, 0));
    EXPECT_EQ(reduce_by_key(Vector<int>(Ints{}), 2, none, times).read(), Floats(6, 1));
    const SparseMatrix<float> blank({2, 3}, {}, {}, {});
    EXPECT_EQ(product(blank, filled(3, 1, nan)).read(), Floats(2, 0));
    EXPECT_EQ(blank.transposed().dense(maximum).read(), Floats(6, -inf));
}

TEST(Sizes, ElementsAreCountedIn64Bits) {
    const auto spike = generate(
        66'000, 66'000, [](auto i, auto j) { return cast<int>(i == 65'999 && j == 65'000); });
    EXPECT_EQ(arg_max(spike).value(), Index{65'999} * 66'000 + 65'000);
    const auto huge = generate(max_extent, max_extent, [](auto i, auto j) { return i - j; });
    EXPECT_EQ(huge.slice({max_extent - 2, max_extent}, {1, 2}).read(),
              (Ints{max_extent - 3, max_extent - 2}));
    EXPECT_EQ(refusal_of([&] {
                  huge.read();
              }).find("generate: its 2130706432x2130706432 result would have to be stored"),
              0U);
}

TEST(Sizes, MoreRowsThanOneLaunchMayHaveGroups) {
    set_target(Target::cpu);
    const auto a = generate(70'002, 256, [](auto i, auto j) { return cast<std::uint8_t>(i + j); });
    const Index launches = statistics().launches;
    evaluate(a);
    EXPECT_EQ(statistics().launches - launches, 2);
    EXPECT_EQ(a.slice({65'534, 70'002, 1489}, {3, 4}).read(),
              (std::vector<std::uint8_t>{1, 210, 163, 116}));
    set_target(Target::lead_member);
}

TEST(Sizes, LongChainsAreCutUp) {
    Vector<int> x(Ints{1, 2, 3});
    for (int i = 0; i < 20'000; ++i) x = x + i % 3;
    EXPECT_EQ(x.read(), (Ints{20'000, 20'001, 20'002}));

    const auto repeat = [](int count) {
        return [=](Value<int> y) {
            for (int i = 0; i < count; ++i) y += 1;
            return y;
        };
    };
    EXPECT_EQ(map(x, repeat(2000)).read(), (Ints{22'000, 22'001, 22'002}));
    EXPECT_REFUSED(map(x, repeat(100'000)), "map: an operator has over 20000 steps");
    Matrix<int> large = filled(100'000, 100'000, 0);
    const auto lengthen = [&] {
        while (true) large = -large;
    };
    EXPECT_REFUSED(
        lengthen(),
        "negate: over 1024 operations on large matrices follow one another; evaluate some");
}

TEST(Values, AreNotChangedByWhatIsMadeOfThem) {
    Matrix<int> a(2, 2, Ints{1, 2, 3, 4});
    const Matrix<int> old = a;
    for (int i = 0; i < 2; ++i) evaluate(a = a.transposed() - product(a, a));
    EXPECT_EQ(a.read(), (Ints{-133, -181, -319, -433}));
    EXPECT_EQ(old.read(), (Ints{1, 2, 3, 4}));
    EXPECT_EQ(gather(old, Vector<int>(Ints{1, -5, 9})).read(), (Ints{3, 4, 1, 2, 3, 4}));
}

TEST(Sparse, EntriesAreMappedMaskedSlicedAndReduced) {
    const SparseMatrix<int> a({3, 4}, Ints{2, 0, 0, 2, 2}, Ints{3, 1, 2, 0, 3}, {1, 2, 3, 4, 5});
    EXPECT_EQ(a.dense().read(), (Ints{0, 2, 3, 0, 0, 0, 0, 0, 4, 0, 0, 6}));
    EXPECT_EQ(a.transposed().values().read(), (Ints{4, 2, 3, 1, 5}));
    EXPECT_EQ(a.slice({2, -1, -2}, {1, 4, 2}).dense().read(), (Ints{0, 6, 2, 0}));
    EXPECT_EQ(reduce_columns(map(a, [](auto x) { return x * x; }), plus).read(),
              (Ints{16, 4, 9, 26}));
    const Vector<int> x(Ints{1, 10, 100, 1000});
    EXPECT_EQ(sum(zip(a.transposed(), x, std::multiplies<>())).value(), 6324);
    EXPECT_EQ(product(Matrix<int>(1, 3, Ints{10, 20, 30}), a, std::minus<>(), plus).read(),
              (Ints{26, 8, 7, 54}));
}

TEST(Sparse, AMaskSparesTheRestOfAProduct) {
    const auto tall = generate(1'000'000, 100, [](auto i, auto) { return i; });
    const SparseMatrix<bool> wanted({1'000'000, 1'000'000}, Ints{2, 999'999}, Ints{3, 1},
                                    {true, true});
    EXPECT_EQ(mask(wanted, product(tall, tall.transposed())).values().read(),
              (Ints{600, 99'999'900}));
}

TEST(Sparse, FilesAreReadWithTheirDuplicatesSummed) {
    const ScratchFolder folder;
    const std::string path = folder.path() / "a.mtx";
    std::ofstream(path)
        << "%%MatrixMarket matrix coordinate real symmetric\n2 2 3\n2 1 1.5\n2 1 2\n2 2 0\n";
    EXPECT_EQ(SparseMatrix<float>::from_file(path).values().read(), (Floats{3.5, 3.5, 0}));
    EXPECT_EQ(SparseMatrix<bool>::from_file(path).dense(logical_or).read(),
              (std::vector{false, true, true, true}));
    EXPECT_REFUSED(SparseMatrix<int>::from_file(path), path + ": the element type cannot hold 3.5");
    EXPECT_THROW(SparseMatrix<int>::from_file(path + "x"), Error);
}

TEST(Mistakes, AreRefusedWhereTheyAreWrittenWithBothShapes) {
    const Matrix<int> a = filled(3, 4, 0);
    const Matrix<int> b = filled(5, 2, 0);
    const SparseMatrix<int> s({3, 4}, {}, {}, {});
    EXPECT_REFUSED(a + b, "add: the shapes 3x4 and 5x2 do not match");
    EXPECT_REFUSED(where(a > 0, a, b), "where: the shapes 3x4 and 5x2 do not match");
    EXPECT_REFUSED(product(a, b), "product: the shapes 3x4 and 5x2 do not match");
    EXPECT_REFUSED(product(s, b), "product: the shapes 3x4 and 5x2 do not match");
    EXPECT_REFUSED(product(b, s), "product: the shapes 5x2 and 3x4 do not match");
    EXPECT_REFUSED(product(s, a.transposed(), plus_times, b > 0),
                   "mask: the shapes 3x3 and 5x2 do not match");
    EXPECT_REFUSED(mask(s, b), "zip: the shapes 3x4 and 5x2 do not match");
    EXPECT_REFUSED(sort_by_key(a.column(0), b), "sort_by_key: 3x1 keys do not match 5x2 values");
    EXPECT_REFUSED(reduce_by_key(a.column(0), 2, b, plus),
                   "reduce_by_key: 3x1 keys do not match 5x2 values");
    EXPECT_REFUSED(fixed_point(a, [&](auto, int) { return Matrix(b); }),
                   "fixed_point: a step has turned a 3x4 matrix into 5x2");
    EXPECT_REFUSED(reduce_pairs(a.column(0), a.row(0), plus, std::plus<>()),
                   "reduce_pairs: the shapes 3x1 and 1x4 are not both columns");
    EXPECT_REFUSED(a.value(), "value: the shapes 3x4 and 1x1 do not match");
}

TEST(Mistakes, OfOtherKindsAreNamed) {
    const Matrix<int> a = filled(3, 4, 0);
    EXPECT_REFUSED(Matrix<int>(2, 2, Ints{1}), "Matrix: a 2x2 matrix cannot be made of 1 elements");
    EXPECT_REFUSED(filled(-1, 2, 0),
                   "generate: -1x2 is no shape: each side is from 0 to 2130706432");
    EXPECT_REFUSED(a.row(3), "slice: a 3x4 matrix has no rows from 3 to 4 in steps of 1");
    EXPECT_REFUSED(scan(a, plus), "scan: a 3x4 matrix is not a vector");
    EXPECT_REFUSED(arg_min(Matrix<int>()), "arg_min: a 0x0 matrix has nothing to choose from");
    EXPECT_REFUSED(sum(a > 0), "reduce: plus and times take numbers; cast the bools");
    EXPECT_REFUSED(SparseMatrix<int>({2, 2}, Ints{1}, Ints{2}, {0}),
                   "SparseMatrix: entry 0 is at (1, 2), outside a 2x2 matrix");
    EXPECT_REFUSED(fixed_point(
                       a, [](auto x, int) { return x + 1; }, 6),
                   "fixed_point: the matrix still changes after 6 rounds");
    Value<int> leaked;
    map(a, [&](auto x) { return leaked = x; });
    EXPECT_REFUSED(leaked + 1, "a Value can be computed with only inside an operator");
    EXPECT_REFUSED(map(a, [&](auto x) { return leaked + x; }),
                   "map: a Value has come from another operator");
}

}  // namespace
}  // namespace yoke::algebra
