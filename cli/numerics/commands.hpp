#pragma once

// The commands that are clients of the platform. `yoke` runs them as a program of their own.

#include <yoke/matrix_market.hpp>

#include "blas/device/opencl.hpp"
#include "blas/tuning/table_path.hpp"

namespace yoke::cli {

/// On the first device of the first platform.
blas::Owned<cl_command_queue> open_queue();

struct TuneRequest {
    std::vector<std::string> libraries{"blas", "sparse"};
    std::vector<std::string> sizes{"2048"};
    std::vector<std::string> precisions{"single", "double"};
    double seconds = 60;
    std::string table = blas::usual_table_path();
    bool is_verbose = false;
};

void tune(const TuneRequest& request);

/// What `spmv` and `solve` share.
struct MatrixRequest {
    std::string file;
    std::string format = "auto";
    std::string block;
    std::string precision = "double";
    std::string vector_file;
    std::string output_file;
};

struct SpmvRequest : MatrixRequest {
    blas::Index products = sparse::Options{}.expected_products;
    bool transposes = false;
    bool compares_formats = false;
    std::string plot_file;
};

void spmv(const SpmvRequest& request);

struct SolveRequest : MatrixRequest {
    std::string method = "auto";
    bool has_no_preconditioner = false;
    std::optional<double> tolerance;
    blas::Index max_iterations = sparse::SolverOptions{}.max_iterations;
};

/// Returns whether it converged.
bool solve(const SolveRequest& request);

}  // namespace yoke::cli
