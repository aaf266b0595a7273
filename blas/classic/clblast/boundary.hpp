// What every routine of the C API does at its edge: convert, check, and turn errors into statuses.

#pragma once

#include <CL/cl_half.h>
#include <yoke/clblast_c.h>

#include "blas/classic/perform.hpp"

namespace yoke::blas::clblast {

using classic::Array;
using classic::Call;
using untyped::On;
using untyped::Scalar;

template <class T>
constexpr Precision precision_of = std::is_same_v<T, cl_half>     ? Precision::f16
                                   : std::is_same_v<T, float>     ? Precision::f32
                                   : std::is_same_v<T, double>    ? Precision::f64
                                   : std::is_same_v<T, cl_float2> ? Precision::complex_f32
                                                                  : Precision::complex_f64;

template <class T>
Scalar scalar(const T& value) {
    if constexpr (std::is_same_v<T, cl_half>) {
        return cl_half_to_float(value);
    } else if constexpr (std::is_floating_point_v<T>) {
        return value;
    } else {
        return {value.s[0], value.s[1]};
    }
}

/// A negative increment arrives as a huge one. So does a negative size, which is then refused.
constexpr Index as_index(size_t value) {
    return static_cast<Index>(value);
}

struct Caller {
    const char* routine;
    Precision precision;
    cl_command_queue* queue;
    cl_event* event;
};

/// A mistake that only this interface knows of.
struct Refusal {
    CLBlastStatusCode status;
    const char* argument;
    const char* reason;
};

inline void require(bool holds, CLBlastStatusCode status, const char* argument,
                    const char* reason) {
    if (!holds) throw Refusal{status, argument, reason};
}

/// These return what they were given, or throw `Refusal`.
Index checked_size(size_t size, const char* argument);
Index checked_batch_count(size_t count);
const Call& checked(const Call& call);

On checked_target(const Caller& caller);

/// Explains the exception that is being handled on standard error.
CLBlastStatusCode report_exception(const char* routine) noexcept;

CLBlastStatusCode guarded(const char* routine, const auto& body) noexcept {
    try {
        body();
        return CLBlastSuccess;
    } catch (...) {
        return report_exception(routine);
    }
}

/// `body` gets an `On`.
CLBlastStatusCode guarded(const Caller& caller, const auto& body) noexcept {
    return guarded(caller.routine, [&] { body(checked_target(caller)); });
}

/// For the routines that `classic::perform` knows.
CLBlastStatusCode run(const Caller& caller, const Call& call) noexcept;

}  // namespace yoke::blas::clblast

// For the bodies of routines, whose parameters <yoke/clblast_c.h> names.
#define ROUTINE(name, parameters) extern "C" YOKE_CLBLAST_API CLBlastStatusCode name(parameters)
#define CALLER(T) (Caller{__func__, precision_of<T>, queue, event})
#define ELEMENT(x) (ElementView{x##_buffer, as_index(x##_offset)})
#define PACKED(a) (Array{a##_buffer, as_index(a##_offset)})
#define VECTOR(x) (Array{x##_buffer, as_index(x##_offset), as_index(x##_inc)})
#define MATRIX(a) (Array{a##_buffer, as_index(a##_offset), as_index(a##_ld)})
#define N_VECTOR(x) classic::vector_of(VECTOR(x), checked_size(n, "n"))
#define PRODUCT                                                                 \
    .form = classic::forms::gemm, .layout = layout, .a_transpose = a_transpose, \
    .b_transpose = b_transpose, .m = as_index(m), .n = as_index(n), .k = as_index(k)
