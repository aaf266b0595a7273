// Functions that depend on how a floating-point type is stored.

#if BITS == 16
#define FRACTION_BITS 10
#elif BITS == 32
#define FRACTION_BITS 23
#else
#define FRACTION_BITS 52
#endif

#define BIAS ((1 << (BITS - FRACTION_BITS - 2)) - 1)
#define INFINITY ((T)__builtin_inff())
#define NAN ((T)__builtin_nanf(""))

static U bits_of(T x) { return __builtin_astype(x, U); }
static T from_bits(U bits) { return __builtin_astype(bits, T); }

// For a normal result.
static T two_to(int n) { return from_bits((U)(n + BIAS) << FRACTION_BITS); }

T fabs(T x) { return __builtin_elementwise_abs(x); }
T copysign(T x, T y) { return __builtin_elementwise_copysign(x, y); }
T floor(T x) { return __builtin_elementwise_floor(x); }

int isnan(T x) { return x != x; }
int isinf(T x) { return fabs(x) == INFINITY; }
int isfinite(T x) { return fabs(x) < INFINITY; }
int isnormal(T x) { return isfinite(x) & (fabs(x) >= two_to(1 - BIAS)); }
int signbit(T x) { return bits_of(x) >> (BITS - 1); }

T nextafter(T x, T y) {
    const T stepped = from_bits(bits_of(x) + choose_int((x < y) == (x > 0), 1, -1));
    const T next = choose(x == 0, copysign(from_bits(1), y), stepped);
    return choose(isnan(x) | isnan(y), x + y, choose(x == y, y, next));
}

T fract(T x) {
    const T fraction = choose(isinf(x) | (x == 0), copysign(0, x), x - floor(x));
    return choose(fraction == 1, from_bits(bits_of(1) - 1), fraction);
}

T fract_stored(T x) { return floor(x); }
