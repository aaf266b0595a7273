// Exponentials, logarithms, powers, and the hyperbolic and special functions.

// Defines a built-in as SLEEF's function of that name, where that is right for every argument.
#define FROM_SLEEF(name, variant)          \
    T sleef_##name(T) MATH(name, variant); \
    T name(T x) { return sleef_##name(x); }

#if BITS == 32
#include "polynomials.cl"
#else
FROM_SLEEF(exp2, u10)
FROM_SLEEF(exp10, u10)
FROM_SLEEF(expm1, u10)
FROM_SLEEF(tanh, u35)
FROM_SLEEF(erf, u10)
FROM_SLEEF(log, u10)
FROM_SLEEF(log2, u10)
FROM_SLEEF(log10, u10)

// SLEEF's versions of these two overflow just short of the greatest double.
double sleef_exp(double) MATH(exp, u10);
double sleef_pow(double, double) MATH(pow, u10);

double exp(double x) {
    const bool is_huge = x > 709.78;
    return sleef_exp(x - choose(is_huge, 1, 0)) * choose(is_huge, 2.71828182845904523536, 1);
}

static double positive_power(double x, double y) {
    const double excess = 2 * frexp(x) - 1, rough_log2 = exponent_of(x) + excess;
    const bool is_exact = (excess == 0) & (trunc(y) == y);
    const bool is_huge = (y * rough_log2 > 700) & has_exponent(x) & !is_exact;
    const double power = sleef_pow(x, y * choose(is_huge, 0.5, 1));
    // The root of the greatest double rounds up, to a number whose square overflows.
    const double limit = choose(power <= 0x1.0000000000001p512, 0x1.fffffffffffffp1023, INFINITY);
    return choose(is_huge, fmin(power * power, limit), power);
}
#endif

FROM_SLEEF(cbrt, u10)
FROM_SLEEF(atanh, u10)
FROM_SLEEF(erfc, u15)
FROM_SLEEF(lgamma, u10)

T sleef_log1p(T) MATH(log1p, u10);
T sleef_hypot(T, T) MATH(hypot, u35);

T hypot(T x, T y) { return sleef_hypot(x, y); }

static bool is_odd(T x) { return (trunc(x) == x) & (trunc(x / 2) != x / 2); }

// Testing for a square lets the compiler drop the rest when it is written as a constant.
T pow(T x, T y) {
    const bool is_whole = trunc(y) == y;
    const T size = choose((y == 0) | (x == 1) | ((x == -1) & is_whole), 1,
                          positive_power(fabs(x), y));
    const T result = choose(is_odd(y), copysign(size, x), size);
    return choose(y == 2, x * x, choose((x < 0) & isfinite(x) & !is_whole, NAN, result));
}

T pown(T x, int n) {
    const T size = choose(n == 0, 1, positive_power(fabs(x), n));
    return choose(n == 2, x * x, choose(n & 1, copysign(size, x), size));
}

T powr(T x, T y) {
    const bool is_indeterminate = ((y == 0) & !has_exponent(x)) | ((x == 1) & isinf(y));
    return choose((x < 0) | isunordered(x, y) | is_indeterminate, NAN, pow(fabs(x), y));
}

T rootn(T x, int n) {
    // What rounding took from 1/n matters in proportion to the logarithm of x.
    const double power = 1.0 / n, lost = __builtin_fma(-power, n, 1) * power;
    const T root = positive_power(fabs(x), power) * (1 + lost * LN_2 * exponent_of(x));
    return choose(n & 1, copysign(root, x), choose((n == 0) | (x < 0), NAN, root));
}

// SLEEF's versions of the next five overflow before their results do.

T log1p(T x) {
    const bool is_huge = x > two_to(BIAS - 8);
    const T result = sleef_log1p(x * choose(is_huge, two_to(-16), 1));
    return choose(is_huge, result + 16 * LN_2, result);
}

T sinh(T x) {
    const bool is_large = fabs(x) > 80;
    const T grown = expm1(fabs(x) * choose(is_large, (T)0.5, 1));
    return copysign(choose(is_large, grown / 2 * grown, (grown + grown / (grown + 1)) / 2), x);
}

T cosh(T x) {
    const bool is_large = fabs(x) > 80;
    const T grown = exp(fabs(x) * choose(is_large, (T)0.5, 1));
    return choose(is_large, grown / 2 * grown, (grown + 1 / grown) / 2);
}

T asinh(T x) {
    const T size = fabs(x), excess = x * x / (1 + sqrt(mad(x, x, 1)));
    const bool is_large = size > two_to(FRACTION_BITS);
    return copysign(log1p(size + choose(is_large, 0, excess)) + choose(is_large, LN_2, 0), x);
}

T acosh(T x) {
    const T above = x - 1, root = sqrt(mad(above, above, 2 * above));
    const bool is_large = x > two_to(FRACTION_BITS);
    return choose(x < 1, NAN, log1p(above + choose(is_large, 0, root)) + choose(is_large, LN_2, 0));
}

// SLEEF's version gives up on results that are subnormal.
T libm_tgamma(T) MATH(tgamma, libm);
T tgamma(T x) { return libm_tgamma(x); }

T lgamma_r(T x) { return lgamma(x); }

int lgamma_r_stored(T x) {
    const bool is_pole = (x <= 0) & (x == floor(x));
    return choose_int(is_pole, 0, choose_int((x < 0) & is_odd(floor(x)), -1, 1));
}
