// The BLAS routines for a precision that is known at run time. <yoke/blas.hpp> gives them typed
// views, and docs/blas.md describes them. Any thread may call them. They throw `Error`.

#pragma once

#include <yoke/blas/views.hpp>

namespace yoke::blas::untyped {

/// A real routine takes the real part.
using Scalar = std::complex<double>;

/// A queue, and the type of the elements.
struct On {
    Submission submission;
    Precision precision;
};

// ---- Level 1 ----

YOKE_BLAS_API void swap(const On& on, const VectorView& x, const VectorView& y);
/// x = alpha x. As in the reference BLAS, a zero `alpha` does not clear NaN.
YOKE_BLAS_API void scal(const On& on, Scalar alpha, const VectorView& x);
/// y = x
YOKE_BLAS_API void copy(const On& on, const VectorView& x, const VectorView& y);
/// y += alpha x
YOKE_BLAS_API void axpy(const On& on, Scalar alpha, const VectorView& x, const VectorView& y);
/// z = alpha x y + beta z, element by element.
YOKE_BLAS_API void had(const On& on, Scalar alpha, const VectorView& x, const VectorView& y,
                       Scalar beta, const VectorView& z);
/// (x, y) = (c x + s y, c y - conj(s) x)
YOKE_BLAS_API void rot(const On& on, const VectorView& x, const VectorView& y, double c, Scalar s);
/// Real only. `param` is the first of five elements.
YOKE_BLAS_API void rotm(const On& on, const VectorView& x, const VectorView& y, ElementView param);
/// `c` is real.
YOKE_BLAS_API void rotg(const On& on, ElementView a, ElementView b, ElementView c, ElementView s);
/// Real only.
YOKE_BLAS_API void rotmg(const On& on, ElementView d1, ElementView d2, ElementView x1,
                         ElementView y1, ElementView param);

/// For DOTC, conjugate `x`.
YOKE_BLAS_API void dot(const On& on, const VectorView& x, const VectorView& y, ElementView result);

// These three have real results. The last two add up real and imaginary parts alike.
YOKE_BLAS_API void nrm2(const On& on, const VectorView& x, ElementView result);
YOKE_BLAS_API void asum(const On& on, const VectorView& x, ElementView result);
YOKE_BLAS_API void sum(const On& on, const VectorView& x, ElementView result);

/// A complex number always counts as |re| + |im|.
enum class Extreme { amax, amin, max, min };

/// The first such element's index, from 0, as an unsigned integer of 4 or 8 bytes. It is 0 if `x`
/// is empty. A NaN is chosen only if it is first.
YOKE_BLAS_API void find(const On& on, Extreme extreme, const VectorView& x, ElementView result,
                        Index result_bytes);

/// The offsets are added to those of the views.
struct AxpyEntry {
    Scalar alpha;
    Index x_offset = 0;
    Index y_offset = 0;
};

YOKE_BLAS_API void axpy_batched(const On& on, const VectorView& x, const VectorView& y,
                                std::span<const AxpyEntry> batch);

// ---- Level 2. Matrices may have any storage. ----

/// y = alpha a x + beta y, for any structure: also GBMV, SYMV, SBMV, SPMV, HEMV, HBMV and HPMV.
/// If `a` has no columns, `y` is still scaled.
YOKE_BLAS_API void gemv(const On& on, Scalar alpha, const MatrixView& a, const VectorView& x,
                        Scalar beta, const VectorView& y);
/// x = a x, for a triangular `a`.
YOKE_BLAS_API void trmv(const On& on, const MatrixView& a, const VectorView& x);
/// x = inverse(a) x, for a triangular `a`.
YOKE_BLAS_API void trsv(const On& on, const MatrixView& a, const VectorView& x);
/// a += alpha x y^T, for a dense, general `a`. For GERC, conjugate `y`.
YOKE_BLAS_API void ger(const On& on, Scalar alpha, const VectorView& x, const VectorView& y,
                       const MatrixView& a);
/// a += alpha x x^T, or x x^H with the real part of `alpha` if `a` is Hermitian. Dense or packed.
YOKE_BLAS_API void syr(const On& on, Scalar alpha, const VectorView& x, const MatrixView& a);
/// a += alpha x y^T + its transpose, or the same with adjoints if `a` is Hermitian.
YOKE_BLAS_API void syr2(const On& on, Scalar alpha, const VectorView& x, const VectorView& y,
                        const MatrixView& a);

// ---- Level 3. What is written is dense. ----

/// c = alpha a b + beta c. `a` and `b` may have any structure, so this is SYMM and HEMM too. If `c`
/// is symmetric or Hermitian, only its triangle is computed.
YOKE_BLAS_API void gemm(const On& on, Scalar alpha, const MatrixView& a, const MatrixView& b,
                        Scalar beta, const MatrixView& c);
/// c = alpha a a^T + beta c, or a a^H with real scalars if `c` is Hermitian.
YOKE_BLAS_API void syrk(const On& on, Scalar alpha, const MatrixView& a, Scalar beta,
                        const MatrixView& c);
/// c = alpha a b^T + its transpose + beta c, or the same with adjoints and a real `beta`.
YOKE_BLAS_API void syr2k(const On& on, Scalar alpha, const MatrixView& a, const MatrixView& b,
                         Scalar beta, const MatrixView& c);
/// b = alpha a b on the left, or alpha b a on the right, for a triangular `a`.
YOKE_BLAS_API void trmm(const On& on, Side side, Scalar alpha, const MatrixView& a,
                        const MatrixView& b);
/// The same with the inverse of `a`.
YOKE_BLAS_API void trsm(const On& on, Side side, Scalar alpha, const MatrixView& a,
                        const MatrixView& b);

/// The offsets are added to those of the views.
struct GemmEntry {
    Scalar alpha;
    Scalar beta;
    Index a_offset = 0;
    Index b_offset = 0;
    Index c_offset = 0;
};

YOKE_BLAS_API void gemm_batched(const On& on, const MatrixView& a, const MatrixView& b,
                                const MatrixView& c, std::span<const GemmEntry> batch);
YOKE_BLAS_API void gemm_strided_batched(const On& on, Scalar alpha, const MatrixView& a,
                                        const MatrixView& b, Scalar beta, const MatrixView& c,
                                        Strides strides, Index batch);

// ---- Others ----

/// b = alpha a, for any `a` and a dense, general `b`.
YOKE_BLAS_API void omatcopy(const On& on, Scalar alpha, const MatrixView& a, const MatrixView& b);
/// `columns` is [channel][kernel row][kernel column][output row][output column].
YOKE_BLAS_API void im2col(const On& on, const Convolution& shape, ElementView image,
                          ElementView columns);
/// Adds each of `columns` to the pixel that it came from.
YOKE_BLAS_API void col2im(const On& on, const Convolution& shape, ElementView columns,
                          ElementView image);
/// `kernels` is [kernel][channel][row][column], and `result` is [image][kernel][row][column].
YOKE_BLAS_API void convgemm(const On& on, const Convolution& shape, Index kernel_count, Index batch,
                            ElementView images, ElementView kernels, ElementView result);

}  // namespace yoke::blas::untyped

namespace yoke::blas {

/// Releases the programs, workspace and contexts that are kept, and reads the tuning table anew.
YOKE_BLAS_API void clear_cache();

}  // namespace yoke::blas
