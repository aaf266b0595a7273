#include "blas/classic/perform.hpp"

namespace yoke::blas::classic {
namespace {

void multiply_on_right(const untyped::On& on, const Call& call, const Operands& operands) {
    try {
        untyped::gemm(on, call.alpha, operands.b, operands.a, call.beta, operands.c);
    } catch (const Error& error) {
        if (error.argument != "a" && error.argument != "b") throw;
        const char* other = error.argument == "a" ? "b" : "a";
        throw Error(error.problem, error.routine, other, error.reason, error.code);
    }
}

}  // namespace

void perform(const untyped::On& on, const Call& call, const Operands& operands) {
    const auto& [a, b, c, x, y] = operands;
    const Side side = call.side == code::left ? Side::left : Side::right;
    switch (call.form.routine) {
        case Routine::gemv: return untyped::gemv(on, call.alpha, a, x, call.beta, y);
        case Routine::trmv: return untyped::trmv(on, a, x);
        case Routine::trsv: return untyped::trsv(on, a, x);
        case Routine::ger: return untyped::ger(on, call.alpha, x, y, a);
        case Routine::syr: return untyped::syr(on, call.alpha, x, a);
        case Routine::syr2: return untyped::syr2(on, call.alpha, x, y, a);
        case Routine::symm:
            if (side == Side::right) return multiply_on_right(on, call, operands);
            [[fallthrough]];
        case Routine::gemm: return untyped::gemm(on, call.alpha, a, b, call.beta, c);
        case Routine::syrk: return untyped::syrk(on, call.alpha, a, call.beta, c);
        case Routine::syr2k: return untyped::syr2k(on, call.alpha, a, b, call.beta, c);
        case Routine::trmm: return untyped::trmm(on, side, call.alpha, a, b);
        case Routine::trsm: return untyped::trsm(on, side, call.alpha, a, b);
        case Routine::omatcopy: return untyped::omatcopy(on, call.alpha, a, b);
        default: throw std::logic_error("a routine of level 1 has no matrices");
    }
}

}  // namespace yoke::blas::classic
