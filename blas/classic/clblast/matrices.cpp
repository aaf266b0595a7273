// Levels 2 and 3, and OMATCOPY: each routine only says where its arguments belong in a `Call`.

#include "blas/classic/clblast/boundary.hpp"

namespace yoke::blas::clblast {

// clang-format off

#define CALL(name, T, parameters, kind, ...) \
    ROUTINE(name, parameters(T)) { \
        return run(CALLER(T), {.form = classic::forms::kind, .layout = layout, __VA_ARGS__}); \
    }

#define M_BY_N .m = as_index(m), .n = as_index(n)
#define SQUARE .triangle = triangle, .n = as_index(n)
#define TRIANGULAR \
    .triangle = triangle, .a_transpose = a_transpose, .diagonal = diagonal, .n = as_index(n)
#define BAND .kl = as_index(k), .ku = as_index(k)
#define ALPHA .alpha = scalar(alpha)
#define SCALARS .alpha = scalar(alpha), .beta = scalar(beta)
#define X_Y .x = VECTOR(x), .y = VECTOR(y)
#define A_B .a = MATRIX(a), .b = MATRIX(b)
#define RANK_K \
    .triangle = triangle, .a_transpose = a_transpose, .n = as_index(n), .k = as_index(k), SCALARS

#define GEMV(name, T, kind) CALL(name, T, YOKE_GEMV, kind, \
    .a_transpose = a_transpose, M_BY_N, SCALARS, .a = MATRIX(a), X_Y)
#define GBMV(name, T, kind) CALL(name, T, YOKE_GBMV, kind, \
    .a_transpose = a_transpose, M_BY_N, .kl = as_index(kl), .ku = as_index(ku), SCALARS, \
    .a = MATRIX(a), X_Y)
#define SYMV(name, T, kind) CALL(name, T, YOKE_SYMV, kind, SQUARE, SCALARS, .a = MATRIX(a), X_Y)
#define SBMV(name, T, kind) CALL(name, T, YOKE_SBMV, kind, \
    SQUARE, BAND, SCALARS, .a = MATRIX(a), X_Y)
#define SPMV(name, T, kind) CALL(name, T, YOKE_SPMV, kind, SQUARE, SCALARS, .a = PACKED(ap), X_Y)
#define TRMV(name, T, kind) CALL(name, T, YOKE_TRMV, kind, \
    TRIANGULAR, .a = MATRIX(a), .x = VECTOR(x))
#define TBMV(name, T, kind) CALL(name, T, YOKE_TBMV, kind, \
    TRIANGULAR, BAND, .a = MATRIX(a), .x = VECTOR(x))
#define TPMV(name, T, kind) CALL(name, T, YOKE_TPMV, kind, \
    TRIANGULAR, .a = PACKED(ap), .x = VECTOR(x))
#define GER(name, T, kind) CALL(name, T, YOKE_GER, kind, M_BY_N, ALPHA, .a = MATRIX(a), X_Y)
#define SYR(name, T, kind) CALL(name, T, YOKE_SYR, kind, \
    SQUARE, ALPHA, .a = MATRIX(a), .x = VECTOR(x))
#define HER(name, T, kind) CALL(name, T, YOKE_HER, kind, \
    SQUARE, ALPHA, .a = MATRIX(a), .x = VECTOR(x))
#define SPR(name, T, kind) CALL(name, T, YOKE_SPR, kind, \
    SQUARE, ALPHA, .a = PACKED(ap), .x = VECTOR(x))
#define HPR(name, T, kind) CALL(name, T, YOKE_HPR, kind, \
    SQUARE, ALPHA, .a = PACKED(ap), .x = VECTOR(x))
#define SYR2(name, T, kind) CALL(name, T, YOKE_SYR2, kind, SQUARE, ALPHA, .a = MATRIX(a), X_Y)
#define SPR2(name, T, kind) CALL(name, T, YOKE_SPR2, kind, SQUARE, ALPHA, .a = PACKED(ap), X_Y)

#define GEMM(name, T, parameters) CALL(name, T, parameters, gemm, \
    .a_transpose = a_transpose, .b_transpose = b_transpose, M_BY_N, .k = as_index(k), SCALARS, \
    A_B, .c = MATRIX(c))
#define SYMM(name, T, kind) CALL(name, T, YOKE_SYMM, kind, \
    .side = side, .triangle = triangle, M_BY_N, SCALARS, A_B, .c = MATRIX(c))
#define SYRK(name, T, kind) CALL(name, T, YOKE_SYRK, kind, RANK_K, .a = MATRIX(a), .c = MATRIX(c))
#define HERK(name, T, kind) CALL(name, T, YOKE_HERK, kind, RANK_K, .a = MATRIX(a), .c = MATRIX(c))
#define SYR2K(name, T, kind) CALL(name, T, YOKE_SYR2K, kind, RANK_K, A_B, .c = MATRIX(c))
#define HER2K(name, T, kind) CALL(name, T, YOKE_HER2K, kind, RANK_K, A_B, .c = MATRIX(c))
#define TRMM(name, T, kind) CALL(name, T, YOKE_TRMM, kind, \
    .side = side, .triangle = triangle, .a_transpose = a_transpose, .diagonal = diagonal, M_BY_N, \
    ALPHA, A_B)
#define OMATCOPY(name, T, kind) CALL(name, T, YOKE_OMATCOPY, kind, \
    .a_transpose = a_transpose, M_BY_N, ALPHA, A_B)

#define GEMM_WITH_UNUSED_BUFFER(T) YOKE_GEMM(T), cl_mem /*temp_buffer*/

// clang-format on

YOKE_SDCZH(GEMV, gemv, gemv)
YOKE_SDCZH(GBMV, gbmv, gbmv)
YOKE_SDH(SYMV, symv, symv)
YOKE_SDH(SBMV, sbmv, sbmv)
YOKE_SDH(SPMV, spmv, spmv)
YOKE_CZ(SYMV, hemv, hemv)
YOKE_CZ(SBMV, hbmv, hbmv)
YOKE_CZ(SPMV, hpmv, hpmv)
YOKE_SDCZH(TRMV, trmv, trmv)
YOKE_SDCZH(TBMV, tbmv, tbmv)
YOKE_SDCZH(TPMV, tpmv, tpmv)
YOKE_SDCZ(TRMV, trsv, trsv)
YOKE_SDCZ(TBMV, tbsv, tbsv)
YOKE_SDCZ(TPMV, tpsv, tpsv)
YOKE_SDH(GER, ger, ger)
YOKE_CZ(GER, geru, ger)
YOKE_CZ(GER, gerc, gerc)
YOKE_SDH(SYR, syr, syr)
YOKE_SDH(SPR, spr, spr)
YOKE_SDH(SYR2, syr2, syr2)
YOKE_SDH(SPR2, spr2, spr2)
YOKE_CZ(HER, her, her)
YOKE_CZ(HPR, hpr, hpr)
YOKE_CZ(SYR2, her2, her2)
YOKE_CZ(SPR2, hpr2, hpr2)

YOKE_SDCZH(GEMM, gemm, YOKE_GEMM)
YOKE_SDCZH(GEMM, gemmWithTempBuffer, GEMM_WITH_UNUSED_BUFFER)
YOKE_SDCZH(SYMM, symm, symm)
YOKE_CZ(SYMM, hemm, hemm)
YOKE_SDCZH(SYRK, syrk, syrk)
YOKE_CZ(HERK, herk, herk)
YOKE_SDCZH(SYR2K, syr2k, syr2k)
YOKE_CZ(HER2K, her2k, her2k)
YOKE_SDCZH(TRMM, trmm, trmm)
YOKE_SDCZ(TRMM, trsm, trsm)
YOKE_SDCZH(OMATCOPY, omatcopy, omatcopy)

}  // namespace yoke::blas::clblast
