#pragma once

#include <gmock/gmock.h>
#include <sys/resource.h>

#include <complex>
#include <fstream>
#include <sstream>
#include <yoke/matrix_market.hpp>

namespace yoke::sparse {

namespace fs = std::filesystem;
using testing::HasSubstr;
using Layout = MarketForm::Layout;
using Field = MarketForm::Field;
using Symmetry = MarketForm::Symmetry;

/// By rows.
using Dense = std::vector<std::vector<std::complex<double>>>;

inline const std::string real_banner = "%%MatrixMarket matrix coordinate real general\n";

inline Dense dense(const Triplets& matrix) {
    Dense result(matrix.rows, Dense::value_type(matrix.columns));
    for (std::size_t entry = 0; entry < matrix.row.size(); ++entry)
        result.at(matrix.row[entry]).at(matrix.column.at(entry)) +=
            matrix.is_complex
                ? std::complex(matrix.values.at(2 * entry), matrix.values.at(2 * entry + 1))
                : matrix.values.at(entry);
    return result;
}

/// One column, whose text fills many chunks.
inline Triplets long_column(int rows = 30'000) {
    Triplets matrix{.rows = rows, .columns = 1};
    for (int row = 0; row < rows; ++row) {
        matrix.row.push_back(row);
        matrix.column.push_back(0);
        matrix.values.push_back(row / 7.0);
    }
    return matrix;
}

inline std::string contents_of(const fs::path& path) {
    return (std::ostringstream() << std::ifstream(path).rdbuf()).str();
}

std::string error_of(auto&& action) {
    try {
        action();
    } catch (const std::runtime_error& error) {
        return error.what();
    }
    return "no error";
}

/// Lowers one of the process's limits while it lives.
class ScopedLimit {
public:
    ScopedLimit(int resource, rlim_t limit) : resource_(resource) {
        getrlimit(resource, &old_);
        const rlimit lower{limit, old_.rlim_max};
        EXPECT_EQ(setrlimit(resource, &lower), 0);
    }
    ~ScopedLimit() { setrlimit(resource_, &old_); }

private:
    int resource_;
    rlimit old_{};
};

/// Gives each test a folder of its own.
class Market : public testing::Test {
protected:
    void SetUp() override {
        std::string name = fs::temp_directory_path() / "yoke-market-XXXXXX";
        ASSERT_NE(mkdtemp(name.data()), nullptr);
        folder = name;
    }
    void TearDown() override { fs::remove_all(folder); }

    fs::path save(const std::string& bytes, const std::string& name = "m.mtx") const {
        fs::create_directories((folder / name).parent_path());
        fs::remove(folder / name);  // Some file systems flush a file that is truncated.
        std::ofstream(folder / name) << bytes;
        return folder / name;
    }

    Triplets read(const std::string& bytes) const { return read_matrix_market(save(bytes)); }

    /// The message, without the file's name.
    std::string fault(const std::string& bytes) const {
        const std::string message = error_of([&] { read(bytes); });
        const std::string name = folder / "m.mtx";
        EXPECT_THAT(message, testing::StartsWith(name));
        return message.substr(std::min(name.size(), message.size()));
    }

    fs::path folder;
};

}  // namespace yoke::sparse
