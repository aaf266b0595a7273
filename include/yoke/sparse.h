/* The C interface to Yoke's sparse matrices. docs/sparse.md describes them. A function returns
 * CL_SUCCESS or an OpenCL error code, and yoke_sparse_error then says why. */
#ifndef YOKE_SPARSE_H
#define YOKE_SPARSE_H

#include <CL/cl.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

typedef struct yoke_sparse_matrix yoke_sparse_matrix;

enum { YOKE_SPARSE_CSR, YOKE_SPARSE_COO };
enum {
    YOKE_SPARSE_SINGLE = 1,
    YOKE_SPARSE_DOUBLE,
    YOKE_SPARSE_COMPLEX_SINGLE,
    YOKE_SPARSE_COMPLEX_DOUBLE
};
enum { YOKE_SPARSE_PLAIN, YOKE_SPARSE_TRANSPOSED, YOKE_SPARSE_ADJOINT };
enum { YOKE_SPARSE_CG, YOKE_SPARSE_BICGSTAB };

/* Entries may come in any order, and duplicates are summed. */
typedef struct yoke_sparse_arrays {
    int kind;
    int precision;
    int64_t rows, columns, entries;
    const void*
        row; /* For CSR the rows' starts and the last one's end. For COO each entry's row. */
    const void* column;
    const void* values;
    int row_bytes, column_bytes; /* Of an index: 4 or 8. */
    int base;                    /* The first index: 0 or 1. */
} yoke_sparse_arrays;

/* Element i of vector j is at offset + i * row_step + j * vector_step. With several vectors, one of
 * the steps is 1. */
typedef struct yoke_sparse_vectors {
    cl_mem buffer;
    int64_t offset, row_step, vector_step;
} yoke_sparse_vectors;

/* `format` is a name such as "sell", or null to let the library choose. `expected_products` may be
 * 0 for the default. */
cl_int yoke_sparse_create(cl_command_queue queue, const yoke_sparse_arrays* arrays,
                          const char* format, int64_t expected_products, int stores_transpose,
                          yoke_sparse_matrix** matrix);

void yoke_sparse_release(yoke_sparse_matrix* matrix);

cl_int yoke_sparse_update_values(yoke_sparse_matrix* matrix, const yoke_sparse_arrays* arrays);

/* y = alpha op(a) x + beta y. `alpha` and `beta` point to numbers of the matrix's type. */
cl_int yoke_sparse_multiply(const yoke_sparse_matrix* a, int operation, int64_t vector_count,
                            const void* alpha, yoke_sparse_vectors x, const void* beta,
                            yoke_sparse_vectors y, cl_command_queue queue, cl_uint wait_count,
                            const cl_event* wait_list, cl_event* event);

/* Solves a x = b with a Jacobi preconditioner, starting from x. It has converged if the `residual`,
 * a part of b's norm, is within `tolerance`. The last two parameters may be null. */
cl_int yoke_sparse_solve(const yoke_sparse_matrix* a, int method, yoke_sparse_vectors b,
                         yoke_sparse_vectors x, double tolerance, int64_t max_iterations,
                         cl_command_queue queue, int64_t* iterations, double* residual);

/* Of this thread's last failure. It lasts until the next. */
const char* yoke_sparse_error(void);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
