#include <algorithm>
#include <memory>

#include "blas/classic/clblast/boundary.hpp"

namespace yoke::blas::clblast {
namespace {

/// Counts real numbers in place of complex ones. What would overflow stays beyond any buffer.
Index in_parts(Index count) {
    constexpr Index limit = (Index{1} << 62) - 1;
    return 2 * std::clamp(count, -limit, limit);
}

template <auto routine>
void into_real_part(const On& on, const VectorView& x, ElementView result) {
    if (is_complex(on.precision)) result.offset = in_parts(result.offset);
    routine(on, x, result);
}

/// CLBlast's sum of complex numbers is complex, so each part gets a real sum.
void sum_by_parts(const On& on, const VectorView& x, ElementView result) {
    if (!is_complex(on.precision)) return untyped::sum(on, x, result);
    const auto sum_part = [&](Index part, const Submission& submission) {
        untyped::sum({submission, classic::real_of(on.precision)},
                     {x.buffer, x.size, in_parts(x.offset) + part, in_parts(x.increment)},
                     {result.buffer, in_parts(result.offset) + part});
    };
    // The imaginary parts reach further into the buffers, so any refusal comes before any write.
    cl_event first = nullptr;
    sum_part(1, {on.submission.queue, {}, &first});
    const std::unique_ptr<_cl_event, cl_int (*)(cl_event)> owner(first, clReleaseEvent);
    sum_part(0, {on.submission.queue, {&first, 1}, on.submission.event});
}

template <untyped::Extreme extreme>
void find(const On& on, const VectorView& x, ElementView result) {
    require(x.size - 1 <= Index{CL_UINT_MAX}, CLBlastInvalidDimension, "n",
            "the last index does not fit in a cl_uint");
    untyped::find(on, extreme, x, result, sizeof(cl_uint));
}

void dotc(const On& on, VectorView x, const VectorView& y, ElementView result) {
    x.is_conjugated = true;
    untyped::dot(on, x, y, result);
}

}  // namespace

#define FORWARD(name, T, parameters, routine, ...)                                  \
    ROUTINE(name, parameters(T)) {                                                  \
        return guarded(CALLER(T), [&](const On& on) { routine(on, __VA_ARGS__); }); \
    }

#define ROTG(name, T, routine) \
    FORWARD(name, T, YOKE_ROTG, routine, ELEMENT(sa), ELEMENT(sb), ELEMENT(sc), ELEMENT(ss))
#define ROTMG(name, T, routine)                                                                   \
    FORWARD(name, T, YOKE_ROTMG, routine, ELEMENT(sd1), ELEMENT(sd2), ELEMENT(sx1), ELEMENT(sy1), \
            ELEMENT(sparam))
#define ROT(name, T, routine) \
    FORWARD(name, T, YOKE_ROT, routine, N_VECTOR(x), N_VECTOR(y), cos, sin)
#define ROTM(name, T, routine) \
    FORWARD(name, T, YOKE_ROTM, routine, N_VECTOR(x), N_VECTOR(y), ELEMENT(sparam))
#define COPY(name, T, routine) FORWARD(name, T, YOKE_COPY, routine, N_VECTOR(x), N_VECTOR(y))
#define SCAL(name, T, routine) FORWARD(name, T, YOKE_SCAL, routine, scalar(alpha), N_VECTOR(x))
#define AXPY(name, T, routine) \
    FORWARD(name, T, YOKE_AXPY, routine, scalar(alpha), N_VECTOR(x), N_VECTOR(y))
#define HAD(name, T, routine)                                                                  \
    FORWARD(name, T, YOKE_HAD, routine, scalar(alpha), N_VECTOR(x), N_VECTOR(y), scalar(beta), \
            N_VECTOR(z))
#define DOT(name, T, routine) \
    FORWARD(name, T, YOKE_DOT, routine, N_VECTOR(x), N_VECTOR(y), ELEMENT(result))
#define REDUCE(name, T, routine) \
    FORWARD(name, T, YOKE_REDUCE, routine, N_VECTOR(x), ELEMENT(result))

YOKE_SD(ROTG, rotg, untyped::rotg)
YOKE_SD(ROTMG, rotmg, untyped::rotmg)
YOKE_SD(ROT, rot, untyped::rot)
YOKE_SD(ROTM, rotm, untyped::rotm)
YOKE_SDCZH(COPY, swap, untyped::swap)
YOKE_SDCZH(SCAL, scal, untyped::scal)
YOKE_SDCZH(COPY, copy, untyped::copy)
YOKE_SDCZH(AXPY, axpy, untyped::axpy)
YOKE_SDCZH(HAD, had, untyped::had)
YOKE_SDH(DOT, dot, untyped::dot)
YOKE_CZ(DOT, dotu, untyped::dot)
YOKE_CZ(DOT, dotc, dotc)
YOKE_S_D_SC_DZ_H(REDUCE, nrm2, into_real_part<untyped::nrm2>)
YOKE_S_D_SC_DZ_H(REDUCE, asum, into_real_part<untyped::asum>)
YOKE_S_D_SC_DZ_H(REDUCE, sum, sum_by_parts)
YOKE_I_SDCZH(REDUCE, amax, find<untyped::Extreme::amax>)
YOKE_I_SDCZH(REDUCE, amin, find<untyped::Extreme::amin>)
YOKE_I_SDCZH(REDUCE, max, find<untyped::Extreme::max>)
YOKE_I_SDCZH(REDUCE, min, find<untyped::Extreme::min>)

}  // namespace yoke::blas::clblast
