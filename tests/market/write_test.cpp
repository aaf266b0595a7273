#include <fcntl.h>
#include <sys/stat.h>

#include <bit>
#include <csignal>
#include <random>

#include "sparse/market/descriptor.hpp"
#include "tests/market/fixture.hpp"

namespace yoke::sparse {
namespace {

const Triplets one{1, 1, false, {0}, {0}, {1}};
const std::string one_text = real_banner + "1 1 1\n1 1 1\n";

/// It has duplicates and empty rows, and may have no entries.
Triplets random_matrix(std::mt19937& random, const MarketForm& form, bool is_complex) {
    const bool is_general = form.symmetry == Symmetry::general;
    Triplets matrix{.rows = Index(1 + random() % 7), .is_complex = is_complex};
    matrix.columns = is_general ? Index(1 + random() % 7) : matrix.rows;
    const auto add = [&](int row, int column, std::complex<double> value) {
        matrix.row.push_back(row);
        matrix.column.push_back(column);
        matrix.values.push_back(value.real());
        if (is_complex) matrix.values.push_back(value.imag());
    };
    const auto number = [&] {
        const double value = std::normal_distribution(0.0, 1e6)(random);
        if (form.field == Field::pattern) return 1.0;
        return form.field == Field::integer ? std::round(value) : value;
    };
    for (auto count = random() % 20; count > 0; --count) {
        const int row = random() % matrix.rows;
        const int column = random() % matrix.columns;
        std::complex value{number(), number()};
        if (row == column && form.symmetry == Symmetry::skew_symmetric) continue;
        if (row == column && form.symmetry == Symmetry::hermitian) value.imag(0);
        add(row, column, value);
        if (row == column) continue;
        if (form.symmetry == Symmetry::symmetric) add(column, row, value);
        if (form.symmetry == Symmetry::skew_symmetric) add(column, row, -value);
        if (form.symmetry == Symmetry::hermitian) add(column, row, std::conj(value));
    }
    return matrix;
}

void expect_round_trips(const fs::path& folder, const MarketForm& form, bool is_complex) {
    for (unsigned seed = 0; seed < 6; ++seed) {
        std::mt19937 random(seed);
        const fs::path path = folder / std::array{"m.mtx", "m.mtx.gz", "m.tar.gz"}[seed % 3];
        const Triplets matrix = random_matrix(random, form, is_complex);
        write_matrix_market(path, matrix, form);
        MarketForm found;
        const Triplets copy = read_matrix_market(path, &found);
        EXPECT_EQ(dense(copy), dense(matrix)) << "seed " << seed;
        EXPECT_EQ(copy.is_complex, is_complex);
        EXPECT_EQ(found.layout, form.layout);
        EXPECT_EQ(found.field, form.field);
        const bool is_real_hermitian = form.symmetry == Symmetry::hermitian && !is_complex;
        EXPECT_EQ(found.symmetry, is_real_hermitian ? Symmetry::symmetric : form.symmetry);
    }
}

TEST_F(Market, EveryFormSurvivesARoundTrip) {
    for (const Layout layout : {Layout::coordinate, Layout::array})
        for (const Symmetry symmetry : {Symmetry::general, Symmetry::symmetric,
                                        Symmetry::skew_symmetric, Symmetry::hermitian}) {
            SCOPED_TRACE(testing::Message() << int(layout) << ", " << int(symmetry));
            expect_round_trips(folder, {layout, Field::natural, symmetry}, false);
            expect_round_trips(folder, {layout, Field::natural, symmetry}, true);
            expect_round_trips(folder, {layout, Field::integer, symmetry}, false);
            if (layout == Layout::coordinate && symmetry != Symmetry::skew_symmetric)
                expect_round_trips(folder, {layout, Field::pattern, symmetry}, false);
        }
}

TEST_F(Market, AnyNumberKeepsItsBits) {
    std::mt19937_64 random(1);
    Triplets matrix = long_column(10'000);
    for (double& value : matrix.values) {
        value = std::bit_cast<double>(random());
        if (std::isnan(value)) value = -0.0;
    }
    std::ranges::copy(std::array{-0.0, HUGE_VAL, 5e-324, double(NAN)}, matrix.values.begin());
    for (const char* name : {"m.mtx", "m.gz", "m.tar.gz"}) {
        write_matrix_market(folder / name, matrix, {.layout = Layout::array});
        const auto bits = [](double value) { return std::bit_cast<std::uint64_t>(value); };
        EXPECT_TRUE(std::ranges::equal(read_matrix_market(folder / name).values, matrix.values, {},
                                       bits, bits));
    }
}

TEST_F(Market, TextIsTheShortestStandardOne) {
    const fs::path path = folder / "m.mtx";
    write_matrix_market(path, {2, 3, false, {1, 0}, {2, 0}, {0.1, 1e22}});
    EXPECT_EQ(contents_of(path), real_banner + "2 3 2\n2 3 0.1\n1 1 1e+22\n");
    write_matrix_market(path, {2, 2, false, {0, 1}, {1, 0}, {1e6, 1e6}},
                        {Layout::array, Field::integer, Symmetry::symmetric});
    EXPECT_EQ(contents_of(path),
              "%%MatrixMarket matrix array integer symmetric\n2 2\n0\n1000000\n0\n");
}

TEST_F(Market, MatrixWithoutTheFormIsRefused) {
    const Triplets upper{2, 2, false, {0}, {1}, {2.5}};
    const Triplets imaginary{1, 1, true, {0}, {0}, {0, 1}};
    const std::tuple<Triplets, MarketForm, const char*> cases[] = {
        {upper, {.symmetry = Symmetry::symmetric}, "entries (1, 2) and (2, 1) do not match"},
        {upper, {.field = Field::integer}, "entry (1, 2) is not an integer"},
        {upper, {.field = Field::pattern}, "entry (1, 2) is not 1"},
        {one, {.symmetry = Symmetry::skew_symmetric}, "entry (1, 1) is not zero"},
        {one, {Layout::array, Field::pattern}, "an array cannot be a pattern"},
        {imaginary, {.symmetry = Symmetry::hermitian}, "entry (1, 1) is not real"},
        {imaginary, {.field = Field::integer}, "a complex matrix is neither"},
        {{2, 3}, {.symmetry = Symmetry::symmetric}, "it is 2 by 3"},
        {{-1, 3}, {}, "cannot be -1 by 3"},
        {{1, 1, false, {1}, {0}, {1}}, {}, "is outside"},
        {{1, 1, true, {0}, {0}, {1}}, {}, "differ in number"}};
    for (const auto& row : cases) {
        const auto write = [&] {
            write_matrix_market(folder / "m.mtx", std::get<0>(row), std::get<1>(row));
        };
        EXPECT_THAT(error_of(write), HasSubstr(std::get<2>(row)));
    }
    EXPECT_TRUE(fs::is_empty(folder));
}

TEST_F(Market, FailedWriteKeepsTheOldFileAndLeavesNoOther) {
    const auto old_handler = std::signal(SIGXFSZ, SIG_IGN);
    for (const char* name : {"m.mtx", "m.gz", "m.tar.gz"})
        for (const Triplets& matrix : {one, long_column()}) {
            const fs::path path = save("old", name);
            const std::string message = error_of([&] {
                const ScopedLimit full_disk(RLIMIT_FSIZE, 10);
                write_matrix_market(path, matrix);
            });
            EXPECT_EQ(message, path.string() + ": cannot write: File too large");
            EXPECT_EQ(contents_of(path), "old");
            fs::remove(path);
            EXPECT_TRUE(fs::is_empty(folder));
        }
    std::signal(SIGXFSZ, old_handler);
    EXPECT_THAT(error_of([&] { write_matrix_market(folder / "no/m.mtx", one); }),
                HasSubstr("cannot create"));
    EXPECT_THAT(error_of([&] { write_matrix_market(folder, one); }), HasSubstr("cannot write"));
}

TEST_F(Market, ReplacedFileKeepsItsLinkAndPermissions) {
    const fs::path path = save("old");
    fs::permissions(path, fs::perms{0640});
    fs::create_symlink("m.mtx", folder / "link");
    write_matrix_market(folder / "link", one);
    EXPECT_TRUE(fs::is_symlink(folder / "link"));
    EXPECT_EQ(contents_of(path), one_text);
    EXPECT_EQ(fs::status(path).permissions(), fs::perms{0640});
}

TEST_F(Market, PipeIsWrittenInPlace) {
    const fs::path path = folder / "pipe";
    ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
    const market::Descriptor reader(open(path.c_str(), O_RDONLY | O_NONBLOCK));
    write_matrix_market(path, one);
    char text[100] = {};
    EXPECT_GT(::read(reader.get(), text, sizeof text - 1), 0);
    EXPECT_EQ(text, one_text);
}

TEST_F(Market, RedirectedOutputKeepsItsPosition) {
    const market::Descriptor file(open(save("").c_str(), O_WRONLY));
    ASSERT_EQ(write(file.get(), "<", 1), 1);
    write_matrix_market("/dev/fd/" + std::to_string(file.get()), one);
    ASSERT_EQ(write(file.get(), ">", 1), 1);
    EXPECT_EQ(contents_of(folder / "m.mtx"), "<" + one_text + ">");
}

}  // namespace
}  // namespace yoke::sparse
