#include <stdexcept>
#include <yoke/matrix_market.hpp>

#include "tests/fuzz/target.hpp"

void yoke::fuzz::try_input(std::string_view input) {
    allowing<std::runtime_error>([&] {
        const sparse::Triplets matrix = sparse::read_matrix_market(as_file(input));
        expect(matrix.column.size() == matrix.row.size() &&
               matrix.values.size() == matrix.row.size() * (matrix.is_complex ? 2 : 1));
        for (const std::int32_t row : matrix.row) expect(row >= 0 && row < matrix.rows);
        for (const std::int32_t column : matrix.column)
            expect(column >= 0 && column < matrix.columns);
    });
}
