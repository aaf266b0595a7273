// Elements that are small structures. A structure is a template over the types of its members:
//
//     template <class Real> struct Particle { Vec<Real, 3> position; Real mass; };
//
// The host has a Particle<float>, and an operator gets a Particle<Value<float>>. Vec, std::array,
// std::pair and std::tuple are structures too.

#pragma once

#include <array>
#include <tuple>
#include <yoke/algebra/value.hpp>

namespace yoke::algebra {

/// A short vector, with arithmetic on its components.
template <class T, std::size_t count>
struct Vec {
    std::array<T, count> components;

    T& operator[](std::size_t i) { return components[i]; }
    const T& operator[](std::size_t i) const { return components[i]; }
    bool operator==(const Vec&) const = default;

    Vec<T, 3> xyz() const { return {{components[0], components[1], std::get<2>(components)}}; }
};

#define YOKE_ALGEBRA_VEC(name, sign)                                     \
    template <class T, std::size_t count>                                \
    Vec<T, count> name(Vec<T, count> a, const Vec<T, count>& b) {        \
        for (std::size_t i = 0; i < count; ++i) a[i] = a[i] sign b[i];   \
        return a;                                                        \
    }                                                                    \
    template <class T, std::size_t count>                                \
    Vec<T, count> name(Vec<T, count> a, const detail::Operand auto& b) { \
        for (std::size_t i = 0; i < count; ++i) a[i] = a[i] sign b;      \
        return a;                                                        \
    }                                                                    \
    template <class T, std::size_t count>                                \
    Vec<T, count> name(const detail::Operand auto& a, Vec<T, count> b) { \
        for (std::size_t i = 0; i < count; ++i) b[i] = a sign b[i];      \
        return b;                                                        \
    }
YOKE_ALGEBRA_VEC(operator+, +)
YOKE_ALGEBRA_VEC(operator-, -)
YOKE_ALGEBRA_VEC(operator*, *)
YOKE_ALGEBRA_VEC(operator/, /)
#undef YOKE_ALGEBRA_VEC

template <class T, std::size_t count>
T dot(const Vec<T, count>& a, const Vec<T, count>& b) {
    T sum = a[0] * b[0];
    for (std::size_t i = 1; i < count; ++i) sum = sum + a[i] * b[i];
    return sum;
}

template <class T, std::size_t count>
T squared_norm(const Vec<T, count>& a) {
    return dot(a, a);
}

template <class T, std::size_t count>
Vec<T, count + 1> append(const Vec<T, count>& first, const std::type_identity_t<T>& last) {
    return std::apply(
        [&](const auto&... rest) {
            return Vec<T, count + 1>{{rest..., last}};
        },
        first.components);
}

namespace detail {

/// T with each of its numbers replaced by Leaf<that number's type on the host>.
template <template <class> class Leaf, class T>
struct Rebound {
    static_assert(Number<T>, "a structure must be a template over the types of its members");
    using type = Leaf<T>;
};
template <template <class> class Leaf, template <class...> class Structure, class... Members>
    requires(!Operand<Structure<Members...>>)
struct Rebound<Leaf, Structure<Members...>> {
    using type = Structure<typename Rebound<Leaf, Members>::type...>;
};
template <template <class> class Leaf, template <class, std::size_t> class List, class T,
          std::size_t count>
struct Rebound<Leaf, List<T, count>> {
    using type = List<typename Rebound<Leaf, T>::type, count>;
};
template <template <class> class Leaf, class T>
struct Rebound<Leaf, Value<T>> {
    using type = Leaf<T>;
};

template <class T>
using AsValue = Value<T>;

}  // namespace detail

template <class T>
using Traced = typename detail::Rebound<detail::AsValue, std::remove_cvref_t<T>>::type;
template <class T>
using OnHost = typename detail::Rebound<std::type_identity_t, std::remove_cvref_t<T>>::type;

namespace detail {

struct AnyMember {
    template <class T>
    operator T() const;
};

template <class T, class... Members>
constexpr std::size_t member_count() {
    if constexpr (requires { T{Members{}..., AnyMember{}}; }) {
        return member_count<T, Members..., AnyMember>();
    } else {
        return sizeof...(Members);
    }
}

template <class T>
auto members_of(T& structure) {
    constexpr std::size_t count = member_count<OnHost<T>>();
    static_assert(count >= 1 && count <= 8, "a structure has 1 to 8 members, which may be arrays");
#define YOKE_ALGEBRA_MEMBERS(wanted, ...) \
    if constexpr (count == (wanted)) {    \
        auto& [__VA_ARGS__] = structure;  \
        return std::tie(__VA_ARGS__);     \
    }
    YOKE_ALGEBRA_MEMBERS(1, a)
    YOKE_ALGEBRA_MEMBERS(2, a, b)
    YOKE_ALGEBRA_MEMBERS(3, a, b, c)
    YOKE_ALGEBRA_MEMBERS(4, a, b, c, d)
    YOKE_ALGEBRA_MEMBERS(5, a, b, c, d, e)
    YOKE_ALGEBRA_MEMBERS(6, a, b, c, d, e, f)
    YOKE_ALGEBRA_MEMBERS(7, a, b, c, d, e, f, g)
    YOKE_ALGEBRA_MEMBERS(8, a, b, c, d, e, f, g, h)
#undef YOKE_ALGEBRA_MEMBERS
}

template <class T, class Visit>
void for_each_number(T& element, const Visit& visit) {
    const auto visit_all = [&](auto&... members) { (for_each_number(members, visit), ...); };
    if constexpr (Operand<std::remove_const_t<T>>) {
        visit(element);
    } else if constexpr (requires { std::tuple_size<std::remove_const_t<T>>::value; }) {
        std::apply(visit_all, element);
    } else {
        std::apply(visit_all, members_of(element));
    }
}

template <class T>
untyped::Terms terms_of(const T& element) {
    untyped::Terms terms;
    for_each_number(element,
                    [&]<class X>(const X& x) { terms.push_back(cast<number_t<X>>(x).term()); });
    return terms;
}

/// Moves `next` past the terms that it takes.
template <class T>
Traced<T> take(const untyped::Term*& next) {
    Traced<T> element{};
    for_each_number(element, [&]<class X>(X& x) {
        static_assert(!Number<X>, "each member's type must come from a template parameter");
        x = X(*next++);
    });
    return element;
}

template <class T>
const untyped::Layout& layout_of() {
    static const untyped::Layout layout = [] {
        const T sample{};
        untyped::Layout found{sizeof(T), {}};
        for_each_number(sample, [&]<class X>(const X& x) {
            const auto offset =
                reinterpret_cast<const char*>(&x) - reinterpret_cast<const char*>(&sample);
            found.fields.push_back({type_of<X>(), static_cast<std::size_t>(offset)});
        });
        return found;
    }();
    return layout;
}

template <class F, class... Elements>
using result_t = OnHost<std::invoke_result_t<const F&, Traced<Elements>...>>;

/// It refers to `function`.
template <class... Elements, class F>
untyped::Function erase(const F& function) {
    return [&function](const untyped::Terms& terms) {
        const untyped::Term* next = terms.data();
        // Braces take them in order.
        return terms_of(
            std::apply(function, std::tuple<Traced<Elements>...>{take<Elements>(next)...}));
    };
}

}  // namespace detail

/// `condition ? a : b`, for numbers or for two structures of one type.
template <class A, class B>
auto select(Value<bool> condition, const A& a, const B& b) {
    if constexpr (detail::Operand<A>) {
        using T = detail::common_t<A, B>;
        return Value<T>(untyped::apply(untyped::Op::select, detail::type_of<T>(),
                                       {condition.term(), cast<T>(a).term(), cast<T>(b).term()}));
    } else {
        static_assert(std::is_same_v<OnHost<A>, OnHost<B>>);
        untyped::Terms terms = detail::terms_of(a);
        const untyped::Terms others = detail::terms_of(b);
        for (std::size_t i = 0; i < terms.size(); ++i) {
            terms[i] = untyped::apply(untyped::Op::select, terms[i].type,
                                      {condition.term(), terms[i], others[i]});
        }
        const untyped::Term* next = terms.data();
        return detail::take<A>(next);
    }
}

}  // namespace yoke::algebra
