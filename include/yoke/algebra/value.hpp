// The numbers that operators are written over. An operator runs once, on the host, and what it
// does to its Values is recorded. A Value cannot steer an `if`: use `select`.

#pragma once

#include <cstring>
#include <type_traits>
#include <yoke/algebra/untyped.hpp>

namespace yoke::algebra {

template <class T>
concept Number = std::is_arithmetic_v<T>;

namespace detail {

template <Number T>
constexpr untyped::Type type_of() {
    using enum untyped::Type;
    static_assert(sizeof(T) == 4 || sizeof(T) == 8 || (sizeof(T) == 1 && std::is_unsigned_v<T>),
                  "numbers are bool, uint8_t, float, double, or integers of 32 or 64 bits");
    if (sizeof(T) == 1) return std::is_same_v<T, bool> ? boolean : u8;
    if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? f32 : f64;
    if (std::is_signed_v<T>) return sizeof(T) == 4 ? i32 : i64;
    return sizeof(T) == 4 ? u32 : u64;
}

}  // namespace detail

template <Number T>
class Value {
public:
    /// The host's numbers become arguments of the kernel, so a new one compiles nothing.
    Value(T host = {}) : term_{detail::type_of<T>()} {
        std::memcpy(&term_.bits, &host, sizeof host);
    }
    explicit Value(untyped::Term term) : term_(term) {}

    untyped::Term term() const { return term_; }

private:
    untyped::Term term_;
};

namespace detail {

template <class T>
struct NumberOf {};
template <Number T>
struct NumberOf<T> {
    using type = T;
};
template <class T>
struct NumberOf<Value<T>> {
    using type = T;
};
template <class T>
using number_t = typename NumberOf<T>::type;

template <class T>
concept Operand = requires { typename number_t<T>; };

template <class A, class B>
concept AreOperands = Operand<A> && Operand<B> && !(Number<A> && Number<B>);

template <class T>
concept IsReal = Operand<T> && !Number<T> && std::is_floating_point_v<number_t<T>>;

/// As in C++, except that a host's `double` does not widen a traced `float`.
template <class A, class B>
using common_t =
    std::conditional_t<IsReal<A> && Number<B>, number_t<A>,
                       std::conditional_t<IsReal<B> && Number<A>, number_t<B>,
                                          std::common_type_t<number_t<A>, number_t<B>>>>;

template <class A, class B>
using promoted_t = decltype(+common_t<A, B>{});

}  // namespace detail

/// A real number is rounded towards zero and saturates, and NaN gives the integer 0.
template <Number To, detail::Operand From>
Value<To> cast(From x) {
    if constexpr (Number<From>) {
        return static_cast<To>(x);
    } else if constexpr (std::is_same_v<From, Value<To>>) {
        return x;
    } else {
        return Value<To>(untyped::apply(untyped::Op::cast, detail::type_of<To>(), {x.term()}));
    }
}

/// A number that is compiled into the kernel, such as a divisor that never changes.
template <Number T>
Value<T> literal(T x) {
    return Value<T>(untyped::literal(Value<T>(x).term()));
}

namespace detail {

template <class Result, class As>
Value<Result> compute(untyped::Op op, auto... operands) {
    return Value<Result>(untyped::apply(op, type_of<Result>(), {cast<As>(operands).term()...}));
}

}  // namespace detail

#define YOKE_ALGEBRA_BINARY(name, op, as, concept_name)        \
    template <class A, class B>                                \
        requires detail::AreOperands<A, B>                     \
    auto name(A a, B b) {                                      \
        using As = detail::as<A, B>;                           \
        static_assert(std::concept_name<As>);                  \
        return detail::compute<As, As>(untyped::Op::op, a, b); \
    }
YOKE_ALGEBRA_BINARY(operator+, add, promoted_t, is_arithmetic_v)
YOKE_ALGEBRA_BINARY(operator-, subtract, promoted_t, is_arithmetic_v)
YOKE_ALGEBRA_BINARY(operator*, multiply, promoted_t, is_arithmetic_v)
YOKE_ALGEBRA_BINARY(operator/, divide, promoted_t, is_arithmetic_v)
YOKE_ALGEBRA_BINARY(operator%, remainder, promoted_t, is_arithmetic_v)
YOKE_ALGEBRA_BINARY(operator&, bit_and, common_t, is_integral_v)
YOKE_ALGEBRA_BINARY(operator|, bit_or, common_t, is_integral_v)
YOKE_ALGEBRA_BINARY(operator^, bit_xor, common_t, is_integral_v)
YOKE_ALGEBRA_BINARY(min, min, common_t, is_arithmetic_v)
YOKE_ALGEBRA_BINARY(max, max, common_t, is_arithmetic_v)
YOKE_ALGEBRA_BINARY(pow, pow, common_t, is_floating_point_v)
YOKE_ALGEBRA_BINARY(atan2, atan2, common_t, is_floating_point_v)
#undef YOKE_ALGEBRA_BINARY

#define YOKE_ALGEBRA_OTHER(name, op, result, as, ...)                      \
    template <class A, class B>                                            \
        requires detail::AreOperands<A, B>                                 \
    auto name(A a, B b) {                                                  \
        using Common [[maybe_unused]] = detail::common_t<A, B>;            \
        using Left [[maybe_unused]] = decltype(detail::number_t<A>{} + 0); \
        return detail::compute<result, as>(untyped::Op::op, __VA_ARGS__);  \
    }
YOKE_ALGEBRA_OTHER(operator==, equal, bool, Common, a, b)
YOKE_ALGEBRA_OTHER(operator!=, not_equal, bool, Common, a, b)
YOKE_ALGEBRA_OTHER(operator<, less, bool, Common, a, b)
YOKE_ALGEBRA_OTHER(operator<=, less_equal, bool, Common, a, b)
YOKE_ALGEBRA_OTHER(operator>, less, bool, Common, b, a)
YOKE_ALGEBRA_OTHER(operator>=, less_equal, bool, Common, b, a)
YOKE_ALGEBRA_OTHER(operator&&, bit_and, bool, bool, a, b)
YOKE_ALGEBRA_OTHER(operator||, bit_or, bool, bool, a, b)
YOKE_ALGEBRA_OTHER(operator<<, shift_left, Left, Left, a, b)
YOKE_ALGEBRA_OTHER(operator>>, shift_right, Left, Left, a, b)
#undef YOKE_ALGEBRA_OTHER

#define YOKE_ALGEBRA_ASSIGNMENT(name, sign)                       \
    template <class T>                                            \
    auto name(Value<T>& a, detail::Operand auto b)->decltype(a) { \
        return a = cast<T>(a sign b);                             \
    }
YOKE_ALGEBRA_ASSIGNMENT(operator+=, +)
YOKE_ALGEBRA_ASSIGNMENT(operator-=, -)
YOKE_ALGEBRA_ASSIGNMENT(operator*=, *)
YOKE_ALGEBRA_ASSIGNMENT(operator/=, /)
#undef YOKE_ALGEBRA_ASSIGNMENT

#define YOKE_ALGEBRA_UNARY(name, op, result, concept_name)          \
    template <class T>                                              \
        requires std::concept_name<T>                               \
    auto name(Value<T> x) {                                         \
        return detail::compute<result, result>(untyped::Op::op, x); \
    }
YOKE_ALGEBRA_UNARY(operator-, negate, decltype(+T{}), is_arithmetic_v)
YOKE_ALGEBRA_UNARY(operator~, bit_not, decltype(+T{}), is_integral_v)
YOKE_ALGEBRA_UNARY(operator!, bit_not, bool, is_arithmetic_v)
YOKE_ALGEBRA_UNARY(abs, abs, T, is_signed_v)
YOKE_ALGEBRA_UNARY(sqrt, sqrt, T, is_floating_point_v)
YOKE_ALGEBRA_UNARY(rsqrt, rsqrt, T, is_floating_point_v)
YOKE_ALGEBRA_UNARY(exp, exp, T, is_floating_point_v)
YOKE_ALGEBRA_UNARY(log, log, T, is_floating_point_v)
YOKE_ALGEBRA_UNARY(sin, sin, T, is_floating_point_v)
YOKE_ALGEBRA_UNARY(cos, cos, T, is_floating_point_v)
YOKE_ALGEBRA_UNARY(tanh, tanh, T, is_floating_point_v)
YOKE_ALGEBRA_UNARY(floor, floor, T, is_floating_point_v)
YOKE_ALGEBRA_UNARY(ceil, ceil, T, is_floating_point_v)
#undef YOKE_ALGEBRA_UNARY

template <class T>
Value<bool> isnan(Value<T> x) {
    return x != x;  // NOLINT(misc-redundant-expression)
}

}  // namespace yoke::algebra
