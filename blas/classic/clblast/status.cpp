// From the core's errors to CLBlast's statuses and parameter names.

#include <algorithm>
#include <cstdio>
#include <string_view>

#include "blas/classic/clblast/boundary.hpp"

namespace yoke::blas::clblast {
namespace {

struct Statuses {
    CLBlastStatusCode buffer, too_small, step;
};

constexpr Statuses of_a{CLBlastInvalidMatrixA, CLBlastInsufficientMemoryA, CLBlastInvalidLeadDimA};
constexpr Statuses of_b{CLBlastInvalidMatrixB, CLBlastInsufficientMemoryB, CLBlastInvalidLeadDimB};
constexpr Statuses of_c{CLBlastInvalidMatrixC, CLBlastInsufficientMemoryC, CLBlastInvalidLeadDimC};
constexpr Statuses of_x{CLBlastInvalidVectorX, CLBlastInsufficientMemoryX,
                        CLBlastInvalidIncrementX};
constexpr Statuses of_y{CLBlastInvalidVectorY, CLBlastInsufficientMemoryY,
                        CLBlastInvalidIncrementY};
constexpr Statuses of_scalar{CLBlastInvalidVectorScalar, CLBlastInsufficientMemoryScalar,
                             CLBlastInvalidValue};

struct Argument {
    std::string_view routine;  ///< The end of its name. The first row that fits counts.
    std::string_view in_core;
    const char* name;
    Statuses statuses;
};

constexpr Argument arguments[] = {
    {"rotg", "a", "sa", of_scalar},
    {"rotg", "b", "sb", of_scalar},
    {"rotg", "c", "sc", of_scalar},
    {"rotg", "s", "ss", of_scalar},
    {"rotmg", "d1", "sd1", of_scalar},
    {"rotmg", "d2", "sd2", of_scalar},
    {"rotmg", "x1", "sx1", of_scalar},
    {"rotmg", "y1", "sy1", of_scalar},
    {"convgemm", "images", "im", of_a},
    {"convgemm", "kernels", "kernel", of_b},
    {"convgemm", "result", "result", of_c},
    {"pmv", "a", "ap", of_a},
    {"psv", "a", "ap", of_a},
    {"pr", "a", "ap", of_a},
    {"pr2", "a", "ap", of_a},
    {"", "a", "a", of_a},
    {"", "b", "b", of_b},
    {"", "c", "c", of_c},
    {"", "x", "x", of_x},
    {"", "y", "y", of_y},
    {"", "z", "z", of_y},  // CLBlast has no statuses for a third vector.
    {"", "image", "im", of_a},
    {"", "columns", "col", of_b},
    {"", "param", "sparam", of_scalar},
    {"", "result", "result", of_scalar},
};

CLBlastStatusCode explain(const char* routine, CLBlastStatusCode status, const char* argument,
                          const char* suffix, const char* reason) {
    std::fprintf(stderr, "yoke: %s: %s%s%s%s\n", routine, argument, suffix, *argument ? ": " : "",
                 reason);
    return status;
}

CLBlastStatusCode status_without_array(std::string_view routine, const Error& error) {
    if (error.problem == Error::Problem::size) return CLBlastInvalidDimension;
    if (error.problem != Error::Problem::precision) {
        return static_cast<CLBlastStatusCode>(error.code);
    }
    const bool is_half = routine.starts_with("CLBlastH") || routine.starts_with("CLBlastiH");
    return is_half ? CLBlastNoHalfPrecision : CLBlastNoDoublePrecision;
}

CLBlastStatusCode report(const char* routine, const Error& error) {
    const auto* row = std::ranges::find_if(arguments, [&](const Argument& row) {
        return row.in_core == error.argument && std::string_view(routine).ends_with(row.routine);
    });
    const char* reason = error.reason.c_str();
    if (row != std::end(arguments)) {
        const auto say = [&](CLBlastStatusCode status, const char* suffix) {
            return explain(routine, status, row->name, suffix, reason);
        };
        switch (error.problem) {
            case Error::Problem::leading_dimension: return say(row->statuses.step, "_ld");
            case Error::Problem::stride: return say(row->statuses.step, "_stride");
            case Error::Problem::increment: return say(row->statuses.step, "_inc");
            case Error::Problem::buffer: return say(row->statuses.buffer, "_buffer");
            case Error::Problem::buffer_too_small: return say(row->statuses.too_small, "_buffer");
            default: return say(status_without_array(routine, error), "");
        }
    }
    return explain(routine, status_without_array(routine, error), error.argument.c_str(), "",
                   reason);
}

}  // namespace

CLBlastStatusCode report_exception(const char* routine) noexcept {
    try {
        throw;
    } catch (const Refusal& refusal) {
        return explain(routine, refusal.status, refusal.argument, "", refusal.reason);
    } catch (const Error& error) {
        return report(routine, error);
    } catch (const std::bad_alloc&) {
        return explain(routine, CLBlastOpenCLOutOfHostMemory, "", "", "out of host memory");
    } catch (const std::exception& error) {
        return explain(routine, CLBlastUnknownError, "", "", error.what());
    } catch (...) {
        return explain(routine, CLBlastUnexpectedError, "", "", "an unknown exception");
    }
}

}  // namespace yoke::blas::clblast
