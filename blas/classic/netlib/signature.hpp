// A routine's parameters as data, from which its arguments are read, checked and numbered.

#pragma once

#include "blas/classic/netlib/host_call.hpp"

namespace yoke::blas::netlib {

/// What a parameter means. The order of the groups matters.
enum class Role : unsigned char {
    // clang-format off
    layout, side, uplo, transa, transb, diag,             // Options.
    m, n, k, kl, ku, lda, ldb, ldc, incx, incy,           // Integers.
    real_alpha, real_beta, y1,                            // Real scalars.
    alpha, beta,                                          // Scalars of the routine's precision.
    a, b, c, x, y, ra, rb, rc, rs, d1, d2, x1, param, result,  // Arrays.
    // clang-format on
};

enum class Interface : unsigned char { fortran, cblas };

struct Signature {
    const char* symbol;
    Interface interface;
    Precision precision;
    classic::Form form;
    std::span<const Role> roles;
};

/// `arguments` has an address for each role: that of the value, or of an array's start.
HostCall read_call(const Signature& signature, void* const* arguments);

/// The position, from 1, of the first argument that the reference BLAS refuses, or 0.
int first_invalid(const Signature& signature, const classic::Call& call);

/// Gives the result to the parameter that takes it, if there is one.
void write_result(const Signature& signature, void* const* arguments, std::complex<double> result);

}  // namespace yoke::blas::netlib
