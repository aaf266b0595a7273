#include "blas/classic/clblast/boundary.hpp"

namespace yoke::blas::clblast {
namespace {

namespace code = classic::code;

void check_option(int value, int first, int last, const char* argument) {
    require(value >= first && value <= last, CLBlastInvalidValue, argument,
            "it is not a value of its enumeration");
}

}  // namespace

Index checked_size(size_t size, const char* argument) {
    require(size != 0, CLBlastInvalidDimension, argument, "it is zero");
    require(as_index(size) > 0, CLBlastInvalidDimension, argument, "it is negative");
    return as_index(size);
}

Index checked_batch_count(size_t count) {
    require(as_index(count) > 0, CLBlastInvalidBatchCount, "batch_count", "it is not positive");
    return as_index(count);
}

const Call& checked(const Call& call) {
    check_option(call.layout, code::row_major, code::column_major, "layout");
    check_option(call.side, code::left, code::right, "side");
    check_option(call.triangle, code::upper, code::lower, "triangle");
    check_option(call.a_transpose, code::plain, code::adjoint, "a_transpose");
    check_option(call.b_transpose, code::plain, code::adjoint, "b_transpose");
    check_option(call.diagonal, code::stored, code::unit, "diagonal");
    checked_size(call.m, "m");
    checked_size(call.n, "n");
    checked_size(call.k, "k");
    const bool is_general = call.form.structure == Structure::general;
    require(call.kl >= 0, CLBlastInvalidDimension, is_general ? "kl" : "k", "it is negative");
    require(call.ku >= 0, CLBlastInvalidDimension, "ku", "it is negative");
    return call;
}

On checked_target(const Caller& caller) {
    require(caller.queue && *caller.queue, CLBlastInvalidCommandQueue, "queue", "it is null");
    return {{*caller.queue, {}, caller.event}, caller.precision};
}

CLBlastStatusCode run(const Caller& caller, const Call& call) noexcept {
    return guarded(caller, [&](const On& on) { perform(on, call, operands_of(checked(call))); });
}

}  // namespace yoke::blas::clblast
