#include <yoke/sparse.h>

#include <algorithm>

#include "sparse/host/rows.hpp"

using namespace yoke::sparse;
namespace blas = yoke::blas;

struct yoke_sparse_matrix : UntypedMatrix {
    using UntypedMatrix::UntypedMatrix;
};

namespace {

thread_local std::string last_error;

cl_int guarded(const auto& body) noexcept {
    try {
        body();
        return CL_SUCCESS;
    } catch (const Error& error) {
        last_error = error.what();
        return error.code;
    } catch (const std::exception& error) {
        last_error = error.what();
        return CL_OUT_OF_HOST_MEMORY;
    }
}

void require(bool condition, const char* routine, const char* reason) {
    if (!condition) throw Error(Error::Problem::size, routine, "", reason);
}

Arrays arrays_of(const char* routine, const yoke_sparse_arrays* given) {
    require(given && (given->kind == YOKE_SPARSE_CSR || given->kind == YOKE_SPARSE_COO), routine,
            "the arrays are null, or of no known kind");
    Arrays arrays{static_cast<Arrays::Kind>(given->kind), static_cast<Precision>(given->precision),
                  given->rows, given->columns, given->entries};
    arrays.row.data = given->row;
    arrays.row.bytes = given->row_bytes;
    arrays.column.data = given->column;
    arrays.column.bytes = given->column_bytes;
    arrays.values = given->values;
    arrays.base = given->base;
    return arrays;
}

Scalar scalar_at(const void* number, Precision precision) {
    Scalar wide;
    std::complex<float> narrow;
    std::memcpy(blas::is_double(precision) ? static_cast<void*>(&wide) : &narrow, number,
                blas::element_bytes(precision));
    return blas::is_double(precision) ? wide : Scalar(narrow);
}

blas::VectorView vector_of(const yoke_sparse_vectors& given, Index rows) {
    require(given.row_step > 0, "multiply", "a row_step must be positive");
    return {given.buffer, rows, given.offset, given.row_step};
}

blas::MatrixView matrix_of(const yoke_sparse_vectors& given, Index rows, Index count) {
    require(given.row_step == 1 || given.vector_step == 1, "multiply",
            "row_step or vector_step must be 1");
    if (given.row_step == 1) return {given.buffer, rows, count, given.offset, given.vector_step};
    return {given.buffer, rows, count, given.offset, given.row_step, blas::Layout::row_major};
}

}  // namespace

cl_int yoke_sparse_create(cl_command_queue queue, const yoke_sparse_arrays* arrays,
                          const char* format, int64_t expected_products, int stores_transpose,
                          yoke_sparse_matrix** matrix) {
    return guarded([&] {
        const auto* name = std::ranges::find(format_names, format ? format : "auto");
        require(name != format_names.end(), "matrix", "there is no such format");
        require(matrix, "matrix", "there is nowhere to put it");
        Options options{.format = static_cast<Format>(name - format_names.begin()),
                        .stores_transpose = stores_transpose != 0};
        if (expected_products != 0) options.expected_products = expected_products;
        *matrix = new yoke_sparse_matrix(queue, arrays_of("matrix", arrays), options);
    });
}

void yoke_sparse_release(yoke_sparse_matrix* matrix) {
    delete matrix;
}

cl_int yoke_sparse_update_values(yoke_sparse_matrix* matrix, const yoke_sparse_arrays* arrays) {
    return guarded([&] {
        require(matrix, "update_values", "the matrix is null");
        matrix->update_values(arrays_of("update_values", arrays));
    });
}

cl_int yoke_sparse_multiply(const yoke_sparse_matrix* a, int operation, int64_t vector_count,
                            const void* alpha, yoke_sparse_vectors x, const void* beta,
                            yoke_sparse_vectors y, cl_command_queue queue, cl_uint wait_count,
                            const cl_event* wait_list, cl_event* event) {
    return guarded([&] {
        require(a && alpha && beta && (wait_list || wait_count == 0), "multiply",
                "an argument is null");
        require(operation >= YOKE_SPARSE_PLAIN && operation <= YOKE_SPARSE_ADJOINT, "multiply",
                "there is no such operation");
        const Index x_rows = operation == YOKE_SPARSE_PLAIN ? a->columns() : a->rows();
        const Index y_rows = operation == YOKE_SPARSE_PLAIN ? a->rows() : a->columns();
        const auto run = [&](const auto& from, const auto& to) {
            a->multiply({queue, {wait_list, wait_count}, event}, scalar_at(alpha, a->precision()),
                        from, scalar_at(beta, a->precision()), to,
                        static_cast<Operation>(operation));
        };
        if (vector_count == 1) return run(vector_of(x, x_rows), vector_of(y, y_rows));
        run(matrix_of(x, x_rows, vector_count), matrix_of(y, y_rows, vector_count));
    });
}

cl_int yoke_sparse_solve(const yoke_sparse_matrix* a, int method, yoke_sparse_vectors b,
                         yoke_sparse_vectors x, double tolerance, int64_t max_iterations,
                         cl_command_queue queue, int64_t* iterations, double* residual) {
    return guarded([&] {
        require(a && (method == YOKE_SPARSE_CG || method == YOKE_SPARSE_BICGSTAB), "solve",
                "the matrix is null, or there is no such method");
        const Solution solution =
            a->solve(queue, vector_of(b, a->rows()), vector_of(x, a->rows()),
                     {static_cast<SolverOptions::Method>(method), true, tolerance, max_iterations});
        if (iterations) *iterations = solution.iterations;
        if (residual) *residual = solution.residual;
    });
}

const char* yoke_sparse_error() {
    return last_error.c_str();
}
