// yoke-market times the reading of Matrix Market files that it writes into the temporary folder.

#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <iostream>
#include <random>
#include <yoke/matrix_market.hpp>

#include "toolkit/table.hpp"
#include "toolkit/timing.hpp"

namespace yoke::bench {
namespace {

namespace fs = std::filesystem;
using sparse::MarketForm;
using sparse::Triplets;

constexpr int rows = 250'000;
constexpr int pairs_per_row = 4;
constexpr int runs = 5;

/// Symmetric, with scattered columns. Real values have all their digits.
Triplets generate(MarketForm::Field field) {
    std::mt19937_64 random(1);
    std::uniform_real_distribution<double> real(-1, 1);
    Triplets matrix{.rows = rows, .columns = rows};
    for (int row = 1; row < rows; ++row)
        for (int pair = 0; pair < pairs_per_row; ++pair) {
            const auto column = static_cast<int>(random() % row);
            const double value = field == MarketForm::Field::pattern ? 1 : real(random);
            matrix.row.insert(matrix.row.end(), {row, column});
            matrix.column.insert(matrix.column.end(), {column, row});
            matrix.values.insert(matrix.values.end(), {value, value});
        }
    return matrix;
}

/// In processor time, the kernel's included, so that other programs matter little.
double median_read_ms(const fs::path& path, const Triplets& expected) {
    std::vector<double> times_ms;
    for (int run = 0; run < runs; ++run) {
        const std::clock_t start = std::clock();
        const Triplets matrix = sparse::read_matrix_market(path);
        times_ms.push_back(1e3 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
        if (matrix.row.size() != expected.row.size())
            throw std::runtime_error(path.string() + " lost entries");
    }
    return timing_of(times_ms).median_ms;
}

Row measure(const fs::path& folder, const std::string& name, const MarketForm& form) {
    const Triplets matrix = generate(form.field);
    fs::path path = folder / "matrix.mtx";
    sparse::write_matrix_market(path, matrix, form);
    const double text_megabytes = static_cast<double>(fs::file_size(path)) / 1e6;
    if (name.ends_with(".gz")) sparse::write_matrix_market(path += ".gz", matrix, form);
    return {name, format_number(text_megabytes),
            format_number(1e3 * text_megabytes / median_read_ms(path, matrix))};
}

void run(const fs::path& folder) {
    constexpr MarketForm pattern{.field = MarketForm::Field::pattern};
    constexpr MarketForm symmetric{.field = MarketForm::Field::pattern,
                                   .symmetry = MarketForm::Symmetry::symmetric};
    std::cout << format_table({{"file", "MB of text", "MB/s"},
                               measure(folder, "real", {}),
                               measure(folder, "pattern", pattern),
                               measure(folder, "symmetric pattern", symmetric),
                               measure(folder, "real .gz", {}),
                               measure(folder, "pattern .gz", pattern)});
}

}  // namespace
}  // namespace yoke::bench

int main() {
    std::string folder = std::filesystem::temp_directory_path() / "yoke-market-XXXXXX";
    if (::mkdtemp(folder.data()) == nullptr) {
        std::perror(folder.c_str());
        return EXIT_FAILURE;
    }
    int status = EXIT_SUCCESS;
    try {
        yoke::bench::run(folder);
    } catch (const std::exception& error) {
        std::cerr << "yoke-market: " << error.what() << '\n';
        status = EXIT_FAILURE;
    }
    std::filesystem::remove_all(folder);
    return status;
}
