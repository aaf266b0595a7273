// Sparse matrices from Matrix Market files.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <yoke/matrix_market.hpp>

#include "algebra/graph/node.hpp"

namespace yoke::algebra {
namespace {

sparse::Triplets read_file(const std::filesystem::path& path) {
    try {
        return sparse::read_matrix_market(path);
    } catch (const std::runtime_error& error) {
        throw Error(error.what());
    }
}

sparse::Triplets without_duplicates(const sparse::Triplets& file) {
    const auto place = [&](std::size_t entry) {
        return std::pair(file.row[entry], file.column[entry]);
    };
    std::vector<std::size_t> order(file.row.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, place);
    sparse::Triplets summed{file.rows, file.columns};
    for (std::size_t i = 0; i < order.size(); ++i) {
        if (i == 0 || place(order[i]) != place(order[i - 1])) {
            summed.row.push_back(file.row[order[i]]);
            summed.column.push_back(file.column[order[i]]);
            summed.values.push_back(0);
        }
        summed.values.back() += file.values[order[i]];
    }
    return summed;
}

template <class T>
untyped::Sparse converted(const std::string& path, const sparse::Triplets& file, Type type) {
    std::vector<T> values;
    values.reserve(file.values.size());
    for (const double value : file.values) {
        using Limits = std::numeric_limits<T>;
        if (Limits::is_integer && !(value == std::trunc(value) && value >= Limits::lowest() &&
                                    value < std::ldexp(1.0, Limits::digits))) {
            refuse(path.c_str(), fmt::format("the element type cannot hold {}", value));
        }
        values.push_back(static_cast<T>(value));
    }
    return untyped::upload({file.rows, file.columns}, file.row, file.column,
                           {sizeof(T), {{type, 0}}}, values.data(), std::ssize(values));
}

}  // namespace

untyped::Sparse untyped::read_sparse(const std::filesystem::path& path, Type type) {
    sparse::Triplets file = read_file(path);
    if (file.is_complex) refuse(path.c_str(), "the matrix is complex");
    file = without_duplicates(file);
    if (type == Type::boolean) std::ranges::fill(file.values, 1);
    switch (type) {
        case Type::i32: return converted<std::int32_t>(path, file, type);
        case Type::u32: return converted<std::uint32_t>(path, file, type);
        case Type::i64: return converted<std::int64_t>(path, file, type);
        case Type::u64: return converted<std::uint64_t>(path, file, type);
        case Type::f32: return converted<float>(path, file, type);
        case Type::f64: return converted<double>(path, file, type);
        default: return converted<std::uint8_t>(path, file, type);
    }
}

}  // namespace yoke::algebra
