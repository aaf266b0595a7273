#include "sparse/market/memory_limit.hpp"
#include "tests/market/fixture.hpp"

namespace yoke::sparse {
namespace {

using namespace std::string_literals;
using testing::StartsWith;
using Cases = std::vector<std::pair<std::string, std::string>>;

TEST_F(Market, BrokenHeaderGetsItsLineAndCause) {
    const std::string matrix = "%%MatrixMarket matrix ";
    const Cases cases = {
        {"", ":1: the file is empty"},
        {"% a comment\n", ":1: the file has no '%%MatrixMarket' banner"},
        {"\n1 1 1\n1 1 1\n", ":2: expected a banner"},
        {"\xff\xfe%\0%\0M\0"s, ":1: the file is UTF-16"},
        {"%\0%\0M\0"s, ":1: the file is UTF-16"},
        {"BZh91AY", ":1: the file is compressed with bzip2"},
        {"A title    KEY\n  5 1 1 3 0\nRUA   5 5 13 0\n(6I3)\n", ":1: this is a Harwell-Boeing"},
        {matrix + "array real general\r1 1\r1\r", ":1: lines end with a carriage return alone"},
        {matrix + "array real general\r%\r1 1\r1\r", ":1: lines end with a carriage return alone"},
        {matrix + "coordinate real\n", ":1: expected 4 fields"},
        {"%%MatrixMarket tensor array real general\n", ":1: unknown object 'tensor'"},
        {matrix + "dense real general\n",
         ":1: unknown layout 'dense'; the choices are coordinate, array"},
        {matrix + "array float general\n", ":1: unknown field 'float'"},
        {matrix + "array real lower\n", ":1: unknown symmetry 'lower'"},
        {matrix + "array pattern general\n", ":1: an array cannot be a pattern"},
        {matrix + "coordinate pattern skew-symmetric\n", ":1: a pattern has no signs"},
        {matrix + "array real symmetric\n2 3\n", ":2: a symmetric matrix must be square"},
        {real_banner + "%\n", ":2: the file ends before its size line"},
        {real_banner + "2 2\n", ":2: expected 3 fields (rows, columns, entries) but found 2"},
        {real_banner + "-2 2 0\n", ":2: the number of rows '-2' is outside 0 to 2147483647"},
        {real_banner + "1 2147483648 0\n", ":2: the number of columns '2147483648' is outside"},
        {real_banner + "2 2 99999999999999999999\n", ":2: the number of entries"},
        {real_banner + "9 9 5000000000\n1 1 1\n", ":2: the header claims 5000000000 entries, but"},
        {matrix + "array real general\n2147483647 2147483647\n", ":2: the header claims"},
        {real_banner + std::string((1 << 20) + 1, '%'), ":2: the line is longer than 1 MiB"}};
    for (const auto& [text, message] : cases) EXPECT_THAT(fault(text), StartsWith(message));
}

TEST_F(Market, BrokenEntryGetsItsLineAndCause) {
    const Cases cases = {
        {"", ":4: the file ends after 1 of its 2 entries"},
        {"1 1 1\n\n2 2 2\n", ":7: the header claims 2 entries, but more follow: '2 2 2'"},
        {"0 1 1\n", ":5: the row '0' is outside 1 to 2; indices start at 1"},
        {"3 1 1\n", ":5: the row '3' is outside 1 to 2"},
        {"1 4 1\n", ":5: the column '4' is outside 1 to 3"},
        {"-1 1 1\n", ":5: the row '-1' is outside"},
        {"18446744073709551617 1 1\n", ":5: the row '18446744073709551617' is outside"},
        {"1.5 1 1\n", ":5: the row '1.5' is not a whole number"},
        {"nan 1 1\n", ":5: the row 'nan' is not a whole number"},
        {"1 1\n1\n", ":5: expected 3 fields (row, column, value) but found 2 in '1 1'"},
        {"1 2.5\n", ":5: expected 3 fields"},
        {"1 2-5\n", ":5: expected 3 fields"},
        {"1 1 1 0\n", ":5: expected 3 fields (row, column, value) but found 4"},
        {"1,1,1\n", ":5: expected 3 fields (row, column, value) but found 1 in '1,1,1'; separate"},
        {"1 1 1,5\n", ":5: the value '1,5' has a comma"},
        {"1 1 1e\n", ":5: the value '1e' is not a number"},
        {"1 1 +-1\n", ":5: the value '+-1' is not a number"},
        {"1 1 +\n", ":5: the value '+' is not a number"},
        {"1 1 5%\n", ":5: the value '5%' is not a number"},
        {"1 1 0x10\n", ":5: the value '0x10' is not a number"},
        {"1 1 1e999\n", ":5: the value '1e999' is too large"},
        {"1 1 1\0\x1b\xff\n"s, ":5: the value '1\\x00\\x1b\\xff' is not a number"},
        {"1 1 " + std::string(999, 'x'), ":5: the value '" + std::string(40, 'x') + "...' is not"}};
    const std::string start = real_banner + "2 3 2\n1 1 1\n% a comment\n";
    for (const auto& [text, message] : cases) EXPECT_THAT(fault(start + text), StartsWith(message));
}

TEST_F(Market, EntriesMustAgreeWithTheBanner) {
    const Cases cases = {
        {"integer general\n1 1 1\n1 1 1.5\n", ":3: the value '1.5' is not an integer"},
        {"unsigned-integer general\n1 1 1\n1 1 -1\n", ":3: the value '-1' is not an unsigned"},
        {"pattern general\n1 1 1\n1 1 5\n", ":3: expected 2 fields (row, column)"},
        {"complex general\n1 1 1\n1 1 5\n", ":3: expected 4 fields"},
        {"real skew-symmetric\n2 2 1\n2 2 1\n", ":3: the diagonal of a skew-symmetric matrix"},
        {"complex hermitian\n2 2 1\n2 2 1 1\n", ":3: the diagonal of a hermitian matrix"},
        {"real symmetric\n2 2 2\n2 1 1\n1 2 1\n",
         ":1: the banner says symmetric, but the file lists both (2, 1) and (1, 2)"}};
    for (const auto& [text, message] : cases)
        EXPECT_THAT(fault("%%MatrixMarket matrix coordinate " + text), StartsWith(message));
}

TEST_F(Market, LinesAreCountedAcrossChunks) {
    write_matrix_market(folder / "long.mtx", long_column());
    EXPECT_THAT(fault(contents_of(folder / "long.mtx") + "1 1 1\n"), StartsWith(":30003: "));
}

TEST_F(Market, PathThatIsNoFileIsReported) {
    EXPECT_THAT(error_of([&] { read_matrix_market(folder / "no"); }), HasSubstr("no: cannot open"));
    EXPECT_THAT(error_of([&] { read_matrix_market(folder); }), HasSubstr(": cannot read"));
}

TEST_F(Market, RowsAndColumnsCountAgainstTheResourceLimit) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    GTEST_SKIP() << "a sanitizer's own memory is beyond the limit";
#endif
    const ScopedLimit limit(RLIMIT_DATA, 500'000'000);
    EXPECT_EQ(fault(real_banner + "60000000 40000000 0\n"),
              ":2: a matrix of 60000000 by 40000000 with 0 entries needs 800 MB of memory with "
              "its vectors, but this process can have 500 MB");
}

TEST_F(Market, TightestControlGroupLimitsMemory) {
    save("0::/jobs/mine\n", "proc/self/cgroup");
    save("max\n", "sys/fs/cgroup/jobs/mine/memory.max");
    save("5000\n", "sys/fs/cgroup/jobs/memory.max");
    EXPECT_EQ(market::memory_limit_bytes(folder), 5000);

    save("3:cpu:/other\n4:memory:/mine\n", "proc/self/cgroup");
    save("9223372036854771712\n", "sys/fs/cgroup/memory/memory.limit_in_bytes");
    save("7000\n", "sys/fs/cgroup/memory/mine/memory.limit_in_bytes");
    EXPECT_EQ(market::memory_limit_bytes(folder), 7000);
}

}  // namespace
}  // namespace yoke::sparse
