// Eight values in a CPU's vector registers, with real and imaginary parts apart.

typedef JOIN(REAL, 8) Real8;
typedef struct {
    Real8 re, im;
} Pack;

static INLINE Pack zero_pack(void) {
    const Pack zero = {0, 0};
    return zero;
}

static INLINE Pack load_pack(global const Value* values) {
#if COMPLEX
    const JOIN(REAL, 16) parts = vload16(0, (global const Real*)values);
    const Pack pack = {parts.even, parts.odd};
#else
    const Pack pack = {vload8(0, values), 0};
#endif
    return pack;
}

#define EIGHT(values, part)                                                                   \
    (Real8)(parts_of(values[0]).part, parts_of(values[1]).part, parts_of(values[2]).part,     \
            parts_of(values[3]).part, parts_of(values[4]).part, parts_of(values[5]).part,     \
            parts_of(values[6]).part, parts_of(values[7]).part)

static INLINE Pack pack_of(const Value* values) {
    const Pack pack = {EIGHT(values, x), EIGHT(values, y)};
    return pack;
}

static INLINE void store_pack(Pack pack, Value* values) {
#if COMPLEX
    JOIN(REAL, 16) parts;
    parts.even = pack.re;
    parts.odd = pack.im;
    vstore16(parts, 0, (Real*)values);
#else
    vstore8(pack.re, 0, values);
#endif
}

// As padded_product_of.
static INLINE void add_product(Pack* sum, Pack a, Pack x) {
#if COMPLEX
    const Real8 re = a.re != 0 | a.im != 0 ? x.re : 0, im = a.re != 0 | a.im != 0 ? x.im : 0;
    if (CONJUGATES) a.im = -a.im;
    sum->re += a.re * re - a.im * im;
    sum->im += a.re * im + a.im * re;
#else
    sum->re += a.re * (a.re != 0 ? x.re : 0);
#endif
}
