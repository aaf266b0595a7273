#include "tests/sparse/samples.hpp"

#include <numeric>
#include <random>

namespace yoke::sparse::test {
namespace {

using Columns = std::vector<Index>;

std::mt19937& dice() {
    static std::mt19937 random(1);
    return random;
}

Scalar small_number() {
    const auto part = [] { return static_cast<double>(dice()() % 7) - 3; };
    return {part(), part()};
}

Columns random_columns(Index count, Index columns) {
    Columns picked(count);
    for (Index& column : picked) column = dice()() % columns;
    return picked;
}

Columns run_of(Index first, Index count) {
    Columns run(count);
    std::iota(run.begin(), run.end(), first);
    return run;
}

}  // namespace

void Sample::add(Index i, Index j, Scalar value) {
    row.push_back(static_cast<std::int32_t>(i));
    column.push_back(static_cast<std::int32_t>(j));
    values.push_back(value);
}

Arrays Sample::arrays(Precision precision) {
    encoded = blas::test::encoded(values, precision);
    return {Arrays::Kind::coo, precision,  rows,          columns,
            std::ssize(row),   row.data(), column.data(), encoded.data()};
}

Sample sample_of(std::string name, Index rows, Index columns,
                 const std::function<Columns(Index)>& columns_of) {
    Sample sample{std::move(name), rows, columns};
    for (Index i = 0; i < rows; ++i) {
        for (const Index j : columns_of(i)) {
            if (j >= 0 && j < columns) sample.add(i, j, small_number());
        }
    }
    return sample;
}

Sample stencil(Index side) {
    return sample_of("stencil", side * side, side * side, [side](Index i) {
        return Columns{i - side, i - 1, i, i + 1, i + side};
    });
}

Sample blocks_of_three(Index nodes) {
    Columns neighbours;
    return sample_of("blocks", 3 * nodes - 1, 3 * nodes - 2, [&](Index i) {
        if (i % 3 == 0) neighbours = random_columns(8 + dice()() % 8, 400);
        Columns columns;
        for (const Index node : neighbours)
            std::ranges::copy(run_of(3 * (i / 3 + node - 200), 3), std::back_inserter(columns));
        return columns;
    });
}

Sample uneven_mesh(Index nodes) {
    Columns tops{0};
    for (Index node = 0; node < nodes; ++node)
        tops.push_back(tops.back() + (dice()() % 10 > 0 ? 3 : 1 + node % 2));
    Columns columns;
    Index node = 0;
    return sample_of("uneven mesh", tops.back(), tops.back(), [&](Index i) {
        if (i < tops[node]) return columns;
        columns.clear();
        for (const Index step : random_columns(12, 400)) {
            const Index other = (node + step) % nodes;
            std::ranges::copy(run_of(tops[other], tops[other + 1] - tops[other]),
                              std::back_inserter(columns));
        }
        ++node;
        return columns;
    });
}

Sample scattered(Index rows, Index mean_length) {
    return sample_of("scattered", rows, rows,
                     [=](Index) { return random_columns(dice()() % (2 * mean_length), rows); });
}

std::vector<Sample> degenerate_samples() {
    const auto none = [](Index) { return Columns{}; };
    return {sample_of("no rows", 0, 5, none),
            sample_of("no columns", 5, 0, none),
            sample_of("no entries", 70, 70, none),
            sample_of("one entry", 1, 1, [](Index) { return Columns{0}; }),
            sample_of("one row", 1, 5000, [](Index) { return run_of(0, 5000); }),
            sample_of("one column", 70'000, 1,
                      [](Index i) { return Columns{i % 69'000 == 0 ? 0 : -1}; }),
            sample_of(
                "empty rows at ends and cuts", 900, 40,
                [](Index i) { return random_columns(i % 300 > 40 && i % 300 < 260 ? 5 : 0, 40); }),
            sample_of("huge rows", 2500, 9000,
                      [](Index i) {
                          return i % 1200 == 7 ? run_of(i, 1024 + i) : random_columns(i % 4, 9000);
                      }),
            sample_of("far apart", 300, 400'000,
                      [](Index i) {
                          Columns columns = run_of(i, 40);
                          columns.insert(columns.end(), {i + 39 + 65'535 + i % 3, 399'999});
                          return columns;
                      }),
            sample_of("wide and scattered", 100, 3'000'000,
                      [](Index) { return random_columns(6, 3'000'000); }),
            sample_of("dense", 67, 131, [](Index) { return run_of(0, 131); }),
            stencil(53),
            blocks_of_three(700),
            uneven_mesh(500),
            scattered(4500, 6)};
}

Owned<cl_mem> buffer_of(const Numbers& numbers, Precision precision) {
    const std::vector<std::byte> bytes = blas::test::encoded(numbers, precision);
    return blas::make_buffer(context(), bytes.size(), bytes.data());
}

Numbers contents(const Owned<cl_mem>& buffer, Index count, Precision precision) {
    return blas::test::contents(buffer.get(), count, precision);
}

testing::AssertionResult is_right(const Sample& sample, Precision precision, const Trial& trial,
                                  const Multiply& multiply) {
    const bool is_plain = trial.operation == Operation::plain;
    const bool by_rows = trial.layout == blas::Layout::row_major;
    const auto view_of = [&](Index rows) {
        return blas::MatrixView{
            nullptr, rows, trial.vectors, 3, (by_rows ? trial.vectors : rows) + 2, trial.layout};
    };
    blas::MatrixView x = view_of(is_plain ? sample.columns : sample.rows);
    blas::MatrixView y = view_of(is_plain ? sample.rows : sample.columns);
    const auto place = [&](const blas::MatrixView& view, Index i, Index v) {
        return view.offset + (by_rows ? i * *view.leading + v : i + v * *view.leading);
    };
    const Scalar poison(NAN, NAN);
    Numbers xs(place(x, x.rows, trial.vectors), poison);
    Numbers ys(place(y, y.rows, trial.vectors), poison);
    Numbers expected = ys;
    std::vector<double> scale(ys.size());
    const auto narrowed = [&](Scalar number) { return blas::narrowed(number, precision); };
    for (Index v = 0; v < trial.vectors; ++v) {
        for (Index i = 0; i < y.rows; ++i) {
            if (trial.beta != 0.0) ys[place(y, i, v)] = narrowed(small_number());
            expected[place(y, i, v)] =
                trial.beta == 0.0 ? 0 : narrowed(trial.beta) * ys[place(y, i, v)];
        }
        for (std::size_t e = 0; trial.alpha != 0.0 && e < sample.row.size(); ++e) {
            Scalar& factor = xs[place(x, is_plain ? sample.column[e] : sample.row[e], v)];
            if (std::isnan(factor.real())) factor = narrowed(small_number());
            const Scalar value =
                narrowed(trial.operation == Operation::adjoint ? std::conj(sample.values[e])
                                                               : sample.values[e]);
            const Index target = place(y, is_plain ? sample.row[e] : sample.column[e], v);
            expected[target] += narrowed(trial.alpha) * value * factor;
            scale[target] += std::abs(trial.alpha * value * factor);
        }
    }
    const auto x_buffer = buffer_of(xs, precision);
    const auto y_buffer = buffer_of(ys, precision);
    x.buffer = x_buffer.get();
    y.buffer = y_buffer.get();
    multiply(x, y);

    const Numbers actual = contents(y_buffer, std::ssize(ys), precision);
    const double tolerance = blas::is_double(precision) ? 1e-13 : 1e-5;
    for (std::size_t i = 0; i < actual.size(); ++i) {
        if (std::isnan(expected[i].real())
                ? std::isnan(actual[i].real())
                : std::abs(actual[i] - expected[i]) <= tolerance * scale[i])
            continue;
        return testing::AssertionFailure()
               << sample.name << ": place " << i << " has " << actual[i] << ", not " << expected[i];
    }
    return testing::AssertionSuccess();
}

testing::AssertionResult is_right(const Sample& sample, const UntypedMatrix& a,
                                  const Trial& trial) {
    return is_right(sample, a.precision(), trial, [&](const auto& x, const auto& y) {
        a.multiply(queue(), trial.alpha, x, trial.beta, y, trial.operation);
    });
}

}  // namespace yoke::sparse::test
