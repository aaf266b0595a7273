// Rounding, comparison, exponents, remainders and the common functions.

#define INTRINSIC(name) NAMED("llvm." name ".f" TEXT(BITS))

// A function of compiler/builtins/vector_math.hpp.
#define MATH(name, variant) NAMED("yoke.math." #name "." #variant ".f" TEXT(BITS))

#define PI ((T)3.14159265358979323846)
#define LN_2 ((T)0.693147180559945309417)
#define INT_MAX 0x7fffffff
#define INT_MIN (-INT_MAX - 1)

T llvm_sqrt(T) INTRINSIC("sqrt");
T llvm_rint(T) INTRINSIC("rint");
T llvm_round(T) INTRINSIC("round");
T llvm_fma(T, T, T) INTRINSIC("fma");
T llvm_fmuladd(T, T, T) INTRINSIC("fmuladd");

T sqrt(T x) { return llvm_sqrt(x); }
T rint(T x) { return llvm_rint(x); }
T round(T x) { return llvm_round(x); }
T ceil(T x) { return __builtin_elementwise_ceil(x); }
T trunc(T x) { return __builtin_elementwise_trunc(x); }
T fma(T x, T y, T z) { return llvm_fma(x, y, z); }
T mad(T x, T y, T z) { return llvm_fmuladd(x, y, z); }

// Only with a native_ or half_ prefix.
T divide(T x, T y) { return x / y; }
T recip(T x) { return 1 / x; }

#if BITS == 32
T refined_rsqrt(T) MATH(rsqrt, refined);
T rsqrt(T x) { return refined_rsqrt(x); }
#else
T rsqrt(T x) { return 1 / sqrt(x); }
#endif

int isequal(T x, T y) { return x == y; }
int isnotequal(T x, T y) { return x != y; }
int isgreater(T x, T y) { return x > y; }
int isgreaterequal(T x, T y) { return x >= y; }
int isless(T x, T y) { return x < y; }
int islessequal(T x, T y) { return x <= y; }
int islessgreater(T x, T y) { return (x < y) | (x > y); }
int isunordered(T x, T y) { return isnan(x) | isnan(y); }
int isordered(T x, T y) { return !isunordered(x, y); }

T fmin(T x, T y) { return __builtin_elementwise_min(x, y); }
T fmax(T x, T y) { return __builtin_elementwise_max(x, y); }
T fdim(T x, T y) { return choose(x <= y, 0, x - y); }

T minmag(T x, T y) {
    return choose(fabs(x) < fabs(y), x, choose(fabs(y) < fabs(x), y, fmin(x, y)));
}

T maxmag(T x, T y) {
    return choose(fabs(x) > fabs(y), x, choose(fabs(y) > fabs(x), y, fmax(x, y)));
}

// OpenCL leaves NaN undefined in these two. GPUs pass over it.
T min(T x, T y) { return fmin(x, y); }
T max(T x, T y) { return fmax(x, y); }

T clamp(T x, T low, T high) { return fmin(fmax(x, low), high); }
T degrees(T x) { return x * (T)57.2957795130823208768; }
T radians(T x) { return x * (T)0.0174532925199432957692; }
T mix(T x, T y, T share) { return mad(y - x, share, x); }
T step(T edge, T x) { return choose(x < edge, 0, 1); }
T sign(T x) { return choose(isnan(x), 0, choose(x == 0, x, copysign(1, x))); }

T smoothstep(T start, T end, T x) {
    const T t = clamp((x - start) / (end - start), 0, 1);
    return t * t * mad(-2, t, 3);
}

T modf(T x) { return copysign(choose(isinf(x), 0, x - trunc(x)), x); }
T modf_stored(T x) { return trunc(x); }

static bool is_subnormal(T x) { return fabs(x) < two_to(1 - BIAS); }
static bool has_exponent(T x) { return isfinite(x) & (x != 0); }
static T normalised(T x) { return x * choose(is_subnormal(x), two_to(FRACTION_BITS), 1); }

static int exponent_of(T x) {
    const int field = bits_of(fabs(normalised(x))) >> FRACTION_BITS;
    return field - choose_int(is_subnormal(x), BIAS + FRACTION_BITS, BIAS);
}

T frexp(T x) {
    const U sign_and_fraction = bits_of(normalised(x)) & ~bits_of(INFINITY);
    return choose(has_exponent(x), from_bits(sign_and_fraction | bits_of((T)0.5)), x);
}

int frexp_stored(T x) { return choose_int(has_exponent(x), exponent_of(x) + 1, 0); }

int ilogb(T x) {
    return choose_int(has_exponent(x), exponent_of(x), choose_int(x == 0, INT_MIN, INT_MAX));
}

T logb(T x) { return choose(has_exponent(x), exponent_of(x), choose(x == 0, -INFINITY, fabs(x))); }

// The part of a scaling by 2^n to do early. A downward one stops short, so that only the last
// product of a result that is not zero is rounded.
static int early_scaling(int n) {
    return choose_int(n > BIAS, BIAS, choose_int(n < 1 - BIAS, FRACTION_BITS + 2 - BIAS, 0));
}

T ldexp(T x, int n) {
    const int first = early_scaling(n), second = early_scaling(n - first);
    const int rest = __builtin_elementwise_max(n - first - second, 1 - BIAS);
    return x * two_to(first) * two_to(second) * two_to(__builtin_elementwise_min(rest, BIAS));
}

// SLEEF's fmod needs a quotient well within its type's range.
#if BITS == 32
double wide_fmod(double, double) NAMED("yoke.math.fmod.exact.f64");
#else
double wide_fmod(double, double) MATH(fmod, libm);
#endif

T fmod(T x, T y) { return wide_fmod(x, y); }

T remainder(T x, T y) {
    const T divisor = fabs(y), rest = fmod(fabs(x), 2 * divisor), once = rest - divisor;
    const T reduced = choose(2 * once >= divisor, once - divisor, once);
    const T nearest = choose(2 * rest > divisor, reduced, rest);
    return choose(signbit(x), -nearest, nearest);
}

T remquo(T x, T y) { return remainder(x, y); }

int remquo_stored(T x, T y) {
    const T divisor = fabs(y), rest = fmod(fabs(x), 128 * divisor);
    const T quotient = rint(rest / divisor - remainder(rest, divisor) / divisor);
    const int low_bits = (int)choose(isnan(quotient), 0, quotient) & 127;
    return choose_int(signbit(x) != signbit(y), -low_bits, low_bits);
}
