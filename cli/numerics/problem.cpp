#include "cli/numerics/problem.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "blas/device/precision.hpp"
#include "cli/printable.hpp"
#include "cli/quantities.hpp"

namespace yoke::cli {
namespace {

using blas::Index;
using blas::Precision;

void make_complex(sparse::Triplets& matrix) {
    if (std::exchange(matrix.is_complex, true)) return;
    std::vector<double> parts(2 * matrix.values.size());
    for (std::size_t i = 0; i < matrix.values.size(); ++i) parts[2 * i] = matrix.values[i];
    matrix.values = std::move(parts);
}

/// Column by column.
std::vector<double> dense_of(const sparse::Triplets& matrix) {
    const Index parts = matrix.is_complex ? 2 : 1;
    std::vector<double> dense(matrix.rows * matrix.columns * parts);
    for (Index entry = 0; entry < std::ssize(matrix.row); ++entry) {
        for (Index part = 0; part < parts; ++part)
            dense[(matrix.row[entry] + matrix.column[entry] * matrix.rows) * parts + part] +=
                matrix.values[entry * parts + part];
    }
    return dense;
}

sparse::Triplets read_vectors(const std::string& file, const char* flag,
                              const sparse::Triplets& matrix) {
    constexpr Index max_elements = Index{1} << 32;
    sparse::Triplets vectors = sparse::read_matrix_market(file);
    if (vectors.rows == 1 && vectors.columns == matrix.columns) {
        std::swap(vectors.rows, vectors.columns);
        std::swap(vectors.row, vectors.column);
    }
    if (vectors.rows != matrix.columns) {
        throw std::runtime_error(fmt::format("{}: {} is {} by {}, and the matrix needs {} rows",
                                             flag, file, vectors.rows, vectors.columns,
                                             matrix.columns));
    }
    if (std::max(matrix.rows, matrix.columns) * vectors.columns > max_elements)
        throw std::runtime_error(fmt::format(
            "{}: {} has too many vectors: together they may have 2^32 elements", flag, file));
    return vectors;
}

}  // namespace

Problem::Problem(const MatrixRequest& request, bool transposes, const char* vector_flag)
    : request_(request) {
    options();
    if (!request.output_file.empty()) OutputFile(request.output_file, "--output");
    matrix_ = sparse::read_matrix_market(request.file, &form_);
    if (transposes) {
        std::swap(matrix_.rows, matrix_.columns);
        std::swap(matrix_.row, matrix_.column);
    }
    sparse::Triplets vectors;
    if (!request.vector_file.empty())
        vectors = read_vectors(request.vector_file, vector_flag, matrix_);
    const bool is_complex =
        matrix_.is_complex || vectors.is_complex || request.precision.starts_with("complex");
    if (is_complex) {
        make_complex(matrix_);
        make_complex(vectors);
    }
    const bool is_double = request.precision.ends_with("double");
    precision_ = is_complex ? (is_double ? Precision::complex_f64 : Precision::complex_f32)
                            : (is_double ? Precision::f64 : Precision::f32);
    if (!is_double) single_values_.assign(matrix_.values.begin(), matrix_.values.end());

    const Index parts = blas::parts_of(precision_);
    std::vector<double> input = dense_of(vectors);
    if (request.vector_file.empty()) {
        input.resize(matrix_.columns * parts);
        for (Index i = 0; i < matrix_.columns; ++i) input[i * parts] = 1;
    } else {
        vectors_ = vectors.columns;
    }
    queue_ = open_queue();
    input_ = upload(input);
    output_ = upload(std::vector<double>(matrix_.rows * vectors_ * parts));
}

blas::Owned<cl_mem> Problem::upload(const std::vector<double>& numbers) const {
    if (numbers.empty()) return nullptr;
    const auto context = blas::ask<cl_context>(clGetCommandQueueInfo, queue(), CL_QUEUE_CONTEXT,
                                               "the queue is not valid");
    if (blas::is_double(precision_))
        return blas::make_buffer(context, numbers.size() * sizeof(double), numbers.data());
    const std::vector<float> narrow(numbers.begin(), numbers.end());
    return blas::make_buffer(context, narrow.size() * sizeof(float), narrow.data());
}

sparse::Options Problem::options() const {
    sparse::Options options{static_cast<sparse::Format>(
        std::ranges::find(sparse::format_names, request_.format) - sparse::format_names.begin())};
    const std::string& block = request_.block;
    if (block.empty()) return options;
    const auto is_side = [](char digit) { return digit >= '1' && digit <= '8'; };
    if (block.size() != 3 || !is_side(block[0]) || block[1] != 'x' || !is_side(block[2]))
        throw std::runtime_error("--block: '" + block + "' is not RxC, with both from 1 to 8");
    options.block_rows = block[0] - '0';
    options.block_columns = block[2] - '0';
    return options;
}

sparse::UntypedMatrix Problem::store(const sparse::Options& options) const {
    sparse::Arrays arrays = matrix_.arrays();
    arrays.precision = precision_;
    if (!blas::is_double(precision_)) arrays.values = single_values_.data();
    return {queue(), arrays, options};
}

void Problem::write_output() const {
    if (request_.output_file.empty()) return;
    sparse::Triplets result{matrix_.rows, vectors_, blas::is_complex(precision_)};
    for (Index element = 0; element < matrix_.rows * vectors_; ++element) {
        result.row.push_back(static_cast<std::int32_t>(element % matrix_.rows));
        result.column.push_back(static_cast<std::int32_t>(element / matrix_.rows));
    }
    const auto download = [&]<class Real>(Real) {
        std::vector<Real> numbers(result.row.size() * blas::parts_of(precision_));
        if (numbers.empty()) return;
        blas::check(
            clEnqueueReadBuffer(queue(), output_.get(), CL_TRUE, 0, numbers.size() * sizeof(Real),
                                numbers.data(), 0, nullptr, nullptr),
            "the result cannot be read");
        result.values.assign(numbers.begin(), numbers.end());
    };
    blas::is_double(precision_) ? download(double{}) : download(float{});
    std::fflush(stdout);
    sparse::write_matrix_market(request_.output_file, result, {sparse::MarketForm::Layout::array});
}

void Problem::describe(const sparse::UntypedMatrix& stored) const {
    const sparse::Report& report = stored.report();
    fmt::print("{}: {} by {}, {} entries, {}\nCocktail: {}\n", printable(request_.file),
               matrix_.rows, matrix_.columns, report.entries,
               blas::precision_names[static_cast<std::size_t>(precision_)], cocktail_name(report));
    Index first_row = -1;
    for (const sparse::PartReport& part : report.parts) {
        if (std::exchange(first_row, part.first_row) != part.first_row)
            fmt::print("  Rows {} to {} on {}\n", first_row + 1, first_row + part.row_count,
                       printable(part.member));
        fmt::print("    {} ({}): {} entries in {}, since {}\n",
                   sparse::format_names[static_cast<std::size_t>(part.format)], part.details,
                   part.entries, format_bytes(part.bytes), part.reason);
    }
}

std::string cocktail_name(const sparse::Report& report) {
    std::vector<sparse::Format> formats;
    std::string name;
    for (const sparse::PartReport& part : report.parts) {
        if (std::ranges::count(formats, part.format) > 0) continue;
        formats.push_back(part.format);
        name.append(name.empty() ? "" : "+")
            .append(sparse::format_names[static_cast<std::size_t>(part.format)]);
    }
    return name.empty() ? "nothing" : name;
}

}  // namespace yoke::cli
