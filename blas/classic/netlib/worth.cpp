#include "blas/classic/netlib/worth.hpp"

#include <algorithm>
#include <array>

namespace yoke::blas::netlib {
namespace {

using classic::Call;
using classic::Routine;

constexpr double fewest_paying_multiplications = 512.0 * 512 * 512;

/// Those of the general product that a call of level 3 amounts to.
std::array<Index, 3> product_sizes(const Call& call) {
    switch (call.form.routine) {
        case Routine::gemm: return {call.m, call.n, call.k};
        case Routine::syrk:
        case Routine::syr2k: return {call.n, call.n, call.k};
        default: return {call.m, call.n, call.side == classic::code::left ? call.m : call.n};
    }
}

}  // namespace

bool returns_at_once(const Call& call) {
    if (call.m <= 0 || call.n <= 0) return true;
    switch (call.form.routine) {
        case Routine::scal:
        case Routine::real_scal: return call.x.step <= 0 || call.alpha == 1.0;
        case Routine::asum:
        case Routine::amax: return call.x.step <= 0;
        case Routine::axpy:
        case Routine::ger:
        case Routine::syr:
        case Routine::syr2: return call.alpha == 0.0;
        case Routine::gemv:
        case Routine::gemm:
        case Routine::symm:
        case Routine::syrk:
        case Routine::syr2k: return (call.alpha == 0.0 || call.k == 0) && call.beta == 1.0;
        default: return false;
    }
}

double multiplications(const Call& call, Precision precision) {
    if (!is_level3(call.form.routine) || call.alpha == 0.0) return 0;
    double count = is_complex(precision) ? 4 : 1;
    for (const Index size : product_sizes(call)) count *= static_cast<double>(size);
    return count;
}

bool pays(const Call& call, Precision precision) {
    return multiplications(call, precision) >= fewest_paying_multiplications &&
           std::ranges::min(product_sizes(call)) >= smallest_paying_size;
}

}  // namespace yoke::blas::netlib
