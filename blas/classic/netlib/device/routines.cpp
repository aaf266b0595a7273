#include "blas/classic/netlib/device/routines.hpp"

#include "blas/classic/netlib/device/staging.hpp"
#include "blas/classic/perform.hpp"

namespace yoke::blas::netlib {
namespace {

using classic::real_of;
using classic::vector_of;
using enum Access;

void run_with_matrices(Staging& staging, const HostCall& host) {
    const classic::Call& call = host.call;
    const Routine routine = call.form.routine;
    const bool updates_a =
        routine == Routine::ger || routine == Routine::syr || routine == Routine::syr2;
    const bool updates_b = routine == Routine::trmm || routine == Routine::trsm;
    const bool updates_x = routine == Routine::trmv || routine == Routine::trsv;
    // What a zero multiplies need not be set, or even be there.
    const Access factor = call.alpha == 0.0 ? none : read;
    const Access scaled = call.alpha == 0.0 ? write : read_write;
    const Access sum = call.beta == 0.0 ? write : read_write;

    classic::Operands operands = operands_of(call);
    auto& [a, b, c, x, y] = operands;
    a = staging.add(a, host.a, updates_a ? read_write : factor);
    if (b.leading) b = staging.add(b, host.b, updates_b ? scaled : factor);
    if (c.leading) c = staging.add(c, host.c, sum);
    if (x.size > 0) x = staging.add(x, host.x, updates_x ? read_write : factor);
    if (y.size > 0) y = staging.add(y, host.y, updates_a ? read : sum);
    perform(staging.on(host.precision), call, operands);
}

void run_with_vectors(Staging& staging, const HostCall& host) {
    const classic::Call& call = host.call;
    const auto x = [&](Access access) {
        return staging.add(vector_of(call.x, call.n), host.x, access);
    };
    const auto y = [&](Access access) {
        return staging.add(vector_of(call.y, call.n), host.y, access);
    };
    // A real scalar acts on each part alone, so that an infinite part leaves the other as it is.
    const auto parts = [&](VectorView copy) {
        if (is_complex(host.precision)) copy.size *= 2;
        return copy;
    };
    const untyped::On on = staging.on(host.precision),
                      on_parts = staging.on(real_of(host.precision));
    switch (call.form.routine) {
        case Routine::swap: return untyped::swap(on, x(read_write), y(read_write));
        case Routine::scal: return untyped::scal(on, call.alpha, x(read_write));
        case Routine::real_scal: return untyped::scal(on_parts, call.alpha, parts(x(read_write)));
        case Routine::copy: return untyped::copy(on, x(read), y(write));
        case Routine::axpy: return untyped::axpy(on, call.alpha, x(read), y(read_write));
        case Routine::rot:
            return untyped::rot(on_parts, parts(x(read_write)), parts(y(read_write)),
                                call.alpha.real(), call.beta);
        default:
            return untyped::rotm(
                on, x(read_write), y(read_write),
                staging.add(host.extras[0], 5 * blas::element_bytes(host.precision), read));
    }
}

void make_rotation(Staging& staging, const HostCall& host) {
    const size_t bytes = blas::element_bytes(host.precision),
                 real_bytes = blas::element_bytes(real_of(host.precision));
    const auto extra = [&](int index, size_t size_bytes, Access access) {
        return staging.add(host.extras[index], size_bytes, access);
    };
    const untyped::On on = staging.on(host.precision);
    if (host.call.form.routine == Routine::rotmg) {
        // The parameters that the flag implies keep their values.
        return untyped::rotmg(on, extra(0, bytes, read_write), extra(1, bytes, read_write),
                              extra(2, bytes, read_write), extra(3, bytes, read),
                              extra(4, 5 * bytes, read_write));
    }
    const Access b = is_complex(host.precision) ? read : read_write;
    untyped::rotg(on, extra(0, bytes, read_write), extra(1, bytes, b), extra(2, real_bytes, write),
                  extra(3, bytes, write));
}

template <class Real>
std::complex<double> reduce(Staging& staging, const HostCall& host) {
    const classic::Call& call = host.call;
    const untyped::On on = staging.on(host.precision);
    VectorView x = staging.add(vector_of(call.x, call.n), host.x, read);
    x.is_conjugated = call.form.conjugates;
    Real parts[2] = {};
    std::uint64_t index = 0;
    if (call.form.routine == Routine::dot) {
        untyped::dot(on, x, staging.add(vector_of(call.y, call.n), host.y, read),
                     staging.add(parts, blas::element_bytes(host.precision), write));
    } else if (call.form.routine == Routine::amax) {
        untyped::find(on, untyped::Extreme::amax, x, staging.add(&index, sizeof index, write),
                      sizeof index);
    } else {
        const auto routine = call.form.routine == Routine::nrm2 ? untyped::nrm2 : untyped::asum;
        routine(on, x, staging.add(parts, sizeof(Real), write));
    }
    staging.finish();
    if (call.form.routine == Routine::amax) return static_cast<double>(index + 1);
    return {parts[0], parts[1]};
}

std::vector<double> widened(const void* host, const classic::Array& array, Index size) {
    const auto* first =
        static_cast<const float*>(host) + (array.step < 0 ? (1 - size) * array.step : 0);
    std::vector<double> wide(size);
    for (Index i = 0; i < size; ++i) wide[i] = first[i * array.step];
    return wide;
}

std::complex<double> wide_dot(const Connection& connection, const HostCall& host) {
    std::vector<double> x = widened(host.x, host.call.x, host.call.n);
    std::vector<double> y = widened(host.y, host.call.y, host.call.n);
    Staging staging(connection, Precision::f64);
    return reduce<double>(staging, {.call = {.form = {Routine::dot}, .n = host.call.n},
                                    .precision = Precision::f64,
                                    .x = x.data(),
                                    .y = y.data()});
}

}  // namespace

void run_on(const Connection& connection, HostCall& host) {
    const Routine routine = host.call.form.routine;
    if (routine == Routine::wide_dot) {
        host.result += wide_dot(connection, host);
        return;
    }
    Staging staging(connection, host.precision);
    switch (routine) {
        case Routine::dot:
        case Routine::nrm2:
        case Routine::asum:
        case Routine::amax: {
            const bool is_single = real_of(host.precision) == Precision::f32;
            host.result = is_single ? reduce<float>(staging, host) : reduce<double>(staging, host);
            return;
        }
        case Routine::rotg:
        case Routine::rotmg: make_rotation(staging, host); break;
        default:
            is_level1(routine) ? run_with_vectors(staging, host) : run_with_matrices(staging, host);
    }
    staging.finish();
}

}  // namespace yoke::blas::netlib
