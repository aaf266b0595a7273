#pragma once

#include "cli/numerics/commands.hpp"
#include "cli/output_file.hpp"

namespace yoke::cli {

/// A matrix from a file, and the vectors that go in and come out, in the precision that was asked
/// for.
class Problem {
public:
    /// With `transposes`, the matrix is the file's transpose. `vector_flag` is for messages.
    Problem(const MatrixRequest& request, bool transposes, const char* vector_flag);

    const sparse::Triplets& triplets() const { return matrix_; }
    const sparse::MarketForm& form() const { return form_; }
    blas::Precision precision() const { return precision_; }
    cl_command_queue queue() const { return queue_.get(); }

    /// With the request's format and block.
    sparse::Options options() const;
    sparse::UntypedMatrix store(const sparse::Options& options) const;

    /// The second starts as zeros.
    blas::MatrixView input() const { return {input_.get(), matrix_.columns, vectors_}; }
    blas::MatrixView output() const { return {output_.get(), matrix_.rows, vectors_}; }

    /// If the request names a file.
    void write_output() const;

    /// The matrix's sizes, and its parts with their reasons.
    void describe(const sparse::UntypedMatrix& stored) const;

private:
    blas::Owned<cl_mem> upload(const std::vector<double>& numbers) const;

    const MatrixRequest& request_;
    sparse::MarketForm form_;
    sparse::Triplets matrix_;
    std::vector<float> single_values_;
    blas::Precision precision_;
    blas::Index vectors_ = 1;
    blas::Owned<cl_command_queue> queue_;
    blas::Owned<cl_mem> input_;
    blas::Owned<cl_mem> output_;
};

/// Its formats, such as "dia+csr".
std::string cocktail_name(const sparse::Report& report);

}  // namespace yoke::cli
