#include <clocale>
#include <cmath>
#include <numeric>

#include "tests/market/fixture.hpp"

namespace yoke::sparse {
namespace {

using namespace std::complex_literals;

TEST_F(Market, EachFormHasItsHandWorkedValues) {
    const std::pair<std::string, Dense> cases[] = {
        {"matrix coordinate real general\n2 3 2\n1 3 1.5\n2 1 -2\n", {{0, 0, 1.5}, {-2, 0, 0}}},
        {"matrix coordinate double general\n2 1 0\n", {{0}, {0}}},
        {"matrix coordinate real general\n0 0 0\n", {}},
        {"matrix coordinate integer symmetric\n2 2 2\n1 1 4\n2 1 -3\n", {{4, -3}, {-3, 0}}},
        {"matrix coordinate real symmetric\n2 2 1\n1 2 7\n", {{0, 7}, {7, 0}}},
        {"matrix coordinate real symmetric\n3 3 2\n1 2 7\n3 1 8\n",
         {{0, 7, 8}, {7, 0, 0}, {8, 0, 0}}},
        {"matrix coordinate real skew-symmetric\n2 2 2\n1 1 0\n2 1 3\n", {{0, -3}, {3, 0}}},
        {"matrix coordinate real hermitian\n2 2 1\n2 1 3\n", {{0, 3}, {3, 0}}},
        {"matrix coordinate unsigned-integer general\n1 1 1\n1 1 9223372036854775808\n",
         {{0x1p63}}},
        {"matrix coordinate pattern symmetric\n2 2 2\n2 2\n2 1\n", {{0, 1}, {1, 1}}},
        {"matrix coordinate complex symmetric\n2 2 1\n2 1 1 2\n", {{0, 1. + 2i}, {1. + 2i, 0}}},
        {"matrix coordinate complex skew-symmetric\n2 2 1\n2 1 1 2\n",
         {{0, -1. - 2i}, {1. + 2i, 0}}},
        {"matrix coordinate complex hermitian\n2 2 2\n1 1 5 0\n2 1 1 2\n",
         {{5, 1. - 2i}, {1. + 2i, 0}}},
        {"matrix array real general\n2 3\n1\n2\n3\n4\n5\n6\n", {{1, 3, 5}, {2, 4, 6}}},
        {"matrix array real general\n0 3\n", {}},
        {"matrix array integer symmetric\n3 3\n1\n2\n3\n4\n5\n6\n",
         {{1, 2, 3}, {2, 4, 5}, {3, 5, 6}}},
        {"matrix array real skew-symmetric\n3 3\n1\n2\n3\n", {{0, -1, -2}, {1, 0, -3}, {2, 3, 0}}},
        {"matrix array complex hermitian\n2 2\n1 0\n2 3\n4 0\n", {{1, 2. - 3i}, {2. + 3i, 4}}},
        {"vector array real general\n2\n7\n8\n", {{7}, {8}}},
        {"vector array real general\n2 1\n7\n8\n", {{7}, {8}}},
        {"vector coordinate real general\n3 1\n2 7\n", {{0}, {7}, {0}}},
        {"vector coordinate real general\n3 1 1\n2 1 7\n", {{0}, {7}, {0}}},
        {"vector coordinate pattern general\n2 1\n2\n", {{0}, {1}}}};
    for (const auto& [text, expected] : cases)
        EXPECT_EQ(dense(read("%%MatrixMarket " + text)), expected) << text;
}

TEST_F(Market, EachSpellingReadsAsTheCleanFile) {
    const std::string body = "2 2 2\n1 1 1\n2 1 -0.25\n";
    const std::string spellings[] = {
        "\xef\xbb\xbf" + real_banner + body,
        "\n \n  " + real_banner + "\n\n 2 2 2\n\n   1  1   1  \n\t\n2 1 -0.25\n\n\n",
        "%%MatrixMarket\tmatrix\tcoordinate\treal\tgeneral\n2\t2\t2\n1\t1\t1\t\n\t2\t1\t-.25",
        "%%MatrixMarket matrix coordinate real general\r\n\r\n2 2 2\r\n1 1 1\r\n2 1 -0.25\r\n",
        "%%MATRIXMARKET Matrix COORDINATE Real GENERAL\n" + body,
        "%matrixmarket matrix coordinate real general\n" + body,
        "% a title\n%% MatrixMarket matrix coordinate real general\n" + body,
        real_banner + "+2 +2 +2\n+1 +1 +1\n02 001 -25E-2\n",
        real_banner + "2 2 2\n1 1 1.0D+00\n2 1 -2.5d-1\n",
        real_banner + "2 2 2\n1 1 +0.1+001\n2 1 -2.5Q-01\n",
        real_banner + "2.0 2.0 2.0\n1.000e+00 1.0 1.\n2. 1 -0.25\n",
        real_banner + "2 2 3\n1 1 0.5\n2 1 -0.25\n1 1 0.5\n",
        real_banner + "%\n2 2 2 % sizes\n% caf\xe9\n1 1 1 % one\n  % 2 2 9\n2 1 -0.25\n% end",
        real_banner + "%" + std::string(256 - real_banner.size(), ' ') + "ustar\n" + body,
        real_banner + std::string(1 << 20, '%') + "\n" + body};
    for (const std::string& text : spellings)
        EXPECT_EQ(dense(read(text)), (Dense{{1, 0}, {-0.25, 0}})) << text.substr(0, 200);
}

TEST_F(Market, LinesMayBreakAnywhereBetweenChunks) {
    const std::string body = "\r\n2 2 2\r\n1 1 1.5\r\n\r\n2 1 -0.25";
    for (std::size_t shift = 0; shift <= body.size(); ++shift) {
        std::string text = real_banner;
        text.resize((1 << 16) - shift, '%');
        EXPECT_EQ(dense(read(text + body)), (Dense{{1.5, 0}, {-0.25, 0}})) << shift;
    }
}

TEST_F(Market, ArrayKeepsZerosAndSpecialValuesInOrder) {
    const auto values =
        read("%%MatrixMarket matrix array real general\n6 1\n0\n-0.0\nNaN\n-Inf\n+infinity\n1e-999")
            .values;
    ASSERT_THAT(values, testing::ElementsAre(0, 0, testing::IsNan(), -HUGE_VAL, HUGE_VAL, 0));
    EXPECT_FALSE(std::signbit(values[0]));
    EXPECT_TRUE(std::signbit(values[1]));
}

TEST_F(Market, LocaleChangesNeitherReadingNorWriting) {
    struct Commas : std::numpunct<char> {
        char do_decimal_point() const override { return ','; }
        char do_thousands_sep() const override { return '.'; }
        std::string do_grouping() const override { return "\3"; }
    };
    const std::string text = real_banner + "2000 1 1\n1500 1 1234.5\n";
    const std::locale old = std::locale::global({std::locale::classic(), new Commas});
    std::setlocale(LC_ALL, "de_DE.UTF-8");  // Where it is installed, C's functions follow too.
    write_matrix_market(folder / "out.mtx", read(text));
    std::locale::global(old);
    EXPECT_EQ(contents_of(folder / "out.mtx"), text);
}

TEST_F(Market, CollectionMatricesHaveTheirKnownSizesAndSurviveWriting) {
    const fs::path shared = YOKE_SHARED_MATRICES;
    if (!fs::exists(shared)) GTEST_SKIP() << shared << " is absent";
    // Counted and summed with awk, entries off the diagonal twice if symmetric.
    const std::tuple<const char*, std::size_t, double> known[] = {
        {"Erdos971", 2628, 2628},
        {"Ragusa16", 81, 113},
        {"bcspwr10", 21842, 21842},
        {"bcsstk13", 83883, 3.02207399081e+13},
        {"cryg2500", 12349, -13508.4217484},
        {"lp_e226", 2768, -3157.91056},
        {"olm1000", 3996, -48513.38688},
        {"rajat01", 43250, 43250},
        {"young1c", 4089, 13485.6875288},
        {"zenios", 27191, 250.745117637},
    };
    for (const auto& [name, entries, sum] : known) {
        SCOPED_TRACE(name);
        MarketForm form;
        const Triplets matrix = read_matrix_market(shared / (name + std::string(".mtx")), &form);
        EXPECT_EQ(matrix.row.size(), entries);
        EXPECT_NEAR(std::reduce(matrix.values.begin(), matrix.values.end()), sum,
                    1e-9 * std::abs(sum));
        write_matrix_market(folder / "copy.mtx", matrix, form);
        const Triplets copy = read_matrix_market(folder / "copy.mtx");
        EXPECT_TRUE(copy.row == matrix.row && copy.column == matrix.column &&
                    copy.values == matrix.values);
    }
}

}  // namespace
}  // namespace yoke::sparse
