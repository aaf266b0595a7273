// Makes a routine's Fortran and CBLAS symbols from the list of its parameters' roles.

#pragma once

#include <type_traits>

#include "blas/classic/netlib/dispatch.hpp"
#include "blas/classic/netlib/worth.hpp"

namespace yoke::blas::netlib {

/// It is returned in the same registers as Fortran's COMPLEX, and C can name it.
template <class Part>
struct Complex {
    Part real, imaginary;
};

template struct Complex<float>;
template struct Complex<double>;

/// A precision's types, under its letter.
template <class RealType, class ElementType, Precision value>
struct Types {
    using Real = RealType;
    using Element = ElementType;
    static constexpr Precision precision = value;
};

using S = Types<float, float, Precision::f32>;
using D = Types<double, double, Precision::f64>;
using C = Types<float, Complex<float>, Precision::complex_f32>;
using Z = Types<double, Complex<double>, Precision::complex_f64>;

/// How CBLAS passes a parameter. Fortran passes all by address.
template <class P, Role role>
using CblasType = std::conditional_t<
    role <= Role::incy, int,
    std::conditional_t<role <= Role::y1 || (role <= Role::beta && !is_complex(P::precision)),
                       typename P::Real, void*>>;

template <class Argument>
void* place_of(Argument& argument) {
    if constexpr (std::is_pointer_v<Argument>) {
        return argument;
    } else {
        return &argument;
    }
}

template <class Result>
Result converted(std::complex<double> value) {
    if constexpr (std::is_class_v<Result>) {
        using Part = decltype(Result::real);
        return {static_cast<Part>(value.real()), static_cast<Part>(value.imag())};
    } else if constexpr (std::is_same_v<Result, size_t>) {
        return value.real() > 0 ? static_cast<size_t>(value.real()) - 1
                                : 0;  // CBLAS counts from 0.
    } else {
        return static_cast<Result>(value.real());
    }
}

template <class Result, Interface interface, Role... roles>
struct Entry {
    static constexpr Role role_list[] = {roles...};

    template <class... Arguments>
    static Result pass_on(void* own, Arguments... arguments) {
        if constexpr (interface == Interface::fortran && ((roles <= Role::diag) || ...)) {
            // Fortran takes the length of each option, of which there are up to four, at the end.
            using Own = Result(Arguments..., size_t, size_t, size_t, size_t);
            return reinterpret_cast<Own*>(own)(arguments..., 1, 1, 1, 1);
        } else {
            return reinterpret_cast<Result (*)(Arguments...)>(own)(arguments...);
        }
    }

    template <class... Arguments>
    [[gnu::noinline]] static Result serve(const Signature& signature, Symbol& symbol,
                                          Arguments... arguments) {
        void* const places[] = {place_of(arguments)...};
        const Verdict verdict = dispatch(signature, symbol, places);
        if (!verdict.own) return converted<Result>(verdict.result);
        // A CBLAS routine may call its Fortran one, which must not try the device again.
        const Nesting nesting(verdict.was_meant_for_device);
        return pass_on(verdict.own, arguments...);
    }

    template <class... Arguments>
    static bool is_small(Arguments... arguments) {
        return ((roles >= Role::m && roles <= Role::k &&
                 *static_cast<const int*>(place_of(arguments)) < smallest_paying_size) ||
                ...);
    }

    /// Most calls are small, and cost only a test and a jump here.
    template <class... Arguments>
    [[gnu::always_inline]] static Result enter(const Signature& signature, Symbol& symbol,
                                               Arguments... arguments) {
        void* own = symbol.shortcut.load(std::memory_order_acquire);
        if (own && (!is_level3(signature.form.routine) || is_small(arguments...))) {
            return pass_on(own, arguments...);
        }
        return serve(signature, symbol, arguments...);
    }
};

}  // namespace yoke::blas::netlib

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names.

// EACH(F, P, a, b) is F(P, a), F(P, b), for up to 16 names.
#define EACH(F, P, ...) RESCAN(RESCAN(RESCAN(RESCAN(EACH_STEP(F, P, __VA_ARGS__)))))
#define EACH_STEP(F, P, first, ...) \
    F(P, first) __VA_OPT__(, EACH_AGAIN PARENTHESES(F, P, __VA_ARGS__))
#define EACH_AGAIN() EACH_STEP
#define PARENTHESES ()
#define RESCAN(...) RESCAN_ONCE(RESCAN_ONCE(RESCAN_ONCE(__VA_ARGS__)))
#define RESCAN_ONCE(...) __VA_ARGS__

#define ROLE(P, name) Role::name
#define PARAMETER_fortran(P, name) void* name
#define PARAMETER_cblas(P, name) CblasType<P, Role::name> name

#define SYMBOL(interface, Result, name, P, form, ...)                                         \
    extern "C" YOKE_BLAS_API Result name(EACH(PARAMETER_##interface, P, __VA_ARGS__)) {       \
        using This = Entry<Result, Interface::interface, EACH(ROLE, P, __VA_ARGS__)>;         \
        static constexpr Signature signature{#name, Interface::interface, P::precision, form, \
                                             This::role_list};                                \
        static constinit Symbol symbol;                                                       \
        return This::enter(signature, symbol, __VA_ARGS__);                                   \
    }

#define FORTRAN(Result, name, ...) SYMBOL(fortran, Result, name##_, __VA_ARGS__)
#define CBLAS(Result, name, ...) SYMBOL(cblas, Result, cblas_##name, __VA_ARGS__)

// X(name with its letter, the precision's types, the rest) for some precisions.
#define SD(X, name, ...) X(s##name, S, __VA_ARGS__) X(d##name, D, __VA_ARGS__)
#define CZ(X, name, ...) X(c##name, C, __VA_ARGS__) X(z##name, Z, __VA_ARGS__)
#define SDCZ(X, name, ...) SD(X, name, __VA_ARGS__) CZ(X, name, __VA_ARGS__)

// NOLINTEND(bugprone-macro-parentheses)
