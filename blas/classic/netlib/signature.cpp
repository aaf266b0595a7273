#include "blas/classic/netlib/signature.hpp"

#include <algorithm>

#include "blas/classic/operands.hpp"

namespace yoke::blas::netlib {
namespace {

namespace code = classic::code;

/// A Fortran option is one of `letters`, which stand for the codes from `first` on.
int option(const Signature& signature, const void* place, const char* letters, int first) {
    if (signature.interface == Interface::cblas) return *static_cast<const int*>(place);
    const int lower_case = *static_cast<const char*>(place) | 0x20;
    for (int i = 0; letters[i] != 0; ++i) {
        if (letters[i] == lower_case) return first + i;
    }
    return 0;
}

std::complex<double> scalar(Precision precision, const void* place) {
    const auto* floats = static_cast<const float*>(place);
    const auto* doubles = static_cast<const double*>(place);
    switch (precision) {
        case Precision::complex_f32: return {floats[0], floats[1]};
        case Precision::complex_f64: return {doubles[0], doubles[1]};
        case Precision::f64: return *doubles;
        default: return *floats;
    }
}

void read_option(const Signature& signature, Role role, const void* place, classic::Call& call) {
    const auto read = [&](const char* letters, int first) {
        return option(signature, place, letters, first);
    };
    switch (role) {
        case Role::layout: call.layout = read("", 0); break;
        case Role::side: call.side = read("lr", code::left); break;
        case Role::uplo: call.triangle = read("ul", code::upper); break;
        case Role::transa: call.a_transpose = read("ntc", code::plain); break;
        case Role::transb: call.b_transpose = read("ntc", code::plain); break;
        default: call.diagonal = read("nu", code::stored);
    }
}

void read_integer(Role role, int value, classic::Call& call) {
    switch (role) {
        case Role::m: call.m = value; break;
        case Role::n: call.n = value; break;
        case Role::k:
            if (call.form.storage == Storage::banded) {
                call.kl = call.ku = value;
            } else {
                call.k = value;
            }
            break;
        case Role::kl: call.kl = value; break;
        case Role::ku: call.ku = value; break;
        case Role::lda: call.a.step = value; break;
        case Role::ldb: call.b.step = value; break;
        case Role::ldc: call.c.step = value; break;
        case Role::incx: call.x.step = value; break;
        default: call.y.step = value;
    }
}

bool has_room(const MatrixView& view) {
    Index needed = view.layout == Layout::column_major ? view.rows : view.columns;
    if (view.storage == Storage::banded) {
        const bool has_both_sides = view.structure == Structure::general;
        needed = view.diagonals_below + 1 + (has_both_sides ? view.diagonals_above : 0);
    }
    return view.leading >= std::max<Index>(needed, 1);
}

bool is_transposition(const Signature& signature, int value) {
    const Routine routine = signature.form.routine;
    if (is_complex(signature.precision) &&
        (routine == Routine::syrk || routine == Routine::syr2k)) {
        const bool is_hermitian = signature.form.structure == Structure::hermitian;
        return value == code::plain || value == (is_hermitian ? code::adjoint : code::transposed);
    }
    return value >= code::plain && value <= code::adjoint;
}

bool is_valid(const Signature& signature, Role role, const classic::Call& call,
              const classic::Operands& operands) {
    switch (role) {
        case Role::layout:
            return call.layout == code::row_major || call.layout == code::column_major;
        case Role::side: return call.side == code::left || call.side == code::right;
        case Role::uplo: return call.triangle == code::upper || call.triangle == code::lower;
        case Role::transa: return is_transposition(signature, call.a_transpose);
        case Role::transb: return is_transposition(signature, call.b_transpose);
        case Role::diag: return call.diagonal == code::stored || call.diagonal == code::unit;
        case Role::m: return call.m >= 0;
        case Role::n: return call.n >= 0;
        case Role::k: return call.k >= 0 && call.kl >= 0;
        case Role::kl: return call.kl >= 0;
        case Role::ku: return call.ku >= 0;
        case Role::lda: return has_room(operands.a);
        case Role::ldb: return has_room(operands.b);
        case Role::ldc: return has_room(operands.c);
        case Role::incx: return call.x.step != 0;
        case Role::incy: return call.y.step != 0;
        default: return true;
    }
}

}  // namespace

HostCall read_call(const Signature& signature, void* const* arguments) {
    HostCall host{{signature.form}, signature.precision};
    const Precision real = classic::real_of(signature.precision);
    void** extra = host.extras;
    for (const Role role : signature.roles) {
        void* place = *arguments++;
        if (role <= Role::diag) {
            read_option(signature, role, place, host.call);
        } else if (role <= Role::incy) {
            read_integer(role, *static_cast<const int*>(place), host.call);
        } else {
            switch (role) {
                case Role::real_alpha: host.call.alpha = scalar(real, place); break;
                case Role::real_beta: host.call.beta = scalar(real, place); break;
                case Role::alpha: host.call.alpha = scalar(signature.precision, place); break;
                case Role::beta: host.call.beta = scalar(signature.precision, place); break;
                case Role::a: host.a = place; break;
                case Role::b: host.b = place; break;
                case Role::c: host.c = place; break;
                case Role::x: host.x = place; break;
                case Role::y: host.y = place; break;
                default: *extra++ = place;
            }
        }
    }
    return host;
}

int first_invalid(const Signature& signature, const classic::Call& call) {
    if (is_level1(signature.form.routine)) return 0;
    const classic::Operands operands = operands_of(call);
    int position = 0;
    for (const Role role : signature.roles) {
        ++position;
        if (!is_valid(signature, role, call, operands)) return position;
    }
    return 0;
}

void write_result(const Signature& signature, void* const* arguments, std::complex<double> result) {
    if (signature.roles.back() != Role::result) return;
    const auto write = [&]<class Real>(Real* parts) {
        parts[0] = static_cast<Real>(result.real());
        parts[1] = static_cast<Real>(result.imag());
    };
    void* place = arguments[signature.roles.size() - 1];
    if (signature.precision == Precision::complex_f32) return write(static_cast<float*>(place));
    write(static_cast<double*>(place));
}

}  // namespace yoke::blas::netlib
