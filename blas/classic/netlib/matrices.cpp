// Levels 2 and 3. CBLAS has the same parameters as Fortran, after a layout.

#include "blas/classic/netlib/entry.hpp"

namespace yoke::blas::netlib {

#define BOTH(name, P, form, ...)                              \
    FORTRAN(void, name, P, classic::forms::form, __VA_ARGS__) \
    CBLAS(void, name, P, classic::forms::form, layout, __VA_ARGS__)

// clang-format off
SDCZ(BOTH, gemv, gemv, transa, m, n, alpha, a, lda, x, incx, beta, y, incy)
SDCZ(BOTH, gbmv, gbmv, transa, m, n, kl, ku, alpha, a, lda, x, incx, beta, y, incy)
SD(BOTH, symv, symv, uplo, n, alpha, a, lda, x, incx, beta, y, incy)
CZ(BOTH, hemv, hemv, uplo, n, alpha, a, lda, x, incx, beta, y, incy)
SD(BOTH, sbmv, sbmv, uplo, n, k, alpha, a, lda, x, incx, beta, y, incy)
CZ(BOTH, hbmv, hbmv, uplo, n, k, alpha, a, lda, x, incx, beta, y, incy)
SD(BOTH, spmv, spmv, uplo, n, alpha, a, x, incx, beta, y, incy)
CZ(BOTH, hpmv, hpmv, uplo, n, alpha, a, x, incx, beta, y, incy)
SDCZ(BOTH, trmv, trmv, uplo, transa, diag, n, a, lda, x, incx)
SDCZ(BOTH, trsv, trsv, uplo, transa, diag, n, a, lda, x, incx)
SDCZ(BOTH, tbmv, tbmv, uplo, transa, diag, n, k, a, lda, x, incx)
SDCZ(BOTH, tbsv, tbsv, uplo, transa, diag, n, k, a, lda, x, incx)
SDCZ(BOTH, tpmv, tpmv, uplo, transa, diag, n, a, x, incx)
SDCZ(BOTH, tpsv, tpsv, uplo, transa, diag, n, a, x, incx)
SD(BOTH, ger, ger, m, n, alpha, x, incx, y, incy, a, lda)
CZ(BOTH, geru, ger, m, n, alpha, x, incx, y, incy, a, lda)
CZ(BOTH, gerc, gerc, m, n, alpha, x, incx, y, incy, a, lda)
SD(BOTH, syr, syr, uplo, n, alpha, x, incx, a, lda)
CZ(BOTH, her, her, uplo, n, real_alpha, x, incx, a, lda)
SD(BOTH, spr, spr, uplo, n, alpha, x, incx, a)
CZ(BOTH, hpr, hpr, uplo, n, real_alpha, x, incx, a)
SD(BOTH, syr2, syr2, uplo, n, alpha, x, incx, y, incy, a, lda)
CZ(BOTH, her2, her2, uplo, n, alpha, x, incx, y, incy, a, lda)
SD(BOTH, spr2, spr2, uplo, n, alpha, x, incx, y, incy, a)
CZ(BOTH, hpr2, hpr2, uplo, n, alpha, x, incx, y, incy, a)

SDCZ(BOTH, gemm, gemm, transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
SDCZ(BOTH, symm, symm, side, uplo, m, n, alpha, a, lda, b, ldb, beta, c, ldc)
CZ(BOTH, hemm, hemm, side, uplo, m, n, alpha, a, lda, b, ldb, beta, c, ldc)
SDCZ(BOTH, syrk, syrk, uplo, transa, n, k, alpha, a, lda, beta, c, ldc)
CZ(BOTH, herk, herk, uplo, transa, n, k, real_alpha, a, lda, real_beta, c, ldc)
SDCZ(BOTH, syr2k, syr2k, uplo, transa, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
CZ(BOTH, her2k, her2k, uplo, transa, n, k, alpha, a, lda, b, ldb, real_beta, c, ldc)
SDCZ(BOTH, trmm, trmm, side, uplo, transa, diag, m, n, alpha, a, lda, b, ldb)
SDCZ(BOTH, trsm, trsm, side, uplo, transa, diag, m, n, alpha, a, lda, b, ldb)
// clang-format on

}  // namespace yoke::blas::netlib
