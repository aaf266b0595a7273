/* Yoke's BLAS under the names, types and values of CLBlast 1.5.3's C interface. The routines are in
 * libyoke-clblast.so, and docs/blas-compatibility.md describes them. Any thread may call them.
 *
 * Sizes, offsets and strides count elements. For a negative increment, cast it to size_t. A routine
 * that refuses its arguments has written nothing, and says why on standard error. */

#ifndef YOKE_CLBLAST_C_H
#define YOKE_CLBLAST_C_H

#include <CL/opencl.h>

#define CLBLAST_VERSION_MAJOR 1
#define CLBLAST_VERSION_MINOR 5
#define CLBLAST_VERSION_PATCH 3

#ifdef __cplusplus
extern "C" {
#endif

/* Above -1000 these are OpenCL's codes, and a routine may pass on others of OpenCL's too. */
typedef enum CLBlastStatusCode_ {
    CLBlastSuccess = 0,
    CLBlastOpenCLCompilerNotAvailable = -3,
    CLBlastTempBufferAllocFailure = -4,
    CLBlastOpenCLOutOfResources = -5,
    CLBlastOpenCLOutOfHostMemory = -6,
    CLBlastOpenCLBuildProgramFailure = -11,
    CLBlastInvalidValue = -30,
    CLBlastInvalidCommandQueue = -36,
    CLBlastInvalidMemObject = -38,
    CLBlastInvalidBinary = -42,
    CLBlastInvalidBuildOptions = -43,
    CLBlastInvalidProgram = -44,
    CLBlastInvalidProgramExecutable = -45,
    CLBlastInvalidKernelName = -46,
    CLBlastInvalidKernelDefinition = -47,
    CLBlastInvalidKernel = -48,
    CLBlastInvalidArgIndex = -49,
    CLBlastInvalidArgValue = -50,
    CLBlastInvalidArgSize = -51,
    CLBlastInvalidKernelArgs = -52,
    CLBlastInvalidLocalNumDimensions = -53,
    CLBlastInvalidLocalThreadsTotal = -54,
    CLBlastInvalidLocalThreadsDim = -55,
    CLBlastInvalidGlobalOffset = -56,
    CLBlastInvalidEventWaitList = -57,
    CLBlastInvalidEvent = -58,
    CLBlastInvalidOperation = -59,
    CLBlastInvalidBufferSize = -61,
    CLBlastInvalidGlobalWorkSize = -63,
    CLBlastNotImplemented = -1024,
    CLBlastInvalidMatrixA = -1022,
    CLBlastInvalidMatrixB = -1021,
    CLBlastInvalidMatrixC = -1020,
    CLBlastInvalidVectorX = -1019,
    CLBlastInvalidVectorY = -1018,
    CLBlastInvalidDimension = -1017,
    CLBlastInvalidLeadDimA = -1016,
    CLBlastInvalidLeadDimB = -1015,
    CLBlastInvalidLeadDimC = -1014,
    CLBlastInvalidIncrementX = -1013,
    CLBlastInvalidIncrementY = -1012,
    CLBlastInsufficientMemoryA = -1011,
    CLBlastInsufficientMemoryB = -1010,
    CLBlastInsufficientMemoryC = -1009,
    CLBlastInsufficientMemoryX = -1008,
    CLBlastInsufficientMemoryY = -1007,
    CLBlastInsufficientMemoryTemp = -2050,
    CLBlastInvalidBatchCount = -2049,
    CLBlastInvalidOverrideKernel = -2048,
    CLBlastMissingOverrideParameter = -2047,
    CLBlastInvalidLocalMemUsage = -2046,
    CLBlastNoHalfPrecision = -2045,
    CLBlastNoDoublePrecision = -2044,
    CLBlastInvalidVectorScalar = -2043,
    CLBlastInsufficientMemoryScalar = -2042,
    CLBlastDatabaseError = -2041,
    CLBlastUnknownError = -2040,
    CLBlastUnexpectedError = -2039
} CLBlastStatusCode;

/* clang-format off */

typedef enum CLBlastLayout_ {
    CLBlastLayoutRowMajor = 101, CLBlastLayoutColMajor = 102
} CLBlastLayout;
typedef enum CLBlastTranspose_ {
    CLBlastTransposeNo = 111, CLBlastTransposeYes = 112, CLBlastTransposeConjugate = 113
} CLBlastTranspose;
typedef enum CLBlastTriangle_ {
    CLBlastTriangleUpper = 121, CLBlastTriangleLower = 122
} CLBlastTriangle;
typedef enum CLBlastDiagonal_ {
    CLBlastDiagonalNonUnit = 131, CLBlastDiagonalUnit = 132
} CLBlastDiagonal;
typedef enum CLBlastSide_ {
    CLBlastSideLeft = 141, CLBlastSideRight = 142
} CLBlastSide;
typedef enum CLBlastKernelMode_ {
    CLBlastKernelModeCrossCorrelation = 151, CLBlastKernelModeConvolution = 152
} CLBlastKernelMode;
typedef enum CLBlastPrecision_ {
    CLBlastPrecisionHalf = 16, CLBlastPrecisionSingle = 32, CLBlastPrecisionDouble = 64,
    CLBlastPrecisionComplexSingle = 3232, CLBlastPrecisionComplexDouble = 6464
} CLBlastPrecision;

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names. */

/* ---- Groups of parameters ---- */

#define YOKE_ARRAY(x) cl_mem x##_buffer, size_t x##_offset
#define YOKE_VECTOR(x) cl_mem x##_buffer, size_t x##_offset, size_t x##_inc
#define YOKE_MATRIX(a) cl_mem a##_buffer, size_t a##_offset, size_t a##_ld
/* `event` may be null. */
#define YOKE_QUEUE cl_command_queue* queue, cl_event* event
#define YOKE_SYMMETRIC CLBlastLayout layout, CLBlastTriangle triangle
#define YOKE_TRIANGULAR YOKE_SYMMETRIC, CLBlastTranspose a_transpose, CLBlastDiagonal diagonal
#define YOKE_PRODUCT CLBlastLayout layout, CLBlastTranspose a_transpose, \
    CLBlastTranspose b_transpose, size_t m, size_t n, size_t k
#define YOKE_CONVOLUTION CLBlastKernelMode kernel_mode, size_t channels, size_t height, \
    size_t width, size_t kernel_h, size_t kernel_w, size_t pad_h, size_t pad_w, size_t stride_h, \
    size_t stride_w, size_t dilation_h, size_t dilation_w
#define YOKE_REAL_cl_float2 float
#define YOKE_REAL_cl_double2 double

/* ---- Each routine's parameters, for scalars of type T ---- */

#define YOKE_ROTG(T) YOKE_ARRAY(sa), YOKE_ARRAY(sb), YOKE_ARRAY(sc), YOKE_ARRAY(ss), YOKE_QUEUE
#define YOKE_ROTMG(T) YOKE_ARRAY(sd1), YOKE_ARRAY(sd2), YOKE_ARRAY(sx1), YOKE_ARRAY(sy1), \
    YOKE_ARRAY(sparam), YOKE_QUEUE
#define YOKE_ROT(T) size_t n, YOKE_VECTOR(x), YOKE_VECTOR(y), T cos, T sin, YOKE_QUEUE
#define YOKE_ROTM(T) size_t n, YOKE_VECTOR(x), YOKE_VECTOR(y), YOKE_ARRAY(sparam), YOKE_QUEUE
#define YOKE_COPY(T) size_t n, YOKE_VECTOR(x), YOKE_VECTOR(y), YOKE_QUEUE
#define YOKE_SCAL(T) size_t n, T alpha, YOKE_VECTOR(x), YOKE_QUEUE
#define YOKE_AXPY(T) size_t n, T alpha, YOKE_VECTOR(x), YOKE_VECTOR(y), YOKE_QUEUE
#define YOKE_DOT(T) size_t n, YOKE_ARRAY(result), YOKE_VECTOR(x), YOKE_VECTOR(y), YOKE_QUEUE
#define YOKE_REDUCE(T) size_t n, YOKE_ARRAY(result), YOKE_VECTOR(x), YOKE_QUEUE

#define YOKE_TIMES_X(T) YOKE_VECTOR(x), T beta, YOKE_VECTOR(y), YOKE_QUEUE
#define YOKE_GEMV(T) CLBlastLayout layout, CLBlastTranspose a_transpose, size_t m, size_t n, \
    T alpha, YOKE_MATRIX(a), YOKE_TIMES_X(T)
#define YOKE_GBMV(T) CLBlastLayout layout, CLBlastTranspose a_transpose, size_t m, size_t n, \
    size_t kl, size_t ku, T alpha, YOKE_MATRIX(a), YOKE_TIMES_X(T)
#define YOKE_SYMV(T) YOKE_SYMMETRIC, size_t n, T alpha, YOKE_MATRIX(a), YOKE_TIMES_X(T)
#define YOKE_SBMV(T) YOKE_SYMMETRIC, size_t n, size_t k, T alpha, YOKE_MATRIX(a), YOKE_TIMES_X(T)
#define YOKE_SPMV(T) YOKE_SYMMETRIC, size_t n, T alpha, YOKE_ARRAY(ap), YOKE_TIMES_X(T)
#define YOKE_TRMV(T) YOKE_TRIANGULAR, size_t n, YOKE_MATRIX(a), YOKE_VECTOR(x), YOKE_QUEUE
#define YOKE_TBMV(T) YOKE_TRIANGULAR, size_t n, size_t k, YOKE_MATRIX(a), YOKE_VECTOR(x), YOKE_QUEUE
#define YOKE_TPMV(T) YOKE_TRIANGULAR, size_t n, YOKE_ARRAY(ap), YOKE_VECTOR(x), YOKE_QUEUE
#define YOKE_GER(T) CLBlastLayout layout, size_t m, size_t n, T alpha, YOKE_VECTOR(x), \
    YOKE_VECTOR(y), YOKE_MATRIX(a), YOKE_QUEUE
#define YOKE_SYR(T) YOKE_SYMMETRIC, size_t n, T alpha, YOKE_VECTOR(x), YOKE_MATRIX(a), YOKE_QUEUE
#define YOKE_SPR(T) YOKE_SYMMETRIC, size_t n, T alpha, YOKE_VECTOR(x), YOKE_ARRAY(ap), YOKE_QUEUE
#define YOKE_HER(T) YOKE_SYR(YOKE_REAL_##T)
#define YOKE_HPR(T) YOKE_SPR(YOKE_REAL_##T)
#define YOKE_SYR2(T) YOKE_SYMMETRIC, size_t n, T alpha, YOKE_VECTOR(x), YOKE_VECTOR(y), \
    YOKE_MATRIX(a), YOKE_QUEUE
#define YOKE_SPR2(T) YOKE_SYMMETRIC, size_t n, T alpha, YOKE_VECTOR(x), YOKE_VECTOR(y), \
    YOKE_ARRAY(ap), YOKE_QUEUE

#define YOKE_INTO_C(T) T beta, YOKE_MATRIX(c), YOKE_QUEUE
#define YOKE_GEMM(T) YOKE_PRODUCT, T alpha, YOKE_MATRIX(a), YOKE_MATRIX(b), YOKE_INTO_C(T)
#define YOKE_SYMM(T) CLBlastLayout layout, CLBlastSide side, CLBlastTriangle triangle, size_t m, \
    size_t n, T alpha, YOKE_MATRIX(a), YOKE_MATRIX(b), YOKE_INTO_C(T)
#define YOKE_RANK_K YOKE_SYMMETRIC, CLBlastTranspose a_transpose, size_t n, size_t k
#define YOKE_SYRK(T) YOKE_RANK_K, T alpha, YOKE_MATRIX(a), YOKE_INTO_C(T)
#define YOKE_HERK(T) YOKE_SYRK(YOKE_REAL_##T)
#define YOKE_SYR2K(T) YOKE_RANK_K, T alpha, YOKE_MATRIX(a), YOKE_MATRIX(b), YOKE_INTO_C(T)
#define YOKE_HER2K(T) YOKE_RANK_K, T alpha, YOKE_MATRIX(a), YOKE_MATRIX(b), \
    YOKE_INTO_C(YOKE_REAL_##T)
#define YOKE_TRMM(T) CLBlastLayout layout, CLBlastSide side, CLBlastTriangle triangle, \
    CLBlastTranspose a_transpose, CLBlastDiagonal diagonal, size_t m, size_t n, T alpha, \
    YOKE_MATRIX(a), YOKE_MATRIX(b), YOKE_QUEUE

#define YOKE_HAD(T) size_t n, T alpha, YOKE_VECTOR(x), YOKE_VECTOR(y), T beta, YOKE_VECTOR(z), \
    YOKE_QUEUE
#define YOKE_OMATCOPY(T) CLBlastLayout layout, CLBlastTranspose a_transpose, size_t m, size_t n, \
    T alpha, YOKE_MATRIX(a), YOKE_MATRIX(b), YOKE_QUEUE
#define YOKE_IM2COL(T) YOKE_CONVOLUTION, YOKE_ARRAY(im), YOKE_ARRAY(col), YOKE_QUEUE
#define YOKE_COL2IM(T) YOKE_CONVOLUTION, YOKE_ARRAY(col), YOKE_ARRAY(im), YOKE_QUEUE
#define YOKE_CONVGEMM(T) YOKE_CONVOLUTION, size_t num_kernels, size_t batch_count, YOKE_ARRAY(im), \
    YOKE_ARRAY(kernel), YOKE_ARRAY(result), YOKE_QUEUE
#define YOKE_AXPY_BATCHED(T) size_t n, const T* alphas, \
    cl_mem x_buffer, const size_t* x_offsets, size_t x_inc, \
    cl_mem y_buffer, const size_t* y_offsets, size_t y_inc, size_t batch_count, YOKE_QUEUE
#define YOKE_GEMM_BATCHED(T) YOKE_PRODUCT, const T* alphas, \
    cl_mem a_buffer, const size_t* a_offsets, size_t a_ld, \
    cl_mem b_buffer, const size_t* b_offsets, size_t b_ld, const T* betas, \
    cl_mem c_buffer, const size_t* c_offsets, size_t c_ld, size_t batch_count, YOKE_QUEUE
#define YOKE_GEMM_STRIDED(T) YOKE_PRODUCT, T alpha, YOKE_MATRIX(a), size_t a_stride, \
    YOKE_MATRIX(b), size_t b_stride, T beta, YOKE_MATRIX(c), size_t c_stride, size_t batch_count, \
    YOKE_QUEUE
#define YOKE_GEMM_WITH_TEMP(T) YOKE_GEMM(T), cl_mem temp_buffer
#define YOKE_GEMM_TEMP_SIZE(T) YOKE_PRODUCT, size_t a_offset, size_t a_ld, size_t b_offset, \
    size_t b_ld, size_t c_offset, size_t c_ld, cl_command_queue* queue, size_t* temp_buffer_size

/* ---- Sets of precisions: each gives X a routine's full name and the type of its scalars ---- */

#define YOKE_SD(X, name, more) X(CLBlastS##name, float, more) X(CLBlastD##name, double, more)
#define YOKE_CZ(X, name, more) \
    X(CLBlastC##name, cl_float2, more) X(CLBlastZ##name, cl_double2, more)
#define YOKE_SDH(X, name, more) YOKE_SD(X, name, more) X(CLBlastH##name, cl_half, more)
#define YOKE_SDCZ(X, name, more) YOKE_SD(X, name, more) YOKE_CZ(X, name, more)
#define YOKE_SDCZH(X, name, more) YOKE_SDH(X, name, more) YOKE_CZ(X, name, more)
#define YOKE_S_D_SC_DZ_H(X, name, more) YOKE_SDH(X, name, more) \
    X(CLBlastSc##name, cl_float2, more) X(CLBlastDz##name, cl_double2, more)
#define YOKE_I_SDCZH(X, name, more) X(CLBlastiS##name, float, more) \
    X(CLBlastiD##name, double, more) X(CLBlastiC##name, cl_float2, more) \
    X(CLBlastiZ##name, cl_double2, more) X(CLBlastiH##name, cl_half, more)

#define YOKE_CLBLAST_API __attribute__((visibility("default")))
#define YOKE_DECLARE(name, T, parameters) YOKE_CLBLAST_API CLBlastStatusCode name(parameters(T));

/* NOLINTEND(bugprone-macro-parentheses) */

/* ---- Level 1. The first line declares CLBlastSrotg and CLBlastDrotg. ---- */

YOKE_SD(YOKE_DECLARE, rotg, YOKE_ROTG)
YOKE_SD(YOKE_DECLARE, rotmg, YOKE_ROTMG)
YOKE_SD(YOKE_DECLARE, rot, YOKE_ROT)
YOKE_SD(YOKE_DECLARE, rotm, YOKE_ROTM)
YOKE_SDCZH(YOKE_DECLARE, swap, YOKE_COPY)
YOKE_SDCZH(YOKE_DECLARE, scal, YOKE_SCAL)
YOKE_SDCZH(YOKE_DECLARE, copy, YOKE_COPY)
YOKE_SDCZH(YOKE_DECLARE, axpy, YOKE_AXPY)
YOKE_SDH(YOKE_DECLARE, dot, YOKE_DOT)
YOKE_CZ(YOKE_DECLARE, dotu, YOKE_DOT)
YOKE_CZ(YOKE_DECLARE, dotc, YOKE_DOT)

/* For a complex vector, these two write only the real part of a complex result. */
YOKE_S_D_SC_DZ_H(YOKE_DECLARE, nrm2, YOKE_REDUCE)
YOKE_S_D_SC_DZ_H(YOKE_DECLARE, asum, YOKE_REDUCE)

/* The sum of a complex vector is complex. */
YOKE_S_D_SC_DZ_H(YOKE_DECLARE, sum, YOKE_REDUCE)

/* The result is a cl_uint: the first such element's index, from 0. */
YOKE_I_SDCZH(YOKE_DECLARE, amax, YOKE_REDUCE)
YOKE_I_SDCZH(YOKE_DECLARE, amin, YOKE_REDUCE)
YOKE_I_SDCZH(YOKE_DECLARE, max, YOKE_REDUCE)
YOKE_I_SDCZH(YOKE_DECLARE, min, YOKE_REDUCE)

/* ---- Level 2 ---- */
YOKE_SDCZH(YOKE_DECLARE, gemv, YOKE_GEMV)
YOKE_SDCZH(YOKE_DECLARE, gbmv, YOKE_GBMV)
YOKE_CZ(YOKE_DECLARE, hemv, YOKE_SYMV)
YOKE_CZ(YOKE_DECLARE, hbmv, YOKE_SBMV)
YOKE_CZ(YOKE_DECLARE, hpmv, YOKE_SPMV)
YOKE_SDH(YOKE_DECLARE, symv, YOKE_SYMV)
YOKE_SDH(YOKE_DECLARE, sbmv, YOKE_SBMV)
YOKE_SDH(YOKE_DECLARE, spmv, YOKE_SPMV)
YOKE_SDCZH(YOKE_DECLARE, trmv, YOKE_TRMV)
YOKE_SDCZH(YOKE_DECLARE, tbmv, YOKE_TBMV)
YOKE_SDCZH(YOKE_DECLARE, tpmv, YOKE_TPMV)
YOKE_SDCZ(YOKE_DECLARE, trsv, YOKE_TRMV)
YOKE_SDCZ(YOKE_DECLARE, tbsv, YOKE_TBMV)
YOKE_SDCZ(YOKE_DECLARE, tpsv, YOKE_TPMV)
YOKE_SDH(YOKE_DECLARE, ger, YOKE_GER)
YOKE_CZ(YOKE_DECLARE, geru, YOKE_GER)
YOKE_CZ(YOKE_DECLARE, gerc, YOKE_GER)
YOKE_CZ(YOKE_DECLARE, her, YOKE_HER)
YOKE_CZ(YOKE_DECLARE, hpr, YOKE_HPR)
YOKE_CZ(YOKE_DECLARE, her2, YOKE_SYR2)
YOKE_CZ(YOKE_DECLARE, hpr2, YOKE_SPR2)
YOKE_SDH(YOKE_DECLARE, syr, YOKE_SYR)
YOKE_SDH(YOKE_DECLARE, spr, YOKE_SPR)
YOKE_SDH(YOKE_DECLARE, syr2, YOKE_SYR2)
YOKE_SDH(YOKE_DECLARE, spr2, YOKE_SPR2)

/* ---- Level 3 ---- */
YOKE_SDCZH(YOKE_DECLARE, gemm, YOKE_GEMM)
YOKE_SDCZH(YOKE_DECLARE, symm, YOKE_SYMM)
YOKE_CZ(YOKE_DECLARE, hemm, YOKE_SYMM)
YOKE_SDCZH(YOKE_DECLARE, syrk, YOKE_SYRK)
YOKE_CZ(YOKE_DECLARE, herk, YOKE_HERK)
YOKE_SDCZH(YOKE_DECLARE, syr2k, YOKE_SYR2K)
YOKE_CZ(YOKE_DECLARE, her2k, YOKE_HER2K)
YOKE_SDCZH(YOKE_DECLARE, trmm, YOKE_TRMM)
YOKE_SDCZ(YOKE_DECLARE, trsm, YOKE_TRMM)

/* ---- Beyond the BLAS ---- */
YOKE_SDCZH(YOKE_DECLARE, had, YOKE_HAD)
YOKE_SDCZH(YOKE_DECLARE, omatcopy, YOKE_OMATCOPY)
YOKE_SDCZH(YOKE_DECLARE, im2col, YOKE_IM2COL)
YOKE_SDCZH(YOKE_DECLARE, col2im, YOKE_COL2IM)
YOKE_SDH(YOKE_DECLARE, convgemm, YOKE_CONVGEMM)
YOKE_SDCZH(YOKE_DECLARE, axpyBatched, YOKE_AXPY_BATCHED)
YOKE_SDCZH(YOKE_DECLARE, gemmBatched, YOKE_GEMM_BATCHED)
YOKE_SDCZH(YOKE_DECLARE, gemmStridedBatched, YOKE_GEMM_STRIDED)

/* The library keeps its own workspace: the size is 0, and `temp_buffer` is not used. */
YOKE_SDCZH(YOKE_DECLARE, gemmWithTempBuffer, YOKE_GEMM_WITH_TEMP)
YOKE_SDCZH(YOKE_DECLARE, GemmTempBufferSize, YOKE_GEMM_TEMP_SIZE)

/* clang-format on */

/* Releases the programs, workspace and contexts that the library keeps. */
YOKE_CLBLAST_API CLBlastStatusCode CLBlastClearCache(void);

/* Only checks the device: a kernel is compiled when it is first used. */
YOKE_CLBLAST_API CLBlastStatusCode CLBlastFillCache(cl_device_id device);

/* Only checks its arguments: CLBlast's parameters mean nothing to these kernels. */
YOKE_CLBLAST_API CLBlastStatusCode CLBlastOverrideParameters(
    cl_device_id device, const char* kernel_name, CLBlastPrecision precision, size_t num_parameters,
    const char** parameters_names, const size_t* parameters_values);

#ifdef __cplusplus
}
#endif

#endif
