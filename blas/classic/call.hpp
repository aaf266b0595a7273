// A call as the classic interfaces spell it: options, sizes, and arrays with their strides.

#pragma once

#include "blas/device/precision.hpp"

namespace yoke::blas::classic {

/// Routines that differ only in a matrix's structure or storage are one.
enum class Routine {
    // clang-format off
    swap, scal, real_scal, copy, axpy, rot, rotm, rotg, rotmg, dot, wide_dot, nrm2, asum, amax,
    gemv, trmv, trsv, ger, syr, syr2,
    gemm, symm, syrk, syr2k, trmm, trsm,
    omatcopy,
    // clang-format on
};

constexpr bool is_level1(Routine routine) {
    return routine < Routine::gemv;
}

constexpr bool is_level3(Routine routine) {
    return routine >= Routine::gemm && routine <= Routine::trsm;
}

/// The precision of each part of a complex number.
constexpr Precision real_of(Precision precision) {
    if (!is_complex(precision)) return precision;
    return precision == Precision::complex_f32 ? Precision::f32 : Precision::f64;
}

/// What a routine's name says, apart from its precision.
struct Form {
    Routine routine;
    Structure structure = Structure::general;
    Storage storage = Storage::dense;
    bool conjugates = false;  ///< DOTC and GERC.
};

namespace forms {

using enum Structure;
using enum Storage;

constexpr Form dotc{.routine = Routine::dot, .conjugates = true};

constexpr Form gemv{Routine::gemv}, gbmv{Routine::gemv, general, banded};
constexpr Form symv{Routine::gemv, symmetric}, hemv{Routine::gemv, hermitian};
constexpr Form sbmv{Routine::gemv, symmetric, banded}, hbmv{Routine::gemv, hermitian, banded};
constexpr Form spmv{Routine::gemv, symmetric, packed}, hpmv{Routine::gemv, hermitian, packed};
constexpr Form trmv{Routine::trmv, triangular}, trsv{Routine::trsv, triangular};
constexpr Form tbmv{Routine::trmv, triangular, banded}, tbsv{Routine::trsv, triangular, banded};
constexpr Form tpmv{Routine::trmv, triangular, packed}, tpsv{Routine::trsv, triangular, packed};
constexpr Form ger{Routine::ger}, gerc{.routine = Routine::ger, .conjugates = true};
constexpr Form syr{Routine::syr, symmetric}, her{Routine::syr, hermitian};
constexpr Form spr{Routine::syr, symmetric, packed}, hpr{Routine::syr, hermitian, packed};
constexpr Form syr2{Routine::syr2, symmetric}, her2{Routine::syr2, hermitian};
constexpr Form spr2{Routine::syr2, symmetric, packed}, hpr2{Routine::syr2, hermitian, packed};

constexpr Form gemm{Routine::gemm};
constexpr Form symm{Routine::symm, symmetric}, hemm{Routine::symm, hermitian};
constexpr Form syrk{Routine::syrk, symmetric}, herk{Routine::syrk, hermitian};
constexpr Form syr2k{Routine::syr2k, symmetric}, her2k{Routine::syr2k, hermitian};
constexpr Form trmm{Routine::trmm, triangular}, trsm{Routine::trsm, triangular};
constexpr Form omatcopy{Routine::omatcopy};

}  // namespace forms

/// The options' values, on which CBLAS and CLBlast agree.
namespace code {

constexpr int row_major = 101, column_major = 102;
constexpr int plain = 111, transposed = 112, adjoint = 113;
constexpr int upper = 121, lower = 122;
constexpr int stored = 131, unit = 132;
constexpr int left = 141, right = 142;

}  // namespace code

struct Array {
    cl_mem buffer = nullptr;
    Index offset = 0;
    Index step = 1;  ///< The increment or the leading dimension.
};

/// What a routine does not take keeps its default, which is valid and makes nothing empty.
struct Call {
    Form form;
    int layout = code::column_major;
    int side = code::left;
    int triangle = code::upper;
    int a_transpose = code::plain;
    int b_transpose = code::plain;
    int diagonal = code::stored;
    Index m = 1;
    Index n = 1;
    Index k = 1;
    Index kl = 0;  ///< With a band of `k` diagonals, this and `ku` are both that number.
    Index ku = 0;
    std::complex<double> alpha = 1;
    std::complex<double> beta = 0;
    Array a = {};
    Array b = {};
    Array c = {};
    Array x = {};
    Array y = {};
};

}  // namespace yoke::blas::classic
