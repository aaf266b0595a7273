#pragma once

#include <functional>
#include <span>
#include <string>

#include "compiler/native/native_kernel.hpp"
#include "tests/builtins/scalar_type.hpp"

namespace yoke::compiler {

struct Launch {
    std::string options;
    Specialisation specialisation;
    NativeLaunch shape;
};

/// Builds the kernel `k` of a program, with half and double precision on.
NativeBuild build_kernel(const std::string& source, const Launch& launch = {});

/// Builds `k` and runs it on this thread. Throws if it does not build.
void run_kernel(const std::string& source, const std::vector<void*>& buffers,
                const Launch& launch = {});

struct Operands {
    Number x, y, z;
};

/// Every pair of a type's edge values, then seeded ones.
std::vector<Operands> operands_of(const ScalarType& type, std::size_t sample_count);

/// An expression over `x`, `y` and `z`, and what it should give. It may use the spare variables `t`
/// (of x's type) and `n` (of ints). `S` is the scalar type, `to_int` saturates, and `N(name)`
/// appends the number of lanes to a name.
struct Case {
    std::string expression;
    ScalarType result;
    /// Rounded to the result's type before it is compared.
    std::function<Number(Number, Number, Number)> expected;
    double ulps = 0;
    /// Where this is false, any result will do.
    std::function<bool(Number, Number, Number)> is_defined = {};
};

/// A function of a case's operands.
#define OF(...)                                               \
    [=]([[maybe_unused]] Number x, [[maybe_unused]] Number y, \
        [[maybe_unused]] Number z) -> Number { return __VA_ARGS__; }

/// Checks all cases, in one kernel, on vectors of `lanes`. Returns the bytes of the results.
std::vector<std::uint64_t> check_cases(const ScalarType& type, unsigned lanes,
                                       std::span<const Case> cases, std::vector<Operands> operands,
                                       Launch launch = {});

}  // namespace yoke::compiler
