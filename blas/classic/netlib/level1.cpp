#include <cmath>

#include "blas/classic/netlib/entry.hpp"

namespace yoke::blas::netlib {

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names.

#define FUNCTION(Result, name, P, routine, ...)               \
    FORTRAN(Result, name, P, {Routine::routine}, __VA_ARGS__) \
    CBLAS(Result, name, P, {Routine::routine}, __VA_ARGS__)
#define SUBROUTINE(...) FUNCTION(void, __VA_ARGS__)
#define REAL_FUNCTION(name, P, ...) FUNCTION(P::Real, name, P, __VA_ARGS__)
#define COMPLEX_DOT(name, P, form)                          \
    FORTRAN(P::Element, name, P, form, n, x, incx, y, incy) \
    CBLAS(void, name##_sub, P, form, n, x, incx, y, incy, result)
#define AMAX(name, P, routine)                               \
    FORTRAN(int, i##name, P, {Routine::routine}, n, x, incx) \
    CBLAS(size_t, i##name, P, {Routine::routine}, n, x, incx)

// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
SDCZ(SUBROUTINE, swap, swap, n, x, incx, y, incy)
SDCZ(SUBROUTINE, copy, copy, n, x, incx, y, incy)
SDCZ(SUBROUTINE, axpy, axpy, n, alpha, x, incx, y, incy)
SDCZ(SUBROUTINE, scal, scal, n, alpha, x, incx)
SUBROUTINE(csscal, C, real_scal, n, real_alpha, x, incx)
SUBROUTINE(zdscal, Z, real_scal, n, real_alpha, x, incx)

// The cosine and sine travel as alpha and beta.
SD(SUBROUTINE, rot, rot, n, x, incx, y, incy, real_alpha, real_beta)
SUBROUTINE(csrot, C, rot, n, x, incx, y, incy, real_alpha, real_beta)
SUBROUTINE(zdrot, Z, rot, n, x, incx, y, incy, real_alpha, real_beta)
SD(SUBROUTINE, rotm, rotm, n, x, incx, y, incy, param)
SDCZ(SUBROUTINE, rotg, rotg, ra, rb, rc, rs)
SD(SUBROUTINE, rotmg, rotmg, d1, d2, x1, y1, param)

SD(REAL_FUNCTION, dot, dot, n, x, incx, y, incy)
CZ(COMPLEX_DOT, dotu, {Routine::dot})
CZ(COMPLEX_DOT, dotc, classic::forms::dotc)
FUNCTION(float, sdsdot, S, wide_dot, n, alpha, x, incx, y, incy)
FUNCTION(double, dsdot, S, wide_dot, n, x, incx, y, incy)

SD(REAL_FUNCTION, nrm2, nrm2, n, x, incx)
REAL_FUNCTION(scnrm2, C, nrm2, n, x, incx)
REAL_FUNCTION(dznrm2, Z, nrm2, n, x, incx)
SD(REAL_FUNCTION, asum, asum, n, x, incx)
REAL_FUNCTION(scasum, C, asum, n, x, incx)
REAL_FUNCTION(dzasum, Z, asum, n, x, incx)
SDCZ(AMAX, amax, amax)

// The BLAS's auxiliary functions, for programs that link with no other.
#define CABS1(name, P) \
    extern "C" YOKE_BLAS_API P::Real name(const P::Element* z) { \
        return std::abs(z->real) + std::abs(z->imaginary); \
    }
CABS1(scabs1_, C)
CABS1(dcabs1_, Z)
CABS1(cblas_scabs1, C)
CABS1(cblas_dcabs1, Z)

extern "C" YOKE_BLAS_API int lsame_(const char* a, const char* b) {
    const auto upper = [](char c) { return c >= 'a' && c <= 'z' ? c - 'a' + 'A' : c; };
    return upper(*a) == upper(*b);
}
// clang-format on

}  // namespace yoke::blas::netlib
