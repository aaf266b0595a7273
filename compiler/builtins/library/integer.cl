#include "prelude.cl"

#define INTRINSIC(name) NAMED("llvm." name ".i" TEXT(BITS))

#if IS_SIGNED
#define SIGNEDNESS "s"
#define GREATEST ((T)(SIGN_BIT - 1))
#define LEAST ((T)SIGN_BIT)
typedef long Wide;
#else
#define SIGNEDNESS "u"
#define GREATEST ((T) ~(T)0)
#define LEAST ((T)0)
typedef ulong Wide;
#endif

T llvm_min(T, T) INTRINSIC(SIGNEDNESS "min");
T llvm_max(T, T) INTRINSIC(SIGNEDNESS "max");
T llvm_add_sat(T, T) INTRINSIC(SIGNEDNESS "add.sat");
T llvm_sub_sat(T, T) INTRINSIC(SIGNEDNESS "sub.sat");
T llvm_funnel_left(T, T, T) INTRINSIC("fshl");

T min(T x, T y) { return llvm_min(x, y); }
T max(T x, T y) { return llvm_max(x, y); }
T clamp(T x, T low, T high) { return min(max(x, low), high); }
T add_sat(T x, T y) { return llvm_add_sat(x, y); }
T sub_sat(T x, T y) { return llvm_sub_sat(x, y); }
T rotate(T x, T count) { return llvm_funnel_left(x, x, count); }

U abs(T x) { return choose(x < 0, -x, x); }
U abs_diff(T x, T y) { return max(x, y) - min(x, y); }
T hadd(T x, T y) { return (x & y) + ((x ^ y) >> 1); }
T rhadd(T x, T y) { return (x | y) - ((x ^ y) >> 1); }
T mul24(T x, T y) { return x * y; }
T mad24(T x, T y, T z) { return x * y + z; }

#if BITS < 64

T popcount(T x) { return __builtin_popcount((U)x); }
T clz(T x) { return choose(x == 0, BITS, __builtin_clz((U)x) - (32 - BITS)); }
T ctz(T x) { return choose(x == 0, BITS, __builtin_ctz((U)x)); }
Wide upsample(T high, U low) { return (Wide)high << BITS | low; }
T mul_hi(T x, T y) { return (Wide)x * y >> BITS; }

T mad_sat(T x, T y, T z) {
    const Wide exact = (Wide)x * y + z;
    return __builtin_elementwise_min(__builtin_elementwise_max(exact, (Wide)LEAST), (Wide)GREATEST);
}

#else

T popcount(T x) { return __builtin_popcountl(x); }
T clz(T x) { return choose(x == 0, BITS, __builtin_clzl(x)); }
T ctz(T x) { return choose(x == 0, BITS, __builtin_ctzl(x)); }

// In halves, which vector units can multiply.
T mul_hi(T x, T y) {
    const ulong x_low = (uint)x, y_low = (uint)y;
    const T x_high = x >> 32, y_high = y >> 32;
    const T first = x_high * y_low + (x_low * y_low >> 32);
    const T second = x_low * y_high + (uint)first;
    return x_high * y_high + (first >> 32) + (second >> 32);
}

T mad_sat(T x, T y, T z) {
    const U low = x * y + z;
    const T high = mul_hi(x, y) - (z < 0) + (low < (U)z);
    return choose(high == -((T)low < 0), low, choose(high < 0, LEAST, GREATEST));
}

#endif

T mad_hi(T x, T y, T z) { return mul_hi(x, y) + z; }
